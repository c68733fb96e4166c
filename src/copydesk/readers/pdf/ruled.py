"""Tables that are drawn with rules."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import groupby, pairwise

from copydesk.readers.pdf.blocks import Placed, Table
from copydesk.readers.pdf.cells import (
    Column,
    columns_of,
    is_data,
    merged,
    table_of,
)
from copydesk.readers.pdf.grids import Cell, Grid
from copydesk.readers.pdf.headers import headings_above, headings_of
from copydesk.readers.pdf.lines import Line, Phrase, is_number, lines_of, phrases_of, run_on
from copydesk.readers.pdf.page import Word
from copydesk.readers.pdf.paragraphs import paragraphs_of
from copydesk.readers.pdf.rows import rows_of, stacks_numbers

_LONGEST_REPEATED = 60  # characters; a longer merged cell is given once
_MOST_HEADER_ROWS = 3


def take_ruled_tables(words: list[Word], grids: Sequence[Grid]) -> tuple[list[Placed], list[Word]]:
    """The tables, and the words outside them."""
    tables: list[Placed] = []
    for grid in grids:
        box = grid.box
        if any(box.holds(*_middle_of(table)) for table in tables):
            continue  # a frame around a table
        left, top, right, bottom = box
        inside, outside = list[Word](), list[Word]()
        for word in words:
            x, y = _middle(word)
            (inside if top <= y <= bottom and left <= x <= right else outside).append(word)
        ruled = _Ruled(grid, inside) if inside else None
        if ruled and (table := ruled.table(outside)):
            tables.append(Placed(table, *box, order=inside[0].order))
            taken = set(map(id, ruled.words_above))
            words = [word for word in outside if id(word) not in taken]
    return tables, words


def _lines_of(words: list[Word]) -> list[Line]:
    phrases = phrases_of(words) if len(words) > 1 else [Phrase(words)]
    return lines_of(phrases) if len(phrases) > 1 else [Line(phrases)]


def _middle(word: Word) -> tuple[float, float]:
    return (word.left + word.right) / 2, word.baseline - 0.3 * word.style.size


def _middle_of(table: Placed) -> tuple[float, float]:
    return (table.left + table.right) / 2, (table.top + table.bottom) / 2


class _Ruled:
    """The words of one grid, by cell."""

    def __init__(self, grid: Grid, words: list[Word]) -> None:
        self._grid = grid
        self.words_above: list[Word] = []  # those that the table has taken for headings
        slots = grid.cells()
        by_cell: dict[Cell, list[Word]] = defaultdict(list)
        for word in words:
            by_cell[slots[grid.slot(*_middle(word))]].append(word)
        self._lines = {cell: _lines_of(held) for cell, held in by_cell.items()}
        self._by_row: dict[int, list[Cell]] = defaultdict(list)
        for cell in sorted(self._lines, key=lambda cell: cell.columns.start):
            for row in cell.rows:
                self._by_row[row].append(cell)

    def table(self, around: list[Word]) -> Table | None:
        """None where the rules frame prose or draw a chart. Words around it may be headings."""
        rows = sorted(self._by_row)
        captions: list[Line] = []
        while len(rows) > 2 and self._is_caption(rows[0]):
            captions += self._lines[self._by_row[rows.pop(0)][0]]
        if len(rows) < 2 or not self._is_tabular(rows):
            return None
        head = self._header_rows(rows)
        self._columns = self._find_columns(rows[head:])
        header = self._header(rows[:head])
        if not captions:
            upper, self.words_above = headings_above(around, self._grid.box, self._columns, header)
            header = merged([upper, header])
        few_rules = len(rows) - head < 3
        body = [cells for row in rows[head:] for cells in self._rows(row, few_rules)]
        bold = [all(self._lines[c][0].style.bold for c in self._by_row[r]) for r in rows[:2]]
        is_marked = head > 1 or bool(self.words_above) or bold == [True, False]
        table = table_of(header, body, marked=is_marked)
        table.captions = list(paragraphs_of(captions))
        return table if table.rows and len(table.rows[0]) > 1 else None

    def _is_caption(self, row: int) -> bool:
        cell, *others = self._by_row[row]
        is_wide = len(cell.columns) == len(self._grid.xs) - 1 and len(cell.rows) == 1
        return is_wide and not others and all(len(line.phrases) == 1 for line in self._lines[cell])

    def _is_tabular(self, rows: list[int]) -> bool:
        divided = sum(len(self._by_row[row]) > 1 for row in rows)
        for lines in self._lines.values():
            prose = sum(len(line.phrases) == 1 and len(line.words) > 4 for line in lines)
            if prose > 20 and prose > 0.6 * len(lines) and divided < 3 and len(self._lines) < 8:
                return False
        occupied = sum(len(cell.rows) * len(cell.columns) for cell in self._lines)
        slots = (len(self._grid.xs) - 1) * (len(self._grid.ys) - 1)
        return divided > 0 and len(self._lines) > 3 and occupied > 0.15 * slots

    def _header_rows(self, rows: list[int]) -> int:
        """A header goes on while its cells reach further down or are divided further."""
        count = 1
        while count < min(_MOST_HEADER_ROWS, len(rows) - 1):
            above, below = self._by_row[rows[count - 1]], self._by_row[rows[count]]
            divided = any(
                sum(cell.columns.start in wide.columns for cell in below) > 1
                or (
                    len(wide.columns) > 1
                    and any(len(self._lines[cell][0].phrases) > 1 for cell in below)
                )
                for wide in above
            )
            new = [self._text(cell) for cell in below if cell not in above]
            if not (divided or len(new) < len(below)) or is_data(new):
                break
            if any(len(self._lines[cell]) > 4 for cell in below):
                break
            count += 1
        return count

    def _find_columns(self, body: list[int]) -> list[Column]:
        """The grid's own, each divided further where figures line up in it without rules."""
        xs = self._grid.xs
        held: dict[int, list[list[Phrase]]] = defaultdict(list)
        for cell in {cell for row in body for cell in self._by_row[row]}:
            if len(cell.columns) == 1:
                held[cell.columns.start] += [line.phrases for line in self._lines[cell]]
        columns = []
        for index in range(len(xs) - 1):
            lines = held[index]
            split = [ps for ps in lines if len(ps) > 1 and any(is_number(p.text) for p in ps)]
            inner = columns_of(split) if len(split) > max(2, len(lines) / 2) else []
            cuts = [(a.right + b.left) / 2 for a, b in pairwise(inner)]
            edges = [xs[index], *cuts, xs[index + 1]]
            columns += [Column(a, b) for a, b in pairwise(edges)]
        return columns

    def _span(self, cell: Cell) -> range:
        lefts, xs = [column.left for column in self._columns], self._grid.xs
        first = bisect_right(lefts, xs[cell.columns.start]) - 1
        return range(first, bisect_right(lefts, xs[cell.columns.stop] - 0.01))

    def _text(self, cell: Cell) -> str:
        return reduce(run_on, (line.text for line in self._lines[cell]))

    def _is_open(self, cell: Cell, span: range) -> bool:
        """Whether a wide cell is really several, whose rules are left out."""
        lines = self._lines[cell]
        return len(span) > 1 and sum(len(line.phrases) > 1 for line in lines) * 3 >= len(lines)

    def _header(self, rows: list[int]) -> list[str]:
        header = [""] * len(self._columns)
        for cell in dict.fromkeys(cell for row in rows for cell in self._by_row[row]):
            span = self._span(cell)
            texts = self._headings(cell, span, is_lowest=cell.rows.stop > rows[-1])
            for index, text in zip(span, texts, strict=True):
                header[index] = f"{header[index]} {text}".strip()
        return header

    def _headings(self, cell: Cell, span: range, *, is_lowest: bool) -> list[str]:
        """What a cell of the header says about each column under it."""
        lines, columns = self._lines[cell], self._columns[span.start : span.stop]
        if len(span) > 1 and is_lowest:
            lowest = _spread(lines[-1], columns)
            if (len(cell.columns) == 1 and all(lowest)) or self._is_open(cell, span):
                return merged(
                    [*(headings_of(line, columns, below=lowest) for line in lines[:-1]), lowest]
                )
        elif self._is_open(cell, span):
            return merged([headings_of(line, columns) for line in lines])
        return [self._text(cell)] * len(span)

    def _rows(self, row: int, few_rules: bool) -> list[list[str]]:
        """The table's rows between two rules: one, unless the lines there are records."""
        shared = [""] * len(self._columns)
        if self._is_simple(row):
            for cell in self._by_row[row]:
                shared[cell.columns.start] = self._lines[cell][0].text
            return [shared]
        own: list[tuple[Phrase, list[tuple[int, str]]]] = []
        for cell in self._by_row[row]:
            span, lines = self._span(cell), self._lines[cell]
            numbers = sum(is_number(line.text) for line in lines)
            if self._is_open(cell, span) or (
                len(span) == 1 and (len(cell.rows) == 1 or numbers > 1)
            ):
                columns = self._columns[span.start : span.stop]
                for line in lines:
                    if len(cell.rows) == 1 or self._grid.slot(*_middle(line.words[0]))[0] == row:
                        texts = [line.text] if len(span) == 1 else _placed(line, columns)
                        own.append((line, list(zip(span, texts, strict=True))))
            else:
                self._share(cell, row, span, shared)
        rows = self._records(own, few_rules) if own else [shared]
        return [[text or other for text, other in zip(r, shared, strict=True)] for r in rows]

    def _is_simple(self, row: int) -> bool:
        """Whether the row has the grid's own columns, with one line of text in all of them."""
        cells = self._by_row[row]
        first = self._lines[cells[0]][0]
        return len(self._columns) == len(self._grid.xs) - 1 and all(
            len(cell.rows) == len(cell.columns) == len(lines := self._lines[cell]) == 1
            and abs(lines[0].baseline - first.baseline) < 0.2 * first.size
            for cell in cells
        )

    def _share(self, cell: Cell, row: int, span: range, shared: list[str]) -> None:
        """A short merged cell is repeated, so that each row and column can be read alone."""
        text = self._text(cell)
        is_short = len(text) <= _LONGEST_REPEATED
        if is_short or row == cell.rows.start:
            repeats = is_short and span.start > 0 and not is_number(text)
            for index in span if repeats else span[:1]:
                shared[index] = text

    def _records(
        self, own: list[tuple[Phrase, list[tuple[int, str]]]], few_rules: bool
    ) -> list[list[str]]:
        texts = {id(phrase): placed for phrase, placed in own}
        lines = lines_of((phrase for phrase, _ in own), join=False)
        cells = [[""] * len(self._columns) for _ in lines]
        for line, row in zip(lines, cells, strict=True):
            for phrase in line.phrases:
                for index, text in texts[id(phrase)]:
                    row[index] = run_on(row[index], text)
        if len(lines) == 1:
            return cells
        return rows_of(lines, cells) if _are_records(cells, few_rules) else [merged(cells)]


def _are_records(cells: list[list[str]], few_rules: bool) -> bool:
    """Whether the lines between two rules are rows of their own, and not wrapped cells."""
    used = sum(map(any, zip(*cells, strict=True)))
    full = [row for row in cells if sum(map(bool, row)) > max(1, used / 2)]
    stacked = stacks_numbers(full)
    if stacked > 1 or (stacked and len(full) > 2):
        return True
    starts = sum(not any(text[:1].islower() for text in row) for row in full)
    terse = sum(0 < len(row[0].split()) < 3 for row in full)
    return few_rules and (starts > (1 if used > 2 else 2) or terse > max(3, len(cells) / 2))


def _placed(line: Line, columns: list[Column]) -> list[str]:
    """The line's phrases, each in the column where it starts in earnest."""
    edges = [column.left for column in columns[1:]]
    cells = [""] * len(columns)
    for phrase in line.phrases:
        index = bisect_right(edges, min(phrase.middle, phrase.left + 3 * phrase.size))
        cells[index] = run_on(cells[index], phrase.text)
    return cells


def _spread(line: Line, columns: list[Column]) -> list[str]:
    """The line's words, each in the column that holds its middle."""
    edges = [column.left for column in columns[1:]]
    cells = [""] * len(columns)
    for index, words in groupby(line.words, lambda w: bisect_right(edges, _middle(w)[0])):
        cells[index] = run_on(cells[index], Phrase(list(words)).text)
    return cells
