"""Tables that only their alignment shows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from copydesk.readers.pdf.blocks import Table
from copydesk.readers.pdf.cells import (
    Column,
    cells_of,
    columns_of,
    is_data,
    merged,
    overlapped,
    table_of,
)
from copydesk.readers.pdf.headers import headings_of
from copydesk.readers.pdf.lines import MARKER, Line
from copydesk.readers.pdf.page import Box
from copydesk.readers.pdf.paragraphs import CAPTION
from copydesk.readers.pdf.rows import rows_of, stacks_numbers

_WIDEST_GAP = 2.6  # between rows, in font sizes
_MOST_HEADER_LINES = 4


def with_tables(lines: list[Line], rules: Sequence[Box]) -> Iterator[Table | list[Line]]:
    """The lines in their order, with those that form a table replaced by it."""
    done = start = 0
    while start < len(lines):
        end = _end_of_rows(lines, start) if _is_row(lines[start]) else start
        if end - start < 2 or not _is_table(lines[start:end]):
            start += 1
            continue
        start -= _header_above(
            lines[max(done, start - _MOST_HEADER_LINES) : start], lines[start:end]
        )
        if start > done:
            yield lines[done:start]
        yield _table(lines[start:end], rules)
        done = start = end
    if done < len(lines):
        yield lines[done:]


def _is_row(line: Line) -> bool:
    phrases = line.phrases
    if len(phrases) < 2 or _is_justified(line) or line.words[0].text in ("☐", "☒"):
        return False
    return len(phrases) > 2 or not (
        MARKER.fullmatch(phrases[0].text)
        or (MARKER.fullmatch(phrases[1].text) and not phrases[1].text.isascii())
    )


def _is_justified(line: Line) -> bool:
    """Justifying a narrow column widens all the spaces of a line alike."""
    gaps = [word.left - last.right for last, word in pairwise(line.words)]
    lower = sum(word.text[0].islower() for word in line.words)
    even = max(gaps) < min(2.5 * line.size, 2.2 * sorted(gaps)[len(gaps) // 3])
    return even and lower * 2 > len(line.words) > 2


def _end_of_rows(lines: list[Line], start: int) -> int:
    """Where the lines stop keeping to the columns of those before them."""
    columns = columns_of([lines[start].phrases])
    end, widest = start + 1, 0.0
    for index in range(start + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        gap = (line.top - above.bottom) / line.size
        is_apart = end - start > 2 and gap > widest + 1.4 and (line.style.bold or not _is_row(line))
        if gap > max(_WIDEST_GAP, widest + 0.5) or is_apart or index - end > 8:
            break
        hits = [overlapped(phrase, columns) for phrase in line.phrases]
        spanning = sum(len(hit) > 1 for hit in hits)
        if _is_row(line):
            if spanning and len(hits) < 3:
                break
            end, widest = index + 1, max(widest, gap)
            columns = columns_of([columns, line.phrases])
        elif line.size > 1.15 * min(lines[start].size, above.size):
            break
        elif spanning:
            if end < index or gap > widest + 0.5 or not _names_rows(line, columns):
                break
        elif end == index and gap < 0.6 and _is_tail(line, hits[0]):
            end = index + 1
    return end


def _names_rows(line: Line, columns: list[Column]) -> bool:
    """Whether a line that juts out of the first column may be the name of a group of rows."""
    is_caption = CAPTION.match(line.text) or line.text.endswith(".")
    return len(columns) > 2 and line.right < columns[2].left and not is_caption


def _is_tail(line: Line, hit: list[int]) -> bool:
    """Whether a lone phrase under a row is the rest of one of its cells."""
    return hit != [0] or line.text[0].islower()


def _is_table(lines: list[Line]) -> bool:
    rows = [line.phrases for line in lines if _is_row(line)]
    columns = columns_of(rows)
    headed = lines[0].style.bold and not lines[-1].style.bold
    if len(rows) < (2 if len(columns) > 2 or headed else 3) or _stands_apart(lines):
        return False
    hits = [overlapped(phrase, columns) for row in rows for phrase in row]
    if sum(len(hit) > 1 for hit in hits) > 0.25 * len(hits):
        return False
    shared = sum(hits.count([index]) > 1 for index in range(len(columns)))
    labels = sum(row[0].text.endswith(":") for row in rows)
    return shared >= max(2, len(columns) / 2) and labels < 0.6 * len(rows)


def _stands_apart(lines: list[Line]) -> bool:
    """Whether the first line only happens to stand above a table."""
    first, *gaps = (below.top - above.bottom for above, below in pairwise(lines))
    is_shorter = len(lines[0].phrases) < len(lines[1].phrases)
    return is_shorter and first > max(gaps, default=first) + 0.8 * lines[0].size


def _header_above(above: list[Line], table: list[Line]) -> int:
    """How many of the lines above a table are its header, though they keep to no columns."""
    first = min(table, key=lambda row: row.left).phrases[0]
    right = max(row.right for row in table)
    widest = max(below.top - line.bottom for line, below in pairwise(table)) / first.size
    top = table[0]
    count = 0
    for taken, line in enumerate(reversed(above), 1):
        is_terse = all(len(phrase.text) < 30 for phrase in line.phrases)
        if not is_terse or CAPTION.match(line.text) or line.size > 1.1 * first.size:
            break
        gap = (top.top - line.bottom) / line.size
        is_over_some = line.left > first.right and line.right <= right + line.size
        is_near = gap < (max(0.8, widest + 0.1) if line.style.bold and top.style.bold else 0.8)
        is_upper = line.style.bold and top.style.bold and len(line.phrases) > 1
        if (top is table[0] and _heads_each(line, table)) or (
            is_near and (is_over_some or is_upper)
        ):
            count = taken
            right = max(right, line.right)
        elif gap > 0.1:  # else it may be the first column's heading, between two lines
            break
        top = line
    return count


def _heads_each(line: Line, table: list[Line]) -> bool:
    """Whether a line has a heading for each column, however they are aligned."""
    texts = [phrase.text for phrase in line.phrases]
    columns = columns_of([row.phrases for row in table if len(row.phrases) > 1])
    widest = max(below.top - above.bottom for above, below in pairwise(table))
    is_unheaded = is_data([phrase.text for phrase in table[0].phrases]) or (
        line.style.bold and not table[0].style.bold
    )
    return (
        is_unheaded
        and _is_row(line)
        and len(texts) >= len(columns) - (line.left > columns[0].right)
        and table[0].top - line.bottom < widest + 0.8 * line.size
        and not (is_data(texts) or any(text.endswith(":") for text in texts))
    )


def _table(lines: list[Line], rules: Sequence[Box]) -> Table:
    bands = _bands(lines, rules)
    head = _header_lines(lines, bands)
    columns = _columns(lines, head)
    widened = _widened(columns, lines[head - 1])
    lowest = cells_of(lines[head - 1], widened)
    upper = [headings_of(line, widened, free=1, below=lowest) for line in lines[: head - 1]]
    header = merged([*upper, lowest])
    body = _bands(lines[head:], rules)
    rows = [row for band in body for row in _rows(band, columns, rules, is_ruled=len(body) > 2)]
    return table_of(header, rows, marked=lines[0].style.bold and not lines[-1].style.bold)


def _widened(columns: list[Column], headings: Line) -> list[Column]:
    """The columns out to their headings, if it is plain which is whose."""
    unheaded = len(columns) - len(headings.phrases)
    if unheaded != (headings.left > columns[0].right and unheaded > 0):
        return columns
    return columns[:unheaded] + [
        Column(min(column.left, phrase.left), max(column.right, phrase.right))
        for column, phrase in zip(columns[unheaded:], headings.phrases, strict=True)
    ]


def _rows(
    band: list[Line], columns: list[Column], rules: Sequence[Box], is_ruled: bool
) -> list[list[str]]:
    """Those between two rules. Where shorter rules part them, the first cell is that of all."""
    cells = [cells_of(line, columns) for line in band]
    labels = [row[0] for row in cells if row[0]]
    rest = [line for line, row in zip(band, cells, strict=True) if any(row[1:])]
    if len(labels) == 1 and len(rest) > 1:
        parts = _bands(rest, rules, start=columns[1].left)
        if len(parts) > 1:
            rows = (merged([cells_of(line, columns) for line in part]) for part in parts)
            return [labels + row[1:] for row in rows]
    is_one_row = is_ruled and sum(all(row[:2]) for row in cells) < 2
    return [merged(cells)] if is_one_row and not stacks_numbers(cells) else rows_of(band, cells)


def _bands(lines: list[Line], rules: Sequence[Box], start: float | None = None) -> list[list[Line]]:
    """The lines, parted where a rule runs across all of them, or all from `start` on."""
    left = min(line.left for line in lines) if start is None else start
    right = max(line.right for line in lines)
    top, bottom = lines[0].baseline, lines[-1].baseline
    level = [rule for rule in rules if top < rule.top < bottom and rule.width > rule.height]
    bands = [[lines[0]]]
    for above, line in pairwise(lines):
        between = (rule for rule in level if above.baseline < rule.top < line.baseline)
        length = sum(max(0, min(rule.right, right) - max(rule.left, left)) for rule in between)
        if length > 0.9 * (right - left):
            bands.append([])
        bands[-1].append(line)
    return bands


def _header_lines(lines: list[Line], bands: list[list[Line]]) -> int:
    texts = [[phrase.text for phrase in line.phrases] for line in lines[: _MOST_HEADER_LINES + 1]]
    figures = next((i for i, row in enumerate(texts) if is_data(row)), None)
    ruled = len(bands[0])
    stacked = _stacked_lines(lines, figures)
    if len(bands) > 1 and ruled <= _MOST_HEADER_LINES and (figures is None or figures >= ruled):
        return max(ruled, stacked)
    count = stacked
    while count < min(_MOST_HEADER_LINES if figures is None else figures, len(lines) - 1):
        above, line = lines[count - 1], lines[count]
        lacks_first = above.left > lines[-1].phrases[0].right and len(line.phrases) > 1
        both_bold = above.style.bold and line.style.bold and not lines[-1].style.bold
        tight = line.top - above.bottom < 0.9 * line.size
        if not tight or not (lacks_first or (both_bold and line.right > above.phrases[0].right)):
            break
        count += 1
    return count


def _stacked_lines(lines: list[Line], figures: int | None) -> int:
    """How many lines reach down to the first that heads every column, under wider headings."""
    most = max(len(line.phrases) for line in lines)
    first = min(lines, key=lambda line: line.left).phrases[0]
    for index, line in enumerate(lines[: min(_MOST_HEADER_LINES, len(lines) - 1)]):
        if index == figures or line.text.endswith(":"):
            break
        if sum(phrase.left > first.right for phrase in line.phrases) >= most - 1:
            is_plain = figures == index + 1 or (line.style.bold and not lines[-1].style.bold)
            return index + 1 if is_plain else 1
    return 1


def _columns(lines: list[Line], head: int) -> list[Column]:
    """Those of the body, and one for each heading that has nothing under it."""
    body = [line.phrases for line in lines[head:] if len(line.phrases) > 1]
    lowest = lines[head - 1].phrases
    columns = columns_of(body or [lowest])
    if len(columns) < len(lowest):
        columns = columns_of([*body, lowest])
    headed = {index for phrase in lowest for index in overlapped(phrase, columns)}
    filled = [{i for phrase in row for i in overlapped(phrase, columns)} for row in body]
    for index in range(len(columns) - 1, 0, -1):
        is_claimed = index > 1 and index in headed and index - 1 not in headed
        if is_claimed and index - 2 in headed and not any(index - 2 in row for row in filled):
            continue  # the cells are set to the right, away from their own heading
        # Cells that are aligned unlike their heading, or indented, make two columns of one.
        apart = any({index - 1, index} <= row for row in [headed, *filled])
        if not apart and len(lowest) < len(columns):
            columns[index - 1].right = columns.pop(index).right
            for row in [headed, *filled]:
                if index in row:
                    row.add(index - 1)
    return columns
