"""Lines of a table sorted into columns, where no rule does it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from copydesk.readers.pdf.bidi import is_right_to_left
from copydesk.readers.pdf.blocks import Table
from copydesk.readers.pdf.lines import Line, Phrase, is_number, run_on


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
        for phrase in cut_at_gutters(whole, columns):
            hit = overlapped(phrase, columns) or [nearest(phrase, columns)]
            index = hit[-1] if len(hit) > 1 and is_right_to_left(phrase.text) else hit[0]
            cells[index] = f"{cells[index]} {phrase.text}".lstrip()
    return cells


def nearest(phrase: Phrase, columns: Sequence[Column]) -> int:
    distances = [max(column.left - phrase.right, phrase.left - column.right) for column in columns]
    return distances.index(min(distances))


def cut_at_gutters(phrase: Phrase, columns: Sequence[Column]) -> list[Phrase]:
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
