"""A sheet's cells laid out as the titles, tables and notes that a person sees in them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from copydesk.prose.escaping import unescape_markdown
from copydesk.readers.office.blocks import Block, Paragraph, Table
from copydesk.readers.office.inline import Run, markdown
from copydesk.readers.tables import DEEPEST_HEADER, Span, is_figure, joined_header, under_headers

Row = dict[int, str]  # Markdown by column, for the cells that show something

_MOST_TITLE_ROWS = 12
_MOST_GAPS = 20
_SHORTEST_TABLE = 3


@dataclass
class Grid:
    rows: dict[int, Row] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]], spans: Iterable[Span] = ()) -> "Grid":
        filled = ({column: text for column, text in enumerate(row) if text} for row in rows)
        return cls(dict(enumerate(filled)), list(spans))

    def link(self, number: int, column: int, url: str) -> None:
        row = self.rows.get(number, {})
        if url and column in row and "~~" not in row[column]:
            row[column] = markdown([Run(unescape_markdown(row[column]), url)])

    def close_up(self, rows: Iterable[range], columns: Iterable[range]) -> list[str]:
        """Take out hidden rows and columns, as the program does. Returns their text."""
        down, across = _Axis(rows), _Axis(columns)
        if not (down.hidden or across.hidden):
            return []
        shown: dict[int, Row] = {}
        spans = []
        for span in self.spans:
            top, left = down.place(span.top), across.place(span.left)
            bottom, right = down.place(span.bottom + 1) - 1, across.place(span.right + 1) - 1
            if top <= bottom and left <= right:  # its text shows as long as any part does
                spans.append(Span(top, left, bottom, right))
                if text := self.rows.get(span.top, {}).pop(span.left, ""):
                    shown.setdefault(top, {})[left] = text
        unseen = []
        for number, row in self.rows.items():
            for column, text in row.items():
                if down.hides(number) or across.hides(column):
                    unseen.append(f" {text} ")
                else:
                    shown.setdefault(down.place(number), {})[across.place(column)] = text
        self.rows, self.spans = shown, spans
        return unseen


class _Axis:
    """The numbers of rows or columns, once some are hidden."""

    def __init__(self, hidden: Iterable[range]) -> None:
        self.hidden = sorted(hidden, key=lambda lines: lines.start)
        self._starts = [lines.start for lines in self.hidden]
        self._before = list(accumulate(map(len, self.hidden), initial=0))

    def hides(self, number: int) -> bool:
        return self.place(number) == self.place(number + 1)

    def place(self, number: int) -> int:
        last = bisect_left(self._starts, number) - 1
        if last < 0:
            return number
        return (
            number - self._before[last] - min(number - self._starts[last], len(self.hidden[last]))
        )


@dataclass
class _Region:
    """The numbers of the rows that make one table, and of the lines above it."""

    titles: list[int]
    body: list[int]
    columns: set[int]


def lay_out(grid: Grid) -> list[Block]:
    rows = {number: grid.rows[number] for number in sorted(grid.rows) if grid.rows[number]}
    spans = {(span.top, span.left): span for span in grid.spans}
    layouts = [_Layout(side, spans) for side in _sides(rows)]
    return [block for each in layouts for region in each.regions() for block in each.blocks(region)]


def _sides(rows: dict[int, Row]) -> Iterator[dict[int, Row]]:
    """The sheet cut at each blank column that parts two tables rather than spacing out one."""
    columns = sorted({column for row in rows.values() for column in row})
    gaps = [right for left, right in pairwise(columns) if right > left + 1]
    for gap in gaps[:_MOST_GAPS]:
        left, right = _between(rows, 0, gap), _between(rows, gap, columns[-1] + 1)
        if _are_separate(left, right):
            yield left
            rows = right
    yield rows


def _between(rows: dict[int, Row], start: int, end: int) -> dict[int, Row]:
    cut = ((n, {c: text for c, text in row.items() if start <= c < end}) for n, row in rows.items())
    return {number: row for number, row in cut if row}


def _are_separate(left: dict[int, Row], right: dict[int, Row]) -> bool:
    """Whether one side begins with a header of its own, where the other side has data."""
    wide = [[number for number, row in side.items() if len(row) > 1] for side in (left, right)]
    if min(map(len, wide)) < _SHORTEST_TABLE:
        return False
    earlier, later = (left, right) if wide[0][0] < wide[1][0] else (right, left)
    top = max(wide[0][0], wide[1][0])
    beside = earlier.get(top, {})
    has_data = any(not _is_header(row) for row in later.values())
    return has_data and _is_header(later[top]) and not _is_header(beside)


class _Layout:
    def __init__(self, rows: dict[int, Row], spans: dict[tuple[int, int], Span]) -> None:
        self.rows, self.spans = rows, spans

    def regions(self) -> list[_Region]:
        regions: list[_Region] = []
        lines: list[int] = []
        for band in self._bands():
            start = self._header_start(band, self._table_start(band))
            lines += band[:start]
            if start == len(band):
                continue
            columns = {column for number in band[start:] for column in self.rows[number]}
            if regions and self._continues(regions[-1], band[start], columns, bool(lines)):
                regions[-1].body += lines + band[start:]
                regions[-1].columns |= columns
            else:
                regions.append(_Region(lines, band[start:], columns))
            lines = []
        return [*regions, _Region(lines, [], set())]

    def blocks(self, region: _Region) -> Iterator[Block]:
        for number in region.titles:
            yield Paragraph(_line(self.rows[number]))
        if not region.body:
            return
        yield Table(under_headers(*self._cells(region.body)))

    def _cells(self, numbers: list[int]) -> tuple[list[list[str]], list[Span]]:
        """Some rows as a table of their own, with its merged cells."""
        rows = [self.rows[number] for number in numbers]
        columns = sorted({column for row in rows for column in row})
        spans = [
            Span(
                top=at,
                left=bisect_left(columns, column),
                bottom=bisect_right(numbers, span.bottom) - 1,
                right=bisect_right(columns, span.right) - 1,
            )
            for at, number in enumerate(numbers if self.spans else ())
            for column in self.rows[number]
            if (span := self.spans.get((number, column)))
        ]
        return [[row.get(column, "") for column in columns] for row in rows], spans

    def _bands(self) -> list[list[int]]:
        """Stretches of rows with no blank row between them."""
        bands: list[list[int]] = []
        for number in self.rows:
            if bands and bands[-1][-1] == number - 1:
                bands[-1].append(number)
            else:
                bands.append([number])
        return bands

    def _table_start(self, band: list[int]) -> int:
        """How many of the band's rows stand above its table."""
        rows = [self.rows[number] for number in band]
        width = max(map(len, rows))
        if width == 1:
            is_figures = len(rows) >= _SHORTEST_TABLE and not any(map(_is_header, rows[1:]))
            return 0 if is_figures else len(band)
        first = next(index for index, row in enumerate(rows) if len(row) > 1)
        for index in range(first, min(len(band), first + _MOST_TITLE_ROWS)):
            if 2 * self._reach(band[index]) > width and not self._is_caption(band[index:][:3]):
                return index if _is_header(rows[index]) else first
        return first

    def _header_start(self, band: list[int], start: int) -> int:
        """Sparse rows of labels above the first full row are no titles, but head its columns."""
        for top in range(max(start - DEEPEST_HEADER + 1, 0), start if start < len(band) else 0):
            row = self.rows[band[top]]
            is_title = len(row) == 1 and min(row) <= min(self.rows[band[start]])
            if not is_title and joined_header(*self._cells(band[top : start + 7]))[1] > start - top:
                return top
        return start

    def _is_caption(self, numbers: list[int]) -> bool:
        """Whether the first row is a label and a value, above a wider header and its data."""
        if len(numbers) < _SHORTEST_TABLE or self._reach(numbers[0]) > 2:
            return False
        caption, header, data = (self.rows[number] for number in numbers)
        is_at_left = min(caption) == min(header)
        return is_at_left and len(header) > 2 and _is_header(header) and not _is_header(data)

    def _reach(self, number: int) -> int:
        """How many columns a row fills. A lone cell is a title, however wide."""
        row = self.rows[number]
        return sum(len(self._covered(number, column)) for column in row) if len(row) > 1 else 1

    def _covered(self, number: int, column: int) -> range:
        span = self.spans.get((number, column))
        return range(column, (span.right if span else column) + 1)

    def _continues(self, region: _Region, first: int, columns: set[int], has_title: bool) -> bool:
        """Whether the rows after a gap belong to the table before it."""
        is_only_header = len(region.body) <= 2 and all(
            _is_header(self.rows[n]) for n in region.body
        )
        if is_only_header and not _is_header(self.rows[first]):
            return 2 * len(columns & region.columns) > len(columns)
        if not columns <= region.columns:
            return False
        if not _is_header(self.rows[first]):
            return 2 * len(columns) >= len(region.columns)
        # In a table of words alone, every row looks like a header.
        last = region.body[-1]
        is_close = first - last == 2 and not has_title
        return is_close and columns == region.columns and _is_header(self.rows[last])


def _is_header(row: Row) -> bool:
    return not any(map(is_figure, row.values()))


def _line(row: Row) -> str:
    """Cells as a paragraph, which must not begin like a heading, a list or a quotation."""
    text = " · ".join(" ".join(row[column].split()) for column in sorted(row)).replace(": ·", ":")
    return re.sub(r"^(?=#+\s|>|[-+](?:\s|$)|--)", r"\\", text)
