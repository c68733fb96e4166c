"""The tables of PDFs, through both readers."""

import pytest
from support.pdfs import Sheet, pdf, read, table_rows

from copydesk.readers.pdf.pdfium import PdfiumReader
from copydesk.readers.pdf.plumber import PdfplumberReader

XS = [72, 200, 330, 430, 530]
FIGURES = [
    ["Item", "2023", "2024", "Change"],
    ["Fares", "1,200.50", "1,310.00", "+9.1%"],
    ["Fuel", "(410.25)", "-388.10", ""],
    ["Grants", "", "0.75", "-5.4%"],
]
WRAPPED = [
    ["Part", "What to look for", "Who", "Interval"],
    ["Main hose", "Cracks, blisters and\nweeping couplings", "Duty engineer\nOr deputy", "90 days"],
    ["Hinge pin of the\nouter flap", "Wear", "Contractor", "Yearly"],
    ["Chain", "Rust and links that\nhave stretched", "Deck crew", "Weekly"],
]
PROSE = "This sentence stands outside the table, and is long enough to cross all of its columns."


@pytest.fixture(params=[PdfiumReader(), PdfplumberReader()], ids=lambda reader: reader.name)
def reader(request):
    return request.param


def rows(reader, *sheets):
    return table_rows(read(pdf(*sheets), reader).markdown)


def unwrapped(table):
    return [[cell.replace("\n", " ") for cell in row] for row in table]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("table", [FIGURES, WRAPPED], ids=["figures", "wrapped"])
def test_each_value_is_under_its_header_and_nowhere_else(reader, ruled, table):
    sheet = Sheet().text(72, 90, PROSE).table(XS, 100, table, ruled).text(72, 230, PROSE)
    before, middle, after = read(pdf(sheet), reader).markdown.split("\n\n")
    assert (before, table_rows(middle), after) == (PROSE, unwrapped(table), PROSE)


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_on_a_page_that_lies_on_its_side(reader, ruled):
    sheet = Sheet(rotate=90).raw("0 1 -1 0 792 0 cm").table(XS, 300, FIGURES, ruled)
    assert rows(reader, sheet) == FIGURES


def test_a_table_that_is_drawn_column_by_column(reader):
    sheet = Sheet()
    for x, column in zip(XS, zip(*FIGURES, strict=True), strict=False):
        sheet.table([x], 100, [[cell] for cell in column])
    assert rows(reader, sheet) == FIGURES


def test_figures_between_two_rules_are_rows_of_their_own(reader):
    sheet = Sheet().table(XS, 100, FIGURES)
    for y in (100, 118, 172):
        sheet.rule(XS[0], y, XS[-1], y)
    for x in XS:
        sheet.rule(x, 100, x, 172)
    assert rows(reader, sheet) == FIGURES


def test_merged_cells_apply_to_all_that_they_span(reader):
    sheet = Sheet().text(76, 122, "Route").text(245, 113, "Fare")
    sheet.table([172, 272], 118, [["Adult", "Child"], ["4.50", "2.25"], ["3.00", "1.50"]])
    sheet.text(76, 158, "Mull")
    for x0, y in [(72, 100), (172, 118), (72, 136), (172, 154), (72, 172)]:
        sheet.rule(x0, y, 372, y)
    for x, y0 in [(72, 100), (172, 100), (272, 118), (372, 100)]:
        sheet.rule(x, y0, x, 172)
    assert rows(reader, sheet) == [
        ["Route", "Fare Adult", "Fare Child"], ["Mull", "4.50", "2.25"], ["Mull", "3.00", "1.50"],
    ]  # fmt: skip


def test_a_heading_over_borderless_columns_applies_to_each(reader):
    body = [["Route", "Adult", "Child"], ["Mull", "4.50", "2.25"], ["Iona", "3.00", "1.50"]]
    sheet = Sheet().text(203, 100, "Fare").table([72, 172, 222], 100, body)
    assert rows(reader, sheet) == [["Route", "Fare Adult", "Fare Child"], *body[1:]]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_keeps_its_header_on_the_next_page(reader, ruled):
    first = Sheet().table(XS, 600, FIGURES, ruled, bold_header=True)
    second = Sheet().table(XS, 72, FIGURES[1:], ruled)
    assert [table_rows(s.text) for s in read(pdf(first, second), reader).segments] == [FIGURES] * 2


def test_a_header_repeated_on_each_page_is_no_running_header(reader):
    assert rows(reader, *[Sheet().table(XS, 30, FIGURES) for _ in range(3)]) == FIGURES * 3


def test_a_frame_around_prose_is_no_table(reader):
    sheet = Sheet().raw("60 600 480 120 re S").rule(60, 100, 540, 100)
    sheet.text(72, 90, "Warning", font="bold").text(72, 120, PROSE)
    assert read(pdf(sheet), reader).markdown == f"# Warning\n\n{PROSE}"


def test_labels_and_values_stay_on_one_line(reader):
    pairs = [["Vessel:", "Isle of Mull"], ["Master:", "On leave"], ["Draught:", "3.2 m"]]
    markdown = read(pdf(Sheet().table(XS, 100, pairs)), reader).markdown
    assert markdown.split("\n\n") == [" ".join(pair) for pair in pairs]


def test_the_name_of_a_group_of_rows_does_not_end_a_borderless_table(reader):
    table = [*FIGURES[:2], ["Costs that are charged to the harbour", "", "", ""], *FIGURES[2:]]
    assert rows(reader, Sheet().table(XS, 100, table)) == table


FARES = [
    ["Route", *["Adult", "Child"] * 2],
    ["North", "12", "6", "9", "4"],
    ["South", "14", "7", "8", "5"],
]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("indent", [4, 38])
def test_headings_over_several_columns_join_each_of_theirs(reader, ruled, indent):
    sheet = Sheet().text(132 + indent, 96, "Summer").text(252 + indent, 96, "Winter")
    sheet.table(range(72, 373, 60), 100, FARES, ruled=ruled)
    header = ["Route", "Summer Adult", "Summer Child", "Winter Adult", "Winter Child"]
    assert rows(reader, sheet) == [header, *FARES[1:]]


def test_a_line_above_a_table_that_heads_no_columns_stays_outside(reader):
    sheet = Sheet().text(200, 96, "Office: Quay").text(300, 96, "Valid: June")
    assert rows(reader, sheet.table(range(72, 373, 60), 100, FARES, ruled=True)) == FARES


def test_sparse_figures_set_to_the_right_stay_under_headings_set_to_the_left(reader):
    table = [["Lamp", "Bow", "Stern"], ["Red", "", "2"], ["Green", "", "5"], ["White", "7", ""]]
    sheet = Sheet()
    for number, row in enumerate(table):
        for column, text in enumerate(row):
            if text:
                sheet.text(72 + 90 * column + 70 * text.isdigit(), 100 + 18 * number, text)
    assert rows(reader, sheet) == table


@pytest.mark.parametrize("sink", [0, 0.5, 1])
def test_wrapped_cells_make_one_row_wherever_they_stand_in_it(reader, sink):
    table = [
        ["Berth", "Used by", "Depth"],
        ["North", "Ferries", "6.5"],
        ["Fish\nMarket", "Trawlers", "4.0"],
        ["South", "Pilot\nBoats\nOnly", "3.5"],
        ["East", "Yachts", "2.0"],
    ]
    sheet, top = Sheet(), 100
    for row in table:
        extra = max(cell.count("\n") for cell in row)
        for column, cell in enumerate(row):
            drop = 12 * sink * (extra - cell.count("\n"))
            sheet.lines(72 + 100 * column, top + drop, cell.split("\n"))
        top += 12 * extra + 15
    assert rows(reader, sheet) == [[cell.replace("\n", " ") for cell in row] for row in table]


@pytest.mark.parametrize("centred", [True, False])
def test_a_label_of_several_rows_holds_for_each(reader, centred):
    parts = [["Part", "Interval"], ["Hoses", "90 days"], ["Seals", "180 days"]]
    parts += [["Pump", "30 days"], ["Lamps", "60 days"]]
    sheet = Sheet()
    for number, (label, row) in enumerate(
        zip(["Vessel", "Marigold", "", "Petrel", ""], parts, strict=True)
    ):
        if label:
            sheet.text(76, 113 + 18 * number + 9 * (centred and number > 0), label)
        sheet.table([170, 270, 370], 100 + 18 * number, [row])
    for y, left in () if centred else ((118, 72), (136, 170), (154, 72), (172, 170)):
        sheet.rule(left, y, 370, y)
    vessels = ["Vessel", "Marigold", "Marigold", "Petrel", "Petrel"]
    assert rows(reader, sheet) == [[v, *row] for v, row in zip(vessels, parts, strict=True)]
