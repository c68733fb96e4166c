"""One run of a schedule: take its turn, try until it is done, and tell the webhook."""

import itertools
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from copydesk.deployments import state
from copydesk.deployments.checks import charter_of, schedule_named, sources_of
from copydesk.deployments.result import Result
from copydesk.deployments.webhook import announce
from copydesk.errors import CopydeskError, UsageError
from copydesk.job import Monitor
from copydesk.project import Project
from copydesk.records.layout import Layout
from copydesk.records.reports import RunReport
from copydesk.settings import Schedule, load_settings

_MAY_PASS = ("fetch_failed", "model_failed")  # over_budget would fail again tonight


def run(layout: Layout, result: Result, monitor: Monitor, *, waits: bool) -> None:
    """Take a run on from where `result` has it. What goes wrong is put there, not raised.

    Unless it `waits` for its retries, it returns after one attempt, with `retry_in` set if
    another is due.
    """
    name = result.name
    result.retry_in = None
    try:
        project = Project(layout.root, _monitor=monitor)
        schedule = schedule_named(name, layout, load_settings(layout.settings))
    except UsageError as error:
        result.error = error
        announce(layout, result, monitor.warn)
        return
    with state.turn(layout, name, monitor.note) as is_ours:
        if not is_ours:
            result.overlapped = True
            return
        if not result.attempts:
            state.mark_begun(layout, name)
        _attempt(project, schedule, result)
        while result.attempts <= schedule.retries and _may_pass(result):
            cause = result.error or result.trouble
            monitor.warn(
                f"attempt {result.attempts} failed ({cause});"
                f" trying again in {schedule.retry_delay:g} s"
            )
            if not waits:
                result.retry_in = schedule.retry_delay
                return
            time.sleep(schedule.retry_delay)
            _attempt(project, schedule, result)
        if not result.interrupted:
            state.mark_ended(layout, name)
            announce(layout, result, monitor.warn)


def _attempt(project: Project, schedule: Schedule, result: Result) -> None:
    result.totals.attempts += 1
    result.error = None
    try:
        if schedule.lint:
            result.findings = project.lint()
        elif schedule.promote:
            result.promotion = project.promote()
        else:
            report = _sweep(project, schedule, result)
            result.reports.append(report)
            result.totals.add(report)
    except Exception as error:  # noqa: BLE001 - retried, announced, and then shown by the caller
        result.error = error


def _sweep(project: Project, schedule: Schedule, so_far: Result) -> RunReport:
    """`max_cost` and `limit` bound the run, so a retry gets what is left of them."""
    layout = Layout(project.path)
    sweep = (
        partial(
            project.ingest_jira,
            schedule.jira,
            reconcile=schedule.reconcile,
            triage=schedule.triage,
        )
        if schedule.jira
        else partial(project.ingest, *sources_of(schedule, layout))
    )
    return sweep(
        mode="auto",
        charter=charter_of(schedule, layout) if schedule.charter else None,
        manifest=_new_manifest(layout, so_far.name),
        max_cost=schedule.max_cost and max(schedule.max_cost - so_far.totals.spent, 0),
        limit=schedule.limit and max(schedule.limit - len(so_far.totals.done), 1),
        audit_rate=schedule.audit_rate,
    )


def _new_manifest(layout: Layout, name: str) -> Path:
    stem = f"{name}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    paths = (layout.manifests / f"{name}.jsonl" for name in names)
    return next(path for path in paths if not path.exists())


def _may_pass(result: Result) -> bool:
    """Whether trying again could help, with nobody mending anything."""
    if result.error:
        return not (isinstance(result.error, CopydeskError) and result.error.needs_person)
    if result.promotion:
        return bool(result.promotion.failures)
    if not result.reports or result.interrupted:
        return False
    last = result.reports[-1]
    failures = (entry.error for entry in last.entries if entry.error)
    return last.met_outage or any(f.kind in _MAY_PASS and not f.needs_person for f in failures)
