"""The order in which the parts of a page are read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import median

from copydesk.readers.pdf.blocks import Placed
from copydesk.readers.pdf.lines import MARKER, UNSPACED, Line, Phrase, is_number, lines_of, seams

Item = Phrase | Placed
Band = list[Item]  # items that overlap in height

_NARROWEST_GUTTER = 0.6  # in font sizes
_DEEPEST = 24


def flows_of(items: Sequence[Item], right_to_left: bool, depth: int = 0) -> Iterator[list[Item]]:
    """Stretches of a single column each, in reading order.

    The tallest gutter between columns of text cuts the page into what is above it, to either side
    and below. The gutters of a table cut nothing.
    """
    bands = _bands(items)
    sizes = [item.size for item in items if isinstance(item, Phrase)]
    cut = _tallest_cut(bands, median(sizes)) if sizes and depth < _DEEPEST else None
    if cut is None:
        yield [item for band in bands for item in band]
        return
    x, start, end = cut
    sides = _sides(bands[start:end], x)
    above = [item for band in bands[:start] for item in band]
    below = [item for band in bands[end:] for item in band]
    for part in (above, *(sides[::-1] if right_to_left else sides), below):
        if part:
            yield from flows_of(part, right_to_left, depth + 1)


def _bands(items: Sequence[Item]) -> list[Band]:
    bands: list[Band] = []
    bottom = float("-inf")
    for item in sorted(items, key=attrgetter("top")):
        if item.top > bottom - 1:
            bands.append([])
        bands[-1].append(item)
        bottom = max(bottom, item.bottom)
    return bands


def _sides(bands: list[Band], x: float) -> tuple[list[Item], list[Item]]:
    items = [item for band in bands for item in band]
    return [item for item in items if item.left < x], [item for item in items if item.left >= x]


def _tallest_cut(bands: list[Band], size: float) -> tuple[float, int, int] | None:
    """The place of a gutter, and the first and last-but-one band that it runs through."""
    if all(len(band) == 1 for band in bands):
        return None
    tried = set()
    gutters = sorted(_gutters(bands, size), key=lambda g: bands[g[1]][0].top - _foot(bands, g[2]))
    for x, start, end in gutters:
        left, right = _sides(bands[start:end], x)
        if not left or not right or (start, end, len(left)) in tried:
            continue
        tried.add((start, end, len(left)))
        if min(item.top for item in right) > max(item.bottom for item in left):
            continue
        if max(item.bottom for item in right) < min(item.top for item in left):
            continue
        first, last = _main_section(bands[start:end], x, size)
        section = _sides(bands[start + first : start + last], x)
        if _is_header(*section):
            continue
        is_tall = min(map(len, section)) >= 8
        if (is_tall and _are_columns(*section)) or _are_columns(left, right):
            return (x, start + first, start + last) if all(section) else (x, start, end)
    return None


def _is_header(left: list[Item], right: list[Item]) -> bool:
    """Whether this is a table's first heading, beside others that stand in several tiers."""
    if len(left) > 2:
        return False
    is_terse = all(isinstance(item, Phrase) and len(item.text) < 30 for item in left + right)
    tiers = len({round(item.top) for item in right})
    level = [item for item in left if right and item.bottom > min(other.top for other in right)]
    return len(level) == 1 and is_terse and 1 < tiers < min(len(right), 5)


def _foot(bands: list[Band], end: int) -> float:
    return max(item.bottom for item in bands[end - 1])


def _gutters(bands: list[Band], size: float) -> Iterator[tuple[float, int, int]]:
    """Clear strips beside an edge that several items share, with the bands that they span."""
    items = [item for band in bands for item in band]
    spans = [(index, item.left, item.right) for index, band in enumerate(bands) for item in band]
    width = _NARROWEST_GUTTER * size
    first, last = min(item.right for item in items), max(item.left for item in items)
    starts = Counter(round(item.left) - 1 - width for item in items)
    ends = Counter(round(item.right) + 1.0 for item in items)
    wanted = [x for x, n in starts.most_common(12) + ends.most_common(4) if n > 1]
    wanted += [item.left - 1 - width for item in items if isinstance(item, Placed)]
    for x in sorted(x for x in wanted if first - 1 < x < last):
        reach = x + width / 3  # a quotation mark may hang into the gutter
        blocked = sorted({index for index, left, right in spans if left < reach and x < right})
        for before, after in pairwise([-1, *blocked, len(bands)]):
            if sum(map(len, bands[before + 1 : after])) > 2:
                yield x, before + 1, after


def _main_section(bands: list[Band], x: float, size: float) -> tuple[int, int]:
    """The bands without those that are set apart above or below, and drawn apart too."""
    items = [item for band in bands for item in band]
    if _crossings(items, x) > max(2, len(items) / 4):
        return 0, len(bands)  # drawn line by line, which tells nothing
    drawn_apart = seams([[item.order for item in band] for band in bands])
    cuts = [index for index in drawn_apart if bands[index][0].top - _foot(bands, index) > size]
    sections = pairwise([0, *cuts, len(bands)])
    return max(sections, key=lambda s: min(map(len, _sides(bands[s[0] : s[1]], x))))


def _crossings(items: list[Item], x: float) -> int:
    """How often the pen crosses the gutter."""
    drawn = sorted(items, key=attrgetter("order"))
    return sum((a.left < x) != (b.left < x) for a, b in pairwise(drawn))


def _are_columns(left: list[Item], right: list[Item]) -> bool:
    """Whether the two sides are read one after the other, and not row by row."""
    lefts = lines_of(item for item in left if isinstance(item, Phrase))
    rights = lines_of(item for item in right if isinstance(item, Phrase))
    if not lefts or not rights:
        return True  # a table stands beside something
    near = [line.phrases[-1] for line in lefts], [line.phrases[0] for line in rights]
    if any(_most([bool(MARKER.fullmatch(phrase.text)) for phrase in side]) for side in near):
        return False
    prose = [_is_prose(side) for side in near]
    crossings = _crossings(left + right, min(item.left for item in right))
    fewer = min(len(lefts), len(rights))
    aligned = _aligned(lefts, rights) > 0.7 * fewer
    if crossings > max(2, fewer / 4):
        line_by_line = crossings > fewer or (fewer > 12 and crossings < fewer / 2)
        return (all(prose) and line_by_line) or (any(prose) and not aligned and fewer > 3)
    if not aligned or all(prose):
        return fewer > 1 or (any(prose) and not aligned)
    if any(prose):
        return fewer > 2 and not _most([phrase.text.endswith(":") for phrase in near[0]])
    return fewer > 1 and not _are_rows(lefts, rights)


def _are_rows(lefts: list[Line], rights: list[Line]) -> bool:
    """Whether aligned lines are a table or a form, though drawn column by column."""
    if _most([line.text.endswith(":") for line in lefts]):
        return True
    if all(_is_loose(side) for side in (lefts, rights)):
        return True
    return any(
        _most([len(line.phrases) > 1 or is_number(line.text) for line in side])
        for side in (lefts, rights)
    )


def _is_loose(lines: list[Line]) -> bool:
    """Whether the lines lie further apart than those of a text box, and are as terse as entries."""
    apart = [below.top - above.bottom > 0.9 * above.size for above, below in pairwise(lines)]
    return _most(apart) and _most([len(line.words) < 4 for line in lines])


def _aligned(lefts: list[Line], rights: list[Line]) -> int:
    baselines = {round(line.baseline) + step for line in lefts for step in range(-2, 3)}
    return sum(round(line.baseline) in baselines for line in rights)


def _is_prose(phrases: list[Phrase]) -> bool:
    """Whether lines fill their column and run on into each other."""
    if len(phrases) < 3:
        return False
    width = sorted(phrase.right - phrase.left for phrase in phrases)[len(phrases) * 4 // 5]
    full = [
        index
        for index, phrase in enumerate(phrases[:-1])
        if phrase.right - phrase.left > max(0.75 * width, 8 * phrase.size)
    ]
    if len(full) < max(2, 0.35 * len(phrases)):
        return False
    starts = [phrases[index + 1].text[0] for index in full]
    running = sum(start.isalpha() and not start.isupper() for start in starts)
    if full[0] == 0:  # sentences of a line each count too, unless under a table's header
        running += sum(phrases[index].text.endswith(".") for index in full)
    wordy = sum(
        phrases[index].text.count(" ") > 1 or bool(UNSPACED.search(phrases[index].text))
        for index in full
    )
    return running > 0.3 * len(full) and wordy > 0.6 * len(full)


def _most(findings: list[bool]) -> bool:
    return sum(findings) * 2 > len(findings)
