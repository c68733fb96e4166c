import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH
from support.office_files import (
    NAMESPACES,
    as_strict,
    edited,
    legacy_workbook,
    read,
    saved,
    with_part,
)

from copydesk.errors import DocumentError
from copydesk.readers.office.census import held_words
from copydesk.readers.office.number_formats import displayed

FIRST = "xl/worksheets/sheet1.xml"
every_reader = pytest.mark.parametrize("reader", ["ooxml", "openpyxl", "office_oxide"])
both_readers = pytest.mark.parametrize("reader", ["ooxml", "openpyxl"])
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def book_of(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Costs"
    for row in rows:
        book.active.append(row)
    return book


def lines_of(book, reader="ooxml"):
    """The lines under the sheet's heading, with each table's rule cut down to "---"."""
    lines = filter(None, read(reader, saved(book), "xlsx").markdown.splitlines()[1:])
    return ["---" if line.startswith("| ---") else line for line in lines]


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (123456789012345, "General", "123456789012345"),
        (-0.00001, "General", "-0.00001"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (-0.025, "0.0%", "-2.5%"),
        (-1599.99, '"$"#,##0.00', "-$1,599.99"),
        (-1599.99, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,599.99)"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)', "-"),
        (0, '_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_);_(@_)', "-"),
        (1234567, '#,##0.0,,"M"', "1.2M"),
        (501, "00000", "00501"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (-0.000123, "0.00E+00", "-1.23E-04"),
        (999999, "0.00E+00", "1.00E+06"),
        (12345, "##0.0E+0", "12.3E+3"),
        (1.75, "# ?/?", "1 3/4"),
        (0.5, "# ?/8", "4/8"),
        (0.5, "# ?/10", "5/10"),
        (-12.5, 'General" kg"', "-12.5 kg"),
        (-12.5, "@", "-12.5"),
        (7, ";;;", "7"),
        (45356.5882, "d-mmm-yy h:mm AM/PM", "5-Mar-24 2:07 PM"),
        (45356, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Tuesday, March 05, 2024"),
        (45356, "DD.MM.YYYY", "05.03.2024"),
        (45356, 'yyyy"年"m"月"d"日"', "2024年3月5日"),
        (1.75, "[h]:mm", "42:00"),
        (61.5 / 86400, "mm:ss.0", "01:01.5"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
    ],
)
def test_number_formats(number, code, shown):
    assert displayed(number, code) == shown


@seeded
@given(st.floats(), st.text('0#?.,;%/Ee+-"\\[]$<=ymdhsAPM@_* 18', max_size=14))
def test_no_format_is_fatal(number, code):
    assert displayed(number, code) or not number


@seeded
@given(st.decimals(-(10**9), 10**9, places=2))
def test_signs_and_decimal_points_survive(number):
    assert displayed(float(number), "#,##0.00") == f"{number + 0:,.2f}"


@both_readers
@pytest.mark.parametrize("from_1904", [False, True])
def test_values_are_as_displayed(reader, from_1904):
    day = datetime.date(2024, 3, 5)
    book = book_of(list("abcdef"), [day, day, datetime.time(6, 15), -0.025, 1599.99, True])
    if from_1904:
        book.epoch = MAC_EPOCH
    codes = ["mm-dd-yy", "d mmm yyyy", "h:mm", "0.00%", '"$"#,##0.00']
    for cell, code in zip(book.active[2], codes, strict=False):
        cell.number_format = code
    shown = "| 2024-03-05 | 5 Mar 2024 | 6:15 | -2.50% | $1,599.99 | TRUE |"
    assert lines_of(book, reader)[-1] == shown


@every_reader
def test_sheets_are_located_by_name_and_hidden_ones_marked(reader):
    book = book_of(["Item", "Cost"], ["Rope", -12.5])
    book.create_sheet("Blank")
    book.create_sheet("Été").append(["Old"])
    book["Été"].sheet_state = "hidden"
    assert [(s.locator, s.text) for s in read(reader, saved(book), "xlsx").segments] == [
        ("sheet Costs", "## Costs\n\n| Item | Cost |\n| --- | --- |\n| Rope | -12.5 |"),
        ("sheet Été", "## Été (hidden sheet)\n\nOld"),
    ]


@every_reader
def test_title_rows_are_text_above_the_real_header(reader):
    book = book_of(["Budget"], ["Owner", "Harbour"], ["Item", 2023, 2024], ["Rope", 1, 2])
    book.active.merge_cells("A1:C1")
    table = ["| Item | 2023 | 2024 |", "---", "| Rope | 1 | 2 |"]
    assert lines_of(book, reader) == ["Budget", "Owner · Harbour", *table]
    assert read(reader, saved(book), "xlsx").title == "Budget"


def test_a_merged_header_joins_the_labels_under_it():
    book = book_of(["Item", "Plan", None, "Actual"], [None, "Q1", "Q2"], ["Rope", 1, 2, 3])
    for cells in ("A1:A2", "B1:C1", "D1:D2"):
        book.active.merge_cells(cells)
    assert lines_of(book)[0] == "| Item | Plan Q1 | Plan Q2 | Actual |"


def test_blank_rows_part_two_tables_but_not_one():
    first = [[None, "Low", "High"], [], ["Rope", 1, 2], [], ["Total", 1, 2]]
    book = book_of(*first, [], ["Name", "Age"], ["Buoy", 3], [], ["Source: stores"])
    assert lines_of(book) == [
        *["|  | Low | High |", "---", "| Rope | 1 | 2 |", "| Total | 1 | 2 |"],
        *["| Name | Age |", "---", "| Buoy | 3 |", "Source: stores"],
    ]


def test_a_table_beside_another_gets_its_own_header():
    book = book_of(["a", "b"], [1, 2, None, "c", "d"], [3, 4, None, 5, 6], [None] * 3 + [7, 8])
    assert lines_of(book) == [
        *["| a | b |", "---", "| 1 | 2 |", "| 3 | 4 |"],
        *["| c | d |", "---", "| 5 | 6 |", "| 7 | 8 |"],
    ]


@both_readers
def test_an_inflated_range_is_not_counted_as_cells(reader):
    book = book_of(["Item", "Cost"], ["Rope", 3])
    book.active["XFD1048576"].font = Font(bold=True)
    markdown = read(reader, saved(book), "xlsx", max_cells=4).markdown
    assert markdown.endswith("| --- | --- |\n| Rope | 3 |")


@every_reader
def test_too_many_cells(reader):
    with pytest.raises(DocumentError, match="max_cells") as caught:
        read(reader, saved(book_of(["a", "b"], [1, 2])), "xlsx", max_cells=3)
    assert caught.value.kind == "too_large"


@both_readers
def test_a_formula_gives_its_result_or_else_itself_and_a_warning(reader):
    data = saved(book_of(["a", "b"], [2, "=A2+1"]))
    unsaved = read(reader, data, "xlsx")
    assert unsaved.markdown.endswith("| 2 | =A2+1 |") and "no saved result" in unsaved.warnings[0]
    computed = read(reader, edited(data, FIRST, "<v></v>", "<v>3</v>"), "xlsx")
    assert computed.markdown.endswith("| 2 | 3 |") and not computed.warnings


def test_links_comments_and_shapes():
    book = book_of(["Item", "Cost"], ["Rope", 3])
    book.active["A2"].hyperlink = "https://example.org/rope"
    book.active["B2"].comment = Comment("Per metre", "Stores")
    body = "<txBody><a:p><a:r><a:t>Draft only</a:t></a:r></a:p></txBody>"
    drawing = f"<wsDr {NAMESPACES}><twoCellAnchor><sp>{body}</sp></twoCellAnchor></wsDr>"
    data = with_part(saved(book), FIRST, "drawing", "xl/drawings/drawing1.xml", drawing)
    assert read("ooxml", as_strict(data), "xlsx").markdown.endswith(
        "| [Rope](https://example.org/rope) | 3 |\n\n"
        "Draft only\n\nComment on B2 by Stores: Per metre"
    )
    assert "does not read shapes" in read("openpyxl", data, "xlsx").warnings[0]


def test_a_chart_sheet_gives_its_title():
    book, chart = book_of(["Cost"], [3]), BarChart()
    chart.title = "Cost by item"
    chart.add_data(Reference(book.active, 1, 1, 1, 2))
    book.create_chartsheet("Plot").add_chart(chart)
    last = read("ooxml", saved(book), "xlsx").segments[-1]
    assert (last.locator, last.text) == ("sheet Plot", "## Plot\n\nChart: Cost by item")


def test_the_census_counts_each_use_of_a_text():
    data = saved(book_of(["Red rope", 12], ["Red rope", "=1+1"]))
    assert held_words(data, "xlsx") == {"red": 2, "rope": 2}


@pytest.mark.parametrize("reader", ["xlrd", "office_oxide", "anydoc"])
def test_a_legacy_workbook(reader):
    data = legacy_workbook("Costs", [["Item", "Change"], ["Câble", -0.025]], "0.00%")
    markdown = read(reader, data, "xls").markdown
    assert markdown.endswith("| Item | Change |\n| --- | --- |\n| Câble | -2.50% |")


def test_a_legacy_workbook_gives_its_text_boxes():
    (segment,) = read(
        "xlrd", legacy_workbook("Costs", [["Rope"]], box="Draft only"), "xls"
    ).segments
    assert (segment.locator, segment.text) == ("sheet Costs", "## Costs\n\nRope\n\nDraft only")


@pytest.mark.parametrize("reader", ["xlrd", "office_oxide", "anydoc"])
def test_a_legacy_workbook_with_a_password(reader):
    with pytest.raises(DocumentError) as caught:
        read(reader, legacy_workbook("Costs", [["a"]], is_encrypted=True), "xls")
    assert caught.value.kind == "encrypted"


def test_formatted_blank_rows_leave_the_others_in_place():
    blanks = "".join(f'<row r="{n}"><c r="A{n}" s="0"/></row>' for n in range(3, 20_000))
    last = '<row><c t="inlineStr"><is><t>End</t></is></c></row></sheetData>'
    data = edited(saved(book_of(["a", "b"], [1, 2])), FIRST, "</sheetData>", blanks + last)
    assert read("ooxml", data, "xlsx").markdown.endswith("| 1 | 2 |\n\nEnd")
    assert set(held_words(data, "xlsx")) == {"a", "b", "end"}
