"""Atlassian Document Format, the bodies of Jira Cloud, as Markdown."""

from collections.abc import Callable, Iterator

from copydesk.sources.jira.adf_inline import (
    Node,
    attribute,
    children,
    is_inline,
    kind_of,
    own_spans,
    spans_within,
    whole_number,
)
from copydesk.sources.jira.blocks import (
    LANGUAGE,
    Block,
    Cell,
    Code,
    Item,
    Listing,
    Paragraph,
    Quote,
    Rule,
    Table,
    to_markdown,
)
from copydesk.sources.jira.spans import Span

_DEEPEST = 40  # below this, only the text is kept
_WIDEST_SPAN = 30
_LISTS = ("bulletList", "orderedList", "taskList", "decisionList")


def adf_to_markdown(node: object) -> str:
    """All the text of a document or of any part of one, however malformed."""
    return to_markdown(_blocks(children({"content": node}), 0))


def _blocks(nodes: list[Node], depth: int) -> list[Block]:
    blocks: list[Block] = []
    spans: list[Span] = []
    for node in nodes:
        if is_inline(node):
            spans += spans_within(node)
            continue
        if spans:
            blocks.append(Paragraph(spans))
            spans = []
        if depth < _DEEPEST:
            blocks += _READERS.get(kind_of(node), _container)(node, depth + 1)
        else:
            blocks.append(Paragraph(list(spans_within(node))))
    return [*blocks, Paragraph(spans)] if spans else blocks


def _container(node: Node, depth: int) -> list[Block]:
    inside = _blocks(children(node), depth)
    return [Paragraph(own), *inside] if (own := own_spans(node)) else inside


def _paragraph(node: Node, depth: int) -> list[Block]:
    """Here an unknown node is part of the sentence."""
    if any(kind_of(child) in _READERS for child in children(node)):
        return _container(node, depth)
    return [Paragraph(list(spans_within(node)))]


def _heading(node: Node, depth: int) -> list[Block]:
    return [Paragraph(list(spans_within(node)), whole_number(node, "level", 1, 6))]


def _code(node: Node, depth: int) -> list[Block]:
    language = attribute(node, "language")
    text = "".join(span.text for span in spans_within(node))
    return [Code(text, language if LANGUAGE.fullmatch(language) else "")]


def _panel(node: Node, depth: int) -> list[Block]:
    kind = attribute(node, "panelType")
    title = attribute(node, "panelIconText") if kind == "custom" else kind.capitalize()
    return [Quote(_titled(title, _container(node, depth)))]


def _expand(node: Node, depth: int) -> list[Block]:
    return _titled(attribute(node, "title"), _blocks(children(node), depth))


def _titled(title: str, blocks: list[Block]) -> list[Block]:
    return [Paragraph([Span(title, frozenset({"strong"}))]), *blocks]


def _listing(node: Node, depth: int) -> list[Block]:
    is_ordered = kind_of(node) == "orderedList"
    listing = Listing(start=whole_number(node, "order", 0, 10**8) if is_ordered else None)
    for child in children(node):
        blocks = _blocks([child], depth)
        if kind_of(child) in _LISTS and listing.items:  # how task lists nest
            listing.items[-1].blocks += blocks
        else:
            listing.items.append(Item(blocks, _label(child)))
    return [Paragraph(own_spans(node)), listing]


def _label(item: Node) -> str:
    state = attribute(item, "state")
    if kind_of(item) in ("taskItem", "blockTaskItem"):
        return "[x]" if state == "DONE" else "[ ]"
    if kind_of(item) == "decisionItem":
        return "Undecided:" if state == "UNDECIDED" else "Decision:"
    return ""


def _table(node: Node, depth: int) -> list[Block]:
    covered_until: dict[int, int] = {}  # for each column, the row below its last merged cell
    rows = [
        list(_row(row, number, covered_until, depth)) for number, row in enumerate(children(node))
    ]
    return [Paragraph(own_spans(node)), Table(rows)]


def _row(row: Node, number: int, covered_until: dict[int, int], depth: int) -> Iterator[Cell]:
    """The row's cells, with blanks where a merged cell lies, so that columns stay aligned."""
    column = 0
    is_row = kind_of(row) == "tableRow" and not own_spans(row)
    for cell in children(row) if is_row else [row]:
        while covered_until.get(column, 0) > number:
            yield Cell([])
            column += 1
        width = whole_number(cell, "colspan", 1, _WIDEST_SPAN)
        height = whole_number(cell, "rowspan", 1, _WIDEST_SPAN)
        yield Cell(_blocks([cell], depth + 1), kind_of(cell) == "tableHeader", width, height)
        covered_until.update(dict.fromkeys(range(column, column + width), number + height))
        column += 1


_READERS: dict[str, Callable[[Node, int], list[Block]]] = {
    **dict.fromkeys(_LISTS, _listing),
    **dict.fromkeys(("paragraph", "caption", "taskItem", "decisionItem"), _paragraph),
    **dict.fromkeys(("expand", "nestedExpand"), _expand),
    "heading": _heading,
    "codeBlock": _code,
    "blockquote": lambda node, depth: [Quote(_container(node, depth))],
    "panel": _panel,
    "rule": lambda node, depth: [Rule(), *_container(node, depth)],
    "table": _table,
}
