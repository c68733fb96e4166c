"""What the stages work with: the project's parts, one run, and whoever watches it."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from copydesk.cluster.protocol import Cluster
from copydesk.errors import EmbeddingUnavailable
from copydesk.ledger.history import MOVE
from copydesk.ledger.ledger import Ledger
from copydesk.records.layout import Layout
from copydesk.search.vector_index import VectorIndex
from copydesk.settings import Settings
from copydesk.wiki.edits.admit import follow_moves
from copydesk.wiki.store.catalog import update_catalog
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.outdated_index import cut_again, follow_language
from copydesk.wiki.store.wiki import Run, Wiki

if TYPE_CHECKING:
    from copydesk.models.embedding import Embedder

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 64  # a Prefect task costs as much as reading a few documents, so a task is a batch
_PASSAGES_PER_SLOT = 256  # several batches each, so that workers seldom wait for the last one


class Monitor(Protocol):
    def stage(self, name: str, total: int) -> AbstractContextManager[Callable[[], None]]:
        """Show the progress of `total` steps. Yields what to call after each, from any thread."""

    def note(self, message: str) -> None: ...

    def warn(self, message: str) -> None: ...


class LoggingMonitor:
    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Callable[[], None]]:
        logging.getLogger("copydesk").debug("%s: %d", name, total)
        yield lambda: None

    def note(self, message: str) -> None:
        logging.getLogger("copydesk").info("%s", message)

    def warn(self, message: str) -> None:
        logging.getLogger("copydesk").warning("%s", message)


class TaskRunner(Protocol):
    def __call__(self, name: str, work: Callable[[], Result]) -> Result: ...


@dataclass
class TaskLog:
    """What the task under way has done. Prefect is sent it, so it holds no document's words."""

    counts: Counter[str] = field(default_factory=Counter)
    failures: dict[str, str] = field(default_factory=dict)  # the kind of error, by source id

    def count(self, what: str, number: int = 1) -> None:
        self.counts[what] += number

    def fail(self, source_id: str, kind: str) -> None:
        self.failures[source_id] = kind

    def clear(self) -> None:
        self.counts.clear()
        self.failures.clear()


def run_inline(name: str, work: Callable[[], Result]) -> Result:
    return work()


def batches(items: Sequence[Item], size: int = BATCH) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


@dataclass
class Job:
    wiki: Wiki
    settings: Settings
    run: Run
    monitor: Monitor = field(default_factory=LoggingMonitor)
    task: TaskRunner = run_inline
    flow_run_id: str | None = None
    cluster: Cluster | None = None
    task_log: TaskLog = field(default_factory=TaskLog)

    @property
    def ledger(self) -> Ledger:
        return self.wiki.ledger

    @property
    def layout(self) -> Layout:
        return self.wiki.layout

    @property
    def charter_path(self) -> Path:
        """A project whose runs all name a --charter has none of its own, and keeps to that one."""
        last = None if self.layout.charter.exists() else self.ledger.figures.last_charter()
        return Path(self.layout.uri_of(last)) if last else self.layout.charter

    @cached_property
    def embedder(self) -> "Embedder":
        from copydesk.models.embedding import Embedder
        from copydesk.models.encoder import THREADS

        model = self.settings.models.embedding
        cache = self.layout.cache
        if self.cluster:
            from copydesk.cluster.embedder import ClusterEmbedder

            return ClusterEmbedder(self.cluster, model, cache, self.run.id, self.warn)
        # A server keeps one core for its readers.
        return Embedder(model, cache, max(THREADS - self.wiki.served.is_up(), 1))

    def warn(self, message: str) -> None:
        if message not in self.run.outcome.warnings:
            self.run.outcome.warnings.append(message)
            self.monitor.warn(message)

    def listing(self, work: Callable[[Change], None]) -> Callable[[Change], None]:
        """`work`, with index.md and log.md in the same commit.

        It is for a command that refuses to run twice, and so could not catch up after a kill.
        """

        def both(change: Change) -> None:
            work(change)
            change.flush()
            update_catalog(change, self.settings.wiki.index_tokens)

        return both

    def publish(self, *, embed: bool = True) -> None:
        """End a run that may have written: moved paths, index.md, log.md and the vectors."""
        wiki, budget = self.wiki, self.settings.wiki.index_tokens
        if self.ledger.pages.moved_sources():
            wiki.commit(Run(self.run.actor), MOVE, "a source's file has moved", follow_moves)
        wiki.commit(self.run, "catalog", "", lambda change: update_catalog(change, budget))
        self.task_log.count("pages changed", len(self.run.outcome.pages))
        if embed:
            self.embed_passages()

    def embed_passages(self, most: int | None = None) -> None:
        """Give new passages their vectors. An older release's index is rebuilt first, whole."""
        follow_language(self.wiki, self.charter_path, self.monitor.note)
        if self.ledger.database.meta("recut") != "due":
            self.embed_new_passages(most)
            if most is None:  # no question waits for this
                self.index_vectors()
            return
        self.monitor.note("Rebuilding the search index, once, for shorter passages.")
        pages = self.ledger.fulltext.cut_by_older_release()
        with self.monitor.stage("Cutting pages", len(pages)) as advance:
            cut_again(self.wiki, pages, advance)
        self.embed_new_passages(None)
        self.ledger.database.set_meta("recut", "done")
        self.index_vectors()

    def index_vectors(self) -> None:
        """Bring a large wiki's index on disk up to date. Other writers get in between its parts."""
        index = VectorIndex(self.ledger)
        while index.is_behind():
            with self.wiki.locked():
                index.advance()

    def embed_new_passages(self, most: int | None) -> None:
        waiting = self.ledger.fulltext.unembedded(self.settings.models.embedding)
        if not waiting:
            return
        from copydesk.search.hybrid import embed_passages

        if most is not None and len(waiting) > most:
            self.warn("some pages are searched by words alone until `copydesk reindex` has run")
        at_once = self.cluster.slots * _PASSAGES_PER_SLOT if self.cluster else BATCH
        try:
            with self.monitor.stage("Indexing", len(waiting[:most])) as advance:
                embed_passages(self.ledger, self.embedder, waiting[:most], advance, at_once)
        except EmbeddingUnavailable as error:
            self.warn(f"{error}; search goes by words alone until it can")
