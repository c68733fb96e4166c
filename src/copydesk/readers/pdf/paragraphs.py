"""Lines joined into paragraphs."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from copydesk.readers.pdf.bidi import is_right_to_left
from copydesk.readers.pdf.blocks import Block, Paragraph, Table
from copydesk.readers.pdf.lines import BULLET, MARKER, UNSPACED, Line, run_on
from copydesk.readers.pdf.page import Box, Style

_SENTENCE_END = re.compile(r"""[.!?:;。！？：؟]["'”’)\]）⁰¹²³⁴⁵⁶⁷⁸⁹\u0336]*$""")
CAPTION = re.compile(r"(?:table|fig(?:ure|\.)|表|图) ?\d", re.I)
_BULLETED = re.compile(rf"(?![*–-]){BULLET}|[☐☒⁰¹²³⁴⁵⁶⁷⁸⁹]")
_LABEL = re.compile(r"[A-Z][\w /#.-]{1,28}:(?: |$)")


class _Set:
    """A line as it is set, measured from the side on which it starts."""

    def __init__(self, line: Line, right_to_left: bool) -> None:
        self.text, self.style, self.baseline = line.text, line.style, line.baseline
        self.start, self.end = (
            (-line.right, -line.left) if right_to_left else (line.left, line.right)
        )
        self.first_size = line.words[0].style.size
        first = self.text.partition(" ")[0]
        letters = 2 if UNSPACED.match(first) else len(first) + 1
        self.first_word = (self.end - self.start) * letters / max(1, len(self.text))
        self.is_item = _is_item(self.text)
        gaps = (b.left - a.right for a, b in pairwise(line.phrases))
        self.has_hole = max(gaps, default=0) > 3 * line.size and not self.is_item


def paragraphs_of(lines: list[Line], *, scanned: bool = False) -> Iterator[Paragraph]:
    if lines:
        right_to_left = is_right_to_left("".join(line.text for line in lines))
        yield from _paragraphs([_Set(line, right_to_left) for line in lines], scanned)


def _paragraphs(lines: list[_Set], scanned: bool) -> Iterator[Paragraph]:
    column_end = max(line.end for line in lines)
    for stack in _stacks(lines, scanned):
        # Lines that never run on, like those of an address, do not show where the margin is.
        wraps = any(_starts_small(line.text) for line in stack[1:])
        margin = max(line.end for line in stack) if wraps else column_end
        group = stack[:1]
        for line in stack[1:]:
            if _starts_paragraph(group, line, margin) or (
                not wraps and _SENTENCE_END.search(group[-1].text)
            ):
                yield _paragraph(group, margin)
                group = []
            group.append(line)
        yield _paragraph(group, margin)


def _stacks(lines: list[_Set], scanned: bool) -> Iterator[list[_Set]]:
    """Lines of one size that follow each other at the usual distance."""
    leads = [
        (b.baseline - a.baseline) / max(a.style.size, b.style.size) for a, b in pairwise(lines)
    ]
    running = sorted(
        lead for lead, line in zip(leads, lines[1:], strict=True) if _starts_small(line.text)
    )
    usual = min(max(running[len(running) // 2], 1.15), 2.6) if running else 1.3
    stack = lines[:1]
    for lead, (above, line) in zip(leads, pairwise(lines), strict=True):
        runs_on = _starts_small(line.text) and not _SENTENCE_END.search(above.text)
        small, large = sorted([above.style.size, line.style.size])
        tolerance = (1.8 if runs_on else 1.3) if scanned else (1.2 if runs_on else 1.07)
        slack = 0.55 if runs_on and line.text[0].islower() else 0.35 if scanned else 0.22
        if large > tolerance * small or lead > usual + slack:
            yield stack
            stack = []
        stack.append(line)
    yield stack


def _is_item(text: str) -> bool:
    first, space, _ = text.partition(" ")
    return bool((space and MARKER.fullmatch(first)) or _BULLETED.match(first))


def _starts_small(text: str) -> bool:
    """Whether a line starts with a letter that is no capital, as most within a paragraph do."""
    return text[0].isalpha() and not text[0].isupper()


def _is_full(line: _Set, margin: float, next_word: float) -> bool:
    return line.end + 1.2 * next_word + line.style.size > margin and not line.has_hole


def _starts_paragraph(group: list[_Set], line: _Set, margin: float) -> bool:
    above, size = group[-1], line.style.size
    ended = bool(_SENTENCE_END.search(above.text))
    full = _is_full(above, margin, line.first_word)
    if line.is_item and (ended or not full or group[0].is_item or _BULLETED.match(line.text)):
        return True
    if ended and _LABEL.match(line.text):
        return True
    if line.has_hole or above.has_hole:
        return not line.text[0].islower()
    if line.text[0].islower() and not ended:
        return above.end - above.start < 0.5 * (margin - above.start) and not full
    if above.style.bold != line.style.bold:
        return ended or not full or (len(group) == 1 and line.style.bold)
    if _LABEL.match(line.text) and _LABEL.match(above.text):
        return True
    centred = (
        abs(above.start + above.end - line.start - line.end) < size < abs(above.start - line.start)
    )
    if not ended and (centred or (above.style.bold and size > 13)):
        return False
    if not ended and len(group) > 1 and above.end - above.start > 0.75 * (margin - above.start):
        return False  # a ragged edge
    hangs = len(group) == 1 and above.is_item
    return not full or (ended and line.start > above.start + 0.7 * size and not hangs)


def _paragraph(group: list[_Set], margin: float) -> Paragraph:
    sizes = sorted(line.style.size for line in group)
    style = Style(sizes[len(sizes) // 2], all(line.style.bold for line in group))
    text = reduce(run_on, (line.text for line in group))
    runs_on = _is_full(group[-1], margin, 4 * style.size) and not _SENTENCE_END.search(text)
    is_mixed = group[0].has_hole or (": " in text and group[0].first_size < 0.95 * style.size)
    start, end = min(line.start for line in group), max(line.end for line in group)
    box = Box(start, group[0].baseline - style.size, end, group[-1].baseline)
    return Paragraph(text, style, len(group), is_mixed, runs_on, box)


def rejoined(blocks: list[Block], following: list[Block]) -> list[Block]:
    """The blocks of two columns, with a paragraph that breaks between them made whole."""
    for index, first in enumerate(following[:6]):
        if isinstance(first, Table) or (isinstance(first, Paragraph) and CAPTION.match(first.text)):
            continue  # it has floated to the top of the column
        if isinstance(first, Paragraph) and (last := _begun(blocks, first)):
            last.text = run_on(last.text, first.text)
            last.line_count += first.line_count
            last.runs_on = first.runs_on
            return blocks + following[:index] + following[index + 1 :]
        break
    return blocks + following


def _begun(blocks: list[Block], rest: Paragraph) -> Paragraph | None:
    """The last paragraph above any footnotes, if this is the rest of it."""
    if rest.style.bold or _is_item(rest.text):
        return None
    size = rest.style.size
    for last in reversed(blocks):
        if not isinstance(last, Paragraph) or last.style.size > 1.07 * size:
            break
        if last.style.size > 0.93 * size:
            fits = _starts_small(rest.text) or min(last.line_count, rest.line_count) > 1
            return last if last.runs_on and fits else None
    return None
