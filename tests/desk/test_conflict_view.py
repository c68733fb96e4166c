import pytest
from support.desk_user import visit
from support.newsroom import MANUAL, RIVAL, TOPIC, block


@pytest.fixture
def dispute(room, client):
    room.admit("manual.md", MANUAL)
    room.admit("rival.md", RIVAL)
    return visit(client, "/conflicts")


def figures(room):
    return {days for days in (60, 21, 40) if f"every {days} days" in room.pages()[TOPIC]}


def test_each_ruling_is_written_and_can_be_undone(room, dispute):
    old, new = dispute.texts("//*[contains(@class, 'party')]")
    assert "2026-01-05" in old and "every 60 days.”" in old and "Halden Telescope manual" in old
    assert "2026-05-20" in new and "every 21 days.”" in new and "Newer" in new
    assert dispute.texts("//mark") == ["60", "21"]
    assert "21 days" in dispute.follow("dust storm").texts("//mark")[0]
    for ruling, left in {"keep": {60}, "replace": {21}, "both": {60, 21}, "merge": {40}}.items():
        after = dispute.send("/conflicts", ruling=ruling, text="It is washed every 40 days.")
        assert figures(room) == left and after.title == "No open conflicts"
        dispute = after.undo()
        assert figures(room) == {60} and len(room.project.conflicts()) == 1


def test_a_blank_merge_and_a_second_ruling_change_nothing(room, dispute):
    assert "Write the statement" in dispute.send("/conflicts", ruling="merge", text=" ").notice
    room.project.resolve(room.project.conflicts()[0].id, "current")
    assert "already decided by editor" in dispute.send("/conflicts", ruling="replace").notice
    assert figures(room) == {60}


def test_a_diff_that_would_overwrite_a_page_is_settled_here_too(room, client):
    for body in ("# Dome\n\nIt is white.", "# Dome\n\nIt is <grey>."):
        room.project.apply_diff(block(body, action="create", page="notes/dome"))
    view = visit(client, "/conflicts")
    assert "It is white." in view.text and "It is <grey>." in view.text
    view.send("/conflicts", ruling="replace")
    assert "white" not in room.text()
