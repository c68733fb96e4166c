"""index.md, log.md and the vectors, brought up to date when people pause.

That work grows with the wiki, so no decision waits for it. What a kill leaves undone, the next
command or the next desk does.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from copydesk.errors import CopydeskError
from copydesk.job import Job

_PAUSE_SECONDS = 15.0
_LONGEST_DELAY_SECONDS = 300.0
_PASSAGES_AT_ONCE = 16  # between two looks at whether the desk is closing


class Upkeep:
    def __init__(self, new_job: Callable[[], Job], warn: Callable[[str], None]) -> None:
        self._new_job, self._warn = new_job, warn
        self._changed = threading.Condition()
        self._first: float | None = None  # the first write that is not yet published
        self._due, self._closing = 0.0, False
        self._is_publishing = False

    @property
    def is_behind(self) -> bool:
        """Whether index.md has yet to follow a write of the desk's."""
        with self._changed:
            return self._first is not None or self._is_publishing

    def note_write(self) -> None:
        with self._changed:
            now = time.monotonic()
            self._first = self._first or now
            self._due = min(now + _PAUSE_SECONDS, self._first + _LONGEST_DELAY_SECONDS)
            self._changed.notify()

    def take_in_hand_edits(self) -> None:
        with self._reported():
            self._new_job().wiki.sync()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Publishes once more on the way out. The next question embeds what is left."""
        ledger = self._new_job().ledger
        if ledger.history.last_commit_id() > int(ledger.database.meta("logged") or 0):
            self.note_write()
        worker = threading.Thread(target=self._work, name="upkeep", daemon=True)
        worker.start()
        try:
            yield
        finally:
            with self._changed:
                self._closing = True
                self._changed.notify()
            worker.join()

    def _work(self) -> None:
        while self._await_pause():
            with self._reported():
                job = self._new_job()
                try:
                    job.publish(embed=False)
                finally:
                    self._is_publishing = False
                self._embed(job)

    def _await_pause(self) -> bool:
        """False once the desk is closing and nothing is left to publish."""
        with self._changed:
            while not self._closing and (self._first is None or time.monotonic() < self._due):
                self._changed.wait(self._first and self._due - time.monotonic())
            self._is_publishing = self._first is not None
            self._first = None
            return self._is_publishing

    def _embed(self, job: Job) -> None:
        from copydesk.search.hybrid import embed_passages

        waiting = job.ledger.fulltext.unembedded(job.settings.models.embedding)
        for start in range(0, len(waiting), _PASSAGES_AT_ONCE):
            if self._closing or self._first:  # people are at work again
                return
            batch = waiting[start : start + _PASSAGES_AT_ONCE]
            embed_passages(job.ledger, job.embedder, batch, lambda: None, len(batch))
        job.index_vectors()

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (CopydeskError, OSError) as error:
            self._warn(f"the wiki's index is not up to date: {error}")
