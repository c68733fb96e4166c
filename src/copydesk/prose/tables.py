"""Rows of cells as a Markdown table."""

from collections.abc import Sequence


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose header is the first row; "" where no cell holds anything.

    Short rows are padded, and blank rows under the header are left out.
    """
    cells = [[_cell(text) for text in row] for row in rows]
    if not any(any(row) for row in cells):
        return ""
    header, body = cells[0], [row for row in cells[1:] if any(row)]
    width = max(len(row) for row in (header, *body))
    return "\n".join(
        "| " + " | ".join(row + [""] * (width - len(row))) + " |"
        for row in (header, ["---"] * width, *body)
    )


def _cell(text: str) -> str:
    # A pipe that the caller has escaped already stays escaped once.
    return " ".join(text.split()).replace("\\|", "|").replace("|", "\\|")
