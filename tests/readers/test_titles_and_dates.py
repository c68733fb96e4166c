import datetime

import docx
import pptx
import pytest
from docx.shared import Pt
from support.office_files import saved
from support.reading import locators, read

BODY = "The crew inspects the ramp hinges before the first sailing of each day."
SAVED = "2026-05-01"


def word_file(*lines, title=""):
    """Each line is plain, or (text, points) in bold, or (text, style)."""
    document = docx.Document()
    for line in lines:
        text, look = (line, None) if isinstance(line, str) else line
        run = document.add_paragraph(style=look if isinstance(look, str) else None).add_run(text)
        if isinstance(look, int):
            run.bold, run.font.size = True, Pt(look)
    document.core_properties.title = title
    document.core_properties.modified = datetime.datetime.fromisoformat(SAVED)
    return read("plan.docx", saved(document))


def test_bold_lines_are_headings_by_their_size():
    document = word_file(
        *(("Care of the", 20), ("North Ramp", 20), BODY, ("Hoses", 14), ("Spares", 11), BODY),
        *(("Never stand under it.", 11), ("You need:", 11), BODY, ("Ann Berg", 11)),
    )
    assert document.title == "Care of the North Ramp"
    assert locators(document) == ["§ Care of the North Ramp", "§ Hoses", "§ Spares"]
    assert "\n### Spares\n" in document.markdown


def test_beside_real_headings_a_bold_line_is_only_emphasis():
    lines = [("Ramp plan", 20), ("Hoses", "Heading 1"), ("Mind", 11), BODY, ("Seals", "Heading 1")]
    assert locators(word_file(*lines)) == ["§ Ramp plan", "§ Hoses", "§ Seals"]


def test_bold_lines_in_a_page_and_in_markdown():
    page = f"<html><p><b>Ramp plan</b><p>{BODY}<p><strong>Hoses</strong><p>{BODY}"
    assert locators(read("a.html", page)) == ["§ Ramp plan", "§ Hoses"]
    assert read("a.md", f"**Ramp plan**\n\n{BODY}").title == "Ramp plan"


@pytest.mark.parametrize("stated", ["", "Document1", "Untitled-1", "Introduction", "Hoses"])
def test_a_default_or_a_sections_name_is_no_title(stated):
    lines = [("Ramp", "Title"), ("plan", "Title"), BODY, ("Hoses", "Heading 1"), BODY]
    assert word_file(*lines, title=stated).title == "Ramp plan"


def test_the_first_of_several_sections_is_no_title():
    assert word_file(("Introduction", "Heading 1"), BODY, ("Hoses", "Heading 1")).title == "plan"
    assert read("a.md", f"# Overview\n\n{BODY}\n\n## Hoses").title == "Overview"


def test_a_slides_title_on_two_lines_is_whole():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Care of the\nNorth Ramp"
    assert read("a.pptx", saved(deck)).title == "Care of the North Ramp"


def test_struck_words_give_no_title_or_date():
    document = read("a.md", "# ~~Draft~~ Plan\n\nDate: ~~1 May 2019~~ 2 May 2020")
    assert (document.title, str(document.date)) == ("Plan", "2020-05-02")


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("Harbour Office|Quay 4|Bergen, 14 March 2019|Dear Captain,", "2019-03-14"),
        ("Hafenamt|Kiel, den 14.03.2019|Sehr geehrte Frau Berg,", "2019-03-14"),
        ("Minutes|Thursday, March 14, 2019", "2019-03-14"),
        ("Office|14 March 2019|Your letter, dated 2 January 2018|Dear Sir,", "2019-03-14"),
        ("Office|01/02/2019|Dear Captain,", None),
        ("Plan|Date: March 2019", None),
        ("Plan|Deadline|14 March 2019", SAVED),
        ("Log|14 March 2019|Calm|15 March 2019|Windy", SAVED),
        ("Plan|See the ramp manual, published 3 March 2019.", SAVED),
        ("Plan|The harbour follows the code of practice (updated 3 March 2019).", SAVED),
        ("Plan|Date: 2 March 2020|Ramp manual (revised 4 June 2019)", "2020-03-02"),
        ("Plan|Date: 2 March 2020|Supersedes: OP-7, revised 4 June 2019", "2020-03-02"),
        (
            "Plan|Date: 2 March 2020|It replaces OP-7. Revised 4 June 2019, it is void.",
            "2020-03-02",
        ),
        ("Plan|Date: 2 March 2020|The old rule is void. Revised 4 June 2019.", "2020-03-02"),
        ("Plan|Published 3 March 2019, the Harbour Act sets the fees.", SAVED),
        ("Plan (revised 4 June 2019)", "2019-06-04"),
        ("Plan|Date: 2 March 2018 (revised 4 June 2019)", "2019-06-04"),
        ("Plan|By Ann Berg, published 3 March 2019", "2019-03-03"),
        ("Plan|This policy was adopted by the board, effective 3 March 2019.", "2019-03-03"),
    ],
)
def test_a_documents_own_date(text, date):
    assert str(word_file(*text.split("|"), BODY).date) == str(date)


def test_a_label_that_a_wrapped_sentence_puts_first_is_none():
    text = "# Plan\n\nThe fees follow from the schedule of the harbour board,\nrevised 4 June 2019."
    assert read("a.md", text).date is None


def test_a_teasers_date_is_not_the_pages():
    teaser = '<article><header><time datetime="2019-0{}-01"></time></header>Other news</article>'
    assert read("a.html", f"<html><h1>Plan</h1>{teaser.format(1)}{teaser.format(2)}").date is None


@pytest.mark.parametrize("title", ["Unknown Title", "Snímek 1"])
def test_a_converters_default_is_no_title(title):
    assert word_file(("Ramp rules", "Heading 1"), BODY, title=title).title == "Ramp rules"
