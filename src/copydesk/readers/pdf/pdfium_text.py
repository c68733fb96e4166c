"""The words of a page, from PDFium's characters."""

import ctypes
import re
from collections.abc import Iterator
from itertools import groupby, repeat
from math import hypot
from operator import neg, sub
from typing import Any

import pypdfium2.raw as raw

from copydesk.readers.pdf.bidi import RIGHT_TO_LEFT
from copydesk.readers.pdf.fonts import looks
from copydesk.readers.pdf.glyphs import spaced_glyphs, whole_words
from copydesk.readers.pdf.page import ASCENT, SLANTED, Box, Style, Word, turn_of

_PIECE = re.compile(r"\S+")
_HANGUL_THEN_SPACE = re.compile("[가-힣] \r\n")
_HANGUL_AT_BREAK = re.compile("(?<=[가-힣])\r(?=\n[가-힣])")
_INSIDE_WORD = "\x1f"  # white space, to Python
_LAM_ALEF = re.compile("ل[اأإآ]")
_HYPHEN = "\x02"  # PDFium's mark for one that ends a line


def _by_address(function: Any, result: Any, *more: Any) -> Any:
    """The function with plain integers for pointers, which makes a call twice as fast."""
    return ctypes.cast(function, ctypes.CFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *more))


_code_point = _by_address(raw.FPDFText_GetUnicode, ctypes.c_uint)
_text_object = _by_address(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_char_box = _by_address(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_void_p)


class Characters:
    """The characters of a PDFium text page. Styles are looked up once per text object."""

    def __init__(self, text_page: Any) -> None:
        self._handle = text_page.raw
        address = ctypes.cast(self._handle, ctypes.c_void_p).value
        indices = range(max(0, text_page.count_chars()))
        codes = map(_code_point, repeat(address), indices)
        text = "".join([chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes])
        self._text = re.sub(_HYPHEN, self._hyphen, text)
        self._objects = list(map(_text_object, repeat(address), indices))

        boxes = (ctypes.c_float * (4 * len(indices)))()
        first = ctypes.addressof(boxes)
        list(map(_char_box, repeat(address), indices, range(first, first + 16 * len(text), 16)))
        left, top, right, bottom = boxes[0::4], boxes[1::4], boxes[2::4], boxes[3::4]
        self._sides = left, list(map(neg, top)), right, list(map(neg, bottom))
        self._extents = {0: (left, right)}
        self._matrix, self._name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._unmapped = 0

    @property
    def text_objects(self) -> set[int]:
        return set(self._objects)

    @property
    def unmapped_share(self) -> float:
        """Known once the words have been read."""
        return self._unmapped / max(1, len(self._text))

    def words(self) -> list[Word]:
        if RIGHT_TO_LEFT.search(self._text):
            return whole_words(spaced_glyphs(list(self._glyphs())))
        if len(_HANGUL_THEN_SPACE.findall(self._text)) > 2:
            # Korean lines break inside words too. These end with a space where they do not.
            self._text = _HANGUL_AT_BREAK.sub(_INSIDE_WORD, self._text)
        return whole_words(self._pieces())

    def _hyphen(self, mark: re.Match[str]) -> str:
        return "-" if raw.FPDFText_IsHyphen(self._handle, mark.start()) == 1 else mark[0]

    def _runs(self) -> Iterator[tuple[int, int, Style, float]]:
        """The start, end, style and baseline of each stretch that one text object draws."""
        end = 0
        for text_object, members in groupby(self._objects):
            start, end = end, end + len(list(members))
            if text_object and (printed := self._text[start:end].lstrip("\r\n")):
                start = end - len(printed)
                if raw.FPDFText_HasUnicodeMapError(self._handle, start) == 1:
                    self._unmapped += end - start
                yield start, end, *self._style(start, end)

    def _pieces(self) -> Iterator[Word]:
        text = self._text
        for start, end, style, baseline in self._runs():
            lefts, rights = self._extent(style.turn)
            wide = 0.5 * style.size
            for piece in _PIECE.finditer(text, start, end):
                i, j = piece.span()
                spaced = text[i - 1] in " \xa0\t" or (style.turn == SLANTED and text[i - 1] == "\n")
                if j - i > 1 and max(map(sub, lefts[i + 1 : j], rights[i:j])) > wide:
                    # Letter spacing can carry one string across several cells of a table.
                    for k in range(i, j):
                        yield Word(text[k], lefts[k], rights[k], baseline, style, spaced and k == i)
                else:
                    letters = piece[0] + "\xad" if text[j : j + 1] == _INSIDE_WORD else piece[0]
                    yield Word(letters, lefts[i], rights[j - 1], baseline, style, spaced)

    def _glyphs(self) -> Iterator[Word]:
        for start, end, style, baseline in self._runs():
            lefts, rights = self._extent(style.turn)
            places = zip(lefts[start:end], rights[start:end], self._text[start:end], strict=True)
            for (left, right), members in groupby(places, lambda place: place[:2]):
                text = "".join(place[2] for place in members)
                if text.strip() or right > left:
                    # PDFium leaves a ligature's letters reversed, unless it split them itself.
                    standing = text[::-1] if _LAM_ALEF.fullmatch(text) else text
                    yield Word(standing.strip() or " ", left, right, baseline, style)

    def _extent(self, turn: int) -> tuple[list[float], list[float]]:
        """Where each character starts and ends, along text of this turn."""
        turn %= 4
        if turn not in self._extents:
            starts, ends = self._sides[turn], self._sides[(turn + 2) % 4]
            flipped = list(map(neg, starts)), list(map(neg, ends))
            self._extents[turn] = (starts, ends) if turn == 1 else flipped
        return self._extents[turn]

    def _box(self, index: int) -> Box:
        left, top, right, bottom = self._sides
        return Box(left[index], top[index], right[index], bottom[index])

    def _style(self, start: int, end: int) -> tuple[Style, float]:
        handle, matrix = self._handle, self._matrix
        raw.FPDFText_GetMatrix(handle, start, matrix)
        raw.FPDFText_GetCharOrigin(handle, start, self._x, self._y)
        named = raw.FPDFText_GetFontInfo(handle, start, self._name, len(self._name), None)
        bold, fixed_pitch = looks(self._name.value.decode("latin-1") if named else "")
        nominal = raw.FPDFText_GetFontSize(handle, start) or 1.0
        turn = turn_of(matrix.a * nominal, -matrix.b * nominal)
        stretch = hypot(matrix.a, matrix.b) or 1.0
        size = abs(nominal * (matrix.a * matrix.d - matrix.b * matrix.c)) / stretch
        x, y = self._x.value, -self._y.value
        baseline = (y, -x, -y, x, y)[turn]
        box = self._box(start)
        last = self._box(end - 1)
        is_below = last.top > box.top + 0.9 * max(size, box.height)
        if turn == 0 and is_below and abs(last.left - box.left) < 1.5 * size:
            # Upright characters, one under the other, read like a turned line.
            turn, baseline = 1, -x + (ASCENT - 0.5) * size
        if box.upright(turn).height > 5 * size:  # a Type 3 font has a scale of its own
            size = max(self._box(index).upright(turn).height for index in range(start, end))
        return Style(max(round(size, 1), 0.5), bold, fixed_pitch, turn), baseline
