"""The one opened project, through which the Python API, the terminal, the desk and agents work."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from copydesk.errors import UsageError
from copydesk.job import Job, LoggingMonitor, Monitor
from copydesk.ledger.ledger import Ledger
from copydesk.operations.init import scaffold
from copydesk.records.layout import Layout
from copydesk.records.reports import RunReport
from copydesk.settings import Settings, load_settings
from copydesk.wiki.store.wiki import Run, Wiki

if TYPE_CHECKING:
    from copydesk.pipeline.modes import Reviewer
    from copydesk.pipeline.propose.options import Options
    from copydesk.pipeline.propose.stages import IngestPlan
    from copydesk.records.answers import Answer
    from copydesk.search.hybrid import Search

EMBEDDED_PER_QUERY = 300  # passages
AUTO = "process:auto"  # the actor of what --auto applies


class Workspace:
    """Threads may share it, because the wiki's connections and its lock are each thread's own."""

    def __init__(
        self, layout: Layout, settings: Settings | None = None, monitor: Monitor | None = None
    ) -> None:
        if (encoding := sys.getfilesystemencoding()) != "utf-8":  # pages would look deleted
            raise UsageError(
                f"page names are UTF-8, but this locale names files in {encoding}; "
                "run Python with PYTHONUTF8=1"
            )
        self.layout = layout
        self.settings = settings or load_settings(layout.settings)
        self.monitor = monitor or LoggingMonitor()
        self._opened: Wiki | None = None
        self._search: tuple[Job, Search] | None = None
        self._search_lock = threading.Lock()

    def wiki(self, *, scan: bool = True, thorough: bool = False) -> Wiki:
        """The wiki, with hand edits taken in if `scan`. Looking creates no project."""
        if self._opened is None or self._opened.ledger.database.path is None:
            layout = self.layout
            stored = layout.state.is_dir() or layout.wiki.is_dir()
            if stored:
                layout.state.mkdir(exist_ok=True)
            is_read_only = stored and not os.access(layout.state, os.W_OK)
            ledger = Ledger(layout.ledger if stored else None, read_only=is_read_only)
            self._opened = Wiki(layout, ledger, self.settings.wiki, self.monitor.warn)
        if scan:
            self._opened.sync(thorough=thorough)
        return self._opened

    def job(self, actor: str, *, writing: bool = True, scan: bool = True) -> Job:
        """A new run. One that is `writing` makes the project first, should there be none."""
        if writing and not self.layout.ledger.exists():
            scaffold(self.layout)
        return Job(self.wiki(scan=scan), self.settings, Run(actor), self.monitor)

    def ingest(
        self,
        actor: str,
        plan: "IngestPlan | None",
        mode: str,
        options: "Options",
        reviewer: "Reviewer | None",
    ) -> RunReport:
        """Propose what the plan names, and decide it in the way that `mode` or `reviewer` says."""
        from copydesk.pipeline import modes

        manifest = options.manifest
        if reviewer:
            ask = partial(modes.interactive, sweep=plan, options=options, reviewer=reviewer)
            return self.run(actor, "interactive", ask)
        if plan is None:
            raise UsageError("name at least one file, folder or URL to ingest")
        if mode == "auto":
            auto = partial(modes.auto, sweep=plan, manifest=manifest, audit_rate=options.audit_rate)
            return self.run(AUTO, mode, auto)
        return self.run(actor, mode, partial(modes.dry_run, sweep=plan, manifest=manifest))

    def run(self, actor: str, mode: str, body: Callable[[Job], RunReport]) -> RunReport:
        """Do a run of the pipeline, on Prefect or in this process."""
        from copydesk.flows import engine

        return engine.run(self.job(actor), mode, body)

    def ask(
        self,
        job: Job,
        question: str,
        *,
        ns: str | None = None,
        model: str | None = None,
        max_words: int = 150,
        save: bool = False,
    ) -> "Answer":
        """Answer a question. With `save`, also put the answer in the review queue."""
        from copydesk.operations.ask import Asking

        asking = Asking(job, question, model=model, max_words=max_words)
        answer = asking.answer(self.searching(EMBEDDED_PER_QUERY), ns)
        if save and answer.answered:
            from copydesk.operations.save_answer import save_answer

            answer.manifest = save_answer(job, asking.question, asking.shown)
        return answer

    @contextmanager
    def searching(self, embed_at_most: int | None) -> Iterator["tuple[Job, Search]"]:
        """The model and the vectors, kept between questions and lent to one at a time.

        New passages are embedded first, but so few that a large pull keeps no question waiting.
        While a sweep is applied, its passages are found by their words alone.
        """
        from copydesk.search.hybrid import Search

        with self._search_lock:
            wiki = self.wiki()
            if self._search is None or self._search[0].wiki is not wiki:
                job = Job(wiki, self.settings, Run(AUTO), self.monitor)
                self._search = job, Search(wiki.ledger, lambda: job.embedder, job.warn)
            self._search[0].run.outcome.warnings = []
            self._search[1].keeps_vectors = is_swept = wiki.sweep.is_up()
            if embed_at_most and not is_swept:
                self._search[0].embed_passages(most=embed_at_most)
            yield self._search
