"""Running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from copydesk.readers.pdf.lines import Line, Phrase, lines_of
from copydesk.readers.pdf.page import Box

_ZONE = 0.18  # of the page's height, at its top and at its foot
_MARGIN = 0.075  # nearer the edge than this, a body seldom starts
_SMALL = 0.93  # of the body's size
_MOST_LINES = 4
_DIGITS = re.compile(r"\d{1,9}")
_FOLIO = r"(?:page|p\.|seite|página|pagina|第)"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[ ]*(?:{_FOLIO} ?)?(?!(?:19|20)\d\d$)(?:\d{{1,4}}|(?-i:[ivx]{{1,5}}))"
    r"(?: ?(?:of|/|von|de|sur|di) ?\d{1,4})?[-–—\] 页]*",
    re.I,
)
# A number that follows the pages is a page number at a line's end, or if it is called one.
_COUNTS_PAGES = re.compile(rf"^\W*#|#[^\w.]*$|{_FOLIO} ?#|# ?(?:of|/) ?#", re.I)
_SENTENCE = re.compile(r"(?:\S+ ){4,}\S*[^\W\d][.!?]$|#\.$")


@dataclass
class EdgeLine:
    """A line at the top or foot of a page, set apart from its body."""

    line: Line
    offset: float  # from the page's edge
    shape: str  # the text with # for each number
    numbers: list[int]
    scale: float  # its size, where the body's is 1


class Said:
    """What the pages so far have said, so that what runs along their edges is given once."""

    def __init__(self) -> None:
        self._places: dict[str, list[tuple[int, list[int]]]] = defaultdict(list)

    def is_new(self, text: str, page: int) -> bool:
        """Notes the text. It is not new where only a number in it has moved on with the pages."""
        numbers = [int(digits) for digits in _DIGITS.findall(text)]
        places = self._places[_DIGITS.sub("#", text).casefold()]
        for earlier, others in places:
            if {a - b for a, b in zip(numbers, others, strict=False)} <= {0, page - earlier}:
                return False
        places.append((page, numbers))
        return True

    def news_of(self, line: Line, page: int) -> str:
        """The parts of a running line that are new, without its page number."""
        parts = [phrase.text for phrase in line.phrases if not _PAGE_NUMBER.fullmatch(phrase.text)]
        if len(parts) > 1 and not self.is_new(" ".join(parts), page):
            return ""
        return " ".join(part for part in parts if self.is_new(part, page))


def edge_lines(phrases: list[Phrase], box: Box, tables: Iterable[Box]) -> list[list[EdgeLine]]:
    """Those at the top and those at the foot, each from the edge inwards."""
    lines = lines_of(phrases)
    boxes = list(tables)
    if len(lines) + len(boxes) < 2:
        return []
    body = median(phrase.size for phrase in phrases) if phrases else 0
    spans = [(line.top, line.bottom, line) for line in lines]
    spans_and_tables = sorted([*spans, *((b.top, b.bottom, None) for b in boxes)], key=_top)
    upwards = [(-bottom, -top, line) for top, bottom, line in reversed(spans_and_tables)]
    return [
        list(_set_apart(spans_and_tables, box.top, box.height, body)),
        list(_set_apart(upwards, -box.bottom, box.height, body)),
    ]


def _top(span: tuple[float, float, Line | None]) -> float:
    return span[0]


def _set_apart(
    spans: list[tuple[float, float, Line | None]], edge: float, height: float, body: float
) -> Iterator[EdgeLine]:
    pending: list[EdgeLine] = []
    for (near, far, line), (following, _, _) in pairwise(spans[: _MOST_LINES + 1]):
        if line is None or far - edge > _ZONE * height:
            return
        numbers = [int(digits) for digits in _DIGITS.findall(line.text)]
        shape = _DIGITS.sub("#", line.text)
        is_folio = _PAGE_NUMBER.fullmatch(line.text)
        if line.size > 1.3 * body and not is_folio:
            return  # a heading
        may_be_body = line.size >= _SMALL * body and near - edge > _MARGIN * height
        if may_be_body and not is_folio and (pending or not numbers or _SENTENCE.search(shape)):
            return
        pending.append(EdgeLine(line, near - edge, shape, numbers, line.size / body))
        if following - far > (0.7 if len(line.phrases) < 3 else 1.3) * line.size:
            yield from pending
            pending = []


def running_lines(
    edges: list[list[EdgeLine]], neighbours: Iterable[tuple[int, list[list[EdgeLine]]]]
) -> list[Line]:
    """The edge lines that are page numbers or that recur, given other pages' by their distance."""
    others = [(step, other) for step, sides in neighbours for side in sides for other in side]
    found = []
    for side in edges:
        for rank, edge in enumerate(side):
            is_folio = rank == 0 and _PAGE_NUMBER.fullmatch(edge.line.text)
            if not is_folio and not any(_recurs(edge, other, step) for step, other in others):
                break
            found.append(edge.line)
    return found


def _recurs(edge: EdgeLine, other: EdgeLine, step: int) -> bool:
    if abs(edge.offset - other.offset) > 0.8 * edge.line.size:
        return False
    if edge.scale > 1.1 and step > 0:
        return False  # a title stays where it first stands
    if edge.shape == other.shape:
        changes = [b - a for a, b in zip(edge.numbers, other.numbers, strict=False) if a != b]
        if not changes:
            return True
        counts = (edge.scale < _SMALL or _COUNTS_PAGES.search(edge.shape)) and not _SENTENCE.search(
            edge.shape
        )
        return changes == [step] and bool(counts)
    # Facing pages mirror their header, and a chapter's name changes, but the number runs on.
    folios = [_folio(edge.line), _folio(other.line)]
    return folios[0] is not None and folios[1] == folios[0] + step


def _folio(line: Line) -> int | None:
    """A number at the line's start or end, further from the rest than a heading's number."""
    if len(line.phrases) < 2:
        return None
    first, second, *_ = line.phrases
    *_, before, last = line.phrases
    ends = ((first, second.left - first.right), (last, last.left - before.right))
    apart = (phrase.text for phrase, gap in ends if gap > 2.2 * line.size)
    return next((int(text) for text in apart if _DIGITS.fullmatch(text)), None)
