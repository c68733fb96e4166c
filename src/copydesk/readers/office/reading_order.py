"""The order in which a person reads the boxes on a slide, and which of them can be seen."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# Boxes are drawn larger than their text, so neighbours often overlap a little.
_SLACK = 0.12


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        is_beside = self.right < other.left or other.right < self.left
        return not (is_beside or self.bottom < other.top or other.bottom < self.top)

    def covers(self, other: "Box") -> bool:
        is_as_wide = self.left <= other.left and self.right >= other.right
        return is_as_wide and self.top <= other.top and self.bottom >= other.bottom


class Placed(NamedTuple, Generic[T]):
    box: Box
    content: T


def in_reading_order(items: Sequence[Placed[T]]) -> list[T]:
    """Cut at the widest gap, across or down, so that what stands close together stays so."""
    ordered: list[T] = []
    pending = [list(items)]
    while pending:
        group = pending.pop()
        parts = _parts(group) if len(group) > 1 else [group]
        if len(parts) > 1:
            pending += reversed(parts)
        else:
            ordered += [item.content for item in sorted(group, key=lambda item: item.box.top)]
    return ordered


def _parts(items: list[Placed[T]]) -> list[list[Placed[T]]]:
    columns, gaps_across = _bands(items, axis=0)
    rows, gaps_down = _bands(items, axis=1)
    if len(columns) > 1:
        is_by_rows = gaps_down and (max(gaps_down) >= max(gaps_across) or _is_table(rows))
        return _at_widest(rows, gaps_down) if is_by_rows else _at_widest(columns, gaps_across)
    # A box across the whole slide hides the columns above and below it.
    joined = rows[:1]
    for row in rows[1:]:
        has_columns = any(len(_bands(each, axis=0)[0]) > 1 for each in (joined[-1], row))
        if has_columns and len(_bands(joined[-1] + row, axis=0)[0]) > 1:
            joined[-1] = joined[-1] + row
        else:
            joined.append(row)
    return joined


def _is_table(rows: list[list[Placed[T]]]) -> bool:
    """Three or more rows of as many boxes, evenly spaced, are read across."""
    if len(rows) < 3 or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return False
    tops = [row[0].box.top for row in rows]
    steps = [below - above for above, below in pairwise(tops)]
    return max(steps) <= 1.15 * min(steps) and _are_unlike(rows[0])


def _are_unlike(row: list[Placed[T]]) -> bool:
    """Columns of one width are lists side by side; a label and its value differ."""
    widths = [item.box.right - item.box.left for item in row]
    return max(widths) > 1.15 * min(widths)


def _bands(items: list[Placed[T]], axis: int) -> tuple[list[list[Placed[T]]], list[float]]:
    """The items parted by empty strips, and each strip's width. Axis 0 gives columns."""
    bands: list[list[Placed[T]]] = []
    gaps: list[float] = []
    reach = firm_reach = 0.0
    for item in sorted(items, key=lambda item: item.box[axis]):
        start, end = item.box[axis], item.box[axis + 2]
        slack = (end - start) * _SLACK
        if not bands or start + slack >= firm_reach:
            gaps += [start - reach] if bands else []
            bands.append([])
            reach, firm_reach = end, end - slack
        bands[-1].append(item)
        reach, firm_reach = max(reach, end), max(firm_reach, end - slack)
    return bands, gaps


def _at_widest(bands: list[list[Placed[T]]], gaps: list[float]) -> list[list[Placed[T]]]:
    widest = max(gaps)
    parts = [list(bands[0])]
    for gap, band in zip(gaps, bands[1:], strict=True):
        if gap >= widest - abs(widest) * 0.1:
            parts.append([])
        parts[-1] += band
    return parts
