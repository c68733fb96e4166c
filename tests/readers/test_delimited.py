import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.reading import failure, locators, read

from copydesk.prose.tables import markdown_table

ROWS = [["Part", "Cost", "Note"], ["Hose", "-814,38", "Müller"], ["Pump", "1,5", "Café"]]
CELLS = st.sampled_from(
    ["hose", "Größe", "-1.5", "2,50", "007", 'a 5" pipe', "a;b", "a|b", "two\nlines", "", "€9"]
)
TABLES = st.integers(2, 6).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=12)
)


def saved(rows, separator=",", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue().replace("\n", line_end)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    TABLES,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
)
def test_every_value_stays_under_its_header(body, separator, line_end, quoting, encoding):
    rows = [[f"Column {n}" for n in range(len(body[0]))], *body]
    data = saved(rows, separator, line_end, quoting).encode(encoding)
    assert read("parts.csv", data).markdown == markdown_table(rows)


def test_a_table_in_excels_windows_encoding_is_read():
    rows = [["Teil", "Größe", "Preis"], ["Schlauch für Öl", "2,50", "€9"], ["Düse", "007", "€3"]]
    assert read("parts.csv", saved(rows, ";").encode("cp1252")).markdown == markdown_table(rows)


@pytest.mark.parametrize("above", ["Spare parts\n", "Spare parts;;\n;;\n", "# Spare parts\n\n"])
def test_a_title_above_the_header_is_the_title(above):
    document = read("a.csv", above + saved(ROWS, ";"))
    assert document.title == "Spare parts"
    assert document.markdown == f"Spare parts\n\n{markdown_table(ROWS)}"


def test_excels_separator_hint_is_obeyed_and_not_shown():
    assert read("a.csv", "sep=;\n" + saved(ROWS, ";")).markdown == markdown_table(ROWS)


def test_a_code_fence_around_the_table_is_not_shown():
    assert read("a.csv", f"```csv\n{saved(ROWS)}```\n").markdown == markdown_table(ROWS)


def test_a_note_of_the_export_is_kept_but_is_no_title():
    document = read("parts.csv", "Exported: 2026-01-12\n" + saved(ROWS))
    assert (document.title, document.segments[0].text) == ("parts", "Exported: 2026-01-12")


def test_a_header_of_two_rows_becomes_one():
    markdown = read("a.csv", "Item,,Cost,\nName,Kind,Net,Gross\nHose,spare,10,12\n").markdown
    assert markdown.startswith("| Item Name | Item Kind | Cost Net | Cost Gross |\n")


def test_ragged_rows_lose_nothing():
    assert read("a.csv", "a,b\n1\n2,3,4\n").markdown == markdown_table(["ab", "1", "234"])


def test_one_column_keeps_its_decimal_commas():
    assert "| -1,5 |" in read("a.csv", "Depth\n-1,5\n2,25\n").markdown


def test_a_stray_comma_does_not_split_one_column():
    assert "| Worn, replace |" in read("a.csv", "Note\nWorn, replace\nFine\nNew\n").markdown


def test_an_unclosed_quote_does_not_swallow_the_rows_below():
    document = read("a.csv", 'Part,Note\nHose,"worn\nPump,new\n')
    assert "| Pump | new |" in document.markdown
    assert "never closed" in document.warnings[0]


def test_a_long_table_is_located_by_rows_and_each_row_appears_once():
    document = read("a.csv", saved([["Id", "Part"], *([n, "hose"] for n in range(2, 152))]))
    assert locators(document) == ["rows 1-101", "rows 102-151"]
    assert document.segments[1].text.startswith("| Id | Part |\n| --- | --- |\n| 102 |")
    assert document.markdown.count("hose") == 150


def test_too_many_cells_name_the_setting():
    error = failure("a.csv", saved(ROWS), max_cells=8)
    assert error.kind == "too_large"
    assert "readers.max_cells" in error.message
