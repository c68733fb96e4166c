"""An XLSX file's sheets: their cells as displayed, then their shapes, charts and comments."""

import re
from functools import lru_cache

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly
from copydesk.readers.office.blocks import Block, comment, labelled
from copydesk.readers.office.cell_styles import (
    BLANK_FORMAT,
    CellStyle,
    cell_styles,
    is_struck,
    striking_conditions,
)
from copydesk.readers.office.drawing import Shapes
from copydesk.readers.office.grid import Grid, Row
from copydesk.readers.office.inline import Run, cell_markdown, markdown, struck
from copydesk.readers.office.number_formats import displayed
from copydesk.readers.office.package import Element, Package, Part, R, integer
from copydesk.readers.tables import Span
from copydesk.readers.unseen import unapplied_condition
from copydesk.records.document import Document
from copydesk.settings import ReaderSettings

_REFERENCE = re.compile(r"([A-Za-z]{1,3})\$?(\d+)")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_VALUE_END = re.compile(rb"</(?:\w+:)?(?:v|is)>")
# Rows that are merely formatted, and not hidden, where the next one says which row it is.
_BLANK_ROWS = re.compile(
    rb'<row r="(?![^>]* hidden="[1t])[^>]*+(?:(?<=/)>|>(?:<c [^>]*+(?<=/)>)*+</row>)(?=<row r=")'
)
_ON = ("1", "true")
_PLAIN = CellStyle()
_SMALLEST_CELL = len("<c><v>1</v></c>")
_MARGINS = [f"{pages}{side}" for side in ("Header", "Footer") for pages in ("odd", "even", "first")]
_MARGIN_CODE = re.compile(r'(?:Page )?&P(?: of &N| ?/ ?&N)?|&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Z])')


def read_sheets(package: Package, settings: ReaderSettings) -> Document:
    main = package.main("xl/workbook.xml")
    check_size(main, settings)
    book = _Book(main)
    sheets = [book.sheet(entry) for entry in main.root.iterfind("{*}sheets/{*}sheet")]
    return assembly.sheets_document(sheets, package.properties(), package.warnings)


def check_size(workbook: Part, settings: ReaderSettings) -> None:
    """Refuse too many cells without parsing them. Cells that are merely formatted are free."""
    package, count = workbook.package, 0
    parts = workbook.related("worksheet")
    if sum(package.size(part.name) for part in parts) <= settings.max_cells * _SMALLEST_CELL:
        return
    for chunk in (chunk for part in parts for chunk in part.chunks()):
        count += len(_VALUE_END.findall(chunk))
        assembly.check_cells(count, settings)


def unsaved_formulas(sheet_name: str) -> str:
    return (
        f"Sheet {sheet_name} has formulas with no saved result, which are given as written. "
        "Open and save the file in a spreadsheet program to get their values."
    )


class _Book:
    def __init__(self, main: Part) -> None:
        self._main, self._warnings = main, main.package.warnings
        strings = main.first("sharedStrings")
        self._strings = [_rich_text(each) for each in strings.stream("si")] if strings else []
        self._styles = cell_styles(main)
        self._striking = striking_conditions(main)
        self._unseen = main.package.unseen
        self._blending: list[tuple[int, int]] = []  # the places of the sheet's white text
        options = main.root.find("{*}workbookPr")
        self._from_1904 = options is not None and options.get("date1904") in ("1", "true")
        self._people = {
            person.get("id"): person.get("displayName")
            for part in main.related("person")
            for person in part.root
        }
        self._has_unsaved = False

    def sheet(self, entry: Element) -> assembly.Sheet:
        is_hidden = entry.get("state", "visible") != "visible"
        sheet = assembly.Sheet(entry.get("name", ""), is_hidden=is_hidden)
        part = self._main.follow(entry.get(f"{R}id"))
        if part is None:
            if entry.get(f"{R}id"):
                self._warnings.append(f"Sheet {sheet.name} is missing from the file.")
            return sheet
        margins = self._fill(sheet, part)
        # Beside its cells, a chart's values would only be given twice.
        is_chart_alone = not sheet.grid.rows
        for drawing in part.related("drawing"):
            sheet.extras += Shapes(drawing, is_chart_alone).blocks(drawing.parse())
        sheet.extras += self._comments(part) + labelled("Header and footer", margins)
        if part.related("oleObject") or part.related("package"):
            part.package.warn_of_objects()
        return sheet

    def _fill(self, sheet: assembly.Sheet, part: Part) -> str:
        """Read the sheet's cells, and give the text of its page headers and footers."""
        grid, number, margins = sheet.grid, 0, []
        hidden_rows, hidden_columns, painted = [], [], []
        self._has_unsaved, self._blending = False, []
        names = ("row", "col", "mergeCell", "hyperlink", "conditionalFormatting", *_MARGINS)
        for element in part.stream(*names, skipping=_BLANK_ROWS):
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 1)
                if len(element) and (row := self._row(element, number)):
                    grid.rows.setdefault(number, {}).update(row)
                hidden_rows += _if_hidden(element, number, number)
            elif element.tag.endswith("col"):
                first, last = integer(element.get("min")), integer(element.get("max"))
                hidden_columns += _if_hidden(element, first, last)
            elif element.tag.endswith("conditionalFormatting"):
                painted += element.get("sqref", "").split()
                if any(rule.get("dxfId") in self._striking for rule in element):
                    self._warnings.append(unapplied_condition(sheet.name))
            elif element.tag.endswith("mergeCell"):
                if len(corners := _places(element.get("ref", ""))) == 2:
                    grid.spans.append(Span(*corners[0], *corners[1]))
            elif element.tag.endswith("hyperlink"):
                for top, left in _places(element.get("ref", ""))[:1]:
                    grid.link(top, left, part.address(element))
            else:
                margins.append(_margin_text(element.text or ""))
        painted += [table.root.get("ref", "") for table in part.related("table")]
        self._take_blending(grid, painted)
        self._unseen += grid.close_up(hidden_rows, hidden_columns)
        if self._has_unsaved:
            self._warnings.append(unsaved_formulas(sheet.name))
        return "; ".join(dict.fromkeys(filter(None, margins)))

    def _take_blending(self, grid: Grid, painted: list[str]) -> None:
        """White text stays where a table's style or a condition may give it a background."""
        areas = [(corners[0], corners[-1]) for each in painted if (corners := _places(each))]
        for number, column in self._blending:
            if not any(a[0] <= number <= b[0] and a[1] <= column <= b[1] for a, b in areas):
                self._unseen.append(f" {grid.rows[number].pop(column, '')} ")

    def _row(self, element: Element, number: int) -> Row:
        row, column = {}, 0
        for cell in element:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if not len(cell):
                continue
            style = self._styles.get(cell.get("s", "0"), _PLAIN)
            text = self._cell(cell, style.code)
            if style.code == BLANK_FORMAT:
                self._unseen.append(f" {text} ")
            elif text:
                # Where parts of a cell are struck out, each part says so for itself.
                row[column] = struck(text) if style.is_struck and "~~" not in text else text
                if style.blends_in:
                    self._blending.append((number, column))
        return row

    def _cell(self, cell: Element, code: str) -> str:
        stored = formula = None
        for child in cell:
            if child.tag[-1] == "v":
                stored = child.text
            elif child.tag[-1] == "f":
                formula = child.text or "(the same formula)"
            elif child.tag.endswith("is"):
                return _rich_text(child)
        kind = cell.get("t", "n")
        if stored is not None:
            return self._value(stored, kind, code)
        if formula is None or (kind == "str" and cell.find("{*}v") is not None):
            return ""
        self._has_unsaved = True
        return cell_markdown(f"={formula}")

    def _value(self, stored: str, kind: str, code: str) -> str:
        if kind == "n":
            return cell_markdown(displayed(stored, code, self._from_1904))
        if kind == "s":
            try:
                return self._strings[int(stored)]
            except (IndexError, ValueError) as error:
                raise DocumentError("corrupt", "A cell's text is missing from the file.") from error
        if kind == "b":
            return "FALSE" if stored.strip() in ("0", "false") else "TRUE"
        if kind == "d":
            return re.sub(r"T00:00:00[.0]*Z?$", "", stored).replace("T", " ").strip()
        return _plain(stored)

    def _comments(self, sheet: Part) -> list[Block]:
        blocks, threaded = [], set()
        for part in sheet.related("threadedComment"):
            for each in part.parse().iterfind("{*}threadedComment"):
                threaded.add(place := each.get("ref", ""))
                text = _plain(each.findtext("{*}text") or "")
                blocks += comment(self._people.get(each.get("personId")), text, place)
        for part in sheet.related("comments"):
            root = part.parse()
            authors = dict(enumerate(author.text for author in root.iter("{*}author")))
            # Each thread has a copy here, for older versions of Excel.
            for each in (c for c in root.iter("{*}comment") if c.get("ref") not in threaded):
                author = authors.get(integer(each.get("authorId")))
                text = "".join(map(_rich_text, each.iterfind("{*}text")))
                blocks += comment(author, text.removeprefix(f"{author}:"), each.get("ref", ""))
        return blocks


def _if_hidden(line: Element, first: int, last: int) -> list[range]:
    is_hidden = line.get("hidden") in _ON or line.get("ht", line.get("width")) == "0"
    return [range(first, last + 1)] if is_hidden else []


def _rich_text(element: Element) -> str:
    if len(element) == 1 and (only := element[0]).tag.endswith("t"):
        return _plain(only.text or "")
    runs = []
    for child in element.iterchildren("{*}t", "{*}r"):
        font = child.find("{*}rPr")
        shift = None if font is None else font.find("{*}vertAlign")
        text = _unescaped(child.findtext("{*}t", child.text) or "").replace("\n", " ")
        position = None if shift is None else shift.get("val")
        runs.append(Run(text, struck=is_struck(font), position=position))
    # In a cell, a leading "-" or "1." needs no escape.
    return re.sub(r"^(\d*)\\(?=[-+.)#>])", r"\1", markdown(runs))


def _plain(text: str) -> str:
    return cell_markdown(" ".join(_unescaped(text).split()))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _margin_text(coded: str) -> str:
    text = "&".join(_MARGIN_CODE.sub(" ", piece) for piece in coded.split("&&"))
    return _plain(text) if any(map(str.isalnum, text)) else ""


def _places(reference: str) -> list[tuple[int, int]]:
    return [(int(row), _column(letters)) for letters, row in _REFERENCE.findall(reference)]


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    number = 0
    for letter in letters.strip("$").upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number
