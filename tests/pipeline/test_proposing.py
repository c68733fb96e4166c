import json
import shutil

import pytest
from support.loopback import Response, serve
from support.newsroom import CHARTER, FAULT, MANUAL, PICNIC, TOPIC, Newsroom, by_name

from copydesk import UsageError


def test_a_dry_run_judges_and_drafts_and_writes_no_page(filled):
    report = filled.propose()
    lines = by_name(report)
    assert {name: line.proposed_action for name, line in lines.items()} == {
        "manual.md": "admit",
        "fault.md": "admit",
        "picnic.md": "discard",
    }
    assert lines["picnic.md"].reason.startswith("social: ")
    assert lines["picnic.md"].claims == []
    assert all(claim.quote in MANUAL and claim.locator for claim in lines["manual.md"].claims)
    assert {edit.page for edit in lines["manual.md"].edits} == {TOPIC}
    assert not filled.wiki.exists()
    assert (report.header.counts.admit, report.pending) == (2, 3)


def test_what_is_decided_and_unchanged_gets_no_line(filled):
    filled.propose(mode="auto")
    filled.drop("manual.md", MANUAL.replace("\n", "\r\n").encode("utf-16"))
    report = filled.propose()
    assert (report.entries, report.header.counts.unchanged) == ([], 3)
    assert len(report.manifest.read_text().splitlines()) == 1


def test_a_copy_is_discarded_by_rule_and_its_original_is_not(filled):
    filled.drop("a copy.md", MANUAL)
    lines = by_name(filled.propose(mode="auto"))
    assert (lines["a copy.md"].tier, lines["a copy.md"].applied) == ("rules", "discard")
    assert lines["a copy.md"].reason.startswith("duplicate: the same text as manual.md")
    assert lines["manual.md"].applied == "admit"
    assert filled.propose(filled.drop("later.md", FAULT)).entries[0].tier == "rules"


def test_an_unreadable_file_fails_one_run_and_is_then_only_counted(filled):
    filled.drop("blank.txt", " \n")
    filled.drop("tool.bin", bytes(range(256)) * 4)
    report = filled.propose(mode="auto")
    assert by_name(report)["blank.txt"].proposed_action is None
    assert by_name(report)["tool.bin"].error.kind == "unsupported"
    assert [failure.split(": ")[1] for failure in report.failures] == ["empty"]
    assert report.applied["admit"] == 2
    again = filled.propose()
    assert (again.failures, again.header.counts.known_failures) == ([], 2)
    assert len(filled.project.status().failed) == 2
    filled.drop("blank.txt", "The dome motor of the telescope is greased weekly.")
    assert by_name(filled.propose())["blank.txt"].error is None


def test_a_limit_takes_the_unseen_first(filled):
    first, second = filled.propose(limit=2), filled.propose(limit=1)
    assert (len(first.entries), first.header.counts.deferred) == (2, 1)
    assert len(by_name(first) | by_name(second)) == 3


def test_a_url_is_applied_from_the_copy_that_was_reviewed(room):
    answers = [Response(MANUAL.encode(), headers={"Content-Type": "text/markdown", "ETag": '"1"'})]
    with serve(lambda request: answers[-1]) as site:
        report = room.propose(f"{site}/manual")
        answers.append(Response(status=404))
        assert room.review(report, {"manual": "admit"}).applied == {"admit": 1}
        answers.append(Response(status=304))
        assert room.propose(f"{site}/manual#top").header.counts.unchanged == 1
        answers.append(Response(status=404))
        for _ in range(2):
            assert room.propose(f"{site}/manual").entries[0].error.kind == "fetch_failed"
    assert "Ombrelune" in room.text()


def test_a_changed_source_is_proposed_as_a_difference(room):
    room.admit("manual.md", MANUAL)
    report = room.propose(room.drop("manual.md", MANUAL.replace("60 days", "45 days")))
    (line,) = report.entries
    assert (line.change, line.conflicts) == ("changed", [])
    assert [(edit.mode, edit.content[-8:]) for edit in line.edits] == [
        ("retire", "60 days."),
        ("append", "45 days."),
    ]
    preview = room.project.diff(report.manifest, unified=True).split("\n")
    assert [row[0] for row in preview if "is washed" in row] == ["-", "+"]
    assert "60 days" in room.pages()[TOPIC]
    room.review(report, {"manual.md": "admit"})
    assert "60 days" not in room.text()


def test_discarding_a_change_keeps_the_version_admitted_even_afterwards(room):
    room.admit("manual.md", MANUAL)
    before = room.pages()
    report = room.propose(room.drop("manual.md", MANUAL.replace("60 days", "45 days")))
    for decision in ("discard", "admit", "discard"):
        assert room.review(report, {"manual.md": decision}).applied == {decision: 1}
        assert (room.pages() == before) == (decision == "discard")
    assert room.propose().entries == []
    assert room.project.status().sources.admitted == 1


def test_a_source_that_drifts_out_of_scope_is_put_to_a_person(room):
    room.admit("manual.md", MANUAL)
    report = room.propose(room.drop("manual.md", PICNIC), mode="auto")
    assert report.entries[0].needs_review
    room.review(report, {"manual.md": "admit"})
    assert "Halden" not in room.text().replace("halden", "")


def test_a_file_named_in_another_case_is_the_same_source(room):
    """A hard link stands in for a file system that ignores case."""
    room.admit("manual.md", MANUAL)
    (room.folder / "Inbox").mkdir()
    (room.folder / "Inbox/manual.md").hardlink_to(room.inbox / "manual.md")
    assert not room.propose(room.folder / "Inbox").entries


def test_a_moved_file_keeps_its_page(room):
    room.admit("manual.md", MANUAL)
    names = list(room.pages())
    (room.inbox / "manual.md").unlink()
    moved = room.drop("old/händbook.md", MANUAL)
    assert room.propose(mode="auto").entries == []
    assert list(room.pages()) == names
    assert "resource: ../inbox/old/händbook.md" in room.text()
    assert room.project.query("Ombrelune", category="source")[0].source_uri == str(moved)
    assert room.propose(room.drop("manual.md", FAULT)).entries[0].change == "new"


def test_a_project_can_move_with_its_inbox(filled, tmp_path_factory):
    filled.propose(mode="auto")
    moved = Newsroom(
        shutil.copytree(filled.folder, tmp_path_factory.mktemp("new").resolve() / "home")
    )
    (moved.inbox / "fault.md").unlink()
    report = moved.propose()
    assert [(line.source_uri, line.change) for line in report.entries] == [
        (str(moved.inbox / "fault.md"), "missing")
    ]


@pytest.mark.parametrize(("decision", "admitted"), [("admit", 2), ("discard", 1)])
def test_a_missing_file_is_put_to_a_person_once(filled, decision, admitted):
    filled.propose(mode="auto")
    (filled.inbox / "fault.md").unlink()
    assert filled.propose(filled.inbox / "manual.md").entries == []
    report = filled.propose(mode="auto")
    assert [(line.change, line.needs_review) for line in report.entries] == [("missing", True)]
    assert "Verdigrane" in filled.text()
    filled.review(report, {"fault.md": decision})
    assert filled.project.status().sources.admitted == admitted
    assert ("Verdigrane" in filled.text()) == (decision == "admit")
    assert filled.propose().entries == []


def test_a_file_that_comes_back_after_its_removal_is_proposed_again(filled):
    filled.propose(mode="auto")
    (filled.inbox / "fault.md").unlink()
    filled.review(filled.propose(), {"fault.md": "discard"})
    assert filled.propose(filled.drop("fault.md", FAULT)).entries[0].proposed_action == "admit"


def test_a_changed_charter_judges_again_but_overturns_no_person(filled):
    filled.drop(
        "quiz.md",
        "# Quiz night\n\nThe party quiz starts after lunch, with cake for the winning team.\n",
    )
    filled.review(filled.propose(), {"quiz.md": "discard"})
    filled.propose(filled.inbox / "picnic.md", mode="auto")
    parties = (
        "scope:\n  include: [{id: fun, description: 'Staff picnics, parties, cake and quizzes.'}]\n"
    )
    (filled.root / "charter.yaml").write_text(parties)
    lines = by_name(filled.propose())
    assert {name: line.proposed_action for name, line in lines.items()} == {
        "manual.md": "discard",
        "fault.md": "discard",
    }
    assert set(by_name(filled.propose(force=True))) == {"manual.md", "fault.md", "picnic.md"}
    assert (
        filled.propose(filled.inbox / "quiz.md", force=True, mode="auto").applied.get("admit")
        is None
    )


def test_a_sensitive_line_quotes_nothing_until_a_person_admits_it(room):
    (room.root / "charter.yaml").write_text(CHARTER + "sensitive: ['ombrelune\\s+brake']\n")
    report = room.propose(room.drop("manual.md", MANUAL), mode="auto")
    assert report.entries[0].sensitive
    assert "Halden" not in report.manifest.read_text()
    assert room.review(report, accept_proposed=True).applied == {}
    room.review(report, {"manual.md": "admit"})
    assert list(room.pages()) == ["sources/halden-telescope-manual"]
    report = room.propose(mode="auto")
    assert [(line.change, line.needs_review) for line in report.entries] == [("changed", True)]
    room.review(report, {"manual.md": "admit"})
    assert TOPIC in room.pages()
    assert room.propose().entries == []


def test_the_project_does_not_ingest_itself(filled):
    filled.propose(mode="auto")
    assert filled.propose(filled.folder).entries == []


def test_unapplied_decisions_are_set_aside_before_a_manifest_is_overwritten(filled):
    path = filled.folder / "night.jsonl"
    filled.decide(filled.propose(manifest=path), {"manual.md": "admit"})
    assert "night.1.jsonl" in filled.propose(manifest=path).warnings[0]
    assert filled.project.review(filled.folder / "night.1.jsonl").applied == {"admit": 1}
    assert filled.propose(manifest=path).warnings == []


def test_an_ai_parrot_manifest_is_proposed_afresh_with_its_decisions(filled):
    lines = [
        {"kind": "run_header", "charter_version": "1", "mode": "dry-run"},
        {
            "kind": "doc",
            "source_uri": str(filled.inbox / "manual.md"),
            "file_hash": "ab",
            "decision": "admit",
        },
        {"kind": "doc", "source_uri": str(filled.inbox / "gone.md"), "decision": "admit"},
    ]
    (filled.folder / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    report = filled.project.review(filled.folder / "old.jsonl")
    assert (filled.pages(), len(report.failures)) == ({}, 1)
    assert filled.project.review(report.manifest).applied == {"admit": 1}


@pytest.mark.parametrize(
    "options",
    [{"audit_rate": 2}, {"limit": 0}, {"max_cost": -1}, {"charter": "no.yaml"}, {"manifest": "."}],
)
def test_a_bad_call_creates_nothing(filled, options):
    with pytest.raises(UsageError):
        filled.propose(**options)
    assert [path.name for path in filled.root.iterdir()] == ["charter.yaml"]
