"""Text that a line runs through."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from copydesk.readers.pdf.page import SLANTED, STRUCK, Strike, Style, Word

_HIGHEST, _LOWEST = 0.52, 0.14  # above the baseline, in font sizes
_THICKEST = 3.0
_STRUCK_RUN = re.compile(f".{STRUCK}(?: ?.{STRUCK})*")


class Strikes:
    """The lines of a page, filed by their height for text of each turn."""

    def __init__(self, strikes: Sequence[Strike]) -> None:
        self._all = strikes
        self._by_turn: dict[int, tuple[list[float], list[Strike]]] = {SLANTED: ([], [])}

    def through(self, left: float, right: float, baseline: float, style: Style) -> list[Strike]:
        """Those that run through the small letters of a stretch of text."""
        heights, strikes = self._by_turn.get(style.turn) or self._filed(style.turn)
        first = bisect_left(heights, baseline - 0.8 * style.size)
        last = bisect_right(heights, baseline - _LOWEST * style.size, first)
        if first == last:
            return []
        return [
            strike
            for height, strike in zip(heights[first:last], strikes[first:last], strict=True)
            if strike.box.left < right and left < strike.box.right
            if strike.is_meant or height > baseline - _HIGHEST * style.size
        ]

    def mark(self, pieces: Iterable[Word]) -> None:
        """Put a stroke after each character of the pieces that are struck out."""
        crossed: dict[Strike, list[Word]] = defaultdict(list)
        for piece in pieces:
            middle = (piece.left + piece.right) / 2
            for strike in self.through(middle, middle, piece.baseline, piece.style):
                crossed[strike].append(piece)
        for strike, words in crossed.items():
            for word in words if strike.is_meant or _follows_text(strike, words) else ():
                word.text = struck_out(word.text)

    def _filed(self, turn: int) -> tuple[list[float], list[Strike]]:
        upright = (Strike(s.box.upright(turn), s.is_meant) if turn else s for s in self._all)
        level = [
            strike
            for strike in upright
            if strike.is_meant or strike.box.height <= min(_THICKEST, strike.box.width)
        ]
        level.sort(key=_height)
        self._by_turn[turn] = list(map(_height, level)), level
        return self._by_turn[turn]


def _height(strike: Strike) -> float:
    return (strike.box.top + strike.box.bottom) / 2


def _follows_text(strike: Strike, words: list[Word]) -> bool:
    """Whether the line is there for the text, and is no rule or part of a chart that meets it."""
    box, size = strike.box, words[0].style.size
    letters = sum(char.isalnum() for word in words for char in word.text)
    share = sum(word.right - word.left for word in words) / box.width
    before = min(word.left for word in words) - box.left
    after = box.right - max(word.right for word in words)
    if box.height > 0.3 * size:
        return False
    return (share > 0.5 and max(before, after) < size) or (letters >= 12 and share > 0.2)


def struck_out(text: str) -> str:
    return "".join(char + STRUCK * (not char.isspace()) for char in text.replace(STRUCK, ""))


def parted(text: str) -> list[str]:
    """The text in parts that stand and that are struck out by turns; the first stands."""
    parts, done = [], 0
    for run in _STRUCK_RUN.finditer(text):
        parts += [text[done : run.start()], run[0].replace(STRUCK, "")]
        done = run.end()
    return [*parts, text[done:].replace(STRUCK, "")]


def standing(text: str) -> str:
    return _STRUCK_RUN.sub("", text) if STRUCK in text else text
