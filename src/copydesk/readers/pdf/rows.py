"""The lines of a table sorted into rows, where no rule does it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from copydesk.readers.pdf.cells import merged
from copydesk.readers.pdf.lines import Line, is_amount, is_number, run_on, seams

_WIDEST_LEADING = 1.45  # between the lines of one cell, in font sizes
_PADDING = 0.08  # in font sizes; by at least this much more are rows apart


@dataclass
class _Cell:
    column: int
    texts: list[str]
    first: float  # baselines
    last: float


def stacks_numbers(rows: Sequence[Sequence[str]]) -> int:
    """How many columns hold numbers one above the other. Numbers do not wrap."""
    return sum(sum(map(is_amount, column)) > 1 for column in zip(*rows, strict=True))


def rows_of(lines: Sequence[Line], cells: Sequence[list[str]]) -> list[list[str]]:
    """A row for each line, but with the lines of wrapped cells joined."""
    lines, cells = _with_centred_labels(lines, cells)
    return _by_spacing(lines, cells) or _by_wording(lines, cells)


def _with_centred_labels(
    lines: Sequence[Line], cells: Sequence[list[str]]
) -> tuple[Sequence[Line], Sequence[list[str]]]:
    """With each label that stands at the middle of several rows given to all of them."""
    labels = [(line, row[0]) for line, row in zip(lines, cells, strict=True) if row[0]]
    rows = [(line, row) for line, row in zip(lines, cells, strict=True) if any(row[1:])]
    if cells[0][0] or not stacks_numbers(cells) or any(not row[-1] for _, row in rows):
        return lines, cells
    labelled: list[list[str]] = []
    for line, label in labels:
        rest = rows[len(labelled) :]
        foot = 2 * line.baseline - rest[0][0].baseline if rest else 0
        group = [(other, row) for other, row in rest if other.baseline < foot + 2]
        if not group or group[-1][0].baseline < foot - 2:
            return lines, cells
        labelled += [[label, *row[1:]] for _, row in group]
    return ([line for line, _ in rows], labelled) if len(labelled) == len(rows) else (lines, cells)


def _by_spacing(lines: Sequence[Line], cells: Sequence[list[str]]) -> list[list[str]]:
    """The rows, if the lines of a cell are closer than rows are, wherever cells stand in them."""
    columns = [
        [(line.baseline, text) for line, text in zip(lines, column, strict=True) if text]
        for column in zip(*cells, strict=True)
    ]
    size = lines[0].size
    leading = min((b[0] - a[0] for column in columns for a, b in pairwise(column)), default=0)
    if not 0.8 * size < leading < _WIDEST_LEADING * size:
        return []
    found: list[_Cell] = []
    for index, column in enumerate(columns):
        for place, (baseline, text) in enumerate(column):
            if place and baseline - found[-1].last < leading + _PADDING * size:
                found[-1].texts.append(text)
                found[-1].last = baseline
            else:
                found.append(_Cell(index, [text], baseline, baseline))
    groups: list[list[_Cell]] = []
    for cell in sorted(found, key=lambda cell: cell.first):
        if not groups or cell.first > max(other.last for other in groups[-1]) + 0.6 * size:
            groups.append([])
        groups[-1].append(cell)
    if len(groups) < 2 or not all(map(_is_one_row, groups)):
        return []
    rows = [{cell.column: reduce(run_on, cell.texts) for cell in group} for group in groups]
    return [[row.get(index, "") for index in range(len(columns))] for row in rows]


def _is_one_row(cells: list[_Cell]) -> bool:
    """Whether these are wrapped cells, and not several rows that are set close as a group."""
    wrapped = [cell.texts for cell in cells if len(cell.texts) > 1]
    if len({cell.column for cell in cells}) < len(cells):
        return False
    if len(wrapped) == len(cells) > 1 and len(set(map(len, wrapped))) == 1:
        return False
    if any(sum(map(is_amount, texts)) > 1 for texts in wrapped):
        return False
    lists = [texts for texts in wrapped if not any(text[0].islower() for text in texts[1:])]
    return len(lists) < 2 or len(cells) - len(lists) > 1


def _by_wording(lines: Sequence[Line], cells: Sequence[list[str]]) -> list[list[str]]:
    """The rows, told by which lines read like the rest of a cell."""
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
