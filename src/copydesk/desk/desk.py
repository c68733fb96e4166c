"""The project as the desk's requests share it."""

import threading
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from copydesk.desk.background import Upkeep
from copydesk.desk.notices import Notices, Undoable
from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.pipeline.decide.late_draft import with_draft
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.topic_rulings import as_ruled
from copydesk.records.charter_file import CharterFile, load_charter
from copydesk.records.manifest import Entry
from copydesk.settings import Settings, load_settings
from copydesk.wiki.store.wiki import person
from copydesk.workspace import Workspace

_MOST_LATE_DRAFTS = 50


def _changed_at(path: Path) -> int:
    return path.stat().st_mtime_ns if path.is_file() else 0


def _upload_mb(settings: Settings) -> float:
    return min(settings.fetch.max_mb, settings.readers.max_file_mb)


class Desk:
    """One per application.

    A transaction or a lock is its thread's own, so it must end in the call that began it: routes
    are plain `def`s, and no dependency or streamed response holds either.
    """

    def __init__(
        self, workspace: Workspace, *, by: str | None = None, charter: Path | None = None
    ) -> None:
        layout = workspace.layout
        if not any(part.exists() for part in (layout.settings, layout.charter, layout.ledger)):
            raise UsageError("is not a copydesk project; run `copydesk init` there", layout.root)
        if charter:
            load_charter(charter)
        self.workspace = workspace
        self.layout = layout
        self.settings = workspace.settings
        self.monitor = workspace.monitor
        self.owner = person(by)
        self.wiki = self.quick_job().wiki
        self.ledger = self.wiki.ledger
        self.upload_mb = _upload_mb(self.settings)
        self._limits = (_changed_at(layout.settings), self.settings)
        self.notices = Notices()
        self.upkeep = Upkeep(self.quick_job, self.monitor.warn)
        self.proposing = threading.Lock()  # each run starts readers and loads a model
        # By the id of the undrafted proposal. They are kept nowhere else: a text may be sensitive.
        self._late_drafts: dict[str, Entry] = {}
        self._named_charter = charter
        self._charter: tuple[int, CharterFile | None] = (0, None)

    def job(self, actor: str | None = None) -> Job:
        """A new run, on the wiki with hand edits taken in."""
        return self.workspace.job(actor or self.owner)

    def quick_job(self, actor: str | None = None) -> Job:
        """A new run that does not scan the wiki first. A commit checks its own pages anyway."""
        return self.workspace.job(actor or self.owner, scan=False)

    def with_current_limits(self) -> Settings:
        """The settings, with `readers` and `fetch` as they now stand in copydesk.toml."""
        changed = _changed_at(self.layout.settings)
        if changed != self._limits[0]:
            now = load_settings(self.layout.settings)
            limits = {"readers": now.readers, "fetch": now.fetch}
            self._limits = (changed, self.settings.model_copy(update=limits))
            self.upload_mb = _upload_mb(now)
        return self._limits[1]

    @property
    def charter_path(self) -> Path:
        return self._named_charter or self.quick_job().charter_path

    def charter(self) -> CharterFile | None:
        """For what a page can do without."""
        changed = _changed_at(self.charter_path)
        if changed != self._charter[0]:
            try:
                self._charter = (changed, load_charter(self.charter_path))
            except UsageError as fault:
                self._charter = (changed, None)
                self.monitor.warn(str(fault))
        return self._charter[1]

    def draft(self, job: Job, entry: Entry) -> Entry:
        """Draft a waiting line for `as_shown` to give from now on. Raises `UsageError`."""
        charter = load_charter(self.charter_path).charter
        with self.proposing:
            drafted = with_draft(job, entry, charter, Options().chat(self.layout, self.settings))
            latest = [*self._late_drafts.items()][-_MOST_LATE_DRAFTS:]
            self._late_drafts = dict(latest) | {entry.proposal_id: drafted}
        return drafted

    def as_shown(self, entry: Entry) -> Entry:
        """A waiting line with the draft made of it here, and its topics as they have been ruled."""
        entry = self._late_drafts.get(entry.proposal_id, entry)
        if entry.applied == "admit":
            return entry
        return as_ruled(self.ledger, entry)

    def line_of(self, source_id: str) -> Entry | None:
        entry = self.ledger.worklist.entry(source_id)
        return entry and self.as_shown(entry)

    def note_deed(self, job: Job, deed: Undoable) -> None:
        self.notices.keep_deed(job.run.actor, deed)
        self.upkeep.note_write()


def desk_of(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


def _job_of(request: Request) -> Job:
    return desk_of(request).job(request.state.actor)


def _quick_job_of(request: Request) -> Job:
    return desk_of(request).quick_job(request.state.actor)


# A route asks for these by annotation: `def page(request: Request, job: CurrentJob)`.
CurrentDesk = Annotated[Desk, Depends(desk_of)]
CurrentJob = Annotated[Job, Depends(_job_of)]
QuickJob = Annotated[Job, Depends(_quick_job_of)]
