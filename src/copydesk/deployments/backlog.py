"""What a Prefect server holds after a time in which nothing served it."""

from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed

_OPEN = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}


def drop_overdue_ticks(current: FlowRun) -> int:
    """A sweep takes all that is new, so the one that starts now stands for every tick now due."""
    dropped = 0
    with get_client(sync_client=True) as client:
        while current.deployment_id and (
            ticks := [*filter(_is_tick, _overdue(client, current.deployment_id))]
        ):
            for tick in ticks:
                try:
                    client.delete_flow_run(tick.id)
                except ObjectNotFound:  # another run was quicker
                    continue
                dropped += 1
    return dropped


def another_awaits_retry(current: FlowRun) -> bool:
    """Whether this is a new tick, and an earlier run of its schedule is yet to try again."""
    if not (current.auto_scheduled and current.run_count == 1):
        return False
    with get_client(sync_client=True) as client:
        awaiting = {"name": {"any_": ["AwaitingRetry"]}}
        return bool(_runs(client, deployment_id={"any_": [current.deployment_id]}, state=awaiting))


def recover(deployment: UUID, *, unfinished: bool) -> bool:
    """Close the runs that died with their command. Returns whether a run is now due."""
    with get_client(sync_client=True) as client:
        dead = _runs(client, deployment_id={"any_": [deployment]}, state=_OPEN)
        for run in dead:
            close_subflows(run)
            _mark_crashed(client, run, "`copydesk schedule` stopped during this run")
        if _overdue(client, deployment):
            return True
        if dead or unfinished:
            client.create_flow_run_from_deployment(deployment)
        return bool(dead or unfinished)


def close_subflows(dead: FlowRun) -> None:
    """They died in the same process, and would show as running for ever."""
    with get_client(sync_client=True) as client:
        for run in _runs(client, parent_flow_run_id={"any_": [dead.id]}, state=_OPEN):
            _mark_crashed(client, run, "its process died")


def _is_tick(run: FlowRun) -> bool:
    """A run that awaits its retry is scheduled too, but has already begun."""
    return run.auto_scheduled and not run.run_count


def _mark_crashed(client: SyncPrefectClient, run: FlowRun, cause: str) -> None:
    crashed: State[None] = Crashed(message=cause)
    client.set_flow_run_state(run.id, crashed, force=True)


def _overdue(client: SyncPrefectClient, deployment: UUID) -> list[FlowRun]:
    return _runs(
        client,
        deployment_id={"any_": [deployment]},
        state={"type": {"any_": ["SCHEDULED"]}},
        expected_start_time={"before_": datetime.now(UTC)},
    )


def _runs(client: SyncPrefectClient, **conditions: object) -> list[FlowRun]:
    return client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(conditions))
