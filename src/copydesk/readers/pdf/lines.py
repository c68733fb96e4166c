"""Words gathered into phrases and lines, and their text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import attrgetter

from copydesk.readers.pdf.bidi import reordered
from copydesk.readers.pdf.page import ASCENT, DESCENT, Style, Word
from copydesk.readers.pdf.scripts import beside

BREAK = "\ue0ff"  # stands for a hyphen at a line's end until the whole document can judge it
PHRASE_GAP = 0.75  # in font sizes; more than a space, even of a typewriter

_HAN = "\u2e80-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff00-\uffef"
UNSPACED = re.compile(f"[\u0e00-\u0e7f{_HAN}]")
_HAN_PAIR = re.compile(f"[{_HAN}]{{2}}")
_ADDRESS = re.compile(r"\W?(?:https?://|www\.)")
BULLET = r"[•◦▪▫■●○‣⁃∙·►▶➢➤✓❖◆*–-]"
MARKER = re.compile(
    rf"{BULLET}|[o☐☒]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{2,4}})[.)]|\[\d{{1,3}}\]|\d\d?(?:\.\d\d?)+\."
)
_NUMBER = re.compile(
    r"[-+−–(<>≤≥~±]? ?[$€£¥]? ?[-−(]?\.?\d[\d.,:/' \u0336-]*[%)*†⁰¹²³⁴⁵⁶⁷⁸⁹kKMB€ \u0336]*"
)
_AMOUNT = re.compile(rf"{_NUMBER.pattern}(?:[a-zµ°][a-zA-Z/²³]{{0,7}})?")


class Phrase:
    """Words that stand together on a line."""

    __slots__ = "_text", "baseline", "bottom", "left", "order", "right", "size", "top", "words"

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        main, last = words[0], words[-1]
        if main.style != last.style or main.style != words[len(words) // 2].style:
            main = max(words, key=lambda word: word.style.size**2 * min(len(word.text), 6))
        self.size, self.baseline = main.style.size, main.baseline
        self.left, self.right, self.order = words[0].left, words[-1].right, words[0].order
        self.top = self.baseline - ASCENT * self.size
        self.bottom = self.baseline + DESCENT * self.size
        self._text: str | None = None

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = text_of(self.words)
        return self._text

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class Line(Phrase):
    """The phrases that share a baseline, from left to right."""

    __slots__ = ("phrases",)

    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        if len(phrases) == 1:
            super().__init__(phrases[0].words)
            self._text = phrases[0]._text
        else:
            super().__init__([word for phrase in phrases for word in phrase.words])
            self.right = max([phrase.right for phrase in phrases])

    @property
    def style(self) -> Style:
        """The size of most of it; bold or of fixed pitch only if all its letters are."""
        styles = {word.style for word in self.words}
        if len(styles) == 1:
            return Style(*styles.pop()[:3])
        sizes: dict[float, int] = defaultdict(int)
        for word in self.words:
            sizes[word.style.size] += len(word.text)
        lettered = {word.style for word in self.words if len(word.text) > 1 or word.text.isalpha()}
        styles = lettered or styles
        return Style(
            max(sizes, key=sizes.__getitem__),
            all(style.bold for style in styles),
            all(style.fixed_pitch for style in styles),
        )


def phrases_of(words: Iterable[Word]) -> list[Phrase]:
    """Words drawn one after another, cut wherever the pen jumps."""
    runs: list[list[Word]] = []
    size = baseline = right = 0.0  # of the run so far, whatever is raised or lowered in it
    for word in words:
        own = word.style.size
        larger = size if size > own else own
        if (
            own < 2.2 * size
            and -(1.6 if own < size else 1) * size < word.left - right < PHRASE_GAP * larger
            and abs(word.baseline - baseline) < 0.6 * larger
        ):
            runs[-1].append(word)
            right = word.right if word.right > right else right
            if own > 0.85 * size:
                size, baseline = own, word.baseline
        else:
            runs.append([word])
            size, baseline, right = own, word.baseline, word.right
    return [Phrase(run) for run in runs]


def lines_of(phrases: Iterable[Phrase], *, join: bool = True) -> list[Line]:
    """From top to bottom. With `join`, phrases that turn out to touch become one."""
    rows: list[list[Phrase]] = []
    anchor = None
    for phrase in sorted(phrases, key=attrgetter("baseline")):
        if anchor and phrase.baseline - anchor.baseline < 0.42 * max(phrase.size, anchor.size):
            rows[-1].append(phrase)
            anchor = phrase if phrase.size > 1.15 * anchor.size else anchor
        else:
            rows.append([phrase])
            anchor = phrase
    for row in rows:
        row.sort(key=attrgetter("left"))
    return [Line(_joined(row) if join else row) for row in rows]


def _joined(row: list[Phrase]) -> list[Phrase]:
    joined = row[:1]
    for phrase in row[1:]:
        last = joined[-1]
        if phrase.left < last.right - last.size and phrase.right < last.right:
            joined[-1] = Phrase(sorted(last.words + phrase.words, key=attrgetter("left")))
        elif phrase.left - last.right < PHRASE_GAP * last.size or last.text in ("$", "€", "£"):
            joined[-1] = Phrase(last.words + phrase.words)
        else:
            joined.append(phrase)
    return joined


def seams(orders: Sequence[Sequence[int]]) -> list[int]:
    """The places in a series of groups before which all is drawn earlier than all after."""
    latest = list(accumulate(map(max, orders), max))
    earliest = list(accumulate(map(min, reversed(orders)), min))[::-1]
    return [index for index in range(1, len(orders)) if latest[index - 1] < earliest[index]]


def text_of(words: Sequence[Word]) -> str:
    base = words[0]
    if len(words) == 1:
        return reordered(base.text)
    is_mark = base.style.size < 0.85 * words[1].style.size and base.baseline < words[1].baseline
    parts = [(is_mark and beside(base, replace(words[1], text=" "))) or base.text]
    for last, word in pairwise(words):
        size, gap = last.style.size, word.left - last.right
        if word.baseline != base.baseline and gap < 0.3 * size and (small := beside(word, base)):
            # Set on the line, an exponent or a footnote's mark would change the number before it.
            parts.append(small)
            continue
        spaced = word.spaced or not -size < gap < 0.17 * size
        is_han = not word.text.isascii() and _HAN_PAIR.match(last.text[-1] + word.text[0])
        if spaced and (gap > 0.6 * size or not is_han):
            parts.append(" ")
        parts.append(word.text)
        base = word
    return reordered("".join(parts))


def run_on(text: str, more: str) -> str:
    """Text with the line that follows it."""
    if not text or not more:
        return text or more
    if text[-1] == "\xad":
        return text[:-1] + more
    if text[-1] in "-._" and more[0].islower() and _ADDRESS.match(text.rpartition(" ")[2]):
        return text + more
    if text[-1] in "-‐" and text[-2:-1].isalpha() and more[0].isalpha():
        return text[:-1] + BREAK + more
    if text[-1] in "-‐–—/@" and text[-2:-1].strip():
        return text + more
    if UNSPACED.match(text[-1]) and (UNSPACED.match(more[0]) or not more[0].isalnum()):
        return text + more
    return f"{text} {more}"


def is_amount(text: str) -> bool:
    """Whether a cell holds a number, with or without a unit."""
    return bool(_AMOUNT.fullmatch(text))


def is_number(text: str) -> bool:
    """Whether a cell holds just a number, an amount, a date or a time."""
    return bool(_NUMBER.fullmatch(text))
