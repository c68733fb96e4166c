"""What a person decided or wrote holds against later unattended runs."""

import pytest
from support.newsroom import CHARTER, FAULT, MANUAL, PICNIC, RIVAL, TOPIC, by_name

from copydesk import UsageError

REVISED = MANUAL.replace("60 days", "45 days")


def test_decisions_on_an_open_manifest_beat_the_nights_auto_run(filled):
    report = filled.propose()
    filled.propose(mode="auto")
    done = filled.review(report, {"manual.md": "discard", "picnic.md": "admit"})
    assert done.applied == {"admit": 1, "discard": 1}
    assert ("Ombrelune" in filled.text(), "Marzipane" in filled.text()) == (False, True)
    filled.propose(mode="auto")
    assert filled.review(report).applied == {}


def test_an_audit_that_agrees_is_not_overwritten_by_the_next_night(filled):
    path = filled.folder / "night.jsonl"
    filled.decide(filled.propose(mode="auto", manifest=path), {"manual.md": "admit"})
    filled.propose(mode="auto", manifest=path)
    assert filled.project.review(filled.folder / "night.1.jsonl").applied == {"admit": 1}


def test_a_manifest_never_takes_the_place_of_another_kind_of_file(filled):
    with pytest.raises(UsageError, match="is no manifest"):
        filled.propose(manifest=filled.inbox / "manual.md")


def test_what_a_reviewer_deleted_or_reworded_stays_so(room):
    report = room.propose(room.drop("manual.md", MANUAL))
    line = report.entries[0].model_dump(mode="json")
    kept = {
        key: [part for part in line[key] if "Ombrelune" not in str(part)]
        for key in ("claims", "edits")
    }
    room.review(
        report,
        {"manual.md": {"decision": "admit", "title": "Ours", "briefing": "In short.", **kept}},
    )
    (line,) = room.propose(room.drop("manual.md", REVISED), mode="auto").entries
    assert (line.title, line.briefing, line.needs_review) == ("Ours", "In short.", True)
    assert "Ombrelune" not in str([line.claims, line.edits])


def test_a_refused_change_does_not_slip_in_with_the_next_edit(room):
    room.admit("manual.md", MANUAL)
    room.review(room.propose(room.drop("manual.md", REVISED)), {"manual.md": "discard"})
    assert (
        room.propose(room.drop("manual.md", REVISED + "That is all.\n"), mode="auto").applied == {}
    )


def test_an_old_proposal_is_not_accepted_once_the_document_is_sensitive(filled):
    old = filled.propose()
    (filled.root / "charter.yaml").write_text(CHARTER + "sensitive: [Ombrelune]\n")
    filled.propose()
    filled.review(old, accept_proposed=True)
    assert "Ombrelune" not in filled.text()


def test_pending_shows_conflicts_that_have_arisen_since(room):
    room.propose(room.drop("storm.md", RIVAL))
    room.admit("manual.md", MANUAL)
    (line,) = room.project.pending().entries
    assert (len(line.conflicts), line.needs_review) == (1, True)


def test_under_a_limit_nothing_waits_for_ever(filled):
    filled.review(filled.propose(), {"manual.md": "admit", "fault.md": "admit"})
    filled.propose(filled.drop("another.md", PICNIC.replace("Saturday", "Sunday")))
    filled.drop("manual.md", REVISED), (filled.inbox / "fault.md").unlink()
    assert set(by_name(filled.propose(limit=1))) == {"manual.md", "fault.md"}
    later = [name for _ in range(2) for name in by_name(filled.propose(limit=1))]
    assert set(later) == {"picnic.md", "another.md", "fault.md"}


def test_a_copy_is_proposed_once_its_original_has_left(room):
    room.drop("fault.md", FAULT), room.drop("fault copy.md", FAULT)
    room.propose(mode="auto")
    (room.inbox / "fault.md").unlink()
    report = room.propose()
    assert "fault copy.md has the same text" in report.entries[0].warnings[0]
    room.review(report, {"fault.md": "discard"})
    assert room.propose(mode="auto").applied == {"admit": 1}


def test_a_changed_decision_is_one_run_to_undo(room):
    room.admit("manual.md", MANUAL), room.admit("fault.md", FAULT)
    report = room.propose(room.drop("manual.md", REVISED))
    room.review(report, {"manual.md": "admit"})
    admitted = room.pages()
    room.review(report, {"manual.md": "discard"})
    assert "60 days" in room.pages()[TOPIC]
    room.project.undo()
    assert room.pages() == admitted
