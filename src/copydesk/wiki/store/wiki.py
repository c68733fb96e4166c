"""The wiki as a store, and the one function through which it is written.

A commit stages its files, records them in the ledger together with everything else that it
changes, and then renames them into place. A crash before the ledger's transaction ends leaves
nothing; after it, whoever opens the project next finishes the renames.
"""

import datetime
import errno
import getpass
import secrets
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from filelock import FileLock

from copydesk.errors import StoreError
from copydesk.ledger.history import HAND_EDIT
from copydesk.ledger.journal import FileWrite
from copydesk.ledger.ledger import Ledger
from copydesk.prose.escaping import printable
from copydesk.records.layout import Layout
from copydesk.records.reports import Outcome
from copydesk.redaction.gate import redacted
from copydesk.settings import WikiSettings
from copydesk.wiki.store.change import Change, OutOfDate
from copydesk.wiki.store.folder import Folder, checksum
from copydesk.wiki.store.hand_edits import take_in_hand_edits
from copydesk.wiki.store.indexing import index_successions
from copydesk.wiki.store.sign import Sign
from copydesk.wiki.store.unreadable import Fault, UnreadablePage, changed_pages, purged_on

Result = TypeVar("Result")

_ATTEMPTS = 5
_SCAN_SHARE = 0.05  # of a long-lived process's time, at most, goes to looking for hand edits
_QUICK_SCAN_SECONDS = 0.002


def now() -> str:
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def person(name: str | None = None) -> str:
    """An OKF actor. With no name, whoever runs the command."""
    try:
        name = name or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        name = "unknown"
    return "human:" + printable(" ".join(name.split())).removeprefix("human:")


def _new_outcome() -> Outcome:
    return Outcome(
        run_id=f"r-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"
    )


@dataclass
class Run:
    """The commits that one command makes, which `undo` takes back together."""

    actor: str
    outcome: Outcome = field(default_factory=_new_outcome)

    @property
    def id(self) -> str:
        return self.outcome.run_id


class Wiki:
    def __init__(
        self, layout: Layout, ledger: Ledger, settings: WikiSettings, warn: Callable[[str], None]
    ) -> None:
        self.warn = warn
        self.layout, self.ledger, self.settings = layout, ledger, settings
        self.folder = Folder(layout.wiki)
        self._lock = FileLock(layout.state / "write.lock")
        self.sweep = Sign(layout.state / "sweep.lock")  # up while many documents are applied
        self.served = Sign(layout.state / "serve.lock")  # up while a server runs
        self._next_scan = 0.0
        self._unread: dict[str, Fault] = {}  # the pages that are not taken in
        self._unread_stamps: dict[str, str] = {}

    def commit(
        self,
        run: Run,
        action: str,
        summary: str,
        work: Callable[[Change], Result],
        source_id: str | None = None,
    ) -> Result:
        """Do `work` on the pages and the ledger, whole or not at all."""
        with self.locked():
            for _ in range(_ATTEMPTS):
                try:
                    return self._commit(run, action, summary, work, source_id)
                except OutOfDate as stale:
                    unsettled = stale.page
                self._read_again(unsettled)
        raise StoreError(f"wiki/{unsettled}.md keeps changing; run the command again")

    def rehearse(
        self, work: Callable[[Change], None], *, thorough: bool = True
    ) -> list[tuple[str, str, str]]:
        """The pages that `work` would change, before and after. Nothing is kept.

        Unless `thorough`, hand edits are looked for only if one is in the way, as in a commit.
        """
        if thorough:
            self.sync(thorough=True)
        with self.ledger.transaction(keep=False):
            commit = self.ledger.history.add_commit("", now(), "", "rehearsal", "", None)
            change = Change(self.ledger, self.folder, commit)
            change.is_rehearsal = True
            try:
                work(change)
                return change.differences()
            except OutOfDate as stale:
                unsettled = stale.page
        self._read_again(unsettled)
        if thorough:
            raise StoreError(f"wiki/{unsettled}.md is changing; run the command again")
        return self.rehearse(work)

    def sync(self, *, thorough: bool = False) -> None:
        """Finish what a crash left, and take in hand edits.

        A large wiki is not scanned anew for each query, nor any while a sweep is applied, unless
        `thorough`. A commit checks the pages that it touches in any case.
        """
        started = time.monotonic()
        finished = self.ledger.journal.is_empty()
        if finished and not thorough and started < self._next_scan:
            return
        if not thorough and self.sweep.is_up():
            return
        if self.ledger.database.meta("successions") == "unread":
            with self.ledger.transaction():
                index_successions(self.ledger)
        unread = self._unread_stamps
        seen = checksum(self.ledger.pages.each_stamp(unread)) + checksum(unread.items())
        unchanged = finished and self.folder.scan(checksum) == seen
        took = time.monotonic() - started
        self._next_scan = started + took / _SCAN_SHARE if took > _QUICK_SCAN_SECONDS else 0.0
        if not unchanged and (thorough or not self.sweep.is_up()):
            with self.locked():
                self._take_in(self.ledger.erasure.purged_sources())

    def take_in_purged(self) -> list[str]:
        """Sync, with any purged text that has come back, and return the sources of that.

        Hold the lock from here until they are purged again.
        """
        purged = self.ledger.erasure.purged_sources()
        changed = changed_pages(self.ledger, self.folder, self.folder.stamps())
        returned = {source_id for page, _ in changed for source_id in purged_on(page, purged)}
        self._take_in(purged=())
        return sorted(returned)

    def _take_in(self, purged: Collection[str]) -> None:
        run, stamps = Run("human:unknown"), self.folder.stamps()
        work = partial(take_in_hand_edits, layout=self.layout, stamps=stamps, purged=purged)
        faults = self._commit(run, HAND_EDIT, "edited outside copydesk", work)
        news = [page for page, fault in faults.items() if self._unread.get(page) != fault]
        self._unread = faults
        self._unread_stamps = {page: stamps[page] for page in faults}
        for warning in [*run.outcome.warnings, *map(self._why_unread, news)]:
            self.warn(warning)

    def _read_again(self, page: str) -> None:
        """Take in a page that is not as the ledger has it, or raise `UnreadablePage`."""
        self.ledger.pages.set_stamp(page, "")
        with self.locked():
            self._take_in(self.ledger.erasure.purged_sources())
        if page in self._unread:
            raise UnreadablePage(self._why_unread(page))

    def _why_unread(self, page: str) -> str:
        return f"wiki/{page}.md is not read or written: {self._unread[page].message}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer, with nothing left over from the last one."""
        try:
            with self._lock:
                if self._lock.lock_counter == 1:
                    self.finish_writes()
                yield
        except OSError as error:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            remedy = "free some disk space" if full else f"check {error.filename or 'wiki/'}"
            raise StoreError(
                f"the wiki cannot be written ({error.strerror}): {remedy}"
                " and run the command again; nothing is lost"
            ) from error

    def finish_writes(self) -> None:
        self.folder.clear_staging()
        if writes := self.ledger.journal.unfinished():
            self.folder.stage(writes)
            self._install(writes)

    def _commit(
        self,
        run: Run,
        action: str,
        summary: str,
        work: Callable[[Change], Result],
        source_id: str | None = None,
    ) -> Result:
        ledger = self.ledger
        try:
            with ledger.transaction():
                commit = ledger.history.add_commit(
                    run.id, now(), run.actor, action, redacted(summary), source_id
                )
                change = Change(ledger, self.folder, commit)
                result = work(change)
                if writes := change.finish():
                    self.folder.stage(writes)
                    ledger.journal.record(writes)
                if not change.is_event:
                    ledger.history.drop_commit(commit.id)
            if writes:
                self._install(writes)
        finally:
            self.folder.clear_staging()
        outcome = run.outcome
        outcome.pages = list(dict.fromkeys(outcome.pages + ledger.history.pages_of(commit.id)))
        outcome.conflicts = list(dict.fromkeys(outcome.conflicts + change.raised))
        outcome.warnings += change.warnings
        outcome.failures += change.failures
        return result

    def _install(self, writes: list[FileWrite]) -> None:
        stamps = self.folder.install(writes)
        with self.ledger.transaction():
            for path, stamp in stamps.items():
                self.ledger.pages.set_stamp(path.removesuffix(".md"), stamp)
            self.ledger.journal.clear()
        self.folder.clear_staging()
