"""A small PDF writer. Positions are in points from the page's top left corner."""

import hashlib
import io
import math
import textwrap

import pypdfium2
from pdfminer.fontmetrics import FONT_METRICS

from copydesk.readers.pdf.pdfium import PdfiumReader
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

WIDTH, HEIGHT = 612, 792
_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}
_PASSWORD_PADDING = bytes.fromhex(
    "28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a"
)


class Sheet:
    """One page. Each method draws on it and returns it."""

    def __init__(self, rotate=0):
        self.rotate = rotate
        self.operators, self.annotations, self.characters = [], [], set()
        self.image = None

    def raw(self, operators):
        self.operators.append(operators)
        return self

    def text(self, x, y, text, size=10, font="plain", angle=0):
        """Text outside Latin-1 is set in a font whose glyphs are all one em wide."""
        if font in _FONTS and max(text) > "\xff":
            font = "wide"
        self.characters.update(text if font == "wide" else "")
        encoded = text.encode("latin-1" if font in _FONTS else "utf-16-be").hex()
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        matrix = f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x} {HEIGHT - y}"
        return self.raw(f"BT /{font} {size} Tf {matrix} Tm <{encoded}> Tj ET")

    def lines(self, x, y, lines, size=10, font="plain"):
        for number, line in enumerate(lines):
            self.text(x, y + 1.2 * size * number, line, size, font)
        return self

    def paragraph(self, x, y, text, width=90):
        return self.lines(x, y, textwrap.wrap(text, width, break_on_hyphens=False))

    def rule(self, x0, y0, x1, y1):
        return self.raw(f"0.5 w {x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S")

    def table(self, xs, y, rows, ruled=False, bold_header=False):
        """`xs` are the edges of the columns. A cell's text wraps where it holds a line feed."""
        edges = [y]
        for number, row in enumerate(rows):
            font = "bold" if bold_header and not number else "plain"
            for x, cell in zip(xs, row, strict=False):
                self.lines(x + 4, edges[-1] + 13, cell.splitlines(), font=font)
            edges.append(edges[-1] + 18 + 12 * max(cell.count("\n") for cell in row))
        for edge in edges if ruled else ():
            self.rule(xs[0], edge, xs[-1], edge)
        for x in xs if ruled else ():
            self.rule(x, y, x, edges[-1])
        return self

    def annotation(self, x, y, width, entries):
        box = f"{x} {HEIGHT - y - 3} {x + width} {HEIGHT - y + 11}"
        self.annotations.append(f"<< /Type /Annot /Rect [{box}] {entries} >>")
        return self

    def patch(self, x, y, width, height, gray=1):
        return self.raw(f"q {gray} g {x} {HEIGHT - y - height} {width} {height} re f Q")

    def picture(self, image, x=0, y=0, width=WIDTH, height=HEIGHT):
        self.image = image
        return self.raw(f"q {width} 0 0 {height} {x} {HEIGHT - y - height} cm /picture Do Q")


def width_of(text, size=10):
    return sum(FONT_METRICS["Helvetica"][1][letter] for letter in text) * size / 1000


def pdf(*sheets, info=None, user_password=None):
    """The file's bytes. With a password, even an empty one, it is encrypted and forbids copying."""
    objects = [b"", b""]  # the catalog and the page tree
    encryption, key = _encryption(user_password) if user_password is not None else ("", None)

    def add(body, stream=None):
        if stream is not None:
            if key:
                salt = (len(objects) + 1).to_bytes(3, "little") + b"\0\0"
                stream = _rc4(hashlib.md5(key + salt).digest()[:10], stream)
            body = f"<< {body} /Length {len(stream)} >>\nstream\n"
        objects.append(
            body.encode("latin-1") + (b"" if stream is None else stream + b"\nendstream")
        )
        return f"{len(objects)} 0 R"

    fonts = _fonts(add, set().union(*(sheet.characters for sheet in sheets)))
    layer = add("<< /Type /OCG /Name (Notes) >>")
    states = f"/Properties << /off {layer} >> /ExtGState << /clear << /ca 0 >> >>"
    pages, fields = [], []
    for sheet in sheets:
        annotations = [add(annotation) for annotation in sheet.annotations]
        fields += [n for n, a in zip(annotations, sheet.annotations, strict=True) if "/FT" in a]
        pictures = f"/XObject << /picture {_image(add, sheet.image)} >>" if sheet.image else ""
        content = add("", "\n".join(sheet.operators).encode())
        page = (
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {WIDTH} {HEIGHT}] /Rotate {sheet.rotate}"
            f" /Resources << /Font << {fonts} >> {pictures} {states} >> /Contents {content}"
            f" /Annots [{' '.join(annotations)}] >>"
        )
        pages.append(add(page))
    form = f"/AcroForm << /Fields [{' '.join(fields)}] >>" if fields else ""
    layers = f"/OCProperties << /OCGs [{layer}] /D << /OFF [{layer}] >> >>"
    objects[0] = f"<< /Type /Catalog /Pages 2 0 R {form} {layers} >>".encode()
    objects[1] = f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(pages)}] >>".encode()
    entries = " ".join(f"/{name} ({value})" for name, value in (info or {}).items())
    return _file(objects, f"/Info {add(f'<< {entries} >>')} {encryption}")


def photograph(sheet):
    """The page as a scanner sees it."""
    with pypdfium2.PdfDocument(pdf(sheet)) as document:
        return document[0].render(1.6).to_pil().convert("RGB")


def read(data, reader=None, **settings):
    return (reader or PdfiumReader()).read(
        Payload(data, "a.pdf"), "pdf", ReaderSettings(**settings)
    )


def table_rows(markdown):
    """The cells of all tables, without the line under each header."""
    lines = [line for line in markdown.splitlines() if line.startswith("|")]
    rows = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]
    return [row for row in rows if set(row) != {"---"}]


def _fonts(add, characters):
    """Besides the standard ones: `wide`, and `nameless`, which does not say what its glyphs are."""
    fonts = {
        name: add(f"<< /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding >>")
        for name, base in _FONTS.items()
    }
    pairs = "".join(f"1 beginbfchar <{ord(c):04x}> <{ord(c):04x}> endbfchar\n" for c in characters)
    to_unicode = add(
        "",
        f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange\n{pairs}endcmap".encode(),
    )
    glyphs = add(
        "<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Wide /DW 1000"
        " /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>"
        " /FontDescriptor << /Type /FontDescriptor /FontName /Wide /Flags 4 /Ascent 800"
        " /Descent -200 /FontBBox [0 -200 1000 800] >> >>"
    )
    base = "/Type /Font /Subtype /Type0 /BaseFont /Wide /Encoding /Identity-H"
    fonts["wide"] = add(f"<< {base} /DescendantFonts [{glyphs}] /ToUnicode {to_unicode} >>")
    fonts["nameless"] = add(f"<< {base} /DescendantFonts [{glyphs}] >>")
    return " ".join(f"/{name} {reference}" for name, reference in fonts.items())


def _image(add, image):
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=90)
    return add(
        f"/Subtype /Image /Width {image.width} /Height {image.height} /ColorSpace /DeviceRGB"
        " /BitsPerComponent 8 /Filter /DCTDecode",
        jpeg.getvalue(),
    )


def _file(objects, trailer):
    data, table = bytearray(b"%PDF-1.4\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\n"
    return bytes(data) + f"{end}startxref\n{len(data)}\n%%EOF\n".encode()


def _encryption(password):
    """The trailer's entries and the key, for the standard handler's second revision."""
    user, owner = ((word.encode() + _PASSWORD_PADDING)[:32] for word in (password, "owner"))
    owner_entry = _rc4(hashlib.md5(owner).digest()[:5], user)
    permissions = (-64).to_bytes(4, "little", signed=True)
    key = hashlib.md5(user + owner_entry + permissions + b"id").digest()[:5]
    entries = f"/O <{owner_entry.hex()}> /U <{_rc4(key, _PASSWORD_PADDING).hex()}> /P -64"
    return f"/ID [(id) (id)] /Encrypt << /Filter /Standard /V 1 /R 2 {entries} >>", key


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)
