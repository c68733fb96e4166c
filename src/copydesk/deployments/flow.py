"""A scheduled run as a Prefect flow. Each attempt at a sweep is a subflow of it."""

import multiprocessing
import os
import re
import threading
from datetime import UTC, datetime, timedelta
from typing import Any

from prefect import Flow, flow, get_client
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.objects import FlowRun, State
from prefect.context import FlowRunContext
from prefect.states import Cancelled, Completed, Failed, Scheduled

from copydesk.deployments import state
from copydesk.deployments.backlog import another_awaits_retry, close_subflows, drop_overdue_ticks
from copydesk.deployments.log import Log
from copydesk.deployments.result import Result
from copydesk.deployments.retries import (
    keep_totals,
    retry_in_new_process,
    retry_in_this_process,
    take_totals,
)
from copydesk.deployments.running import run
from copydesk.deployments.webhook import announce_failure
from copydesk.errors import UsageError
from copydesk.flows import run_log
from copydesk.flows.environment import prepare_environment
from copydesk.job import Monitor
from copydesk.records.layout import Layout
from copydesk.settings import load_settings

FLOW_NAME = "copydesk-schedule"


def _after_crash(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    """Prefect passes these by name."""
    _retry_or_announce(flow_run)
    close_subflows(flow_run)


@flow(
    name=FLOW_NAME,
    flow_run_name="{schedule}",
    persist_result=False,
    retries=0,  # a fixed number would also retry a bad setting or token
    on_crashed=[_after_crash],
)
def scheduled_run(project: str, schedule: str) -> Any:
    """Run one schedule of the copydesk.toml in the folder `project`."""
    prepare_environment()
    _stop_with_parent()
    layout, log = Layout.find(project), Log(schedule)
    if not layout.settings.is_file():
        return Failed(message="the folder given as `project` has no copydesk.toml on this machine")
    flow_run = _current_flow_run()
    result = Result(schedule, take_totals(layout, schedule, flow_run))
    missed = drop_overdue_ticks(flow_run)
    log.note(f"Started, also for {missed} other missed tick(s)." if missed else "Started.")
    if another_awaits_retry(flow_run):
        result.overlapped = True
    else:
        _attempt(layout, result, log)
    log.conclude(result)
    if result.retry_in is not None:
        keep_totals(layout, result, flow_run)
        retry = retry_in_new_process if flow_run.deployment_id else retry_in_this_process
        retry(result, flow_run, result.retry_in)
    return _conclude(layout, result, missed)


def run_as_flow(layout: Layout, name: str, monitor: Monitor) -> Result:
    """The same flow in this process, for a caller who wants the result."""
    result = Result(name)
    endings: list[State[Any]] = []

    @flow(name=FLOW_NAME, flow_run_name=name, persist_result=False, retries=0)
    def run_by_hand(schedule: str) -> Any:
        _attempt(layout, result, monitor)
        if result.retry_in is not None:
            retry_in_this_process(result, _current_flow_run(), result.retry_in)
        endings.append(_conclude(layout, result, missed=0))
        return endings[0]

    final = run_by_hand(name, return_state=True)
    if not endings:
        final.result()  # raises what stopped the run
    return result


def _current_flow_run() -> FlowRun:
    context = FlowRunContext.get()
    if context is None or context.flow_run is None:
        raise RuntimeError("a schedule's flow must be started through Prefect")
    return context.flow_run


def _attempt(layout: Layout, result: Result, monitor: Monitor) -> None:
    run_log.log.info("Attempt %d", result.attempts + 1)
    run(layout, result, monitor, waits=False)
    if result.overlapped:
        return
    run_log.log.info("%s", run_log.listed(result.figures))
    if result.retry_in is not None:
        run_log.log.warning("%s; trying again in %g s", result.trouble, result.retry_in)
    elif result.trouble:
        run_log.log.error("%s", result.trouble)


def _conclude(layout: Layout, result: Result, missed: int) -> State[Any]:
    if result.overlapped:
        return Completed(name="Skipped", message="the previous run is still under way")
    outcome = "interrupted" if result.interrupted else result.trouble or "done"
    figures = {"outcome": outcome, **result.figures, "other missed ticks covered": missed}
    rows = "".join(f"| {what} | {value} |\n" for what, value in figures.items())
    create_markdown_artifact(
        f"# copydesk schedule {result.name}\n\n| | |\n|---|---|\n{rows}",
        key=re.sub("[^a-z0-9]", "-", state.label(layout, result.name).lower()),
        description=f"copydesk schedule {result.name}",
    )
    if result.interrupted:
        return Cancelled(message=outcome)
    return Failed(message=outcome) if result.trouble else Completed()


def _stop_with_parent() -> None:
    """Prefect's runner leaves its runs behind when it is killed. A kill loses no finished work."""

    def watch(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent,), daemon=True).start()


def _retry_or_announce(crashed: FlowRun) -> None:
    """The run's process died, out of memory perhaps, so it could do neither itself."""
    layout, name = Layout.find(crashed.parameters["project"]), crashed.parameters["schedule"]
    log = Log(name)
    try:
        schedule = load_settings(layout.settings).schedules.get(name)
    except UsageError as error:
        log.warn(str(error))
        schedule = None
    deaths = state.unfinished_runs(layout, name) if schedule else 0
    if schedule and crashed.deployment_id and 0 < deaths <= schedule.retries:
        log.warn(f"the run's process died; trying again in {schedule.retry_delay:g} s")
        when = datetime.now(UTC) + timedelta(seconds=schedule.retry_delay)
        with get_client(sync_client=True) as client:
            client.create_flow_run_from_deployment(
                crashed.deployment_id,
                parameters=crashed.parameters,
                state=Scheduled(scheduled_time=when),
            )
        return
    log.note("Failed: the run's process died.")
    announce_failure(layout, name, "the run's process died", log.warn)
