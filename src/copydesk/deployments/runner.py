"""Keep Prefect's deployments equal to copydesk.toml, and start their runs as they fall due."""

import asyncio
import signal
import time
from collections.abc import Callable, Iterable
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.client.schemas.schedules import CronSchedule
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.schedules import Schedule as Timetable
from prefect.types.entrypoint import EntrypointType

from copydesk.deployments import state
from copydesk.deployments.backlog import recover
from copydesk.deployments.checks import check_schedules
from copydesk.deployments.flow import scheduled_run
from copydesk.deployments.log import Log
from copydesk.deployments.webhook import announce_failure
from copydesk.errors import CopydeskError, UsageError
from copydesk.flows.engine import trouble_with_server
from copydesk.records.layout import Layout
from copydesk.settings import Schedule, load_settings

_WATCH_SECONDS = 1
_RECONNECT_SECONDS = 30

Schedules = dict[str, Schedule]


class ScheduleRunner:
    def __init__(
        self, layout: Layout, schedules: Schedules, log: Log, show: Callable[[Schedules], None]
    ) -> None:
        self._layout, self._schedules, self._log, self._show = layout, schedules, log, show
        self._written = b""
        self._was_up = False

    def serve(self, *, outlast_server: bool) -> None:
        """Returns on SIGINT or SIGTERM. With `outlast_server`, waits for a server that is away."""
        while True:
            try:
                asyncio.run(self._serve())
            except httpx.HTTPStatusError as error:
                if not (self._was_up and error.response.is_server_error):
                    raise _refusal(error) from error
                self._wait_for_server(error, outlast_server)
            except (httpx.HTTPError, RuntimeError, ExceptionGroup) as error:  # Prefect gave up
                self._wait_for_server(error, outlast_server)
            else:
                return

    def _wait_for_server(self, error: Exception, outlast_server: bool) -> None:
        trouble = trouble_with_server() or f"Prefect's runner stopped with {type(error).__name__}"
        self._log.note(f"Prefect says: {error}")
        if self._was_up:
            announce_failure(self._layout, "every schedule", trouble, self._log.warn)
        if not (outlast_server and self._was_up):
            raise CopydeskError(f"{trouble}; start `copydesk schedule` again") from error
        self._log.warn(f"{trouble}; no schedule runs until it is back")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        time.sleep(_RECONNECT_SECONDS)
        while trouble_with_server():
            time.sleep(_RECONNECT_SECONDS)

    async def _serve(self) -> None:
        # Left unpaused, the ticks that pass while nothing serves stay due, and are caught up.
        runner = Runner(limit=1, prefetch_seconds=0, pause_on_shutdown=False)
        deployments = await self._deploy(runner, self._schedules)
        for name, deployment in deployments.items():
            unfinished = state.unfinished_runs(self._layout, name) > 0
            if not state.is_under_way(self._layout, name) and recover(
                deployment, unfinished=unfinished
            ):
                Log(name).note("A run was missed or cut short; catching up now.")
        self._was_up = True
        signal.signal(signal.SIGINT, runner.handle_sigterm)
        running = asyncio.create_task(runner.start())
        while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
            if runner.stopping:
                self._log.note("Stopping. A run under way gets up to 30 s to end.")
                break
            await self._follow_settings(runner)
        await running

    async def _follow_settings(self, runner: Runner) -> None:
        path = self._layout.settings
        try:
            written, self._written = self._written, path.read_bytes()
        except FileNotFoundError:  # an editor is replacing it
            return
        if written == self._written:
            return
        try:
            settings = load_settings(path)
            if settings.schedules != self._schedules:
                check_schedules(self._layout, settings)
                await self._deploy(runner, settings.schedules)
        except UsageError as error:
            self._log.warn(f"the change is not served: {error}")

    async def _deploy(self, runner: Runner, schedules: Schedules) -> dict[str, UUID]:
        crons = {name: _cron(name, schedule) for name, schedule in schedules.items()}
        deployments = {
            name: await runner.aadd_flow(
                scheduled_run,
                name=state.label(self._layout, name),
                schedule=cron,
                parameters={"project": str(self._layout.root), "schedule": name},
                tags=["copydesk", _tag(self._layout)],
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            for name, cron in crons.items()
        }
        withdraw_others(self._layout, deployments.values(), self._log)
        self._schedules = schedules
        self._show(schedules)
        return deployments


def withdraw_others(layout: Layout, kept: Iterable[UUID], log: Log) -> int:
    """Delete this project's other deployments, with their coming runs. Past runs stay."""
    ours, kept = DeploymentFilter(tags=DeploymentFilterTags(all_=[_tag(layout)])), set(kept)
    with get_client(sync_client=True) as client:
        gone = [d for d in client.read_deployments(deployment_filter=ours) if d.id not in kept]
        for deployment in gone:
            client.delete_deployment(deployment.id)
            log.note(f"Removed the deployment {deployment.name}.")
    return len(gone)


def _tag(layout: Layout) -> str:
    return f"copydesk-{state.project_id(layout)}"


def _cron(name: str, schedule: Schedule) -> Timetable:
    try:
        CronSchedule(cron=schedule.cron, timezone=schedule.timezone)
    except ValueError as error:  # Prefect knows fewer extensions than the settings do
        given = f"{schedule.cron!r} in {schedule.timezone!r}"
        remedy = "use numbers, names, lists, ranges and steps, and a zone such as Europe/Madrid"
        raise UsageError(f"Prefect does not take {given}; {remedy}", f"schedules.{name}") from error
    return Cron(schedule.cron, timezone=schedule.timezone)


def _refusal(error: httpx.HTTPStatusError) -> CopydeskError:
    status = error.response.status_code
    if status in (401, 403):
        remedy = "check PREFECT_API_KEY or PREFECT_API_AUTH_STRING"
        return UsageError(f"the Prefect server refuses the credentials ({status}); {remedy}")
    return CopydeskError(f"the Prefect server answered {status} to {error.request.url.path}")
