"""What a source strikes out or hides stays in its full text, and goes nowhere else."""

import openpyxl
import pytest
from support.newsroom import MANUAL, TOPIC, Newsroom, by_name
from support.office_files import saved

WASHING = "The primary mirror of the Halden Telescope is washed every {} days."


@pytest.fixture
def room(tmp_path):
    return Newsroom(tmp_path)


def said(report, name):
    return " ".join(f"{claim.text} {claim.quotes}" for claim in by_name(report)[name].claims)


def test_struck_words_are_not_claimed_or_quoted_and_raise_no_conflict(room):
    room.admit("manual.md", MANUAL)
    text = (
        f"# Halden Telescope care\n\n~~{WASHING.format(21)}~~ The dome is closed when it rains.\n\n"
        f"{WASHING.format('~~45~~ 60')}\n"
    )
    report = room.propose(room.drop("care.md", text))
    assert WASHING.format(60) in said(report, "care.md")
    assert not {"21", "45", "~~45~~"} & set(said(report, "care.md").split())
    room.review(report, {"care.md": "admit"})
    assert not room.project.conflicts()
    assert not room.errors()
    assert "~~45~~ 60" in room.text()
    assert "45 " not in room.pages()[TOPIC].partition("[^")[0]
    room.admit("rival.md", f"# Halden Telescope notes\n\n{WASHING.format(45)}\n")
    assert room.project.conflicts()


def test_a_claim_is_retired_when_its_source_strikes_it_out(room):
    room.admit("manual.md", MANUAL)
    assert "60 days" in room.pages()[TOPIC]
    room.admit("manual.md", MANUAL.replace(WASHING.format(60), f"~~{WASHING.format(60)}~~"))
    assert "60 days" not in room.pages()[TOPIC]


def test_nothing_is_drafted_from_a_hidden_sheet(room):
    book = openpyxl.Workbook()
    book.active.append([WASHING.format(60)])
    book.create_sheet("Trial").append([WASHING.format(999)])
    book["Trial"].sheet_state = "hidden"
    report = room.propose(room.drop("care.xlsx", saved(book)))
    assert "60 days" in said(report, "care.xlsx")
    assert "999" not in said(report, "care.xlsx")
