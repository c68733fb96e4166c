import datetime
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.reading import failure, locators, read

WORDS = st.sampled_from(
    ["hose", "Größe", "café", "-1.5", "2,50", "±3%", "渡轮", "a_b", "x<y", "€9"]
)
LINES = st.lists(st.lists(WORDS, max_size=8).map(" ".join), min_size=1, max_size=120)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])


@settings(derandomize=True, database=None, deadline=None)
@given(LINES, ENCODINGS, st.sampled_from(["\n", "\r\n", "\r"]))
def test_text_survives_any_way_of_saving_and_its_locators_are_true(lines, encoding, line_end):
    lines = ["The north ramp.", *lines]
    document = read("notes.txt", line_end.join(lines).encode(encoding))
    assert document.markdown.split() == " ".join(lines).split()
    for segment in document.segments:
        numbers = segment.locator.split()[1].split("-")
        assert segment.text == "\n".join(lines[int(numbers[0]) - 1 : int(numbers[-1])])


def test_the_text_is_cleaned():
    decomposed = unicodedata.normalize("NFD", "Café")
    text = f"{decomposed} hy\xaddraulic\xa0hoses\x07 are \x1b[31mred\x1b[0m.  \n" + "More. " * 20
    assert read("a.txt", text).markdown.startswith("Café hydraulic hoses are red.\nMore.")


@pytest.mark.parametrize("content", [b"", b" \r\n\t\n", b"\xef\xbb\xbf", b"\xff\xfe", b"---\n"])
@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.html", "a.eml"])
def test_a_file_without_words_is_empty(name, content):
    assert failure(name, content).kind == "empty"


def test_comments_in_code_are_no_headings():
    document = read("run.py", "# Start the pump\nstart()\n")
    assert document.markdown == "```py\n# Start the pump\nstart()\n```"
    assert document.title == "run"


def test_xml_entities_stay_as_they_are_written(tmp_path):
    secret = tmp_path / "other.txt"
    secret.write_text("Elsewhere")
    xml = f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a>&e;</a>'
    assert "<a>&e;</a>" in read("a.xml", xml).markdown


@pytest.mark.parametrize(
    "frontmatter",
    [
        '---\ntitle: "Ramps: a guide"\ndate: 2026-01-12T09:30:00Z\ntags: [a]\n---',
        "---\ntitle: Ramps: a guide\ndate: 12 January 2026\n---",
        '+++\ntitle = "Ramps: a guide"\ndate = 2026-01-12\n+++',
    ],
)
def test_frontmatter_gives_the_title_and_the_date(frontmatter):
    document = read("a.md", f"{frontmatter}\n# Hoses\n\nDate: 2020-05-05\n")
    assert (document.title, document.date) == ("Ramps: a guide", datetime.date(2026, 1, 12))
    assert locators(document) == ["§ Hoses"]


def test_prose_in_or_like_frontmatter_is_kept():
    assert "Why hoses fail." in read("a.md", "---\nsummary: Why hoses fail.\n---\nBody").markdown
    assert "Between two rules." in read("a.md", "---\nBetween two rules.\n---\nBody").markdown


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("a.md", "Intro.\n\n## The *north* ramp\n\nText.", "The north ramp"),
        ("costs.md", "## Sheet1\n\nText.", "costs"),
        ("a.txt", "North ramp log\n\nAll is well.", "North ramp log"),
        ("Größe 2.TXT", "Dear Ana,\n\nAll is well.", "Größe 2"),
    ],
)
def test_the_title_falls_back_on_a_heading_and_then_on_the_name(name, text, title):
    assert read(name, text).title == title


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("Date: 2026-01-12", "2026-01-12"),
        ("**Date:** Monday, January 12th, 2026", "2026-01-12"),
        ("By the port office · Published 3 March 2026", "2026-03-03"),
        ("| Date | 12-Jan-2026 |", "2026-01-12"),
        ("Datum: 1.2.2024", "2024-02-01"),
        ("日付：2026年1月12日", "2026-01-12"),
        ("Date: 13/02/2024", "2024-02-13"),
        ("Created: 2020-01-01\nLast updated on 4 May 2026", "2026-05-04"),
        ("Date: 01/02/2024", "None"),
        ("Date: 2026-02-30", "None"),
        ("Due date: 2026-01-12", "None"),
        ("The hose burst on 3 March 2026.", "None"),
    ],
)
def test_only_a_labelled_and_unambiguous_date_is_the_documents(line, date):
    assert str(read("a.md", f"# Ramp\n\n{line}\n\nText.").date) == date
