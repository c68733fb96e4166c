"""A PDF opened with pdfplumber."""

import io
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from math import hypot
from typing import TYPE_CHECKING, Any

import pdfplumber
from pdfminer.layout import LTChar, LTContainer, LTCurve, LTImage
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdftypes import resolve1
from pdfminer.psparser import PSLiteral, literal_name
from pdfminer.utils import Matrix, apply_matrix_pt, decode_text

from copydesk.errors import DocumentError
from copydesk.readers.pdf.bidi import RIGHT_TO_LEFT
from copydesk.readers.pdf.fields import add_fields
from copydesk.readers.pdf.file import damaged, needs_password
from copydesk.readers.pdf.fonts import looks, symbols_of
from copydesk.readers.pdf.glyphs import spaced_glyphs, whole_words
from copydesk.readers.pdf.page import Box, Page, Strike, Style, Word, turn_of
from copydesk.readers.pdf.pdfium_file import PdfiumFile
from copydesk.readers.pdf.rules import THICKEST, add_outline, add_shape
from copydesk.readers.pdf.strikes import Strikes
from copydesk.readers.pdf.ticks import TICKED, UNTICKED

if TYPE_CHECKING:
    from PIL.Image import Image

_WHITES = (1, (1,), (1, 1, 1), (0, 0, 0, 0))
_HIDDEN, _PUSH_BUTTON = 1 << 1, 1 << 16

# Otherwise every flaw that pdfminer forgives would be printed.
for _library in ("pdfminer", "pdfplumber"):
    logging.getLogger(_library).addHandler(logging.NullHandler())
    logging.getLogger(_library).propagate = False


class PlumberFile:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._pdfium: PdfiumFile | None = None
        with _translated_errors():
            self._pdf = pdfplumber.open(io.BytesIO(data))
            self.page_count = len(self._pdf.pages)

    def metadata(self, key: str) -> str:
        value = self._pdf.metadata.get(key)
        return value if isinstance(value, str) else ""

    def warnings(self) -> list[str]:
        names = resolve1(self._pdf.doc.catalog.get("Names"))
        attached = isinstance(names, dict) and "EmbeddedFiles" in names
        return ["the files attached to the PDF are not read"] if attached else []

    def page(self, index: int) -> Page:
        with _translated_errors(), closing(self._pdf.pages[index]) as source:
            page = Page(_box(source.layout.bbox))
            glyphs = [_glyph(char) for char in _drawn(source.layout, page) if char.get_text()]
            placement = _placement(source.page_obj)
            if seen := self._seen_by_pdfium(index):
                page.scanned = seen.scanned
                glyphs = _still_standing(glyphs, page, seen, placement)
            page.words = whole_words(spaced_glyphs(glyphs))
            _add_annotations(page, source.page_obj, placement)
            return page

    def _seen_by_pdfium(self, index: int) -> Page | None:
        """Only a library that draws can tell what is out of sight."""
        try:
            self._pdfium = self._pdfium or PdfiumFile(self._data)
            return self._pdfium.page(index) if self._pdfium.page_count == self.page_count else None
        except DocumentError:
            return None  # such a page is the reason for a second library

    def picture(self, index: int, longest_side: int) -> "Image":
        """pdfplumber draws with PDFium too."""
        with closing(PdfiumFile(self._data)) as file:
            return file.picture(index, longest_side)

    def close(self) -> None:
        self._pdf.close()
        if self._pdfium:
            self._pdfium.close()


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # a damaged file makes pdfminer raise errors of any type
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise needs_password() from error
        raise damaged(error) from error


def _box(corners: Any) -> Box:
    x0, y0, x1, y1 = corners
    return Box(min(x0, x1), -max(y0, y1), max(x0, x1), -min(y0, y1))


def _drawn(container: Any, page: Page) -> Iterator[LTChar]:
    """The characters. Rules and pictures are added to the page on the way."""
    for item in container:
        if isinstance(item, LTChar):
            yield item
        elif isinstance(item, LTImage):
            page.pictures.append(_box(item.bbox))
        elif isinstance(item, LTCurve):
            page.shapes += 1
            points = [(x, -y) for x, y in item.pts]
            closed = points + points[:1] if len(points) == 4 else points
            add_outline(page, closed, item.stroke)
            if min(item.width, item.height) > THICKEST:
                is_solid = item.fill and item.non_stroking_color not in _WHITES
                add_shape(page, _box(item.bbox), len(closed), is_solid=is_solid)
        elif isinstance(item, LTContainer):
            yield from _drawn(item, page)


def _glyph(char: LTChar) -> Word:
    a, b, c, d, x, y = char.matrix
    turn = turn_of(a, -b)
    if turn == 0 and char.adv < 0:  # upright characters, one under the other
        turn = 1
    box = _box(char.bbox).upright(turn)
    text = "\ufffd" if char.get_text().startswith("(cid:") else char.get_text()
    size = box.height if box.height > 1 else max(box.width, hypot(c, d), 1)
    baseline = (-y, -x, y, x, -y)[turn]
    if not box.top <= baseline <= box.bottom + 0.1 * size:  # raised or lowered by the text rise
        baseline = box.bottom - 0.2 * size
    style = Style(round(size, 1), *looks(str(char.fontname)), turn)
    standing = text[::-1] if RIGHT_TO_LEFT.search(text) else text
    return Word(
        standing.translate(symbols_of(str(char.fontname))), box.left, box.right, baseline, style
    )


def _placement(source: Any) -> Matrix:
    """From the file's coordinates to pdfminer's, which are those of the page as it is displayed."""
    x0, y0, x1, y1 = source.mediabox
    return {
        90: (0, -1, 1, 0, -y0, x1),
        180: (-1, 0, 0, -1, x1, y1),
        270: (0, 1, -1, 0, y1, -x0),
    }.get(source.rotate, (1, 0, 0, 1, -x0, -y0))


def _still_standing(glyphs: list[Word], page: Page, seen: Page, placement: Matrix) -> list[Word]:
    """Without the glyphs that PDFium found to be hidden, and with those struck out marked."""

    def placed(box: Box) -> Box:
        first = apply_matrix_pt(placement, (box.left, -box.top))
        return _box([*first, *apply_matrix_pt(placement, (box.right, -box.bottom))])

    hidden: dict[str, list[Box]] = defaultdict(list)
    for word in seen.hidden:
        for char in word.text:
            hidden[char].append(placed(word.box.upright(-word.style.turn)))
    kept = []
    for glyph in glyphs:
        middle = glyph.box.upright(-glyph.style.turn).middle
        places = hidden[glyph.text[0]]
        if place := next((box for box in places if box.holds(*middle)), None):
            places.remove(place)  # what is typed over it comes later, and may be the same letter
            page.hidden.append(glyph)
        else:
            kept.append(glyph)
    Strikes([Strike(placed(strike.box), strike.is_meant) for strike in seen.strikes]).mark(kept)
    return kept


def _add_annotations(page: Page, source: Any, placement: Matrix) -> None:
    fields = []
    for annotation in map(resolve1, resolve1(source.annots) or []):
        if not isinstance(annotation, dict) or resolve1(annotation.get("F", 0)) & _HIDDEN:
            continue
        kind = _text(annotation.get("Subtype"))
        if kind in ("Text", "Highlight", "Caret"):
            page.notes.append(_text(annotation.get("Contents")))
        elif kind in ("Widget", "FreeText") and "Rect" in annotation:
            left, bottom, right, top = map(resolve1, resolve1(annotation["Rect"]))
            corners = [apply_matrix_pt(placement, p) for p in ((left, bottom), (right, top))]
            value = _value(annotation) if kind == "Widget" else _text(annotation.get("Contents"))
            fields.append((_box([*corners[0], *corners[1]]), value))
    add_fields(page, fields)


def _value(widget: dict[str, Any]) -> str:
    kind = _text(_inherited(widget, "FT"))
    if kind == "Btn" and not (_inherited(widget, "Ff") or 0) & _PUSH_BUTTON:
        state = _text(widget.get("AS") or _inherited(widget, "V"))
        return UNTICKED if state in ("", "Off") else TICKED
    options = [resolve1(option) for option in _inherited(widget, "Opt") or []]
    labels = {_text(pair[0]): _text(pair[-1]) for pair in options if isinstance(pair, list)}
    value = _text(_inherited(widget, "V")) if kind in ("Tx", "Ch") else ""
    return labels.get(value, value)


def _inherited(field: Any, key: str) -> Any:
    for _ in range(32):  # parents may form a loop
        if not isinstance(field, dict):
            break
        if key in field:
            return resolve1(field[key])
        field = resolve1(field.get("Parent"))
    return None


def _text(entry: Any) -> str:
    entry = resolve1(entry)
    if isinstance(entry, list):
        return ", ".join(map(_text, entry))
    if isinstance(entry, PSLiteral):
        return literal_name(entry)
    return decode_text(entry) if isinstance(entry, bytes) else ""
