"""Legacy Excel files through xlrd, with values as displayed."""

import io
from typing import Any

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly
from copydesk.readers.office.blocks import comment
from copydesk.readers.office.grid import Grid, Span
from copydesk.readers.office.inline import cell_markdown
from copydesk.readers.office.number_formats import BUILT_IN, displayed
from copydesk.readers.office.properties import ole_properties
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class XlrdReader:
    name = "xlrd"
    formats = frozenset({"xls"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.office.xls_shapes import shape_texts

        book = _open(payload.data)
        counts = (len(row) for sheet in book.sheets() for row in _filled(sheet))
        assembly.check_cells(sum(counts), settings)
        codes = [_format_code(book, style.format_key) for style in book.xf_list]
        sheets = [_sheet(sheet, codes) for sheet in book.sheets()]
        drawn = shape_texts(payload.data)
        for sheet in sheets:
            sheet.extras += drawn.pop(sheet.name, [])
        sheets += [assembly.Sheet(name, extras=texts) for name, texts in drawn.items()]
        return assembly.sheets_document(sheets, ole_properties(payload.data))


def _open(data: bytes) -> Any:
    import xlrd

    try:
        return xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # on a damaged file it raises anything, down to AssertionError
        if "encrypted" in str(error):
            raise DocumentError("encrypted", "The file is protected by a password.") from error
        raise DocumentError("corrupt", f"Not a readable xls file: {error!r}") from error


def _format_code(book: Any, key: int) -> str:
    own = book.format_map[key].format_str if key in book.format_map else None
    # Of the built-in formats, a file spells out only those with a currency.
    is_spelled_out = key in (5, 6, 7, 8, 42, 44) or key not in BUILT_IN
    return (own if is_spelled_out else None) or BUILT_IN.get(key, "General")


def _filled(sheet: Any) -> list[dict[int, Any]]:
    rows = map(sheet.row_values, range(sheet.nrows))
    return [{column: value for column, value in enumerate(row) if value != ""} for row in rows]


def _sheet(sheet: Any, codes: list[str]) -> assembly.Sheet:
    from xlrd import cellname

    grid = Grid()
    for number, row in enumerate(_filled(sheet)):
        texts = {column: _text(sheet.cell(number, column), codes, sheet.book) for column in row}
        grid.rows[number] = {column: cell_markdown(text) for column, text in texts.items() if text}
    for top, below, left, beside in sheet.merged_cells:
        grid.spans.append(Span(top, left, below - 1, beside - 1))
    for link in sheet.hyperlink_list:
        if link.type == "url":
            grid.link(link.frowx, link.fcolx, link.url_or_path)
    extras = []
    for place, note in sorted(sheet.cell_note_map.items()):
        text = cell_markdown(note.text.removeprefix(f"{note.author}:"))
        extras += comment(note.author, text, cellname(*place))
    return assembly.Sheet(sheet.name, grid, extras, bool(sheet.visibility))


def _text(cell: Any, codes: list[str], book: Any) -> str:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_TEXT:
        return " ".join(cell.value.split())
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    code = codes[cell.xf_index] if cell.xf_index < len(codes) else "General"
    return displayed(cell.value, code, bool(book.datemode))
