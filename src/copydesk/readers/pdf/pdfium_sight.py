"""Which of a page's doubtful characters can be seen, found by drawing it with and without them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from math import ceil, floor
from typing import Any

from PIL import ImageChops
from PIL.Image import Image

from copydesk.readers.pdf import pdfium_calls as call
from copydesk.readers.pdf.page import SLANTED, Box, Word
from copydesk.readers.pdf.rules import box_around

_SCALE = 2.0  # pixels to a point
_MOST_PIXELS = 4e6
_NOTICEABLE = [0] * 13 + [255] * 243  # by the difference between two shades
_CONTRAST = 48  # of 255, between ink and paper


class View:
    """The part of a page that holds some characters, as it is displayed."""

    def __init__(self, pdfium_page: Any, paper: Box, glyphs: Sequence[Word]) -> None:
        self._source, self._paper = pdfium_page, paper
        area = _around(glyphs)
        left = min(max(area.left - 4, paper.left), paper.right - 4)
        top = min(max(area.top - 4, paper.top), paper.bottom - 4)
        right = max(min(area.right + 4, paper.right), left + 4)
        bottom = max(min(area.bottom + 4, paper.bottom), top + 4)
        self._area = Box(left, top, right, bottom)
        self._scale = min(_SCALE, (_MOST_PIXELS / (self._area.width * self._area.height)) ** 0.5)
        self._whole = self._drawn()

    def unseen(self, glyphs: Sequence[Word], objects: Collection[int]) -> Iterator[Word]:
        """Those of the objects' characters without which the page looks the same."""
        for address in objects:
            call.set_active(call.pointer(address), False)
        without = self._drawn()
        for address in objects:
            call.set_active(call.pointer(address), True)
        change = ImageChops.difference(self._whole, without).point(_NOTICEABLE * 3)
        for word in _runs(self._on_paper(glyphs), parted_by_spaces=True):
            shown = [bool(self._part(change, _core(glyph)).getbbox()) for glyph in word]
            is_hidden = sum(shown) <= len(word) / 3
            for shows, members in groupby(zip(shown, word, strict=True), lambda pair: pair[0]):
                stretch = [glyph for _, glyph in members]
                if is_hidden or (not shows and (len(stretch) > 1 or stretch[0].text.isdigit())):
                    yield from stretch

    def unbacked(self, glyphs: Sequence[Word], printed: Sequence[Word]) -> Iterator[Word]:
        """Those unpainted characters that spell out no picture or drawing of letters under them."""
        taken = [_core(word) for word in printed]
        for run in _runs(self._on_paper(glyphs), parted_by_spaces=False):
            box = _around(run)
            part = self._part(self._whole, box).convert("L")
            darkest = min(part.tobytes())
            ink = part.point([255 * (shade > darkest + _CONTRAST) for shade in range(256)])
            # Letters change from column to column and from row to row, as a rule or an edge cannot.
            shapes = {ink.crop((0, y, ink.width, y + 1)).tobytes() for y in range(ink.height)}
            if len(shapes) < 4 or any(box.share_of(other) > 0.3 for other in taken):
                yield from run

    def _on_paper(self, glyphs: Sequence[Word]) -> list[Word]:
        """What runs over the page's edge is judged with its line, when the page is laid out."""
        return [glyph for glyph in glyphs if self._paper.share_of(_core(glyph)) > 0.99]

    def _part(self, image: Image, box: Box) -> Image:
        area, scale = self._area, self._scale
        left, top = floor((box.left - area.left) * scale), floor((box.top - area.top) * scale)
        right, bottom = ceil((box.right - area.left) * scale), ceil((box.bottom - area.top) * scale)
        return image.crop((left, top, right, bottom))

    def _drawn(self) -> Image:
        area, paper = self._area, self._paper
        margins = (
            area.left - paper.left,
            paper.bottom - area.bottom,
            paper.right - area.right,
            area.top - paper.top,
        )
        self._source.set_rotation(0)
        bitmap = self._source.render(
            self._scale, crop=margins, may_draw_forms=False, rev_byteorder=True
        )
        image: Image = bitmap.to_pil()
        return image if image.mode == "RGB" else image.convert("RGB")


def _around(glyphs: Sequence[Word]) -> Box:
    return box_around([corner for box in map(_core, glyphs) for corner in (box[:2], box[2:])])


def _core(glyph: Word) -> Box:
    """Where the character has ink and its neighbours have none, placed for turn 0."""
    size, turn = glyph.style.size, glyph.style.turn
    if turn == SLANTED:
        return Box(glyph.left, glyph.baseline - size, glyph.right + 1, glyph.baseline + size)
    is_letter = glyph.text.isalnum()
    inset = 0.2 * (glyph.right - glyph.left) / len(glyph.text) if is_letter else 0
    above, below = (0.55, -0.1) if is_letter else (0.8, 0.2)
    top, bottom = glyph.baseline - above * size, glyph.baseline + below * size
    left, right = sorted([glyph.left + inset, glyph.right - inset])
    return Box(left, top, right + 0.01, bottom).upright(-turn)


def _runs(glyphs: Sequence[Word], *, parted_by_spaces: bool) -> Iterator[list[Word]]:
    """Characters that follow each other on a line."""
    run: list[Word] = []
    for glyph in glyphs:
        step = (
            abs(glyph.left - run[-1].right) + abs(glyph.baseline - run[-1].baseline) if run else 0
        )
        if step > 0.6 * glyph.style.size or (run and parted_by_spaces and glyph.spaced):
            yield run
            run = []
        run.append(glyph)
    if run:
        yield run
