"""Triage in a wiki that counts as large, because it looks back on the two latest documents."""

import pytest
from support.newsroom import FAULT, MANUAL

from copydesk.ledger.ledger import Ledger
from copydesk.pipeline.propose import judge, look_back

LATER = {
    f"{name}.md": f"# The {name}\n\nOur {name} is counted on day {day} of the month.\n"
    for day, name in enumerate(["cutlery", "stationery", "linen", "firewood", "paint", "sand"], 1)
}


@pytest.fixture
def large(room, monkeypatch):
    for documents in ({"manual.md": MANUAL, "fault.md": FAULT}, LATER):
        for name, text in documents.items():
            room.drop(name, text)
        room.review(room.propose(), dict.fromkeys(documents, "admit"))
    for limit in ("LATEST_ADMITTED", "LATEST_REVIEWED", "LATEST_OTHERS"):
        monkeypatch.setattr(look_back, limit, 2)
    monkeypatch.setattr(look_back, "_RELATIVES", 1)
    return room


def ledger_of(room):
    return Ledger(room.project.path / ".copydesk/ledger.db")


def looked_back_on(room, monkeypatch, text):
    names = []

    def watched(job, profiles):
        sources = look_back.earlier_sources(job, profiles)
        names.extend(source.uri.rpartition("/")[2] for source in sources)
        return sources

    monkeypatch.setattr(judge, "earlier_sources", watched)
    room.drop("new.md", text)
    room.propose()
    return set(names) - {"new.md"}


@pytest.mark.parametrize("has_profiles", [True, False])
def test_an_old_document_is_found_by_its_phrases(large, monkeypatch, has_profiles):
    monkeypatch.setattr(look_back, "_near_in_meaning", lambda *_: [])
    if not has_profiles:  # as in a clone
        ledger_of(large).database.run("UPDATE versions SET profile = NULL, profile_basis = NULL")
    names = looked_back_on(large, monkeypatch, MANUAL + "\nThe ladder is kept in the shed.\n")
    assert names - set(LATER) == {"manual.md"} and len(names) <= 5


def test_an_old_document_is_found_by_its_meaning(large, monkeypatch):
    text = "# Roof stuck\n\nOur dome's shutter jammed because rollers had cracked; we fixed it.\n"
    assert looked_back_on(large, monkeypatch, text) - set(LATER) == {"fault.md"}


def test_a_purge_erases_the_sample_of_phrases(large, monkeypatch):
    looked_back_on(large, monkeypatch, "# Tea\n\nTea is served at four.\n")
    ledger = ledger_of(large)
    [source] = [s for s in ledger.sources.all() if s.uri.endswith("manual.md")]
    count = "SELECT count(*) FROM phrases WHERE version = ?"
    assert ledger.database.value(count, source.version) >= 16
    large.project.retract(source.id, purge=True)
    assert ledger.database.value(count, source.version) == 0
