"""Have Prefect try a scheduled run again. Until it does, the run shows as AwaitingRetry."""

import math
from datetime import UTC, datetime, timedelta
from typing import Any, NoReturn

from prefect import get_client
from prefect.client.schemas.objects import FlowRun, FlowRunPolicy, State
from prefect.exceptions import Abort
from prefect.states import AwaitingRetry

from copydesk.deployments import state
from copydesk.deployments.result import Result, Totals
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout


class AttemptFailed(Exception):
    """What Prefect is told of an attempt that it is to repeat."""


def retry_in_new_process(result: Result, run: FlowRun, delay: float) -> NoReturn:
    """Give a deployment's run back to the server, so that no process or slot waits for it."""
    when = datetime.now(UTC) + timedelta(seconds=delay)
    awaiting: State[Any] = AwaitingRetry(scheduled_time=when, message=result.trouble)
    with get_client(sync_client=True) as client:
        client.set_flow_run_state(run.id, awaiting)
    raise Abort("the run awaits its retry")  # ends the process, and leaves the state as it is


def retry_in_this_process(result: Result, run: FlowRun, delay: float) -> NoReturn:
    """Allow the run one more attempt, and fail this one."""
    policy = FlowRunPolicy(retries=result.attempts, retry_delay=math.ceil(delay))
    with get_client(sync_client=True) as client:
        client.update_flow_run(run.id, empirical_policy=policy)
    raise AttemptFailed(result.trouble)


def keep_totals(layout: Layout, result: Result, run: FlowRun) -> None:
    totals = result.totals.model_dump_json().encode()
    replace_file(state.totals_file(layout, result.name, run.id), totals)


def take_totals(layout: Layout, name: str, run: FlowRun) -> Totals:
    """What earlier attempts came to. They are taken once, so a retry by hand starts afresh."""
    path = state.totals_file(layout, name, run.id)
    if not path.exists():
        return Totals()
    totals = Totals.model_validate_json(path.read_bytes())
    path.unlink()
    return totals
