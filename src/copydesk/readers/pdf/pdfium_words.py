"""The words that a reader sees on a page that PDFium has opened."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from copydesk.readers.pdf import pdfium_calls as call
from copydesk.readers.pdf.glyphs import spaced_glyphs, whole_words
from copydesk.readers.pdf.page import STRUCK, Page, Word, main_turn, turn_of
from copydesk.readers.pdf.paint import Doubt, Paint
from copydesk.readers.pdf.pdfium_text import Characters
from copydesk.readers.pdf.strikes import Strikes

_SPECK = 1.2  # points; smaller text is a speck on the page


def add_words(page: Page, pdfium_page: Any, paint: Paint) -> set[int]:
    """Fills `page.words` and `page.hidden`. Returns the text objects that were read."""
    layer = paint.scan_layer() if page.pictures else set()
    page.scanned = bool(layer) and page.picture_share > 0.85
    doubts = {address: doubt for address, doubt in paint.doubts() if address not in layer}
    if pdfium_page.get_rotation() and paint.texts:  # a good guess saves the second reading below
        pdfium_page.set_rotation(_upright(paint.texts[len(paint.texts) // 2].address))
    characters, pieces = _read(page, pdfium_page, doubts)
    upright = -main_turn(pieces) % 4 * 90
    if pieces and pdfium_page.get_rotation() != upright:
        # PDFium sorts and spaces the characters of a line as the page is displayed.
        pdfium_page.set_rotation(upright)
        characters, pieces = _read(page, pdfium_page, doubts)

    specks = [p for p in pieces if p.style.size < _SPECK and p.right - p.left < len(p.text)]
    page.hidden = specks if not layer and len(specks) < len(pieces) else []
    if characters.watched:
        page.hidden += _out_of_sight(page, pdfium_page, paint, doubts, characters, pieces)
    if characters.is_right_to_left:  # marks would not stay with their letters as lines are turned
        page.hidden += [piece for piece in pieces if STRUCK in piece.text]
    if hidden := set(map(id, page.hidden)):
        pieces = [piece for piece in pieces if id(piece) not in hidden]
    page.words = whole_words(spaced_glyphs(pieces) if characters.is_right_to_left else pieces)
    page.unmapped_share = characters.unmapped_share
    return characters.text_objects


def _upright(text_object: int) -> int:
    """The rotation of the page at which this text is likely to stand upright."""
    matrix = call.Results(ctypes.c_float, 6)
    call.matrix(call.pointer(text_object), matrix.slots[0])
    return -turn_of(matrix.values[0], -matrix.values[1]) % 4 * 90


def _read(page: Page, pdfium_page: Any, doubts: dict[int, Doubt]) -> tuple[Characters, list[Word]]:
    text_page = pdfium_page.get_textpage()
    characters = Characters(text_page)
    pieces = characters.pieces(doubts, Strikes(page.strikes))
    text_page.close()
    return characters, pieces


def _out_of_sight(
    page: Page,
    pdfium_page: Any,
    paint: Paint,
    doubts: dict[int, Doubt],
    characters: Characters,
    pieces: list[Word],
) -> Iterator[Word]:
    read = characters.text_objects
    unread = [text for text in paint.texts if text.address not in read and text.box.width > 1]
    glyphs: dict[Doubt, list[Word]] = defaultdict(list)
    objects: dict[Doubt, list[int]] = defaultdict(list)
    for text in paint.texts:
        if own := characters.watched.get(text.address):
            # Of text that is drawn twice in one place PDFium gives the first: maybe the shadow.
            twins = [twin.address for twin in unread if text.box.coincides(twin.box)]
            if not twins and paint.is_white_on_white(text):
                yield from own
                continue
            doubt = doubts[text.address]
            doubt = doubt._replace(is_unpainted=False) if twins else doubt
            glyphs[doubt] += own
            objects[doubt] += [text.address, *twins]
    if not glyphs:
        return

    from copydesk.readers.pdf.pdfium_sight import View

    view = View(pdfium_page, page.box, [glyph for own in glyphs.values() for glyph in own])
    unpainted = {id(glyph) for doubt in glyphs if doubt.is_unpainted for glyph in glyphs[doubt]}
    for doubt, own in glyphs.items():
        if doubt.is_unpainted:
            yield from view.unbacked(own, [p for p in pieces if id(p) not in unpainted])
        else:
            yield from view.unseen(own, objects[doubt])
