"""CSV and its relatives, with any usual separator."""

import csv
import io
import re
from collections import Counter, deque
from itertools import islice, takewhile
from typing import Literal

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode
from copydesk.prose.tables import markdown_table
from copydesk.readers.formats import charset
from copydesk.readers.tables import joined_header
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

# On a tie the earlier wins: commas also turn up inside values, as in "143,1;-814,38".
_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_FIELD = re.compile(r"[\w ]{1,20}: ?\d|(source|author|(exported|generated)( by)?):", re.IGNORECASE)
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 200_000
_ROWS_PER_SEGMENT = 100
_MOST_TITLE_ROWS = 10

Row = tuple[int, list[str]]  # with its number as a spreadsheet would show it


class DelimitedReader:
    name = "csv"
    formats = frozenset({"csv", "tsv"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        text = decode(payload.data, charset(payload)).replace("\x00", "").rstrip("\x1a")
        if fenced := _FENCED.fullmatch(text):  # as copied from a chat or a README
            text = fenced[1]
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        if hint := _EXCEL_HINT.match(text):
            separator, text = hint[1], text[hint.end() :]
        else:
            separator = _separator(text[:_SAMPLE_CHARACTERS], file_format)
        rows, warnings = _rows(text, separator, settings.max_cells)
        titles = _title_rows(rows)
        lines = [" ".join(" ".join(cells).split()).lstrip("# ") for _, cells in titles]
        opening = [Segment(locator=_locator(titles), text="\n\n".join(lines))] if titles else []
        return Document(
            title=lines[0] if lines and not _FIELD.match(lines[0]) else "",
            segments=[*opening, *_tables(_with_one_header(rows[len(titles) :]))],
            warnings=warnings,
        )


def _separator(sample: str, file_format: str) -> str:
    """The one that gives the most rows the same width, and splits no quoted value."""

    def fit(separator: str) -> float:
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        rows = [row for row in islice(reader, _SAMPLE_ROWS) if "".join(row).strip()]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or (widths.total() == 1 and len(rows[0]) == 1):
            return 0  # at most a stray one in a single column
        usual = widths.most_common(1)[0][1]
        stray = sum(any(c.count('"') % 2 or c.endswith('"') for c in row) for row in rows)
        return (usual + widths.total() - stray / 2) / (2 * len(rows))

    best = max(_SEPARATORS, key=fit)
    if best == "," and _is_column_of_decimals(sample):
        return ";"
    return best if fit(best) > 0.25 or file_format != "tsv" else "\t"


def _is_column_of_decimals(sample: str) -> bool:
    header, *values = sample.strip().split("\n")[:_SAMPLE_ROWS]
    return "," not in header and all(re.fullmatch(r"-?[\d.]+(,\d+)?", value) for value in values)


def _rows(text: str, separator: str, max_cells: int) -> tuple[list[Row], list[str]]:
    rows = _parse(text, separator, max_cells, csv.QUOTE_MINIMAL)
    if not _has_open_quote(text, separator):
        return rows, []
    # The open quote would make one cell of all that follows it.
    warning = "A quotation mark is never closed, so quotation marks were read as plain text."
    return _parse(text, separator, max_cells, csv.QUOTE_NONE), [warning]


def _has_open_quote(text: str, separator: str) -> bool:
    if '"' not in text:
        return False
    reader = csv.reader(io.StringIO(text + "\n\nend"), delimiter=separator, skipinitialspace=True)
    return deque(reader, maxlen=1)[0] != ["end"]


def _parse(text: str, separator: str, max_cells: int, quoting: Literal[0, 3]) -> list[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, quoting=quoting
    )
    rows, count = [], 0
    for number, row in enumerate(reader, 1):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        count += len(cells)
        if count > max_cells:
            raise DocumentError(
                "too_large",
                f"The table has more than {max_cells:,} cells. Raise readers.max_cells to read it.",
            )
        if cells:
            rows.append((number, cells))
    return rows


def _title_rows(rows: list[Row]) -> list[Row]:
    """The rows above the header: lone cells and comments, or a narrow block set off by a gap."""
    widths = Counter(len(cells) for _, cells in rows[:_SAMPLE_ROWS] if len(cells) > 1)
    if not widths:
        return []
    usual = widths.most_common(1)[0][0]

    def is_narrow(row: Row) -> bool:
        return len(row[1]) == 1 or len(row[1]) < usual

    narrow = list(takewhile(is_narrow, rows[:_MOST_TITLE_ROWS]))
    for count in range(len(narrow), 0, -1):
        last_number, last_cells = narrow[count - 1]
        is_lone = sum(map(bool, last_cells)) == 1 or last_cells[0].startswith("# ")
        has_table_below = len(rows) - count >= 2 and len(rows[count][1]) > 1
        if has_table_below and (is_lone or rows[count][0] > last_number + 1):
            return narrow[:count]
    return []


def _with_one_header(rows: list[Row]) -> list[Row]:
    """Join rows of group names to the row of column names under them."""
    if not rows:
        return rows
    top = [cells for _, cells in rows[:_MOST_TITLE_ROWS]]
    width = max(map(len, top))
    header, depth = joined_header([[*cells, *[""] * (width - len(cells))] for cells in top])
    return [(rows[0][0], header), *rows[depth:]] if depth > 1 else rows


def _tables(rows: list[Row]) -> list[Segment]:
    """Stretches of rows, each under the header, so that every passage can be read alone."""
    if not rows:
        return []
    header, body = rows[0], rows[1:]
    segments = []
    for start in range(0, max(len(body), 1), _ROWS_PER_SEGMENT):
        part = body[start : start + _ROWS_PER_SEGMENT]
        table = markdown_table([cells for _, cells in (header, *part)])
        segments.append(Segment(locator=_locator(part if start else [header, *part]), text=table))
    return segments


def _locator(rows: list[Row]) -> str:
    first, last = rows[0][0], rows[-1][0]
    return f"row {first}" if first == last else f"rows {first}-{last}"
