"""An HTML table as rows of text, with each value under its own header."""

from collections.abc import Callable

from lxml.html import HtmlElement

from copydesk.readers.tables import Span, captioned

_WIDEST_SPAN = 100
_LONGEST_CELL = 1500


def is_data_table(table: HtmlElement) -> bool:
    """False for a table that only lays a page out."""
    rows = [_cells(row) for row in _rows(table)]
    if table.get("role") == "presentation" or max(map(len, rows), default=0) < 2:
        return False
    if any(cell.tag == "th" for row in rows for cell in row):
        return True
    return (
        len(rows) > 1
        and not table.xpath(".//table | .//h1 | .//h2 | .//h3 | .//pre")
        and all(len(cell.text_content()) < _LONGEST_CELL for row in rows for cell in row)
    )


def table_rows(
    table: HtmlElement, text_of: Callable[[HtmlElement], str]
) -> tuple[list[str], list[list[str]]]:
    """The titles that are merged across its top, and its rows under one header."""
    rows = _rows(table)
    grid: list[dict[int, str]] = [{} for _ in rows]
    spans = []
    for top, row in enumerate(rows):
        left = 0
        for cell in _cells(row):
            while left in grid[top]:
                left += 1
            height = _span(cell, "rowspan", len(rows) - top)
            width = _span(cell, "colspan", _WIDEST_SPAN)
            grid[top][left] = text_of(cell)
            if height * width > 1:
                spans.append(Span(top, left, top + height - 1, left + width - 1))
                for covered in grid[top : top + height]:
                    covered |= {
                        column: covered.get(column, "") for column in range(left, left + width)
                    }
            left += width
    texts = [[cells.get(at, "") for at in range(max(cells, default=-1) + 1)] for cells in grid]
    stated = next((at for at, row in enumerate(rows) if not _is_header(row)), 1)
    return captioned(texts, spans, stated)


def _rows(table: HtmlElement) -> list[HtmlElement]:
    depth = len(list(table.iterancestors("table"))) + 1
    rows = [row for row in table.iter("tr") if len(list(row.iterancestors("table"))) == depth]
    return sorted(rows, key=lambda row: row.getparent().tag == "tfoot")


def _cells(row: HtmlElement) -> list[HtmlElement]:
    return [cell for cell in row.iter("td", "th") if next(cell.iterancestors("tr")) is row]


def _is_header(row: HtmlElement) -> bool:
    filled = [cell for cell in _cells(row) if cell.text_content().strip()]
    return row.getparent().tag == "thead" or (bool(filled) and all(c.tag == "th" for c in filled))


def _span(cell: HtmlElement, attribute: str, limit: int) -> int:
    stated = cell.get(attribute, "").strip()[:6]
    return max(1, min(int(stated), limit)) if stated.isdecimal() else 1
