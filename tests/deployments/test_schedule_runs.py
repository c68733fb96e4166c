"""One run of a schedule, as plain cron starts it: no Prefect server is at hand."""

import json
import logging
import shutil
import threading

import pytest
from support.chat_server import BAD_KEY, chat_server
from support.jira_server import TOKEN, jira_server, refusal
from support.loopback import Response, serve
from support.newsroom import CHARTER, MANUAL, RIVAL

from copydesk import UsageError
from copydesk.deployments import state
from copydesk.deployments.result import Result, Totals
from copydesk.deployments.run_now import run_now
from copydesk.deployments.running import run
from copydesk.job import LoggingMonitor
from copydesk.records.layout import Layout

SECRET = "T01-B02-hooksecret"


def write_schedule(room, **keys):
    keys = {"cron": "0 2 * * *", "retry_delay": 0} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    (room.root / "copydesk.toml").write_text("\n".join(["[schedules.nightly]", *lines]))


def night(room):
    return run_now(Layout(room.root), "nightly", LoggingMonitor())


class Hook:
    def __init__(self):
        self.messages, self.status = [], 200

    def __call__(self, request):
        if self.status == 200:
            self.messages.append(json.loads(request.body)["text"])
        return Response(status=self.status)


@pytest.fixture
def hook(monkeypatch):
    hook = Hook()
    with serve(hook) as url:
        monkeypatch.setenv("COPYDESK_WEBHOOK_URL", f"{url}/services/{SECRET}")
        yield hook


def test_many_nights_make_one_queue_and_only_news_is_announced(filled, hook):
    write_schedule(filled, sources=["../inbox"])
    assert night(filled).figures["admitted"] == 2
    assert hook.messages == []

    filled.drop("rival.md", RIVAL)
    (rival,) = night(filled).reports[0].entries
    night(filled)
    (message,) = hook.messages
    assert f"1 new document(s) to review ({rival.source_id}), 1 in all" in message

    filled.drop("later.md", MANUAL.replace("60 days", "45 days").replace("01-05", "07-01"))
    night(filled)
    assert "1 new document(s)" in hook.messages[1]
    assert "2 in all" in hook.messages[1]
    assert not any(word in "".join(hook.messages) for word in ("Halden", "rival", "dust"))
    assert (
        len(list((filled.root / "manifests").glob("nightly-*.jsonl"))) == 2
    )  # applied, and newest

    waiting = [entry for entry in filled.project.pending().entries if not entry.applied]
    assert len(waiting) == 2
    filled.run("ingest", "--interactive", stdin="d\nd\nq\n")
    assert filled.project.status().sources.pending == 0
    assert night(filled).reports[0].manifest.exists()
    assert len(hook.messages) == 2


def test_a_failing_webhook_is_a_warning_and_its_news_is_told_later(room, hook, caplog):
    caplog.set_level(logging.DEBUG)
    write_schedule(room, sources=["../inbox"])
    room.admit("manual.md", MANUAL)
    room.drop("rival.md", RIVAL)
    hook.status = 404
    assert night(room).trouble is None
    assert "the webhook answered 404" in caplog.text
    assert SECRET not in caplog.text
    assert room.files_with(SECRET) == []
    hook.status = 200
    night(room)
    assert "1 new document(s)" in hook.messages[0]


def test_a_failure_that_may_pass_is_retried_and_one_that_cannot_is_not_forgotten(room, hook):
    page = Response(MANUAL.encode(), headers={"Content-Type": "text/markdown"})
    answers = [page, Response(status=404)]
    room.drop("broken.pdf", b"%PDF-1.7 and no more")
    with serve(lambda request: answers.pop()) as url:
        write_schedule(room, sources=[f"{url}/manual.md", "../inbox"])
        result = night(room)
    assert (result.attempts, result.figures["admitted"]) == (2, 1)
    (message,) = hook.messages
    assert "Failed after 2 attempts: 1 document(s) failed: 1 corrupt" in message
    assert "broken" not in message


def test_retries_end_and_share_the_limit(filled, hook):
    with serve(lambda request: Response(status=404)) as url:
        write_schedule(filled, sources=[f"{url}/gone", "../inbox"], retries=1, limit=2)
        result = night(filled)
    assert result.attempts == 2
    assert sum(report.header.counts.applied for report in result.reports) <= 2
    assert "1 fetch_failed" in hook.messages[0]


def test_a_retry_in_another_process_inherits_the_failures_and_counts(filled, hook):
    filled.drop("broken.pdf", b"%PDF-1.7 and no more")
    layout, first = Layout(filled.root), Result("nightly")
    with serve(lambda request: Response(status=404)) as url:
        write_schedule(filled, sources=[f"{url}/gone", "../inbox"], retries=1, retry_delay=900)
        run(layout, first, LoggingMonitor(), waits=False)
        assert (first.retry_in, hook.messages) == (900, [])
        assert not state.is_under_way(layout, "nightly")
        second = Result("nightly", Totals.model_validate_json(first.totals.model_dump_json()))
        run(layout, second, LoggingMonitor(), waits=False)
    assert (second.retry_in, second.figures["admitted"]) == (None, 2)
    (message,) = hook.messages
    assert "after 2 attempts: 2 document(s) failed: 1 corrupt, 1 fetch_failed" in message


def test_a_bad_charter_or_model_key_is_not_retried(filled, hook, monkeypatch):
    write_schedule(filled, sources=["../inbox"], charter="other.yaml")
    result = night(filled)
    assert (result.attempts, type(result.error)) == (1, UsageError)
    (filled.root / "other.yaml").write_text(CHARTER)
    with chat_server(monkeypatch) as model:
        monkeypatch.setenv("WIKI_LIGHTWEIGHT_MODEL", "openai/gpt-4o-mini")
        model.failure = BAD_KEY
        assert night(filled).attempts == 1
    assert ["was refused" in hook.messages[0], "3 model_failed" in hook.messages[1]] == [True] * 2


def test_a_jira_that_goes_away_is_tried_again_and_an_expired_token_is_not(room, hook, monkeypatch):
    write_schedule(room, jira="project = OBS", triage=False)
    monkeypatch.setenv("COPYDESK_JIRA__RETRIES", "0")
    with jira_server(True, monkeypatch) as jira:
        jira.page_size = 3
        for n in range(9):
            jira.add(f"Ticket {n}")
        outages = {1, 9}  # before the first attempt has begun, and in the middle of the second
        jira.before = lambda *_: refusal(503) if len(jira.requests) in outages else None
        result = night(room)
        assert (result.attempts, len(result.reports), result.figures["admitted"]) == (3, 2, 9)
        assert hook.messages == []
        jira.expired = True
        assert night(room).attempts == 1
    assert "credential was refused" in hook.messages[0]
    assert room.files_with(TOKEN) == []


def test_lint_fails_on_an_error(room, hook):
    write_schedule(room, lint=True)
    room.admit("manual.md", MANUAL)
    assert room.run("schedule", "--run", "nightly", "-q") == ("", "")
    (room.wiki / "notes.md").write_text("---\ntype: Note\n---\n\nSee [the dome](dome.md).\n")
    assert "links to dome" in room.run("schedule", "--run", "nightly", status=1)[1]
    (message,) = hook.messages
    assert "lint found 1 error(s)" in message


def test_runs_do_not_overlap(filled):
    write_schedule(filled, sources=["../inbox"])
    layout, waiting = Layout(filled.root), threading.Event()
    with state.turn(layout, "nightly", print):
        assert "skipped" in filled.run("schedule", "--run", "nightly")[1]
    monitor = LoggingMonitor()
    monitor.note = lambda message: waiting.set()
    second = threading.Thread(target=run_now, args=(layout, "nightly", monitor))
    with state.turn(layout, "another", print):
        second.start()
        assert waiting.wait(60)
        assert filled.pages() == {}
    second.join()
    assert filled.project.status().sources.admitted == 2


@pytest.mark.parametrize(
    ("keys", "env", "words"),
    [
        ({"jira": "project = OPS"}, {"JIRA_INSTANCE": "http://127.0.0.1:1"}, "JIRA_API_TOKEN"),
        ({"sources": ["../inbocks"]}, {}, "no such file or folder"),
        ({"lint": True}, {"COPYDESK_WEBHOOK_URL": SECRET}, "COPYDESK_WEBHOOK_URL"),
    ],
)
def test_what_could_not_run_is_refused_at_the_start(room, keys, env, words):
    write_schedule(room, **keys)
    err = room.run("schedule", env={"JIRA_API_TOKEN": ""} | env, status=2)[1]
    assert (words in err, SECRET in err) == (True, False)
    assert not (room.root / ".copydesk").exists()


def test_a_project_keeps_its_id_when_moved_and_a_copy_gets_its_own(room):
    first = state.project_id(Layout(room.root))
    copy = shutil.copytree(room.root, room.folder / "copy")
    assert state.project_id(Layout(copy)) != first
    assert state.project_id(Layout(room.root.rename(room.folder / "moved"))) == first
