"""From night to night: the watermark, identity, failures and reconciling."""

import sys
import time

import pytest
from support.chat_server import chat_server
from support.jira_server import MINUTE, START, refusal
from support.loopback import Response
from support.newsroom import CHARTER, by_name

from copydesk.errors import UsageError

FAULT = "The dome shutter motor failed while the telescope was tracking, and we repaired it."


def keys(report):
    return sorted(by_name(report))


def add_some(jira, count):
    return [jira.add(f"Ticket {n}") for n in range(count)]


def test_a_quiet_night_makes_three_requests_and_a_late_indexed_edit_still_comes(jira, mirror):
    issues = add_some(jira, 5)
    mirror()
    jira.requests.clear()
    assert mirror().entries == [] and len(jira.requests) == 3
    jira.edit(issues[0], at=jira.now - 10 * MINUTE, summary="Indexed late")
    assert keys(mirror()) == ["OBS-1"]


def test_a_dry_run_leaves_the_watermark_and_each_jql_has_its_own(jira, mirror):
    jira.add("Old", project="BUY")
    add_some(jira, 3)
    assert len(mirror(mode="dry-run").entries) == 3
    assert mirror().applied == {"admit": 3}
    assert keys(mirror("project = BUY OR project = OBS ORDER BY created DESC")) == ["BUY-1"]


def test_a_limit_takes_a_backfill_in_steps_even_if_all_waits_for_a_person(room, jira):
    for n in range(7):
        jira.add(f"Tamarind {n}", at=START + n)
    (room.root / "charter.yaml").write_text(CHARTER + "sensitive: [Tamarind]\n")
    steps = [room.project.ingest_jira(limit=3, triage=False) for _ in range(4)]
    assert [len(step.entries) for step in steps] == [3, 3, 1, 0]
    assert steps[0].header.counts.deferred == 4
    assert len(room.project.pending().entries) == 7


def test_a_killed_backfill_resumes_without_fetching_twice(room, cloud, mirror):
    cloud.page_size, fetched = 5, []
    add_some(cloud, 14)

    def kill_at_third_batch(route, asked):
        if route == "issue/bulkfetch" and cloud.requests.count(route) == 3:
            process.kill()
            process.wait()
        elif route == "issue/bulkfetch":
            fetched.extend(asked["issueIdsOrKeys"])

    cloud.before = kill_at_third_batch
    process = room.start("ingest-jira", "--no-triage")
    process.communicate()
    assert 0 < len(fetched) < 14 and room.pages() == {}
    assert mirror().applied == {"admit": 14}
    assert sorted(fetched) == sorted(cloud.issues)


def test_a_failed_ticket_is_retried_and_holds_nothing_back(room, jira, mirror):
    room.settings = {"jira": {"retries": 0}}
    issues = add_some(jira, 4)
    jira.broken = {issues[0]["id"]}
    for applied in ({"admit": 3}, {}):
        report = mirror()
        assert report.applied == applied and len(report.failures) == 1
        assert report.entries[-1].error.kind == "fetch_failed"
    jira.broken, searches = set(), []
    jira.before = lambda route, asked: searches.append(asked.get("jql", ""))
    assert keys(mirror()) == ["OBS-1"]
    assert any(f"updated >= {jira.now - 15 * MINUTE}" in jql for jql in searches)
    assert room.project.status().failed == []


def test_a_ticket_of_an_unknown_shape_costs_one_line(cloud, mirror):
    cloud.add("Odd", issuelinks=["not an object"])
    cloud.add("Plain")
    report = mirror()
    assert report.applied == {"admit": 1} and "unknown shape" in report.failures[0]


def test_a_ticket_from_the_future_does_not_carry_the_watermark_there(cloud, mirror):
    now = int(time.time() * 1000)
    cloud.add("Badly imported", at=now + 10**10)
    mirror()
    cloud.add("Today's", at=now)
    assert keys(mirror()) == ["OBS-2"]


def test_since_starts_a_backfill_late_but_never_leaves_a_gap(cloud, mirror):
    day = 24 * 60 * MINUTE
    for days in (0, 10):
        cloud.add(f"Day {days}", at=START + days * day)
    assert keys(mirror(since="2026-01-05")) == ["OBS-2"]
    for days in (12, 20):
        cloud.add(f"Day {days}", at=START + days * day)
    assert keys(mirror(since="2026-01-18T08:00+01:00")) == ["OBS-4"]
    assert keys(mirror()) == ["OBS-3"]
    assert keys(mirror(since="2025-12-01")) == ["OBS-1"]
    with pytest.raises(UsageError, match="no date"):
        mirror(since="last week")


def test_a_moved_ticket_keeps_its_page_and_its_id(room, jira, mirror):
    issue = jira.add("Shutter jams", FAULT)
    (before,) = mirror("project is not EMPTY").entries
    issue["key"] = "DOME-7"
    jira.edit(issue)
    (after,) = mirror("project is not EMPTY").entries
    assert (after.source_id, after.change) == (before.source_id, "changed")
    assert [page for page in room.pages() if page.startswith("sources/")] == ["sources/obs-1"]
    assert "/browse/DOME-7" in room.text() and "/browse/OBS-1" not in room.text()


def test_only_new_words_cost_a_model_call_and_a_discard_is_then_reconsidered(
    room, jira, monkeypatch
):
    with chat_server(monkeypatch) as model:
        for name, value in model.tiers_env.items():
            monkeypatch.setenv(name, value)
        model.score, model.scores = 0.01, {"Verdigrane": 0.95, "Middling": 0.55}
        issues = [jira.add("Shutter jams", FAULT), jira.add("Middling", "The lens is dusty now.")]
        first = room.project.ingest_jira()
        assert (first.applied, first.pending) == ({"discard": 1}, 1)
        calls = len(model.requests)
        for issue in issues:
            jira.edit(issue, watches={"watchCount": 3})
        assert room.project.ingest_jira().entries == [] and len(model.requests) == calls
        jira.comment(issues[0], "The cause was a cracked Verdigrane roller in the shutter.")
        assert room.project.ingest_jira().applied == {"admit": 1}


def test_what_a_failed_model_left_is_judged_next_night_from_the_ledger(room, cloud, monkeypatch):
    cloud.add("Shutter jams", FAULT)
    cloud.add("Camera noise", "The camera of the telescope shows read noise above 12 electrons.")
    with chat_server(monkeypatch) as model:
        for name, value in model.tiers_env.items():
            monkeypatch.setenv(name, value)
        model.garbled = True
        assert len(room.project.ingest_jira().failures) == 2
        model.garbled = False
        cloud.requests.clear()
        assert room.project.ingest_jira().applied == {"admit": 2}
    assert "issue/bulkfetch" not in cloud.requests


def test_a_reviewed_ticket_is_applied_from_the_copy_that_was_reviewed(room, cloud):
    issue = cloud.add("Shutter jams", FAULT)
    report = room.project.ingest_jira(mode="dry-run")
    cloud.edit(issue, description="Tamarind")
    room.review(report, {"OBS-1": "admit"})
    assert FAULT in room.text() and "Tamarind" not in room.text()


def test_reconcile_asks_about_what_vanished_or_became_restricted(room, jira, mirror):
    gone, hidden, hushed, _ = add_some(jira, 4)
    remark = jira.comment(hushed, "Tamarind remark.")
    jira.add("The last")
    mirror()
    jira.delete(gone)
    hidden["fields"]["security"] = {"name": "Staff"}
    remark["visibility"] = {"type": "group", "value": "staff"}
    assert mirror().entries == []
    report = mirror(reconcile=True)
    lines = {key: (e.change, e.needs_review, e.applied) for key, e in by_name(report).items()}
    missing = ("missing", True, None)
    assert lines == {"OBS-1": missing, "OBS-2": missing, "OBS-3": ("changed", False, "admit")}
    assert "Tamarind" not in room.text() and "sources/obs-1" in room.pages()
    room.review(report, {"OBS-1": "admit", "OBS-2": "discard"})
    assert "sources/obs-1" in room.pages() and "sources/obs-2" not in room.pages()
    assert mirror(reconcile=True).entries == []


def test_an_outage_is_no_reason_to_remove_a_ticket(room, jira, mirror):
    room.settings = {"jira": {"retries": 0}}
    add_some(jira, 2)
    mirror()
    jira.before = lambda route, asked: "summary" in asked.get("fields", "") and refusal(502)
    report = mirror(reconcile=True)
    assert report.failures and report.pending == 0


def test_a_mirror_never_admits_what_another_sweep_left_pending(room, cloud, mirror):
    cloud.add("Buy rollers", project="BUY")
    gone = cloud.add("Buy grease", project="BUY")
    mirror("project = BUY", mode="dry-run")
    cloud.delete(gone)
    assert mirror(reconcile=True).entries == []
    assert keys(room.project.pending()) == ["BUY-1"]


def test_a_purged_ticket_stays_out(room, cloud, mirror):
    issue = cloud.add("Tamarind audit")
    room.project.retract(mirror().entries[0].source_uri, purge=True)
    cloud.comment(issue, "One more remark.")
    assert mirror(reconcile=True).entries == [] and room.files_with("Tamarind") == []


def test_a_quiet_night_after_a_bulk_edit_is_cheap_and_skips_nothing(jira, mirror, monkeypatch):
    monkeypatch.setattr("copydesk.pipeline.feeds.jira.feed._CROWD", 5)
    jira.page_size = 5
    for n in range(12):
        jira.add(f"Imported {n}", at=START)
    mirror()
    jira.requests.clear()
    assert mirror().entries == [] and len(jira.requests) == 3
    jira.add("Just after", at=START + 1)
    assert keys(mirror()) == ["OBS-13"]


@pytest.mark.parametrize("change", [{"summary": "Edited"}, {"security": {"name": "Staff"}}])
def test_a_ticket_that_changes_during_a_sweep_counts_once(room, cloud, mirror, change):
    cloud.page_size = 3
    first, *_ = add_some(cloud, 9)
    fetch = 1 if "summary" in change else 2  # as it is fetched, or just after

    def meddle(route, asked):
        if route == "issue/bulkfetch" and cloud.requests.count(route) == fetch:
            cloud.edit(first, **change)

    cloud.before = meddle
    expected = [f"OBS-{n}" for n in range(fetch, 10)]
    report = mirror()
    assert keys(report) == expected and report.header.counts.deferred == 0


def test_a_kill_does_not_lose_the_question_about_a_restricted_ticket(room, cloud, mirror):
    issue = cloud.add("Tamarind audit")
    mirror()
    cloud.edit(issue, security={"name": "Staff"})
    cloud.add("Later")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("copydesk.pipeline.propose.stages.apply_rules", lambda *_: sys.exit())
        mirror()
    mirror(audit_rate=0)
    assert by_name(room.project.pending())["OBS-1"].change == "missing"


@pytest.mark.parametrize("audit_rate", [0, 1])
def test_a_newly_restricted_ticket_is_asked_about_once(cloud, mirror, audit_rate):
    issue = cloud.add("Tamarind audit")
    mirror(audit_rate=audit_rate)
    cloud.edit(issue, security={"name": "Staff"})
    assert [(len(night.entries), night.pending) for night in (mirror(), mirror())] == [
        (1, 1),
        (0, 1),
    ]


def test_tickets_that_always_fail_do_not_use_up_the_limit(room, cloud, mirror):
    room.settings = {"jira": {"retries": 0}}
    cloud.broken = {add_some(cloud, 3)[0]["id"]}
    assert [keys(mirror(limit=1)) for _ in range(4)] == [["OBS-1"], ["OBS-2"], ["OBS-3"], ["OBS-1"]]


def test_a_ticket_that_jira_never_finishes_loading_holds_nothing_back(room, cloud, mirror):
    room.settings = {"jira": {"retries": 0}}
    heavy = add_some(cloud, 3)[0]["id"]
    garbled = Response(b"cut off", headers={"Content-Encoding": "gzip"})
    cloud.before = lambda route, asked: (
        heavy in f"{route} {asked.get('issueIdsOrKeys')}" and garbled
    )
    report = mirror()
    assert report.applied == {"admit": 2} and len(report.failures) == 1


def test_a_ticket_that_the_index_has_mislaid_is_not_taken_for_deleted(data_center, mirror):
    mislaid, _ = add_some(data_center, 2)
    mirror()
    del data_center.index[mislaid["id"]]
    assert mirror(reconcile=True).entries == []


def test_a_mirror_takes_what_triage_turned_away_but_not_what_a_person_did(room, cloud, monkeypatch):
    add_some(cloud, 3)
    with chat_server(monkeypatch) as model, pytest.MonkeyPatch.context() as patch:
        for name, value in model.tiers_env.items():
            patch.setenv(name, value)
        model.score = 0.01
        report = room.project.ingest_jira()
    assert report.applied == {"discard": 3}
    room.review(report, {"OBS-2": "discard"})
    steps = [room.project.ingest_jira(triage=False) for _ in range(2)]
    assert [*map(keys, steps)] == [["OBS-1", "OBS-3"], []] and steps[0].applied == {"admit": 2}


def test_a_mirror_asks_before_it_changes_a_ticket_that_another_query_triaged(room, cloud, mirror):
    triaged, mirrored = cloud.add("Buy rollers", project="BUY"), cloud.add("Hire", project="HR")
    room.review(room.project.ingest_jira("project = BUY", mode="dry-run"), {"BUY-1": "admit"})
    mirror("project = HR")
    cloud.comment(triaged, "Tamarind remark.")
    cloud.comment(mirrored, "Verdigrane remark.")
    assert by_name(mirror(reconcile=True))["BUY-1"].needs_review
    assert "Verdigrane" in room.text() and "Tamarind" not in room.text()


def test_a_query_that_matches_nothing_says_so(cloud, mirror):
    assert "matches no ticket" in mirror("project = TYPO").warnings[0]
