"""The grids that a page's rules form."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from copydesk.readers.pdf.page import Box

_SNAP = 3.0  # rules this close are one; a double rule is too
_MOST_CELLS = 20_000


class Stroke(NamedTuple):
    """A rule, across the direction in which it runs and along it."""

    at: float
    start: float
    end: float


class Cell(NamedTuple):
    rows: range
    columns: range


@dataclass
class Grid:
    xs: list[float]
    ys: list[float]
    level: list[Stroke]
    plumb: list[Stroke]

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def slot(self, x: float, y: float) -> tuple[int, int]:
        """The row and column of a point inside."""
        ys, xs = self.ys, self.xs
        return bisect_right(ys, y, 1, len(ys) - 1) - 1, bisect_right(xs, x, 1, len(xs) - 1) - 1

    def cells(self) -> dict[tuple[int, int], Cell]:
        """The cell that each slot belongs to. Slots with no rule between them share one."""
        walls, floors = _drawn(self.plumb, self.xs, self.ys), _drawn(self.level, self.ys, self.xs)
        height, width = len(self.ys) - 1, len(self.xs) - 1
        cells: dict[tuple[int, int], Cell] = {}
        for row in range(height):
            for column in range(width):
                if (row, column) in cells:
                    continue
                right, bottom = column + 1, row + 1
                while right < width and (right, row) not in walls and (row, right) not in cells:
                    right += 1
                across = range(column, right)
                while bottom < height and (bottom, column) not in floors:
                    if any((bottom, c) in floors or (c, bottom) in walls for c in across[1:]):
                        break
                    bottom += 1
                cell = Cell(range(row, bottom), across)
                for slot in product(cell.rows, across):
                    cells[slot] = cell
        return cells


def grids_of(rules: Sequence[Box]) -> list[Grid]:
    """One for each set of rules that touch and make at least two columns; the smallest first."""
    level = _strokes([rule for rule in rules if rule.width > rule.height])
    plumb = _strokes([Box(r.top, r.left, r.bottom, r.right) for r in rules if r.width <= r.height])
    grids = []
    for across, down in _touching(level, plumb):
        xs, ys = _positions(down, across), _positions(across, down)
        if len(xs) > 2 and len(ys) > 2 and len(xs) * len(ys) < _MOST_CELLS:
            grids.append(Grid(xs, ys, across, down))
    return sorted(grids, key=lambda grid: grid.box.width * grid.box.height)


def _strokes(rules: list[Box]) -> list[Stroke]:
    """Level rules, with those that continue each other joined."""
    tracks: list[tuple[float, list[Box]]] = []
    for rule in sorted(rules, key=lambda rule: rule.top + rule.bottom):
        at = (rule.top + rule.bottom) / 2
        if not tracks or at - tracks[-1][0] > _SNAP:
            tracks.append((at, []))
        tracks[-1][1].append(rule)
    strokes: list[Stroke] = []
    for at, track in tracks:
        for rule in sorted(track):
            if strokes and strokes[-1].at == at and rule.left <= strokes[-1].end + _SNAP:
                strokes[-1] = Stroke(at, strokes[-1].start, max(strokes[-1].end, rule.right))
            else:
                strokes.append(Stroke(at, rule.left, rule.right))
    return strokes


def _touching(
    level: list[Stroke], plumb: list[Stroke]
) -> Iterator[tuple[list[Stroke], list[Stroke]]]:
    heights = [stroke.at for stroke in level]
    crossed: list[list[int]] = []
    crossers: list[list[int]] = [[] for _ in level]
    for index, (x, top, bottom) in enumerate(plumb):
        near = range(bisect_left(heights, top - _SNAP), bisect_right(heights, bottom + _SNAP))
        crossed.append([i for i in near if level[i].start - _SNAP <= x <= level[i].end + _SNAP])
        for i in crossed[-1]:
            crossers[i].append(index)
    unseen = {index for index, found in enumerate(crossed) if found}
    while unseen:
        down, across = [unseen.pop()], set[int]()
        for index in down:  # it grows as the search goes on
            for i in set(crossed[index]) - across:
                across.add(i)
                down += unseen.intersection(crossers[i])
                unseen.difference_update(crossers[i])
        yield [level[i] for i in across], [plumb[i] for i in down]


def _positions(strokes: list[Stroke], others: list[Stroke]) -> list[float]:
    """Where the strokes lie, and the ends of the others where the grid has no outer border."""
    positions = sorted({stroke.at for stroke in strokes})
    first, last = min(other.start for other in others), max(other.end for other in others)
    before = [first] if first < positions[0] - 2 * _SNAP else []
    after = [last] if last > positions[-1] + 2 * _SNAP else []
    return before + positions + after


def _drawn(strokes: list[Stroke], ats: list[float], along: list[float]) -> set[tuple[int, int]]:
    """Pairs of a line of the grid and a slot beside which that line is drawn."""
    middles = [(along[i] + along[i + 1]) / 2 for i in range(len(along) - 1)]
    return {
        (bisect_left(ats, stroke.at), slot)
        for stroke in strokes
        for slot in range(bisect_left(middles, stroke.start), bisect_right(middles, stroke.end))
    }
