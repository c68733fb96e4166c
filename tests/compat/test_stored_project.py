"""A project that release 0.1.0 made must work under every later one.

So these tests use the public API alone, and ask what the wiki says, not how it is laid out.
"""

import json
import subprocess
import sys

import pytest
from compat import stored
from support.jira_server import MINUTE, START

from copydesk import Project

WIND = "wind exceeds 70 km/h"  # in the manual and in the checklist
SOURCES = {"admitted": 8, "archived": 0, "discarded": 1, "pending": 2}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path.resolve()
    stored.unpack(stored.ARCHIVE, folder)
    stored.relocate(folder, stored.ROOT, str(folder))
    return folder


@pytest.fixture
def project(folder):
    return Project(folder / "project", by="successor")


@pytest.fixture
def inbox(folder):
    return folder / "inbox"


@pytest.fixture
def jira():
    with stored.swept_jira() as jira:
        yield jira


def text_of(project, category=None):
    pages = (project.page(page.id).content for page in project.pages(category))
    return " ".join(" ".join(pages).split())


def counts(project):
    return {state: getattr(project.status().sources, state) for state in SOURCES}


def assert_sound(project):
    assert [finding for finding in project.lint() if finding.severity == "error"] == []
    assert stored.REWORDED in text_of(project)
    assert stored.ADDED in text_of(project)


def assert_as_stored(project):
    assert counts(project) == SOURCES
    topics = text_of(project, "topic")
    for said in (WIND, "Quillfrost", "Solvane", "every 60 days", "every 5 weeks"):
        assert said in topics
    for unsaid in ("every 21 days", "every 12 weeks", "Verdigrane", "Marzipane"):
        assert unsaid not in topics
    (conflict,) = project.conflicts()
    assert "60 days" in conflict.existing
    assert "21 days" in conflict.incoming
    (memory,) = project.memories()
    assert (memory.title, memory.kind) == ("Collimation day", "decision")
    assert stored.MEMORY in project.page(memory.id).content
    assert_sound(project)


def decided(project, decision):
    manifest = project.path / "manifests/undecided.jsonl"
    header, *lines = map(json.loads, manifest.read_text("utf-8").splitlines())
    lines = [header, *(line | {"decision": decision} for line in lines)]
    manifest.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return manifest


def test_it_opens_with_all_that_it_held(project, inbox):
    assert_as_stored(project)
    hits = project.query("why did the guide camera fail?", category="source")
    assert hits[0].source_uri == f"{stored.SITE}/browse/OBS-1"
    cited = {edge.title for edge in project.related("topics/halden-telescope", rel="cites")}
    assert {"Halden Telescope manual", "Night checklist"} <= cited
    assert ("discard", "human:editor") in {
        (record.action, record.by) for record in project.audit(inbox / "picnic.md")
    }


def test_the_command_opens_it(folder):
    def run(*words):
        command = [sys.executable, "-m", "copydesk", *words, "--json"]
        done = subprocess.run(command, cwd=folder / "project", capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert run("status")["sources"].items() >= SOURCES.items()
    assert "Quillfrost" in json.dumps(run("query", "how is the camera cooled?"))
    assert WIND in run("page", "topics/halden-telescope")["content"]
    run("lint")


def test_it_works_in_another_folder_than_it_was_made_in(tmp_path):
    stored.unpack(stored.ARCHIVE, tmp_path)
    project = Project(tmp_path / "project")
    assert project.review(decided(project, "admit")).applied == {"admit": 2}
    assert project.ingest(tmp_path / "inbox").entries == []
    assert_sound(project)


def test_reindexing_loses_nothing(project):
    project.reindex()
    assert_as_stored(project)


def test_its_manifest_is_applied_as_it_was_reviewed_and_only_once(project):
    manifest = decided(project, "admit")
    report = project.review(manifest)
    assert (report.applied, report.failures, report.pending) == ({"admit": 2}, [], 0)
    edits = [
        edit for line in manifest.read_text().splitlines()[1:] for edit in json.loads(line)["edits"]
    ]
    assert edits
    for edit in edits:
        assert edit["content"].removeprefix("- ").strip() in project.page(edit["page"]).content
    assert project.review(manifest).applied == {}
    assert_sound(project)


def test_its_applied_manifests_change_nothing(project):
    for manifest in sorted(project.path.glob("manifests/r-*.jsonl")):
        report = project.review(manifest)
        assert (report.applied, report.failures) == ({}, [])
    assert_as_stored(project)


def test_a_sweep_proposes_only_files_that_wait_or_changed(project, inbox):
    def proposed():
        return {e.source_uri.rpartition("/")[2]: e.change for e in project.ingest(inbox).entries}

    waiting = {"shutter.md": "new", "spectrograph.md": "new"}
    assert proposed() == waiting
    with (inbox / "heater.md").open("a") as file:
        file.write("The heater draws 40 watts.\n")
    assert proposed() == waiting | {"heater.md": "changed"}


def test_a_jira_sweep_goes_on_from_the_watermark(project, jira):
    # Only a sweep that starts again from the beginning would find this ticket.
    jira.add("Mirror cover sticks", "The mirror cover failed to open.", at=START + MINUTE)
    report = project.ingest_jira(triage=False)
    assert (report.entries, report.failures) == ([], [])
    assert any(route.startswith("search") for route in jira.requests)

    report = project.ingest_jira(triage=False, since="2025-01-01")
    assert [entry.source_uri for entry in report.entries] == [f"{stored.SITE}/browse/OBS-4"]


def test_a_changed_ticket_updates_its_page_and_a_touched_one_does_not(project, jira):
    changed, touched, _ = jira.issues.values()
    jira.edit(changed, description="The guide camera failed because its Norrel pump had leaked.")
    jira.edit(touched)
    report = project.ingest_jira(triage=False, audit_rate=0)
    assert [(entry.source_uri, entry.change) for entry in report.entries] == [
        (f"{stored.SITE}/browse/OBS-1", "changed")
    ]
    assert "Norrel" in project.page("sources/obs-1").content
    assert "Pellucor" not in text_of(project)
    assert counts(project) == SOURCES
    assert_sound(project)


@pytest.mark.parametrize(
    ("side", "winner", "loser"),
    [("current", "every 60 days", "every 21 days"), ("incoming", "every 21 days", "every 60 days")],
)
def test_its_open_conflict_is_resolved(project, side, winner, loser):
    (conflict,) = project.conflicts()
    project.resolve(conflict.id, side)
    assert project.conflicts() == []
    assert winner in text_of(project, "topic")
    assert loser not in text_of(project, "topic")
    assert_sound(project)


def test_the_loser_of_its_settled_conflict_returns_when_the_winner_leaves(project, inbox):
    project.retract(inbox / "gears.md")
    assert "every 12 weeks" in text_of(project, "topic")
    assert "every 5 weeks" not in text_of(project)
    assert_sound(project)


def test_retracting_keeps_hand_edits_and_what_another_source_says(project, inbox):
    assert project.retract(inbox / "manual.md").failures == []
    assert "reflecting telescope" not in text_of(project)
    assert WIND in text_of(project, "topic")
    assert_sound(project)

    project.retract(inbox / "checklist.md")
    assert WIND not in text_of(project)
    assert_sound(project)


@pytest.mark.parametrize(
    ("source", "word"),
    [("../inbox/checklist.md", b"quillfrost"), (f"{stored.SITE}/browse/OBS-2", b"tessaly")],
)
def test_purging_leaves_no_trace(project, source, word):
    def holders():
        return [path for path in stored.files_in(project.path) if word in path.read_bytes().lower()]

    project.status()  # whatever an upgrade writes must be purged too
    assert holders()
    given = source if source.startswith(stored.SITE) else (project.path / source).resolve()
    assert project.retract(given, purge=True).failures == []
    assert holders() == []
    assert WIND in text_of(project, "topic")
    assert_sound(project)


@pytest.mark.parametrize(("name", "word"), [("heater.md", "Solvane"), ("storm.md", "21 days")])
def test_an_old_run_is_undone(project, inbox, name, word):
    (admission,) = (record for record in project.audit(inbox / name) if record.action == "admit")
    assert project.undo(admission.run_id).failures == []
    assert word not in text_of(project)
    assert counts(project) == SOURCES | {"admitted": 7, "pending": 3}
    assert_sound(project)


def test_its_backup_is_restored_over_later_work(project, folder, inbox):
    project.retract(inbox / "checklist.md")
    project.remember("The dome is repainted in August.")
    project.restore(folder / "backup.zip")
    assert_as_stored(project)


def test_its_backup_is_restored_in_an_empty_folder(folder, jira):
    Project(folder / "restored").restore(folder / "backup.zip")
    project = Project(folder / "restored")
    assert_as_stored(project)
    assert project.ingest_jira().entries == []
    assert project.review(decided(project, "admit")).applied == {"admit": 2}


def test_one_of_its_sources_can_be_superseded_and_return(project, inbox):
    def said():
        pages = (project.path / "wiki/topics").glob("*.md")
        lines = (line for page in pages for line in page.read_text("utf-8").split("\n"))
        return {line.partition("[^")[0] for line in lines if line.startswith("- ") and "[^" in line}

    before = said()
    newer = inbox / "newer.md"
    newer.write_text("# Opening the dome\n\nSupersedes: Night checklist\n\nAsk the duty officer.\n")
    project.ingest(newer).manifest.replace(project.path / "manifests/undecided.jsonl")
    project.review(decided(project, "admit"))
    assert before - said() and WIND in text_of(project, "topic")
    project.retract(newer)
    assert said() == before
    assert_sound(project)


def test_its_search_index_is_rebuilt_by_the_first_question(project, caplog):
    caplog.set_level("INFO", "copydesk")
    assert not [finding for finding in project.lint() if finding.severity == "error"]
    for _ in range(2):
        assert "70 km/h" in project.ask("At what wind speed is the dome closed?").text
    assert caplog.text.count("Rebuilding the search index") == 1
    assert not [finding for finding in project.lint() if finding.severity == "error"]
