"""Headings that stand over several columns of a table."""

from collections.abc import Sequence

from copydesk.readers.pdf.cells import Column, cut_at_gutters, nearest, overlapped
from copydesk.readers.pdf.lines import Line, Phrase, lines_of, phrases_of
from copydesk.readers.pdf.page import Box, Word
from copydesk.readers.pdf.paragraphs import CAPTION

_LONGEST = 40  # characters


def headings_of(
    line: Line, columns: Sequence[Column], free: int = 0, below: Sequence[str] = ()
) -> list[str]:
    """An upper line of a header: each heading over the columns from `free` that it spans.

    `below` are the headings of the single columns, which show the spans where they repeat.
    """
    phrases = [part for whole in line.phrases for part in cut_at_gutters(whole, columns)]
    cells = [""] * len(columns)
    spans = _repeating(phrases, columns, below) or _centred(phrases, columns, free)
    for phrase, span in zip(phrases, spans, strict=True):
        for index in span:
            cells[index] = f"{cells[index]} {phrase.text}".lstrip()
    return cells


def headings_above(
    words: list[Word], table: Box, columns: Sequence[Column], below: Sequence[str]
) -> tuple[list[str], list[Word]]:
    """The headings that stand over a ruled table's top rule, by column, and their words."""
    near = [
        word
        for word in words
        if 0 <= table.top - word.baseline < 1.3 * word.style.size
        if table.left - 20 < word.right and word.left < table.right + 20
    ]
    for line in lines_of(phrases_of(near))[-1:]:
        phrases = line.phrases
        is_over_columns = line.left > columns[0].right - 1 and line.right < table.right + 1
        is_terse = all(":" not in p.text and len(p.text) < _LONGEST for p in phrases)
        if len(phrases) < 2 or not (is_over_columns and is_terse) or CAPTION.match(line.text):
            break
        spans = zip(phrases, _centred(phrases, columns, free=1), strict=True)
        is_centred = all(len(span) > 1 and _is_centred(p, span, columns) for p, span in spans)
        if is_centred or _repeating(phrases, columns, below):
            return headings_of(line, columns, free=1, below=below), line.words
    return [""] * len(columns), []


def _repeating(
    phrases: Sequence[Phrase], columns: Sequence[Column], below: Sequence[str]
) -> list[range]:
    """A span for each heading, if the columns' own headings come round once under each."""
    if len(phrases) < 2:
        return []
    if below and not below[0] and nearest(phrases[0], columns) == 0:
        rest = _repeating(phrases[1:], columns, below)
        return rest and [range(1), *rest]
    for width in range(2, len(below) // len(phrases) + 1):
        for start in range(len(below) - width * len(phrases) + 1):
            starts = range(start, start + width * len(phrases), width)
            spans = [range(first, first + width) for first in starts]
            groups = {tuple(below[first : first + width]) for first in starts}
            places = (nearest(phrase, columns) for phrase in phrases)
            if len(groups) == 1 and all(*groups) and all(map(range.__contains__, spans, places)):
                return spans
    return []


def _centred(phrases: Sequence[Phrase], columns: Sequence[Column], free: int) -> list[range]:
    """For each heading the most columns that it is centred over, or else those that it touches."""
    hits = [overlapped(phrase, columns) or [nearest(phrase, columns)] for phrase in phrases]
    spans = []
    for phrase, hit, following in zip(phrases, hits, [*hits[1:], [len(columns)]], strict=True):
        possible = (
            range(first, last + 1)
            for first in range(free, hit[0] + 1)
            for last in range(hit[-1], following[0])
        )
        centred = (span for span in possible if _is_centred(phrase, span, columns))
        spans.append(max(centred, key=len, default=range(hit[0], hit[-1] + 1)))
        free = max(free, spans[-1].stop)
    return spans


def _is_centred(phrase: Phrase, span: range, columns: Sequence[Column]) -> bool:
    left, right = columns[span[0]].left, columns[span[-1]].right
    return abs((left + right) / 2 - phrase.middle) < max(phrase.size, 0.09 * (right - left))
