"""The blocks that both of Jira's body formats are read into, and their Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from copydesk.prose.escaping import fenced, printable, unescape_markdown
from copydesk.prose.tables import markdown_table
from copydesk.readers import tables
from copydesk.sources.jira.spans import Span, inline_markdown

LANGUAGE = re.compile(r"[\w+#.-]{1,30}")
# Markdown parsers drop what lies much deeper, and each level indents every line again.
_DEEPEST = 8
_MOST_PADDING = 20  # cells written for each that holds something


@dataclass
class Paragraph:
    spans: list[Span]
    heading_level: int = 0


@dataclass
class Code:
    text: str
    language: str = ""


@dataclass
class Converted:
    markdown: str  # of embedded HTML


@dataclass
class Rule:
    pass


@dataclass
class Quote:
    blocks: list["Block"]


@dataclass
class Item:
    blocks: list["Block"]
    label: str = ""  # "[x]", "Decision:"


@dataclass
class Listing:
    items: list[Item] = field(default_factory=list)
    start: int | None = None  # None for bullets


@dataclass
class Cell:
    blocks: list["Block"]
    is_header: bool = False
    width: int = 1
    height: int = 1


@dataclass
class Table:
    rows: list[list[Cell]]


Block = Paragraph | Code | Converted | Rule | Quote | Listing | Table


def to_markdown(blocks: Sequence[Block], depth: int = 0, *, in_item: bool = False) -> str:
    parts: list[str] = []
    for block in blocks:
        if text := _block(block, depth):
            is_sublist = in_item and isinstance(block, Listing) and re.match(r"(-|1\.) ", text)
            parts += ["\n" if is_sublist else "\n\n", text]
    return "".join(parts[1:])


def _block(block: Block, depth: int) -> str:
    match block:
        case Paragraph(spans, 0):
            return inline_markdown(spans)
        case Paragraph(spans, level):
            text = re.sub(r"(?<!\S)(?=#+$)", r"\\", inline_markdown(spans, one_line=True))
            return text and f"{'#' * level} {text}"
        case Code(text, language):
            code = printable(re.sub(r"\r\n?", "\n", text)).rstrip()
            first_line = code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1
            return code and fenced(code[first_line:], language)
        case Converted(markdown):
            return markdown
        case Rule():
            return "***" if depth else "---"  # "- ---" would be a rule in place of the item
        case Table(rows):
            return _table(rows)
        case Quote(blocks) if depth < _DEEPEST:
            text = to_markdown(blocks, depth + 1)
            return text and _indented(text, "> ", "> ")
        case Listing() if depth < _DEEPEST:
            return _listing(block, depth)
    return inline_markdown(_flattened([block]))


def _indented(text: str, first: str, rest: str) -> str:
    head, *lines = text.split("\n")
    return "\n".join([first + head, *(rest + line if line else rest.rstrip() for line in lines)])


def _listing(listing: Listing, depth: int) -> str:
    items = []
    for number, item in enumerate(listing.items, listing.start or 0):
        marker = "- " if listing.start is None else f"{number}. "
        if text := to_markdown(item.blocks, depth + 1, in_item=True):
            if item.label:
                first = item.blocks[0]
                is_prose = isinstance(first, Paragraph) and not first.heading_level
                text = item.label + (" " if is_prose and _block(first, depth) else "\n\n") + text
            if text.startswith("```"):  # what tracks fences by line looks for them at its start
                marker, text = marker.rstrip(), "\n" + text
            items.append(_indented(text, marker, " " * (len(marker.rstrip()) + 1)))
    return "\n".join(items)


def _table(rows: list[list[Cell]]) -> str:
    if not (rows := [row for row in rows if row]):
        return ""
    if len(rows) * max(map(len, rows)) > _MOST_PADDING * sum(map(len, rows)):
        return inline_markdown(_flattened([Table(rows)]))
    texts = [
        [inline_markdown(_flattened(cell.blocks), one_line=True) for cell in row] for row in rows
    ]
    has_header = all(
        cell.is_header or not text or (text.startswith("**") and text.endswith("**"))
        for cell, text in zip(rows[0], texts[0], strict=True)
    )
    if not has_header:
        texts.insert(0, [])
    spans = [
        tables.Span(top, left, top + cell.height - 1, left + cell.width - 1)
        for top, row in enumerate(rows, 0 if has_header else 1)
        for left, cell in enumerate(row)
        if cell.width * cell.height > 1
    ]
    return markdown_table(tables.under_headers(texts, spans) if spans else texts)


def _flattened(blocks: Sequence[Block]) -> Iterator[Span]:
    """The blocks as lines of text, for where Markdown allows no blocks."""
    for block in blocks:
        match block:
            case Paragraph(spans):
                yield from spans
            case Code(text):
                yield Span(" ".join(text.split()), frozenset({"code"}))
            case Converted(markdown):
                yield Span(unescape_markdown(markdown))
            case Quote(inner):
                yield from _flattened(inner)
            case Listing(items, start):
                for number, item in enumerate(items, start or 0):
                    yield Span(f"{item.label or ('•' if start is None else f'{number}.')} ")
                    yield from _flattened(item.blocks)
            case Table(rows):
                yield from (span for row in rows for span in _flattened_row(row))
        yield Span("\n")


def _flattened_row(row: list[Cell]) -> Iterator[Span]:
    for at, cell in enumerate(row):
        yield Span(" | " if at else "")
        yield from list(_flattened(cell.blocks))[:-1]
    yield Span("\n")
