"""A push to a server, or a pull from it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from copydesk.errors import ServerUnavailable, UsageError
from copydesk.job import Job, batches
from copydesk.ledger.synced import Shared
from copydesk.operations.sync.pairing import pair_up, renamed
from copydesk.operations.sync.plan import Planner, Side
from copydesk.operations.sync.snapshot import shared_row, snapshot_of
from copydesk.operations.sync.steps import PULL, apply_steps, check_step
from copydesk.records.actors import is_agent
from copydesk.records.sync import (
    MEMORIES,
    MOST_STEPS,
    Applied,
    Item,
    ServerSnapshot,
    Snapshot,
    Step,
    SyncChange,
    SyncConflict,
    SyncReport,
)
from copydesk.remote.client import Client
from copydesk.settings import Settings


def client_for(settings: Settings) -> Client:
    if not settings.server.url:
        table = f"env.{settings.environment}.server" if settings.environment else "server"
        raise UsageError(
            f'no server is named; put url = "https://…" under [{table}] in copydesk.toml, or choose'
            " an environment that has one with --env"
        )
    return Client(settings.server.url)


class Exchange:
    """It works with the server's ids for memories, and reports with this wiki's."""

    def __init__(self, job: Job, client: Client) -> None:
        self._job = job
        self._client = client
        self._synced = job.ledger.synced
        local = snapshot_of(job)
        named = {page for item in local.items for page in item.pages}
        self._remote = client.post(
            "/sync/snapshot",
            ServerSnapshot,
            since=self._synced.position(client.url),
            pages=sorted(page for page in named if not page.startswith(MEMORIES)),
        )
        self._shared = self._synced.shared(client.url) if self._remote.continues else {}
        earlier = {key: shared.page for key, shared in self._shared.items() if shared.page}
        self._to_local = pair_up(_memories(local), _memories(self._remote), earlier)
        self._to_remote = {ours: theirs for theirs, ours in self._to_local.items()}
        self._here = Side(
            (renamed(item, self._to_remote) for item in local.items),
            {self._to_remote[page]: digest for page, digest in local.hashes.items()},
            lambda page: shared_row(job.ledger, page) is not None,
        )
        missing = set(self._remote.missing)
        self._there = Side(self._remote.items, self._remote.hashes, lambda p: p not in missing)

    def run(
        self,
        direction: Literal["push", "pull"],
        *,
        dry_run: bool,
        force: Collection[str],
        include_own: bool = True,
    ) -> SyncReport:
        if force and is_agent(self._job.run.actor):
            raise UsageError("--force replaces somebody's text, so it is for a person to run")
        sides = (self._here, self._there) if direction == "push" else (self._there, self._here)
        plan = Planner(
            *sides,
            {key: shared.mark for key, shared in self._shared.items()},
            forced={self._remote_id(page) for page in force},
            leave_out=None if include_own else self._remote.you,
        ).plan()
        report = SyncReport(
            direction=direction,
            server=self._client.url,
            environment=self._job.settings.environment,
            dry_run=dry_run,
            conflicts=[*map(self._conflict, plan.conflicts)],
            own=[*map(self._as_local, plan.own)],
            without_page=[*map(self._as_local, plan.without_page)],
        )
        if not self._remote.continues:
            self._job.warn(
                f"{self._client.url} was restored or replaced since the last sync, so both sides"
                " are compared afresh and nothing is deleted"
            )
        steps = [step for step in plan.steps if self._passes(step, report)]
        if dry_run:
            report.changes = [*map(self._change, steps)]
        else:
            if not self._remote.continues:
                self._synced.forget(self._client.url)
            self._save(plan.agreed, self._remote.position)
            # Even a push of nothing is sent, so that a token that may not write is told so.
            for batch in batches(steps, MOST_STEPS) if steps else [[]]:
                self._apply(batch, report)
        report.warnings = self._job.run.outcome.warnings
        return report

    def _apply(self, steps: Sequence[Step], report: SyncReport) -> None:
        if report.direction == "push":
            applied = self._client.post("/sync/steps", Applied, steps=steps)
            if len(applied.refusals) != len(steps):
                raise ServerUnavailable(f"{self._client.url} did not answer for every change")
            position = applied.position
        else:
            here = [s.model_copy(update={"item": self._as_local(s.item)}) for s in steps]
            applied = apply_steps(self._job, here, PULL)
            position = self._remote.position
            report.run_id = self._job.run.id if self._job.run.outcome.pages else None
        for warning in list(applied.warnings):
            self._job.warn(warning)
        marks = {}
        for step, refusal in zip(steps, applied.refusals, strict=True):
            if refusal:
                self._fail(step, refusal, report)
            else:
                marks[step.item.key] = None if step.action == "remove" else step.item.mark
                report.changes.append(self._change(step))
        self._save(marks, position, report.run_id)

    def _save(
        self, marks: Mapping[str, str | None], position: str, run_id: str | None = None
    ) -> None:
        news = {}
        for key, mark in marks.items():
            shared = Shared(mark, self._to_local.get(key)) if mark else None
            if shared != self._shared.get(key):
                news[key] = shared
        self._synced.save(self._client.url, position, news, run_id)
        self._shared = self._synced.shared(self._client.url)

    def _passes(self, step: Step, report: SyncReport) -> bool:
        try:
            check_step(step)
        except UsageError as error:
            self._fail(step, str(error), report)
            return False
        return True

    def _fail(self, step: Step, cause: str, report: SyncReport) -> None:
        item = self._as_local(step.item)
        what = item.page if item.kind == "memory" else f"a {item.kind} on {item.page}"
        report.failures.append(f"{what}: {cause}")

    def _remote_id(self, given: str) -> str:
        page = given.strip().removeprefix("wiki/").removesuffix(".md")
        if page not in self._to_remote:
            raise UsageError(f"neither side has a memory {given!r}; give its id, as memories/NAME")
        return self._to_remote[page]

    def _as_local(self, item: Item) -> Item:
        return renamed(item, self._to_local)

    def _change(self, step: Step) -> SyncChange:
        return SyncChange(action=step.action, item=self._as_local(step.item))

    def _conflict(self, page: str) -> SyncConflict:
        local, server = (side.items.get(page) for side in (self._here, self._there))
        return SyncConflict(
            page=self._to_local[page],
            local=local and self._as_local(local),
            server=server and self._as_local(server),
        )


def _memories(snapshot: Snapshot) -> dict[str, Item]:
    return {item.page: item for item in snapshot.items if item.kind == "memory"}
