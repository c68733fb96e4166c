"""The project as the desk's requests share it."""

from typing import Annotated

from fastapi import Depends, Request

from copydesk.errors import UsageError
from copydesk.ledger.ledger import Ledger
from copydesk.pipeline.job import Job, LoggingMonitor, Monitor
from copydesk.pipeline.scaffold import scaffold
from copydesk.records.layout import Layout
from copydesk.settings import Settings, load_settings
from copydesk.wiki.store import Run, Wiki, person


class Desk:
    """One per application.

    Threads may share the wiki, because its connections and its lock are each thread's own. A
    transaction or a lock must therefore end in the call that began it: routes are plain `def`s,
    and no dependency or streamed response holds either.
    """

    def __init__(
        self,
        layout: Layout,
        settings: Settings | None = None,
        *,
        by: str | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        if not any(part.exists() for part in (layout.settings, layout.charter, layout.ledger)):
            raise UsageError("is not a copydesk project; run `copydesk init` there", layout.root)
        if not layout.ledger.exists():
            scaffold(layout)
        self.layout, self.settings = layout, settings or load_settings(layout.settings)
        self.owner, self.monitor = person(by), monitor or LoggingMonitor()
        self.ledger = Ledger(layout.ledger)
        self.wiki = Wiki(layout, self.ledger, self.settings.wiki, self.monitor.warn)

    def job(self, actor: str | None = None) -> Job:
        """A new run, on the wiki with hand edits taken in."""
        self.wiki.sync()
        return Job(self.wiki, self.settings, Run(actor or self.owner), self.monitor)


def desk_of(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


def _job_of(request: Request) -> Job:
    return desk_of(request).job(request.state.actor)


# A route asks for these by annotation: `def page(request: Request, job: CurrentJob)`.
CurrentDesk = Annotated[Desk, Depends(desk_of)]
CurrentJob = Annotated[Job, Depends(_job_of)]
