"""A table with merged cells and stacked headers as plain rows, each value under one header."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

DEEPEST_HEADER = 4

_NUMBER = re.compile(r"\W*\d[\W\d]*(?:[Ee][-+]\d+|[AP]M)?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/–]\d\d(?:\d\d)?)?")
_MEASURE = (
    r"(?:[kcmµ]?[mgls]|[kMG]?(?:Wh?|V|A|Pa|Hz|B)|hPa|h|min|t|ha|ft|lbs?|mph|ppm|bar|°[CF]?|[%$€£])"
)
_UNIT = re.compile(
    rf"\([^()]{{1,15}}\)|\[[^\[\]]{{1,15}}\]|{_MEASURE}[23²³]?(?:/{_MEASURE}[23²³]?)?"
)
_LONGEST_LABEL, _LONGEST_REPEAT = 120, 400
_SAMPLE_ROWS = 5

Rows = Sequence[Sequence[str]]


class Span(NamedTuple):
    """Merged cells, with both ends included. Their text is in the first."""

    top: int
    left: int
    bottom: int
    right: int


def captioned(
    rows: Rows, spans: Sequence[Span] = (), stated: int = 0
) -> tuple[list[str], list[list[str]]]:
    """The titles that are merged across the table's top, and the rest `under_headers`."""
    last = max((at for row in rows for at, text in enumerate(row) if text), default=0)
    across = {
        span.top
        for span in spans
        if span.left == 0 and span.right >= last > 0 and span.top == span.bottom
    }
    first = next((at for at, row in enumerate(rows) if any(row)), 0)
    if last > 1 and not spans and _is_lone_title([*filter(any, rows[: first + 2 + _SAMPLE_ROWS])]):
        across.add(first)
    start = first
    while start + 2 < len(rows) and (start in across or not any(rows[start])):
        start += 1
    # Where no header follows, the title is the nearest thing to one.
    is_labels = start < len(rows) and not any(map(is_figure, rows[start]))
    if not (is_labels and (last > 1 or stated > start or not rows[start][0])):
        spans = [span for span in spans if span.top != first or first not in across]
        start = first
    below = [
        Span(span.top - start, span.left, span.bottom - start, span.right)
        for span in spans
        if start <= span.top < len(rows)
    ]
    captions = [row[0] for row in rows[:start] if any(row)]
    return captions, under_headers(rows[start:], below, stated - start)


def _is_lone_title(rows: Rows) -> bool:
    """Whether the first row has only its first cell, above labels that have figures under them."""
    if len(rows) < 3 or not rows[0][0] or any(rows[0][1:]):
        return False
    has_figures = any(is_figure(text) for row in rows[2:] for text in row)
    return has_figures and sum(map(bool, rows[1])) > 1 and not any(map(is_figure, rows[1]))


def under_headers(rows: Rows, spans: Sequence[Span] = (), stated: int = 0) -> list[list[str]]:
    """The header as one row, then the others, with a cell merged downwards in each of its rows.

    `stated` is how many rows the file itself calls a header.
    """
    width = max(map(len, rows), default=0)
    cells = [[*row, *[""] * (width - len(row))] for row in rows]
    if not cells:
        return []
    header, depth = joined_header(cells, spans, stated)
    is_filled = [any(row) for row in cells]
    for span in spans:
        text = cells[span.top][span.left] if span.left < width else ""
        if text and len(text) <= _LONGEST_REPEAT:
            for number in range(max(span.top + 1, depth), min(span.bottom + 1, len(cells))):
                if is_filled[number]:
                    cells[number][span.left] = text
    body = cells[depth:]
    # A column that only continues a merged cell holds nothing of its own.
    used = [column for column in range(width) if any(row[column] for row in cells)]
    return [[row[column] for column in used] for row in (header, *body)]


def joined_header(rows: Rows, spans: Iterable[Span] = (), stated: int = 0) -> tuple[list[str], int]:
    """Each column's labels, top down, and how many rows (all as wide) they take."""
    merged = [span for span in spans if span.top <= max(stated, DEEPEST_HEADER)]
    stacks: list[list[str]] = [[] for _ in rows[0]]
    depth = 0
    while True:
        groups = _merged_groups(rows[depth], [span for span in merged if span.top == depth])
        is_stated = depth + 1 < min(stated, len(rows))
        found = _groups_above(rows, depth, groups, merged) if depth + 1 < DEEPEST_HEADER else None
        for columns, label in (found or groups).items():
            for column in columns:
                if stacks[column][-1:] != [label]:
                    stacks[column].append(label)
        depth += 1
        if not (found or is_stated):
            return [" ".join(stack) for stack in stacks], depth


def is_figure(text: str) -> bool:
    """A number, amount or time; not a year, which may well head a column."""
    return bool(_NUMBER.fullmatch(text)) and not _PERIOD.fullmatch(text)


def _merged_groups(row: Sequence[str], spans: Iterable[Span]) -> dict[range, str]:
    """A row's labels, by the columns that each covers."""
    ends = {span.left: min(span.right + 1, len(row)) for span in spans}
    return {range(at, ends.get(at, at + 1)): text for at, text in enumerate(row) if text}


def _groups_above(
    rows: Rows, at: int, groups: dict[range, str], spans: Sequence[Span]
) -> dict[range, str] | None:
    """The labels of row `at` by their columns, if the next row is a header too."""
    if at + 2 >= len(rows) or not groups:
        return None
    upper, lower = rows[at], rows[at + 1]
    labels = [column for column, text in enumerate(lower) if text]
    if not labels or any(is_figure(text) or len(text) > _LONGEST_LABEL for text in lower):
        return None
    body = rows[at + 2 : at + 2 + _SAMPLE_ROWS]
    with_figures = [column for column in labels if any(is_figure(row[column]) for row in body)]
    heads_figures = 2 * len(with_figures) >= len(labels) and len(with_figures) > 0
    if any(sum(column in group for column in labels) > 1 for group in groups):
        # Under a label for one column stands data, unless the rows further down differ from it.
        has_clash = any(len(group) == 1 and group[0] in labels for group in groups)
        is_repeated = _repeating(lower) != []
        return groups if not has_clash or (heads_figures and is_repeated) else None
    if found := _over_repeats(upper, lower):
        return found
    if not heads_figures:
        is_under_gaps = not lower[0] and all(row[0] for row in (upper, *body))
        found = _spread(upper, labels) if is_under_gaps else None
        return found if found and sum(len(group) > 1 for group in found) > 1 else None
    if lower[0] and all(upper[1:]) and (_are_parts(upper, lower) or _are_known_units(lower[1:])):
        return groups
    if upper[0] and lower[0]:
        found = _spread(upper, labels) or {}
        is_even = len(set(map(len, found))) == 1 and sum(map(len, found)) == len(upper)
        is_field = any(text.endswith(":") or is_figure(text) for text in upper)
        return found if is_even and not is_field else None
    if upper[0] and all(upper[column] for column in labels):  # a row of units
        is_merged = any(span.top <= at < span.bottom for span in spans)
        return groups if is_merged or (with_figures == labels and _are_units(lower)) else None
    return _spread(upper, labels)


def _repeating(row: Sequence[str]) -> list[range]:
    """The stretches of a row such as "Adult, Child, Adult, Child"."""
    first = next((text for text in row if text and row.count(text) > 1), None)
    starts = [column for column, text in enumerate(row) if text == first]
    stretches = [range(start, end) for start, end in pairwise(starts)]
    if not stretches or len(stretches[0]) < 2:
        return []
    return [*stretches, range(starts[-1], min(starts[-1] + len(stretches[-1]), len(row)))]


def _over_repeats(upper: Sequence[str], lower: Sequence[str]) -> dict[range, str] | None:
    """Labels that are not merged, but stand anywhere above a stretch that repeats."""
    found = {}
    for stretch in _repeating(lower):
        names = {upper[column] for column in stretch} - {""}
        if len(names) != 1:
            return None
        found[stretch] = names.pop()
    if not found:
        return None
    others = (at for at, text in enumerate(upper) if text and not any(at in s for s in found))
    return found | {range(at, at + 1): upper[at] for at in others}


def _spread(upper: Sequence[str], labels: Sequence[int]) -> dict[range, str] | None:
    """Labels that are not merged, each reaching over the blank cells to its right."""
    starts = [column for column, text in enumerate(upper) if text]
    groups = [range(start, end) for start, end in pairwise(starts)]
    widest = max(map(len, groups), default=1)
    if widest == 1 and all(upper[starts[-1] :]):
        return None
    reach = widest if widest > 1 else len(upper)
    groups.append(range(starts[-1], min(starts[-1] + reach, len(upper))))
    is_over_labels = all(column in labels for group in groups if len(group) > 1 for column in group)
    has_clash = any(len(group) == 1 and group[0] in labels for group in groups[:-1])
    if len(starts) < 2 or has_clash or not is_over_labels:
        return None
    return {group: upper[group[0]] for group in groups}


def _are_parts(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether neighbours with the same label are told apart only by the row below."""
    twins = [
        below
        for above, below in zip(pairwise(upper), pairwise(lower), strict=True)
        if above[0] == above[1]
    ]
    return bool(twins) and all(left != right for left, right in twins)


def _are_known_units(row: Sequence[str]) -> bool:
    return any(row) and all(_UNIT.fullmatch(text) for text in row if text)


def _are_units(row: Sequence[str]) -> bool:
    is_blank = re.compile(r"n/?a|tb[acd]|none|[-–—?.]+", re.IGNORECASE).fullmatch
    return all(len(text) <= 20 and not is_blank(text) for text in row)
