"""The pieces of text on a page, from PDFium's characters."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import groupby, pairwise
from math import hypot
from operator import neg, sub
from typing import Any

import pypdfium2.raw as raw

from copydesk.readers.pdf import pdfium_calls as call
from copydesk.readers.pdf.bidi import RIGHT_TO_LEFT
from copydesk.readers.pdf.fonts import looks, symbols_of
from copydesk.readers.pdf.glyphs import WORD_GAP
from copydesk.readers.pdf.page import ASCENT, SLANTED, Box, Style, Word, turn_of
from copydesk.readers.pdf.strikes import Strikes

_Extents = tuple[Sequence[float], Sequence[float]]

_PIECE = re.compile(r"\S+")
_HANGUL_THEN_SPACE = re.compile(" \r\n(?<=[가-힣] \r\n)")
_HANGUL_AT_BREAK = re.compile("(?<=[가-힣])\r(?=\n[가-힣])")
_INSIDE_WORD = "\x1f"  # white space, to Python
_LAM_ALEF = re.compile("ل[اأإآ]")
_HYPHEN = "\x02"  # PDFium's mark for one that ends a line
_AMBIGUOUS = re.compile("[\x00\ufffe]")  # in the text of a whole page


class Characters:
    """The characters of a PDFium text page. Styles are looked up once per text object."""

    def __init__(self, text_page: Any) -> None:
        self._handle = text_page.raw
        self._page = page = call.pointer_to(self._handle)
        indices = range(max(0, text_page.count_chars()))
        self._text = re.sub(_HYPHEN, self._hyphen, self._whole_text(indices))
        self.is_right_to_left = not self._text.isascii() and bool(RIGHT_TO_LEFT.search(self._text))
        stride = 1 if self.is_right_to_left else 6  # turning a line can mix its objects
        self._stretches = list(call.stretches(page, len(indices), stride))
        self.text_objects = {text_object for text_object, _, _ in self._stretches}
        self._sides = call.char_boxes(page, len(indices))
        self._extents: dict[int, _Extents] = {}
        self._matrix = call.Results(ctypes.c_float, 6)
        self._origin = call.Results(ctypes.c_double, 2)
        self._styles: dict[tuple[float, ...], tuple[Style, dict[int, str]]] = {}
        self._unmapped = 0
        self.watched: dict[int, list[Word]] = defaultdict(list)
        if len(_HANGUL_THEN_SPACE.findall(self._text)) > 2:
            # Korean lines break inside words too. These end with a space where they do not.
            self._text = _HANGUL_AT_BREAK.sub(_INSIDE_WORD, self._text)

    @property
    def unmapped_share(self) -> float:
        """Known once the pieces have been read."""
        return self._unmapped / max(1, len(self._text))

    def pieces(self, watched: Container[int], strikes: Strikes) -> list[Word]:
        """Words or parts of words, with those that are struck out marked.

        The text of watched objects comes letter by letter, and is filed by object in `watched`.
        So does all text on a page where some runs from right to left, with its spaces.
        """
        pieces: list[Word] = []
        crossed: list[Word] = []
        for text_object, start, end in self._runs():
            style, baseline, symbols = self._style(text_object, start, end)
            lefts, rights = self._extents.get(style.turn) or self._extent(style.turn)
            is_watched = text_object in watched
            is_crossed = strikes.through(lefts[start], rights[end - 1], baseline, style)
            if self.is_right_to_left:
                found = list(self._glyphs(start, end, style, baseline))
            else:
                found = self._words(start, end, style, baseline, is_watched or bool(is_crossed))
            for piece in found if symbols else ():
                piece.text = piece.text.translate(symbols)
            if is_watched:
                self.watched[text_object] += [piece for piece in found if piece.text != " "]
            if is_crossed:
                crossed += found
            pieces += found
        strikes.mark(crossed)
        return pieces

    def _whole_text(self, indices: range) -> str:
        """One character for each index."""
        buffer = (ctypes.c_ushort * (len(indices) + 1))()
        length = raw.FPDFText_GetText(self._handle, 0, len(indices), buffer) - 1
        text = bytes(buffer)[:-2].decode("utf-16-le", "surrogatepass")
        if length == len(text) == len(indices):
            return _AMBIGUOUS.sub(lambda found: self._character(found.start()), text)
        return "".join(map(self._character, indices))

    def _character(self, index: int) -> str:
        code = call.code_point(self._page, index)
        return chr(code) if 0 < code < 0x110000 else "\ufffd"

    def _hyphen(self, mark: re.Match[str]) -> str:
        return "-" if raw.FPDFText_IsHyphen(self._handle, mark.start()) == 1 else mark[0]

    def _runs(self) -> Iterator[tuple[int, int, int]]:
        """The stretches that print something."""
        for text_object, start, end in self._stretches:
            if printed := self._text[start:end].lstrip("\r\n"):
                first = end - len(printed)
                if call.is_unmapped(self._page, first) == 1:
                    self._unmapped += end - first
                if self.is_right_to_left or not printed.isspace():
                    yield text_object, first, end

    def _words(
        self, start: int, end: int, style: Style, baseline: float, apart: bool
    ) -> list[Word]:
        """With `apart`, letter by letter."""
        text = self._text
        lefts, rights = self._extents[style.turn]
        spaces = " \xa0\t\n" if style.turn == SLANTED else " \xa0\t"
        wide = WORD_GAP * style.size
        gaps = list(map(sub, lefts[start + 1 : end], rights[start:end]))
        is_tight = not apart and (not gaps or max(gaps) <= wide)
        words: list[Word] = []
        for piece in _PIECE.finditer(text, start, end):
            i, j = piece.span()
            if (
                not is_tight
                and j - i > 1
                and (apart or max(gaps[i - start : j - start - 1]) > wide)
            ):
                words += self._parts(i, j, style, baseline, apart)
            else:
                spaced = text[i - 1] in spaces
                words.append(Word(piece[0], lefts[i], rights[j - 1], baseline, style, spaced))
        if words and _INSIDE_WORD in text[end - 1 : end + 1]:
            words[-1].text += "\xad"
        return words

    def _parts(self, i: int, j: int, style: Style, baseline: float, apart: bool) -> Iterator[Word]:
        """Letter spacing can carry one string across a space, or several cells of a table."""
        text = self._text
        lefts, rights = self._extents[style.turn]
        gaps = list(map(sub, lefts[i + 1 : j], rights[i:j]))
        inner = sorted(gaps)
        # The letters of a word that is set wide are all as far apart.
        usual = max(0, inner[(len(inner) - 1) // 2]) if len(inner) > 1 else 0
        widest = min(usual + WORD_GAP * style.size, 0.5 * style.size)
        spaced = {k for k, gap in enumerate(gaps, i + 1) if gap > widest and style.turn != SLANTED}
        cuts = range(i, j + 1) if apart else [i, *sorted(spaced), j]
        if text[i - 1] in " \xa0\t" or (style.turn == SLANTED and text[i - 1] == "\n"):
            spaced.add(i)
        for first, last in pairwise(cuts):
            letters = text[first:last]
            yield Word(letters, lefts[first], rights[last - 1], baseline, style, first in spaced)

    def _glyphs(self, start: int, end: int, style: Style, baseline: float) -> Iterator[Word]:
        lefts, rights = self._extents[style.turn]
        places = zip(lefts[start:end], rights[start:end], self._text[start:end], strict=True)
        for (left, right), members in groupby(places, lambda place: place[:2]):
            text = "".join(place[2] for place in members)
            if text.strip() or right > left:
                # PDFium leaves a ligature's letters reversed, unless it split them itself.
                standing = text[::-1] if _LAM_ALEF.fullmatch(text) else text
                yield Word(standing.strip() or " ", left, right, baseline, style)

    def _extent(self, turn: int) -> _Extents:
        """Where each character starts and ends along text of this turn."""
        starts, ends = self._sides[turn % 4 :: 4], self._sides[(turn + 2) % 4 :: 4]
        if turn in (1, 2):
            starts, ends = list(map(neg, starts)), list(map(neg, ends))
        self._extents[turn] = starts, ends
        return self._extents[turn]

    def _box(self, index: int) -> Box:
        left, top, right, bottom = self._sides[4 * index : 4 * index + 4]
        return Box(left, -top, right, -bottom)

    def _style(self, text_object: int, start: int, end: int) -> tuple[Style, float, dict[int, str]]:
        """With the baseline, and what the font's characters stand for if it is one of symbols."""
        page = self._page
        call.char_matrix(page, start, self._matrix.slots[0])
        call.char_origin(page, start, *self._origin.slots)
        font = call.font(call.pointer(text_object))
        key = (font, call.font_size(page, start), *self._matrix.values[:4])
        style, symbols = self._styles.get(key) or self._new_style(key, start)
        size, turn = style.size, style.turn
        x, up = self._origin.values[:]
        baseline = (-up, -x, up, x, -up)[turn]
        left, top, right, bottom = self._sides[4 * start : 4 * start + 4]
        drop = top - self._sides[4 * end - 3]
        is_below = drop > 0.9 * size and drop > 0.9 * (top - bottom)
        if is_below and turn == 0 and abs(self._sides[4 * end - 4] - left) < 1.5 * size:
            # Upright characters, one under the other, read like a turned line.
            style, baseline = style._replace(turn=1), -x + (ASCENT - 0.5) * size
        if (right - left if style.turn % 2 else top - bottom) > 5 * size:
            # A Type 3 font has a scale of its own.
            size = max(self._box(index).upright(style.turn).height for index in range(start, end))
            style = style._replace(size=round(size, 1))
        return style, baseline, symbols

    def _new_style(self, key: tuple[float, ...], index: int) -> tuple[Style, dict[int, str]]:
        _, nominal, a, b, c, d = key
        nominal = nominal or 1.0
        buffer = ctypes.create_string_buffer(256)
        is_named = raw.FPDFText_GetFontInfo(self._handle, index, buffer, len(buffer), None)
        name = buffer.value.decode("latin-1") if is_named else ""
        size = abs(nominal * (a * d - b * c)) / (hypot(a, b) or 1.0)
        style = Style(max(round(size, 1), 0.5), *looks(name), turn_of(a * nominal, -b * nominal))
        self._styles[key] = style, symbols_of(name)
        return self._styles[key]
