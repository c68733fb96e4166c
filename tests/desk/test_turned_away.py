import pytest
from playwright.sync_api import expect
from support.browsing import press
from support.desk_user import visit
from support.newsroom import MANUAL, PICNIC, Newsroom

BONDS = (
    "# Bond yields\n\nTen-year yields rose after the <b>central bank</b> signalled higher rates."
)


@pytest.fixture
def room(tmp_path):
    room = Newsroom(tmp_path.resolve())
    for name, text in {"manual": MANUAL, "picnic": PICNIC, "bonds": BONDS, "copy": PICNIC}.items():
        room.drop(f"{name}.md", text)
    assert room.propose(mode="auto", audit_rate=0).applied == {"admit": 1, "discard": 3}
    return room


def test_the_likeliest_mistake_comes_first_with_its_text_and_when_to_stop(client):
    view = visit(client, "/turned-away")
    assert view.listed == ["Bond yields", "Summer picnic"]
    assert "signalled higher rates" in view.text and "<b>central" not in view.source
    assert "among the 2 turned away, by people's reviews: nothing is known yet" in view.text


def test_a_document_brought_back_waits_for_a_person_whatever_runs_meanwhile(client, room):
    view = visit(client, "/turned-away").send("/turned-away", action="bring-back")
    assert view.notice == "“Bond yields” is back in the queue." and view.listed == ["Summer picnic"]
    assert room.propose(mode="auto").applied == {}
    assert room.project.calibrate().error_rate.missed.checked == 1
    visit(client).decide("admit")
    assert "signalled higher rates" in room.text() and room.errors() == []


def test_leaving_out_is_a_review_and_is_applied_once(client, room):
    first = visit(client, "/turned-away")
    view = first.send("/turned-away", action="leave-out")
    assert view.title == "Summer picnic" and "reviews: at most 1." in view.text
    assert "Nothing was applied" in first.send("/turned-away", action="bring-back").notice
    assert view.undo().title == "Bond yields"


def test_a_text_that_has_become_sensitive_is_not_shown(client, room):
    charter = room.root / "charter.yaml"
    charter.write_text(charter.read_text() + "sensitive: [signalled]\n")
    assert "higher rates" not in visit(client, "/turned-away").text


def test_one_key_brings_a_document_back(page):
    page.goto("/turned-away")
    press(page, "j", "b")
    expect(page.locator("#notice")).to_have_text("“Summer picnic” is back in the queue.")
    press(page, "d")
    expect(page.locator("h1")).to_have_text("Nothing stands turned away unseen")
