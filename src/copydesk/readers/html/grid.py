"""An HTML table as rows of text, with each value under its own header."""

from collections.abc import Callable

from lxml.html import HtmlElement

_WIDEST_SPAN = 100
_LONGEST_CELL = 1500
_LONGEST_REPEAT = 80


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


def table_rows(table: HtmlElement, text_of: Callable[[HtmlElement], str]) -> list[list[str]]:
    """The header, as one row however many it has, then the others. Spacer columns are dropped."""
    rows = _rows(table)
    heads = next((at for at, row in enumerate(rows) if not _is_header(row)), 1)
    grid: list[dict[int, str]] = [{} for _ in rows]
    used: set[int] = set()
    for at, row in enumerate(rows):
        column = 0
        for cell in _cells(row):
            while column in grid[at]:
                column += 1
            text, width = text_of(cell), _span(cell, "colspan", _WIDEST_SPAN)
            if text:
                used.add(column)
            for down in range(_span(cell, "rowspan", len(rows) - at)):
                for across in range(width):
                    # A group's label holds for each of its rows, and a header for each column.
                    repeats = (at < heads or not across) and len(text) <= _LONGEST_REPEAT
                    shown = repeats or not (down or across)
                    grid[at + down].setdefault(column + across, text if shown else "")
            column += width
    texts = [[cells.get(column, "") for column in sorted(used)] for cells in grid]
    if heads > 1:
        stacks = zip(*texts[:heads], strict=True)
        texts[:heads] = [[" ".join(dict.fromkeys(filter(None, stack))) for stack in stacks]]
    return texts if heads else [row for row in texts if any(row)]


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
