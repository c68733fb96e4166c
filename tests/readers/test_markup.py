from support.reading import locators

from copydesk.prose.tables import markdown_table
from copydesk.readers.headings import split_at_headings
from copydesk.records.document import Document


def split(markdown):
    return Document(title="", segments=split_at_headings(markdown))


def test_a_table_is_padded_and_its_cells_stay_on_one_line():
    rows = [["Part", "Note"], ["a|b", "one\ntwo", "-1.5"], ["", ""], ["c"]]
    assert markdown_table(rows).splitlines() == [
        "| Part | Note |  |",
        "| --- | --- | --- |",
        r"| a\|b | one two | -1.5 |",
        "| c |  |  |",
    ]


def test_a_table_of_blanks_is_nothing():
    assert markdown_table([]) == markdown_table([[" ", ""]]) == ""


def test_each_heading_begins_a_segment_and_nothing_is_lost():
    markdown = (
        "Intro\n\n# **Ramp** #\n\nOne\n\nHoses\n-----\nTwo\n\n## [C#](x.md)\n\n## Hoses\nThree"
    )
    document = split(markdown)
    assert locators(document) == ["start", "§ Ramp", "§ Hoses", "§ C#", "§ Hoses (2)"]
    assert document.markdown == markdown


def test_code_and_rules_are_no_headings():
    markdown = (
        "# A\n\n````sh\n# one\n```\n# two\n````\n\n~~~\n# three\n~~~\n\n- x\n---\n\n#tag\n\n# B"
    )
    assert locators(split(markdown)) == ["§ A", "§ B"]
