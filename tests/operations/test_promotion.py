"""Pages that many questions retrieve go to a shared wiki's queue."""

import sqlite3
from contextlib import closing

import pytest
from support.newsroom import CHARTER, MANUAL, RIVAL, TOPIC, Newsroom
from support.team import serving

from copydesk import Project, UsageError
from copydesk.deployments.run_now import run_now
from copydesk.job import LoggingMonitor
from copydesk.records.layout import Layout

SOURCE = "sources/halden-telescope-manual"
QUESTIONS = [
    "How often is the primary mirror washed?",
    "Which brake does the operator lock before maintenance?",
    "Which dome is the reflecting telescope in?",
]


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    room = Newsroom(tmp_path_factory.mktemp("stocked").resolve())
    room.admit("manual.md", MANUAL)
    return room


@pytest.fixture
def shared(tmp_path):
    shared = Newsroom(tmp_path.resolve() / "shared")
    shared.project.init()
    return shared


@pytest.fixture
def own(stocked, shared, tmp_path):
    own = stocked.copy_to(tmp_path / "own")
    own.project.add_namespace("team", shared.root)
    return own


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    def move(folder):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder.split("/")[0] / ".git").mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)

    return move


@pytest.fixture
def popular(own, stand_in):
    for folder, question in zip(("app", "app", "site"), QUESTIONS, strict=True):
        stand_in(folder)
        own.project.query(question, ns="local")
    return own


def states(report):
    return {page.id: page.state for page in report.pages}


def counts(project):
    project = Project(project.path, settings={"promotion": {"questions": 1, "projects": 0}})
    return {p.id: (p.questions, p.projects) for p in project.promote("team", dry_run=True).pages}


def test_it_takes_three_different_questions_and_two_projects(own, stand_in):
    project = own.project
    stand_in("app")
    project.query(QUESTIONS[0])
    project.query("the washed primary mirrors: how often")
    assert project.query("Can the new intern buy a cheap telescope bag online?")
    stand_in("app/src")
    project.ask(QUESTIONS[1])
    project.context(QUESTIONS[2])
    assert max(counts(project).values()) == (3, 1)
    assert project.promote("team").pages == []
    stand_in("site")
    project.query(QUESTIONS[0])
    assert "due" in states(project.promote("team", dry_run=True)).values()
    assert own.files_with("How often") == []


def test_a_page_waits_there_with_its_citations_and_goes_again_only_when_changed(popular, shared):
    report = popular.project.promote("team")
    assert states(report) == {TOPIC: "proposed", SOURCE: "held"}
    assert shared.pages() == {}
    pending = shared.project.pending()
    (line,) = pending.entries
    assert line.proposed_by == "agent:promotion"
    shared.review(pending, {line.source_uri.rpartition("/")[2]: "admit"})
    text = shared.text()
    assert "every 60 days. (Source: Halden Telescope manual, § Halden Telescope manual)" in text
    assert "- Halden Telescope manual, 2026-01-05, manual.md" in text
    assert "inbox" not in text
    assert shared.errors() == []

    assert states(popular.project.promote("team"))[TOPIC] == "sent"
    popular.project.note(TOPIC, "The washing kit is in the annex.")
    assert states(popular.project.promote("team"))[TOPIC] == "proposed"
    (changed,) = shared.project.pending().entries
    assert (changed.source_id, changed.change) == (line.source_id, "changed")


@pytest.mark.parametrize("pattern", ["Ombrelune", "Date: 2026"])  # the second is on no topic page
def test_nothing_sensitive_goes(popular, shared, pattern):
    (popular.root / "charter.yaml").write_text(f"{CHARTER}sensitive: ['{pattern}']\n")
    report = popular.project.promote("team", force=True)
    assert states(report) == {TOPIC: "held", SOURCE: "held"}
    assert all("sensitive" in page.reason for page in report.pages)
    assert shared.project.status().sources.pending == 0


def test_a_disputed_page_stays(popular):
    popular.admit("rival.md", RIVAL)
    report = popular.project.promote("team", dry_run=True)
    assert {page.reason for page in report.pages} == {"it has an open conflict"}


def test_a_question_through_a_namespace_is_counted_without_writing_there(own, shared, stand_in):
    shared.project.add_namespace("observatory", own.root)
    stand_in("site")
    before = (own.root / ".copydesk/ledger.db").read_bytes()
    shared.project.query(QUESTIONS[0])
    assert (own.root / ".copydesk/ledger.db").read_bytes() == before
    assert counts(own.project)[TOPIC] == (1, 1)


def test_a_read_does_not_wait_to_be_counted(own):
    project = own.project
    project.query("telescope")
    before = counts(project)
    with closing(sqlite3.connect(own.root / ".copydesk/ledger.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert project.query(QUESTIONS[0])
    assert counts(project) == before


def test_the_setting_and_a_purge_erase_the_counts(popular):
    forgetful = Project(popular.root, settings={"wiki": {"keep_questions": False}})
    forgetful.query(QUESTIONS[0])
    assert counts(popular.project) == {}
    with pytest.raises(UsageError, match="keep_questions"):
        forgetful.promote("team")
    popular.project.remember("The Marzipane key hangs by the door.", title="Key")
    popular.project.query("Where does the Marzipane key hang?")
    assert "memories/key" in counts(popular.project)
    popular.project.retract(popular.inbox / "manual.md", purge=True)
    assert counts(popular.project) == {}


def test_a_schedule_promotes(popular, shared):
    schedule = '[schedules.up]\npromote = true\ncron = "0 6 * * MON"\n'
    (popular.root / "copydesk.toml").write_text(f'[promotion]\nto = "team"\n{schedule}')
    result = run_now(Layout(popular.root), "up", LoggingMonitor())
    assert (result.trouble, result.figures["pages proposed"]) == (None, 1)
    assert shared.project.status().sources.pending == 1


@pytest.mark.parametrize(("to", "cause"), [(None, "--to"), ("teem", "team"), ("notes", "vault")])
def test_a_wrong_place_is_refused(own, to, cause):
    own.project.add_namespace("notes", own.inbox, vault=True)
    with pytest.raises(UsageError, match=cause):
        own.project.promote(to)


def test_a_server_takes_pages_and_counts_its_callers_projects(
    popular, shared, stand_in, monkeypatch
):
    project = popular.project
    with serving(shared) as team:
        project.add_server_namespace("hq", team.url)
        monkeypatch.setenv("COPYDESK_TOKEN", team.tokens["reader"])
        with pytest.raises(UsageError):
            project.promote("hq")
        monkeypatch.setenv("COPYDESK_TOKEN", team.tokens["agent"])
        assert states(project.promote("hq"))[TOPIC] == "proposed"
        project.note(TOPIC, "The washing kit is in the annex.")
        by_default = Project(popular.root, settings={"server": {"url": team.url}})
        assert states(by_default.promote())[TOPIC] == "proposed"
        pending = shared.project.pending()
        (line,) = pending.entries
        assert not shared.review(pending, {line.source_uri.rpartition("/")[2]: "admit"}).failures
        assert "in the annex" in shared.text()
        for folder in ("app", "site"):
            stand_in(folder)
            project.query(QUESTIONS[0], ns="hq")
        team.reader.get("/search", params={"text": QUESTIONS[1]}).raise_for_status()
    shared.project.add_namespace("team", popular.root)
    assert max(counts(shared.project).values()) == (2, 2)
