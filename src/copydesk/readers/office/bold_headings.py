"""Take lines that are set bold or large for the headings that a reader sees in them."""

import re
from collections import Counter
from collections.abc import Sequence

from copydesk.readers.dates import parse_date
from copydesk.readers.headings import plain_text
from copydesk.readers.office.blocks import Block, Heading, Item, Paragraph
from copydesk.readers.office.inline import Type

_LONGEST = 120
_LARGER = 1.15  # than the body's type
_OPENING = 6  # blocks, among which a title stands
# A sentence, a field with its value, a caption, or what is struck out.
_NO_HEADING = re.compile(
    r"[.,;!。]$|^[^:]{1,20}: +\S*\d|^(?:to|from|cc|date|note|warning): "
    r"|^(?:table|fig\w*\.?) \d|^~~",
    re.IGNORECASE,
)


def with_bold_headings(blocks: Sequence[Block]) -> tuple[list[Block], str]:
    """The blocks, and the title if its size sets one apart.

    Where an author uses heading styles, other bold lines are only emphasis.
    """
    found = [block for block in blocks if not isinstance(block, Paragraph) or block.text]
    body = _body_type(found)
    lines = {at: block for at, block in enumerate(found) if isinstance(block, Paragraph)}
    lines = {at: line for at, line in lines.items() if _stands_out(line, body)}
    headings = [at for at, block in enumerate(found) if isinstance(block, Heading)]
    title = _title_lines(lines, body, before=min([*headings, _OPENING]))
    text = " ".join(lines.pop(at).text.replace("\n", " ") for at in title)
    if len(headings) > 1:
        lines = {}
    lines = {at: line for at, line in lines.items() if _heads_something(at, lines, len(found))}
    types = sorted({line.type for line in lines.values()}, reverse=True)
    for at, line in lines.items():
        found[at] = Heading(line.text, types.index(line.type) + 1 + bool(title or headings))
    if title:
        found[title[0] : title[-1] + 1] = [Heading(text, 1)]
    return found if title or lines else list(blocks), text


def _body_type(blocks: Sequence[Block]) -> Type:
    """That of most of the text, where a sentence counts for more than a short line."""
    lengths: Counter[Type] = Counter()
    for block in blocks:
        if isinstance(block, Paragraph | Item):
            is_prose = isinstance(block, Item) or _NO_HEADING.search(block.text)
            lengths[block.type] += len(block.text) * (5 if is_prose else 1)
    if len(lengths) == 1 and any(not isinstance(b, Paragraph | Item | Heading) for b in blocks):
        return Type(11)  # a title above nothing but tables
    return lengths.most_common(1)[0][0] if lengths else Type()


def _stands_out(line: Paragraph, body: Type) -> bool:
    is_bolder = line.type.is_bold and not body.is_bold and line.type.points >= body.points
    if not (is_bolder or _is_larger(line.type, body)) or len(line.text) > _LONGEST:
        return False
    text = plain_text(line.text)
    if text.endswith(":") and not _is_larger(line.type, body):
        return False  # it leads in to what follows
    return any(map(str.isalpha, text)) and not (_NO_HEADING.search(text) or parse_date(text))


def _is_larger(own: Type, body: Type) -> bool:
    return own.points >= body.points * _LARGER > 0


def _title_lines(lines: dict[int, Paragraph], body: Type, before: int) -> list[int]:
    """The places of the opening lines that are larger than all others and follow each other."""
    largest = max((line.type.points for line in lines.values()), default=0)
    places = [at for at, line in lines.items() if line.type.points == largest]
    if not places or places[0] >= before or not _is_larger(lines[places[0]].type, body):
        return []
    return places if places[-1] - places[0] == len(places) - 1 < 3 else []


def _heads_something(at: int, lines: dict[int, Paragraph], count: int) -> bool:
    """Not the last line, nor one of several alike in a row, as in an address."""
    beside = (lines[other].type for other in (at - 1, at + 1) if other in lines)
    return at + 1 < count and lines[at].type not in beside and "\n" not in lines[at].text
