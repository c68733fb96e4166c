"""Values stay under their headers, in every format that has tables."""

import docx
import openpyxl
import pptx
import pytest
from support.office_files import saved
from support.reading import read

from copydesk.readers.tables import Span


def as_word(rows, spans):
    document = docx.Document()
    return "a.docx", _filled(document, document.add_table(len(rows), len(rows[0])), rows, spans)


def as_slide(rows, spans):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    table = shapes.add_table(len(rows), len(rows[0]), 0, 0, 9_000_000, 3_000_000).table
    return "a.pptx", _filled(deck, table, rows, spans)


def _filled(file, table, rows, spans):
    for span in spans:
        table.cell(*span[:2]).merge(table.cell(*span[2:]))
    for top, row in enumerate(rows):
        for left, text in enumerate(row):
            if text:
                table.cell(top, left).text = text
    return saved(file)


def as_sheet(rows, spans):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([text or None for text in row])
    for top, left, bottom, right in spans:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return "a.xlsx", saved(book)


def as_page(rows, spans):
    html = "<html><table>"
    for top, row in enumerate(rows):
        html += "<tr>"
        for left, text in enumerate(row):
            over = (s for s in spans if s.top <= top <= s.bottom and s.left <= left <= s.right)
            span = next(over, Span(top, left, top, left))
            if span[:2] == (top, left):
                html += (
                    f"<td rowspan={span.bottom - top + 1} colspan={span.right - left + 1}>{text}"
                )
    return "a.html", html


def cells(text):
    return [row.split(",") for row in text.split(";")]


FARES = "Route,Summer Adult,Summer Child,Winter Adult,Winter Child;North,12,6,9,4"
CASES = {
    "merged": (
        "Route,Summer,,Winter,;,Adult,Child,Adult,Child;North,12,6,9,4",
        [(0, 0, 1, 0), (0, 1, 0, 2), (0, 3, 0, 4)],
        FARES,
    ),
    "not merged": (",Summer,,Winter,;Route,Adult,Child,Adult,Child;North,12,6,9,4", [], FARES),
    "set right": (",,Summer,,Winter;Route,Adult,Child,Adult,Child;North,12,6,9,4", [], FARES),
    "repeated": (
        ",Summer,Summer,Winter,Winter;Route,Adult,Child,Adult,Child;North,12,6,9,4",
        [],
        FARES,
    ),
    "under a title": (
        "Fares,,,,;,Summer,,Winter,;Route,Adult,Child,Adult,Child;North,12,6,9,4",
        [(0, 0, 0, 4), (1, 1, 1, 2), (1, 3, 1, 4)],
        FARES,
    ),
    "three deep": (
        "Route,2025,,,;,Summer,,Winter,;,Adult,Child,Adult,Child;North,12,6,9,4",
        [(0, 0, 2, 0), (0, 1, 0, 4), (1, 1, 1, 2), (1, 3, 1, 4)],
        FARES.replace("Summer", "2025 Summer").replace("Winter", "2025 Winter"),
    ),
    "one group": (
        ",,Price,;Part,Maker,Net,Gross;Hose,Skua,10,12",
        [(0, 2, 0, 3)],
        "Part,Maker,Price Net,Price Gross;Hose,Skua,10,12",
    ),
    "over years": (
        "Route,Cars,;,2024,2025;North,663,478",
        [(0, 0, 1, 0), (0, 1, 0, 2)],
        "Route,Cars 2024,Cars 2025;North,663,478",
    ),
    "units": ("Part,Mass,Price;,kg,EUR;Hose,3,12", [], "Part,Mass kg,Price EUR;Hose,3,12"),
    "units under every label": (
        "Time,Depth,Flow;TS,m,m3/s;10:00,1,2;11:00,4,5",
        [],
        "Time TS,Depth m,Flow m3/s;10:00,1,2;11:00,4,5",
    ),
    "units in brackets": ("Depth,Mass;(fathoms),(st);1,2", [], "Depth (fathoms),Mass (st);1,2"),
    "labels that only the next row tells apart": (
        ",Sales,Sales,Cost;Region,min,max,mean;North,1,2,3",
        [],
        "Region,Sales min,Sales max,Cost mean;North,1,2,3",
    ),
    "over words": (
        "Name,Contact,,Home,;,Phone,Mail,Street,Town;Ann,none,a@b,High St,Hull",
        [],
        "Name,Contact Phone,Contact Mail,Home Street,Home Town;Ann,none,a@b,High St,Hull",
    ),
    "under a title that is not merged": (
        "Fares,,,,;,,,,;,Summer,,Winter,;Route,Adult,Child,Adult,Child;North,12,6,9,4",
        [],
        FARES,
    ),
    "words in the first row of figures": ("Plan,Fee,Trips;Basic,free,any;Pro,10,50", [], None),
    "merged downwards": (
        "Vessel,Part,Days;Tern,Hoses,90;,Seals,;Skua,Pump,7",
        [(1, 0, 2, 0), (1, 2, 2, 2)],
        "Vessel,Part,Days;Tern,Hoses,90;Tern,Seals,90;Skua,Pump,7",
    ),
    "words above figures": (",May,June;Master,Ann,Bo;Trips,3,4", [], None),
    "words that repeat": (
        "Vessel,Lift,Pets,Bar,Shop;Tern,Yes,No,Yes,No;Skua,No,No,No,No",
        [],
        None,
    ),
    "empty columns of one name": ("Part,Note,Note;Hose,,", [], None),
    "a sparse table": ("Part,Port,Spare,Note;Hose,,,worn;Seal,1,2,", [], None),
    "data under a wide label": (
        "Master,,Trips;Ann,Berg,many;Bo,Dahl,few",
        [(0, 0, 0, 1)],
        "Master,Master,Trips;Ann,Berg,many;Bo,Dahl,few",
    ),
}


def table_in(name, data):
    lines = [line for line in read(name, data).markdown.split("\n") if line.startswith("|")]
    return [line[2:-2].split(" | ") for line in lines if "---" not in line]


@pytest.mark.parametrize("write", [as_word, as_slide, as_sheet, as_page])
@pytest.mark.parametrize("case", CASES)
def test_values_stay_under_their_headers(write, case):
    rows, spans, expected = CASES[case]
    assert table_in(*write(cells(rows), [Span(*s) for s in spans])) == cells(expected or rows)


@pytest.mark.parametrize("case", [name for name, (_, spans, _) in CASES.items() if not spans])
def test_and_in_a_csv_file(case):
    rows, _, expected = CASES[case]
    assert table_in("a.csv", rows.replace(";", "\n")) == cells(expected or rows)
