"""Legacy Excel files through xlrd, with values as displayed."""

import io
from typing import Any

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly
from copydesk.readers.office.blocks import comment
from copydesk.readers.office.cell_styles import BLANK_FORMAT, CellStyle
from copydesk.readers.office.grid import Grid
from copydesk.readers.office.inline import Run, cell_markdown, markdown, struck
from copydesk.readers.office.number_formats import BUILT_IN, displayed
from copydesk.readers.office.properties import ole_properties
from copydesk.readers.tables import Span
from copydesk.readers.unseen import SMALLEST_POINTS, WHITE, blends_in, with_unseen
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
        styles = [_style(book, each) for each in book.xf_list]
        unseen: list[str] = []
        sheets = [_sheet(sheet, styles, unseen) for sheet in book.sheets()]
        drawn = shape_texts(payload.data)
        for sheet in sheets:
            sheet.extras += drawn.pop(sheet.name, [])
        sheets += [assembly.Sheet(name, extras=texts) for name, texts in drawn.items()]
        return with_unseen(assembly.sheets_document(sheets, ole_properties(payload.data)), unseen)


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


def _style(book: Any, style: Any) -> CellStyle:
    font = book.font_list[style.font_index] if style.font_index < len(book.font_list) else None
    ink = font and _colour(book, font.colour_index)
    pattern, shade = style.background.fill_pattern, style.background.pattern_colour_index
    fill = {0: WHITE, 1: _colour(book, shade)}.get(pattern)
    is_tiny = font is not None and 0 < font.height / 20 < SMALLEST_POINTS
    code = BLANK_FORMAT if is_tiny else _format_code(book, style.format_key)
    return CellStyle(code, bool(font and font.struck_out), blends_in(ink, fill))


def _colour(book: Any, index: int) -> str | None:
    parts = book.colour_map.get(index)
    return bytes(parts).hex() if parts else None


def _format_code(book: Any, key: int) -> str:
    own = book.format_map[key].format_str if key in book.format_map else None
    # Of the built-in formats, a file spells out only those with a currency.
    is_spelled_out = key in (5, 6, 7, 8, 42, 44) or key not in BUILT_IN
    return (own if is_spelled_out else None) or BUILT_IN.get(key, "General")


def _filled(sheet: Any) -> list[dict[int, Any]]:
    rows = map(sheet.row_values, range(sheet.nrows))
    return [{column: value for column, value in enumerate(row) if value != ""} for row in rows]


def _sheet(sheet: Any, styles: list[CellStyle], unseen: list[str]) -> assembly.Sheet:
    from xlrd import cellname

    grid = Grid()
    for number, row in enumerate(_filled(sheet)):
        for column in row:
            cell = sheet.cell(number, column)
            style = styles[cell.xf_index] if cell.xf_index < len(styles) else CellStyle()
            text = _in_parts(sheet, number, column) or cell_markdown(_text(cell, style, sheet.book))
            if style.blends_in or style.code == BLANK_FORMAT:
                unseen.append(f" {text} ")
            elif text:
                is_struck = style.is_struck and (number, column) not in sheet.rich_text_runlist_map
                grid.rows.setdefault(number, {})[column] = struck(text) if is_struck else text
    for top, below, left, beside in sheet.merged_cells:
        grid.spans.append(Span(top, left, below - 1, beside - 1))
    for link in sheet.hyperlink_list:
        if link.type == "url":
            grid.link(link.frowx, link.fcolx, link.url_or_path)
    unseen += grid.close_up(_hidden(sheet.rowinfo_map), _hidden(sheet.colinfo_map))
    extras = []
    for place, note in sorted(sheet.cell_note_map.items()):
        text = cell_markdown(note.text.removeprefix(f"{note.author}:"))
        extras += comment(note.author, text, cellname(*place))
    return assembly.Sheet(sheet.name, grid, extras, bool(sheet.visibility))


def _hidden(lines: dict[int, Any]) -> list[range]:
    return [range(number, number + 1) for number, line in lines.items() if line.hidden]


def _in_parts(sheet: Any, number: int, column: int) -> str:
    """The text of a cell whose parts have fonts of their own; else ""."""
    changes = sheet.rich_text_runlist_map.get((number, column))
    if not changes:
        return ""
    book, cell = sheet.book, sheet.cell(number, column)
    starts = {0: book.xf_list[cell.xf_index].font_index} | dict(changes)
    runs = []
    for (start, index), end in zip(starts.items(), [*list(starts)[1:], None], strict=True):
        font = book.font_list[min(index, len(book.font_list) - 1)]
        position = {1: "superscript", 2: "subscript"}.get(font.escapement)
        text = cell.value[start:end].replace("\n", " ")
        runs.append(Run(text, struck=bool(font.struck_out), position=position))
    return markdown(runs)


def _text(cell: Any, style: CellStyle, book: Any) -> str:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_TEXT:
        return " ".join(cell.value.split())
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return displayed(cell.value, style.code, bool(book.datemode))
