"""After an upgrade each file is read once more, and only a different text is put to a person."""

import pytest
from support.newsroom import FAULT, MANUAL, PICNIC, by_name

from copydesk.pipeline.propose import read
from copydesk.readers import registry


@pytest.fixture
def readings(monkeypatch):
    """The names of the files that were read. Readers older than 9 misread two words."""
    names, real = [], read.read_redacted

    def spy(pool, payload):
        names.append(payload.name)
        document = real(pool, payload)
        if registry.__version__ == "9":
            return document
        return document.with_text(
            lambda text: text.replace("60 days", "6 0 days").replace("salad", "sa lad")
        )

    monkeypatch.setattr(read, "read_redacted", spy)
    return names


@pytest.fixture
def upgrade(monkeypatch, readings):
    def to_newer_readers():
        monkeypatch.setattr(registry, "__version__", "9")
        readings.clear()

    return to_newer_readers


@pytest.mark.parametrize("decision", ["admit", "discard"])
def test_a_different_reading_waits_for_a_person_and_is_made_once(room, readings, upgrade, decision):
    room.drop("manual.md", MANUAL)
    room.drop("fault.md", FAULT)
    assert room.propose(mode="auto").applied == {"admit": 2}
    before = room.pages()
    upgrade()
    for _ in range(2):
        report = room.propose(mode="auto")
        (line,) = report.entries
        assert (line.change, line.needs_review, line.applied) == ("changed", True, None)
        assert "now reads it differently" in line.warnings[-1]
        assert room.pages() == before
    room.review(report, {"manual.md": decision})
    assert ("6 0 days" in room.text()) == (decision == "discard")
    room.settings = {"readers": {"timeout": 99}}
    assert room.propose(mode="auto").entries == []
    assert sorted(readings) == ["fault.md", "manual.md"]


def test_what_a_person_discarded_or_purged_stays_out(room, readings, upgrade):
    room.admit("manual.md", MANUAL)
    room.project.retract(room.inbox / "manual.md", purge=True)
    room.review(room.propose(room.drop("picnic.md", PICNIC)), {"picnic.md": "discard"})
    upgrade()
    room.drop("copy.md", MANUAL)
    assert room.propose(mode="auto").entries == []
    assert readings == ["copy.md"] and not room.files_with("Ombrelune")


def test_a_waiting_file_gets_the_new_reading_and_a_moved_one_keeps_its_page(room, upgrade):
    room.admit("picnic.md", PICNIC)
    room.propose(room.drop("manual.md", MANUAL))
    upgrade()
    (room.inbox / "picnic.md").rename(room.inbox / "moved.md")
    lines = by_name(room.propose(mode="auto"))
    assert (lines["moved.md"].change, lines["moved.md"].applied) == ("changed", None)
    assert "every 60 days" in room.text()
