"""A source's headings leave with it, also where a person has deleted the claims under them."""

import shutil

import pytest
from support.hard_use import CHARTER, NAMES, document
from support.newsroom import Newsroom

from copydesk.wiki.pages.citations import lines_of
from copydesk.wiki.pages.page import Page

RAMP, SOURCE = "topics/north-ramp", "sources/north-ramp-verdigrane-guide"
STAYING, LEAVING = NAMES[:2]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The second source has only its headings and its footnote left on one page."""
    room = Newsroom(tmp_path_factory.mktemp("prepared").resolve())
    (room.root / "charter.yaml").write_text(CHARTER)
    for number, name in enumerate((STAYING, LEAVING)):
        room.admit(f"{number}.md", document(name, 90, 0))
    page = Page(RAMP, room.pages()[RAMP])
    for line in reversed(lines_of(page)):
        if line.citations and LEAVING in line.markdown:
            page.delete(line.start, line.end)
    page.append(None, ["## To do"])
    (room.wiki / f"{RAMP}.md").write_text(page.text, "utf-8")
    assert f"### Resetting the {LEAVING} hinge" in page.lines
    room.project.status()
    room.commit()
    return room


@pytest.fixture
def room(prepared, tmp_path):
    return prepared.copy_to(tmp_path)


def assert_clear(room):
    page = room.pages()[RAMP]
    assert LEAVING.lower() not in page.lower()
    assert "## To do" in page
    assert f"### Resetting the {STAYING} valve" in page
    assert room.errors() == []


def test_they_leave_with_the_footnote_at_the_next_write(room):
    room.admit("2.md", document(NAMES[2], 90, 0))
    assert_clear(room)


def test_a_clone_knows_them_from_the_page_of_the_source(room):
    shutil.rmtree(room.root / ".copydesk")
    room.project.reindex()
    room.project.retract(SOURCE)
    assert_clear(room)


def test_undo_brings_back_none_of_a_retracted_source(room):
    deletion = room.project.delete(RAMP)
    room.project.retract(SOURCE)
    room.project.undo(deletion.run_id)
    assert_clear(room)


@pytest.mark.parametrize("remedy", ["lint", "retract", "purge"])
def test_git_brings_back_the_topic_page_alone(room, remedy):
    source_id = Page(SOURCE, room.pages()[SOURCE]).source_id
    room.project.retract(source_id, purge=remedy == "purge")
    room.git("checkout", "--", f"wiki/{RAMP}.md")
    rules = {finding.rule for finding in room.errors()}
    assert rules == {"purged-text" if remedy == "purge" else "broken-link"}
    if remedy == "lint":
        room.project.lint(fix=True)
    else:
        assert room.project.retract(source_id, purge=remedy == "purge").failures == []
    assert_clear(room)
