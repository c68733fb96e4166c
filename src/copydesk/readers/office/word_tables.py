"""A Word table's cells in their places, with those that are merged."""

from collections.abc import Callable, Iterable, Iterator

from copydesk.readers.office import blocks
from copydesk.readers.office.blocks import Block
from copydesk.readers.office.package import Element, chosen, integer, local
from copydesk.readers.office.word_styles import value
from copydesk.readers.tables import Span


def read_table(table: Element, content: Callable[[Element], Iterable[Block]]) -> list[Block]:
    """`content` reads a cell."""
    cells: list[list[list[Block]]] = []
    spans: list[Span] = []
    above: dict[int, int] = {}  # by its column, which of the spans a cell may continue
    rows = [row for row in inside(table, "tr") if value(row, "trPr", "del") is None]
    for number, row in enumerate(rows):
        placed = _blanks(integer(value(row, "trPr", "gridBefore")))
        for cell in inside(row, "tc"):
            left, found = len(placed), list(content(cell))
            placed += [found, *_blanks(integer(value(cell, "tcPr", "gridSpan")) - 1)]
            continues = value(cell, "tcPr", "vMerge") in ("", "continue")
            if continues and left in above and not blocks.one_line(found):
                spans[above[left]] = spans[above[left]]._replace(bottom=number)
            elif value(cell, "tcPr", "hMerge") in ("", "continue") and left and spans:
                spans[-1] = spans[-1]._replace(right=len(placed) - 1)
            else:
                above[left] = len(spans)
                spans.append(Span(number, left, number, len(placed) - 1))
        cells.append(placed)
    repeated = [value(row, "trPr", "tblHeader") in ("", "1", "true", "on") for row in rows]
    merged = [span for span in spans if span[:2] != span[2:]]
    # Some programs mark every row as one to repeat on each page.
    header_rows = repeated.index(False) if False in repeated[:5] else 0
    return blocks.table(cells, merged, header_rows)


def inside(container: Element, *names: str) -> Iterator[Element]:
    """The children so named, looking through content controls and other wrappers."""
    for child in container.iterchildren("*"):
        name = local(child)
        if name in names:
            yield child
        elif name not in ("del", "moveFrom") and not name.endswith("Pr"):
            yield from inside(chosen(child) if name == "AlternateContent" else child, *names)


def _blanks(count: int) -> list[list[Block]]:
    return [[] for _ in range(min(count, blocks.WIDEST_TABLE))]
