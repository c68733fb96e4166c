"""The numbers with which drafts, papers and court filings count their lines in the margin."""

from itertools import pairwise

from copydesk.readers.pdf.lines import Phrase

_A_PAGEFUL = 15
_FEWEST = 5


def without_line_numbers(phrases: list[Phrase]) -> list[Phrase]:
    numbers = [p for p in phrases if len(p.words) == 1 and _is_count(p.words[0].text)]
    if not numbers:
        return phrases
    counted = set(numbers)
    rest = [phrase for phrase in phrases if phrase not in counted]
    running = sum(len(p.words) > 4 and p.words[0].text[0].islower() for p in rest)
    if running < max(2, len(rest) / 8):
        return phrases  # no prose, so they may number the rows of a table
    dropped = {n for column in _columns(numbers) if _count_lines(column, rest) for n in column}
    return [phrase for phrase in phrases if phrase not in dropped]


def _is_count(text: str) -> bool:
    return len(text) < 6 and text.isascii() and text.isdigit()


def _columns(numbers: list[Phrase]) -> list[list[Phrase]]:
    """Those that stand one under the other, from the top."""
    columns: list[list[Phrase]] = []
    for number in sorted(numbers, key=lambda number: number.left):
        if not columns or number.left > max(other.right for other in columns[-1]):
            columns.append([])
        columns[-1].append(number)
    return [sorted(column, key=lambda number: number.baseline) for column in columns]


def _count_lines(column: list[Phrase], text: list[Phrase]) -> bool:
    """Whether the numbers stand clear of the text, and rise as its lines go by."""
    left, right = min(n.left for n in column), max(n.right for n in column)
    in_the_way = sum(phrase.left < right and left < phrase.right for phrase in text)
    values = [int(number.text) for number in column]
    steps = {b - a for a, b in pairwise(values)}
    if in_the_way > len(text) / 10 or len(steps) > 1:
        return False
    if steps == {1} and len(column) >= _A_PAGEFUL:
        return True  # court papers number the places for lines, wherever the text is set
    beside = _nearest_column(text, left, right)
    step = steps.pop() if steps else 5
    if step < 1 or values[0] % step or (step == 1 and len(column) < _FEWEST):
        return False
    places = {round(number.baseline) + off for number in column for off in (-1, 0, 1)}
    running = sum(p.text[0].islower() for p in beside if round(p.baseline) in places)
    if running < 0.3 * len(column):
        return False  # each number starts an item, a step or a paragraph
    if len(column) == 1:
        above = {round(p.baseline) for p in beside if p.baseline < column[0].top}
        return not in_the_way and len(above) >= 4
    baselines = {round(phrase.baseline) for phrase in beside}
    passed = [
        sum(a.baseline + 3 < baseline <= b.baseline + 3 for baseline in baselines)
        for a, b in pairwise(column)
    ]
    # Blank lines may be counted, and headings may not.
    return sum(0.6 * step <= lines <= 1.4 * step for lines in passed) > 0.6 * len(passed)


def _nearest_column(text: list[Phrase], left: float, right: float) -> list[Phrase]:
    """The text on one side of the numbers that no other column parts from them."""
    after = [phrase for phrase in text if phrase.left >= right]
    before = [phrase for phrase in text if phrase.right <= left]
    if len(after) >= len(before):
        edge = min((phrase.left for phrase in after), default=0)
        return [phrase for phrase in after if phrase.left < edge + 8 * phrase.size]
    edge = max(before, key=lambda phrase: phrase.right).left
    return [phrase for phrase in before if phrase.right > edge]
