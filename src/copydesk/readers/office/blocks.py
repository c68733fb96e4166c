"""The blocks that every office format is made of, and their Markdown."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from copydesk.prose.escaping import escape_markdown, fenced
from copydesk.prose.tables import markdown_table
from copydesk.readers.office.inline import Type
from copydesk.readers.tables import Span, captioned

BULLET = "-"
WIDEST_TABLE = 64  # Word's own limit
_MARKDOWN_MARKER = re.compile(r"-|\d{1,9}[.)]")


@dataclass(slots=True)
class Paragraph:
    text: str  # inline Markdown, as in every block
    type: Type = field(default=Type(), compare=False)


@dataclass(slots=True)
class Heading:
    text: str
    level: int
    type: Type = field(default=Type(), compare=False)


@dataclass(slots=True)
class Item:
    text: str
    marker: str = BULLET  # or the number as displayed: "3.", "(b)", "1.2"
    depth: int = 0
    type: Type = field(default=Type(), compare=False)


@dataclass(slots=True)
class Table:
    rows: list[list[str]]  # the first is the header
    spans: Sequence[Span] = ()  # only in a sheet, which is laid out later


@dataclass(slots=True)
class Code:
    text: str  # plain text


Block = Paragraph | Heading | Item | Table | Code


def render(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    open_items: list[tuple[int, int]] = []  # the depth of each, and the column of its text
    for block in _with_code_joined(blocks):
        if isinstance(block, Item):
            if block.text:
                parts += ["\n" if open_items else "\n\n", _item(block, open_items)]
        elif text := _block(block):
            open_items.clear()
            parts += ["\n\n", text]
    return "".join(parts[1:])


def one_line(blocks: Iterable[Block]) -> str:
    """Blocks as the content of a cell or a note."""
    return " ".join(" ".join(map(_flat, blocks)).split())


def table(
    cells: Sequence[Sequence[Sequence[Block]]], spans: Sequence[Span] = (), header_rows: int = 0
) -> list[Block]:
    """Rows of cells as a table. One with a single column only frames its content."""
    texts = [[one_line(cell) for cell in row] for row in cells]
    used = {column for row in texts for column, text in enumerate(row) if text}
    if len(used) <= 1:
        return [block for row in cells for cell in row for block in cell]
    captions, rows = captioned(texts, spans, header_rows)
    return [*map(Paragraph, captions), Table(rows)]


def labelled(label: str, text: str) -> list[Block]:
    """A paragraph such as "Notes: …", or nothing where there is no text."""
    return [Paragraph(f"{escape_markdown(label)}: {text}")] if text.strip() else []


def comment(author: str | None, text: str, place: str = "") -> list[Block]:
    on = f" on {place}" if place else ""
    by = f" by {author}" if author and author.strip() else ""
    return labelled(f"Comment{on}{by}", " ".join(text.split()))


def with_initials_joined(blocks: Iterable[Block]) -> list[Block]:
    """A drop cap is saved as a paragraph of one large letter, before the rest of its word."""
    joined: list[Block] = []
    for block in blocks:
        match joined[-1:], block:
            case [Paragraph(initial, large)], Paragraph(text, usual) if (
                len(initial) == 1 and initial.isupper() and large.points > 2 * usual.points > 0
            ):
                joined[-1] = Paragraph(initial + text, usual)
            case _:
                joined.append(block)
    return joined


def _with_code_joined(blocks: Iterable[Block]) -> Iterable[Block]:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Code):
            lines.append(block.text)
            continue
        if lines:
            yield Code("\n".join(lines))
            lines = []
        yield block
    if lines:
        yield Code("\n".join(lines))


def _block(block: Paragraph | Heading | Table | Code) -> str:
    if isinstance(block, Table):
        return markdown_table(block.rows)
    if not block.text.strip():
        return ""
    if isinstance(block, Heading):
        # After the hashes, "1." cannot begin a list and needs no escape.
        text = re.sub(r"^(\d+)\\([.)])", r"\1\2", " ".join(block.text.split()))
        return f"{'#' * min(max(block.level, 1), 6)} {text}"
    if isinstance(block, Code):
        return fenced(block.text.strip("\n"))
    return block.text


def _item(item: Item, open_items: list[tuple[int, int]]) -> str:
    while open_items and open_items[-1][0] >= item.depth:
        open_items.pop()
    indent = open_items[-1][1] if open_items else 0
    marker, text = item.marker, " ".join(item.text.split())
    if not _MARKDOWN_MARKER.fullmatch(marker):
        marker, text = BULLET, f"{escape_markdown(marker)} {text}"
    open_items.append((item.depth, indent + len(marker) + 1))
    return f"{' ' * indent}{marker} {text}"


def _flat(block: Block) -> str:
    if isinstance(block, Table):
        return "; ".join(", ".join(filter(None, row)) for row in block.rows if any(row))
    if isinstance(block, Item) and block.text:
        return f"{'•' if block.marker == BULLET else block.marker} {block.text}"
    return escape_markdown(block.text) if isinstance(block, Code) else block.text
