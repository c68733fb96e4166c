"""Lines of a table sorted into columns and rows, where no rule does it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from copydesk.readers.pdf.bidi import is_right_to_left
from copydesk.readers.pdf.blocks import Table
from copydesk.readers.pdf.lines import Line, Phrase, is_number, run_on, seams


@dataclass
class Column:
    left: float
    right: float


def columns_of(lines: Sequence[Sequence[Phrase | Column]]) -> list[Column]:
    """The stretches that phrases occupy. The fullest lines decide; others may span columns."""
    columns: list[Column] = []
    for line in sorted(lines, key=len, reverse=True):
        for phrase in line:
            hit = overlapped(phrase, columns)
            if not hit:
                columns.append(Column(phrase.left, phrase.right))
                columns.sort(key=lambda column: column.left)
            elif len(hit) == 1:
                column = columns[hit[0]]
                column.left = min(column.left, phrase.left)
                column.right = max(column.right, phrase.right)
    return columns


def overlapped(phrase: Phrase | Column, columns: Sequence[Column]) -> list[int]:
    left, right = phrase.left, phrase.right
    return [i for i, column in enumerate(columns) if column.left < right and left < column.right]


def cells_of(line: Line, columns: Sequence[Column]) -> list[str]:
    """The line's text by column."""
    if len(line.phrases) == len(columns):  # however they are aligned
        return [phrase.text for phrase in line.phrases]
    cells = [""] * len(columns)
    for whole in line.phrases:
        for phrase in _cut_at_gutters(whole, columns):
            hit = overlapped(phrase, columns) or [_nearest(phrase, columns)]
            index = hit[-1] if len(hit) > 1 and is_right_to_left(phrase.text) else hit[0]
            cells[index] = f"{cells[index]} {phrase.text}".lstrip()
    return cells


def headings_of(line: Line, columns: Sequence[Column], free: int = 0) -> list[str]:
    """An upper line of a header: each heading over the columns from `free` that it centres on."""
    phrases = [part for whole in line.phrases for part in _cut_at_gutters(whole, columns)]
    hits = [overlapped(phrase, columns) or [_nearest(phrase, columns)] for phrase in phrases]
    cells = [""] * len(columns)
    for phrase, hit, following in zip(phrases, hits, [*hits[1:], [len(columns)]], strict=True):
        spans = [
            (first, last)
            for first in range(free, hit[0] + 1)
            for last in range(hit[-1], following[0])
            if abs((columns[first].left + columns[last].right) / 2 - phrase.middle) < phrase.size
        ]
        first, last = max(spans, key=lambda span: span[1] - span[0], default=(hit[0], hit[-1]))
        for index in range(first, last + 1):
            cells[index] = f"{cells[index]} {phrase.text}".lstrip()
        free = last + 1
    return cells


def _nearest(phrase: Phrase, columns: Sequence[Column]) -> int:
    distances = [max(column.left - phrase.right, phrase.left - column.right) for column in columns]
    return distances.index(min(distances))


def _cut_at_gutters(phrase: Phrase, columns: Sequence[Column]) -> list[Phrase]:
    """Cells that nearly touch come as one phrase."""
    if len(phrase.words) == 1 or len(hit := overlapped(phrase, columns)) < 2:
        return [phrase]
    gutters = [(columns[a].right, columns[b].left) for a, b in pairwise(hit)]
    parts = [[phrase.words[0]]]
    for last, word in pairwise(phrase.words):
        clear = word.left - last.right > 0.4 * phrase.size or is_number(word.text)
        if clear and any(last.right <= end and start <= word.left for start, end in gutters):
            parts.append([])
        parts[-1].append(word)
    return [Phrase(part) for part in parts] if len(parts) == len(hit) else [phrase]


def merged(rows: Sequence[Sequence[str]]) -> list[str]:
    """Several lines of cells as one row."""
    row = [""] * len(rows[0])
    for cells in rows:
        row = [run_on(text, more) for text, more in zip(row, cells, strict=True)]
    return row


def stacks_numbers(rows: Sequence[Sequence[str]]) -> int:
    """How many columns hold numbers one above the other. Numbers do not wrap."""
    return sum(sum(map(is_number, column)) > 1 for column in zip(*rows, strict=True))


def rows_of(lines: Sequence[Line], cells: Sequence[list[str]]) -> list[list[str]]:
    """A row for each line, but with the lines of wrapped cells joined."""
    gaps = [below.top - above.bottom for above, below in pairwise(lines)]
    wide = sorted(gaps)[len(gaps) * 4 // 5] if gaps else 0
    rows, drawn_together = [cells[0]], _drawn_together(lines, cells)
    for index, gap in enumerate(gaps, 1):
        row, line, size = rows[-1], cells[index], lines[index].size
        clash = any(is_number(a) and is_number(b) for a, b in zip(row, line, strict=True))
        if (
            clash and gap < 0 and index > 1 and gaps[index - 2] < -0.2 * size
        ):  # the line above is centred beside both rows
            rows.append([own or above for own, above in zip(line, cells[index - 1], strict=True)])
        elif index in drawn_together or (not clash and _wraps(row, line, gap / size, wide / size)):
            rows[-1] = merged([row, line])
        else:
            rows.append(line)
    return rows


def _drawn_together(lines: Sequence[Line], cells: Sequence[list[str]]) -> set[int]:
    """The lines that go on with a row, as shown by a table that is drawn cell after cell."""
    orders = [[phrase.order for phrase in line.phrases] for line in lines]
    starts = [0, *seams(orders), len(lines)]
    return {
        index
        for start, end in pairwise(starts)
        if end - start < len(lines) and not stacks_numbers(cells[start:end])
        if all(b.top - a.bottom < 0.6 * b.size for a, b in pairwise(lines[start:end]))
        for index in range(start + 1, end)
    }


def _wraps(row: list[str], line: list[str], gap: float, wide_gap: float) -> bool:
    """The gaps, above the line and between rows, are in font sizes."""
    if not -0.2 < gap < 0.6:
        return gap < 0
    filled = [index for index, text in enumerate(line) if text]
    if len(filled) == len(line) and not all(text[0].islower() for text in line[1:]):
        return gap < wide_gap - 0.3 and any(text[0].islower() for text in line)
    if gap < wide_gap - 0.3 and (len(filled) == 1 or not line[0][:1].isupper()):
        return True
    if not all(row[index] for index in filled):
        # A long label wraps, and its figures stand on its last line.
        return not any(row[1:]) and line[0][:1].islower() and not row[0].endswith(":")
    if len(filled) >= sum(map(bool, row)) or any(is_number(line[index]) for index in filled):
        return False
    if line[0]:
        return line[0][0].islower() and not row[0][0].islower()
    return len(filled) == 1 or all(line[index][0].islower() for index in filled)


def is_data(row: Sequence[str]) -> bool:
    """Whether a row holds figures, and so is no header. Years and dates may head columns."""
    figures = [text for text in row if is_number(text)]
    return not all(len(text) == 4 and text[:2] in ("19", "20") for text in figures)


def table_of(header: list[str], rows: list[list[str]], *, marked: bool) -> Table:
    """Without its empty columns, and with its first column first."""
    if not marked and ((is_data(header) and header[0]) or header[0].endswith(":")):
        header, rows = [], [header, *rows]
    everything = [header, *rows] if header else rows
    kept = [i for i, column in enumerate(zip(*everything, strict=True)) if any(column)]
    if is_right_to_left(" ".join(everything[0])):
        kept.reverse()
    return Table(
        [header[i] for i in kept] if header else [],
        [[row[i] for i in kept] for row in rows if any(row)],
        marked,
    )
