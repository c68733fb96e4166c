"""Sheets through openpyxl in its read-only mode: the cells, as displayed."""

import datetime
import io
import warnings
from typing import Any

from copydesk.readers.office import assembly
from copydesk.readers.office.inline import cell_markdown, struck
from copydesk.readers.office.number_formats import BUILT_IN, displayed
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class OpenpyxlReader:
    name = "openpyxl"
    formats = frozenset({"xlsx"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.office.package import Package, damage_reported
        from copydesk.readers.office.sheets import check_size

        package = Package(payload.data)
        check_size(package.main("xl/workbook.xml"), settings)
        with damage_reported("the file", KeyError, ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about features that saving would lose
            results, formulas = (_load(payload.data, data_only) for data_only in (True, False))
            pairs = zip(results.worksheets, formulas.worksheets, strict=True)
            sheets = [_sheet(*pair, package.warnings) for pair in pairs]
        if any(part.related("drawing") or part.related("comments") for part in _parts(package)):
            package.warnings.append("openpyxl does not read shapes, charts or comments.")
        return assembly.sheets_document(sheets, package.properties(), package.warnings)


def _parts(package: Any) -> list[Any]:
    workbook = package.main("xl/workbook.xml")
    return [*workbook.related("worksheet"), *workbook.related("chartsheet")]


def _load(data: bytes, data_only: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False
    )


def _sheet(results: Any, formulas: Any, notes: list[str]) -> assembly.Sheet:
    from openpyxl.cell.read_only import EMPTY_CELL

    from copydesk.readers.office.sheets import unsaved_formulas

    sheet = assembly.Sheet(results.title, is_hidden=results.sheet_state != "visible")
    # A stated size that is too small would cut the sheet, and one too large would pad it.
    results.reset_dimensions()
    formulas.reset_dimensions()
    for number, (cells, written) in enumerate(zip(results.rows, formulas.values, strict=True)):
        for column, cell in enumerate(cells):
            if cell is EMPTY_CELL:
                continue
            text = "" if cell.value is None else _text(cell, results.parent.epoch)
            if cell.value is None and written[column] is not None and cell.data_type != "str":
                text = str(getattr(written[column], "text", written[column]))
                notes.append(unsaved_formulas(sheet.name))
            if text:
                shown = cell_markdown(text)
                sheet.grid.rows.setdefault(number, {})[column] = (
                    struck(shown) if cell.font.strike else shown
                )
    return sheet


def _text(cell: Any, epoch: datetime.datetime) -> str:
    from openpyxl.styles.numbers import builtin_format_id
    from openpyxl.utils.datetime import MAC_EPOCH, to_excel

    value, code = cell.value, cell.number_format or "General"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, str):
        return " ".join(value.split())
    number = value if isinstance(value, int | float) else to_excel(value, epoch)
    if "$" not in code:
        code = BUILT_IN.get(builtin_format_id(code), code)
    return displayed(number, code, epoch == MAC_EPOCH)
