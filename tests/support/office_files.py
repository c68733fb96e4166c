"""Small office files for tests, and a way to read them with one named reader."""

import io
import struct
import zipfile

from docx.oxml import parse_xml

from copydesk.readers.registry import BUILT_IN
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

OPEN_XML = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{OPEN_XML}/wordprocessingml/2006/main" '
    f'xmlns:m="{OPEN_XML}/officeDocument/2006/math" '
    f'xmlns:r="{OPEN_XML}/officeDocument/2006/relationships" '
    f'xmlns:mc="{OPEN_XML}/markup-compatibility/2006" '
    f'xmlns:a="{OPEN_XML}/drawingml/2006/main" '
    f'xmlns:p="{OPEN_XML}/presentationml/2006/main"'
)


def read(reader, data, file_format, **settings):
    entry = next(entry for entry in BUILT_IN if entry.name == reader)
    payload = Payload(data, f"file.{file_format}")
    return entry.load().read(payload, file_format, ReaderSettings(**settings))


def saved(document):
    """The bytes of a python-docx, python-pptx or openpyxl document."""
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(data, name, old, new):
    parts = unzipped(data)
    assert old.encode() in parts[name]
    return zipped(parts | {name: parts[name].replace(old.encode(), new.encode(), 1)})


def with_part(data, owner, kind, name, content):
    """The file with one more part, which `owner` links to under the id `kind`."""
    parts = unzipped(data)
    folder, _, base = owner.rpartition("/")
    listing = f"{folder}/_rels/{base}.rels"
    blank = f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships"></Relationships>'
    link = (
        f'<Relationship Id="{kind}" Target="/{name}" '
        f'Type="{OPEN_XML}/officeDocument/2006/relationships/{kind}"/></Relationships>'
    )
    links = parts.get(listing, blank.encode()).replace(b"</Relationships>", link.encode())
    return zipped(parts | {listing: links, name: content})


def as_strict(data):
    parts = unzipped(data)
    for area in (b"wordprocessingml", b"spreadsheetml", b"presentationml", b"officeDocument"):
        old, new = b"%b/%b/2006/" % (OPEN_XML.encode(), area), b"http://purl.oclc.org/ooxml/%b/"
        parts = {name: content.replace(old, new % area) for name, content in parts.items()}
    return zipped(parts)


def append_xml(document, xml):
    """Add raw paragraphs or tables to the end of a python-docx document."""
    for element in parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>"):
        document.element.body.sectPr.addprevious(element)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{run(text)}</w:p>"


def opendocument(kind, body, **others):
    """`kind` is "text", "spreadsheet" or "presentation"; `others` are more XML parts."""
    names = ["office", "text", "table", "presentation", "meta"]
    spaces = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in names}
    spaces["draw"] = "urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
    spaces["style"] = "urn:oasis:names:tc:opendocument:xmlns:style:1.0"
    spaces["fo"] = "urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
    spaces["svg"] = "urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"
    spaces["dc"] = "http://purl.org/dc/elements/1.1/"
    declared = " ".join(f'xmlns:{name}="{uri}"' for name, uri in spaces.items())
    others["content"] = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    parts = {
        f"{name}.xml": f"<office:document-{name} {declared}>{xml}</office:document-{name}>"
        for name, xml in others.items()
    }
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", **parts})


def legacy_workbook(name, rows, code="General", box="", is_encrypted=False):
    """An Excel 97 file with one sheet. Its numbers have the format `code`."""

    def record(kind, body):
        return struct.pack("<HH", kind, len(body)) + body

    def string(text, length="<H"):
        return struct.pack(length, len(text)) + b"\1" + text.encode("utf-16-le")

    def begin(kind):
        return record(0x809, struct.pack("<HHHHII", 0x600, kind, 3515, 1996, 0, 6))

    end = record(0x0A, b"")
    book = begin(5) + record(0x2F, struct.pack("<HHH", 1, 1, 1) + bytes(48)) * is_encrypted
    book += record(
        0x31, struct.pack("<5H4B", 200, 0, 0x7FFF, 400, 0, 0, 0, 0, 0) + string("A", "B")
    )
    book += record(0x41E, struct.pack("<H", 164) + string(code))
    book += record(0xE0, struct.pack("<HHH", 0, 0, 0xFFF5) + bytes(14))
    book += record(0xE0, struct.pack("<HHH", 0, 164, 1) + bytes(14))
    entry = b"\0\0" + string(name, "B")
    book += record(0x85, struct.pack("<I", len(book) + len(entry) + 12) + entry) + end + begin(16)
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            place = struct.pack("<HHH", number, column, 1)
            if isinstance(value, str):
                book += record(0x204, place + string(value))
            else:
                book += record(0x203, place + struct.pack("<d", value))
    if box:
        book += record(0x5D, struct.pack("<5H", 0x15, 18, 6, 1, 0) + bytes(16))
        book += record(0x1B6, bytes(10) + struct.pack("<HH", len(box), 16) + bytes(4))
        book += record(0x3C, string(box)[2:]) + record(0x3C, bytes(8) + string(box)[:2] + bytes(6))
    return _compound_file("Workbook", book + end)


def _compound_file(name, stream):
    """An OLE container: a sector for its allocation table, one for its directory, the stream."""
    free, last = -1, -2
    sectors = max(8, -(-len(stream) // 512))  # a shorter stream would need a mini stream

    def entry(title, kind, child, start, size):
        coded = f"{title}\0".encode("utf-16-le")
        links = struct.pack("<HBBiii", len(coded), kind, 1, free, free, child)
        return coded.ljust(64, b"\0") + links + bytes(36) + struct.pack("<iQ", start, size)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16)
    header += struct.pack("<5H6x9i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, last, 0, last, 0)
    table = struct.pack(f"<{sectors + 2}i", -3, last, *range(3, sectors + 2), last)
    directory = entry("Root Entry", 5, 1, last, 0) + entry(name, 2, free, 2, sectors * 512)
    blocks = [(header + bytes(4)).ljust(512, b"\xff"), table.ljust(512, b"\xff")]
    return b"".join([*blocks, directory.ljust(512, b"\0"), stream.ljust(sectors * 512, b"\0")])
