"""Recognise each source, read what is new or changed, and pass over what is decided."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from copydesk.ledger.sources import SourceRow
from copydesk.pipeline.copies import is_gone, is_original, twins_of
from copydesk.pipeline.job import BATCH, Job
from copydesk.pipeline.lines import Line
from copydesk.pipeline.reading import Reading, Request, reading
from copydesk.readers.registry import fingerprint
from copydesk.records.document import Document, Failure
from copydesk.records.edit import short_id
from copydesk.records.layout import is_local
from copydesk.records.manifest import Counts
from copydesk.sources.files import path_text
from copydesk.sources.source import Source


class Intake:
    def __init__(self, job: Job, limit: int | None, *, force: bool) -> None:
        self._limit = limit or sys.maxsize
        self._job, self._sources, self._force = job, job.ledger.sources, force
        self._readers = fingerprint(job.settings.readers)
        self._seen: set[str] = set()
        self.lines: list[Line] = []
        self.counts = Counts()

    def take(self, sources: Sequence[Source]) -> bool:
        """Returns whether every source never seen was read, so that none can be a moved file."""
        unseen = len(sources)
        if self._limit < len(sources):
            turns = {source.uri: self._turn(source) for source in sources}
            sources = sorted(sources, key=lambda source: turns[source.uri])
            unseen = sum(turn[0] == 0 for turn in turns.values())
        self.counts.deferred = len(sources)
        stage = self._job.monitor.stage("Reading", len(sources))
        with stage as advance, reading(self._job.settings) as read:
            while self.counts.deferred and (room := self._limit - len(self.lines)):
                start = len(sources) - self.counts.deferred
                size = min(BATCH, room) if start < unseen else BATCH  # known ones are cheap
                requests = [self._request(source) for source in sources[start : start + size]]
                self._job.task("read", partial(self._take_batch, read, requests, advance))
        return len(sources) - self.counts.deferred >= unseen

    def _turn(self, source: Source) -> tuple[int, int]:
        """Under a limit: the unseen, the decided, then those that wait or failed; oldest first."""
        known, proposals = self._known(source.uri), self._job.ledger.proposals
        if known is None or (not (issued := proposals.last_issued(known.id)) and not known.failure):
            return 0, 0
        return (3 if known.failure else 2 if proposals.waiting(known.id) else 1), issued

    def note_missing(self, folders: Sequence[Path], *, recursive: bool) -> None:
        """A file that has left a swept folder is put to a person, never removed unasked."""
        for folder in folders:
            prefix = os.path.join(path_text(folder), "")  # noqa: PTH118 - keeps the separator
            for source in self._under(prefix):
                in_reach = recursive or os.sep not in source.uri.removeprefix(prefix)
                if source.id in self._seen or not in_reach or not is_gone(source.uri):
                    continue
                self._seen.add(source.id)
                held = self._sources.version(source.standing.held_version)
                if held and not source.standing.kept_missing:
                    line = _missing(Line.about(source, held.file_hash, "missing"))
                    copies = (
                        twin.uri
                        for twin in twins_of(self._sources, source)
                        if not is_gone(twin.uri)
                    )
                    line.entry.warnings = [f"{uri} has the same text" for uri in copies]
                    self.lines.append(line)
                elif source.failure or self._job.ledger.proposals.waiting(source.id):
                    self._job.ledger.proposals.dequeue(source.id, keep_audit=True)
                    self._sources.set_failure(source.id, None, None)

    def _under(self, prefix: str) -> Iterator[SourceRow]:
        """Also those whose absolute path is from before the project moved."""
        layout = self._job.layout
        key = layout.key_of(prefix)
        for source in self._sources.under(prefix, "" if key == "." else f"{key}/"):
            if source.uri.startswith(prefix):
                yield source
            elif (uri := layout.uri_of(source.key)).startswith(prefix):
                self._sources.move(source.id, source.key, uri)
                yield self._sources[source.id]

    def _known(self, uri: str) -> SourceRow | None:
        return self._sources.at(self._job.layout.key_of(uri), uri)

    def _request(self, source: Source) -> Request:
        known = None if self._force else self._known(source.uri)
        if known and known.failure_basis:
            file_hash, _, readers = known.failure_basis.partition(" ")
            return (
                Request(source, known.validators, file_hash)
                if readers == self._readers
                else Request(source)
            )
        version = self._sources.version(known.version) if known else None
        return (
            Request(source, known.validators, version.file_hash)
            if known and version
            else Request(source)
        )

    def _take_batch(
        self,
        read: Callable[[Sequence[Request]], Iterator[Reading]],
        requests: Sequence[Request],
        advance: Callable[[], None],
    ) -> None:
        done: list[Reading] = []
        try:
            for result in read(requests):
                done.append(result)
                advance()
        finally:  # so that Ctrl-C keeps what was read
            with self._job.ledger.transaction():
                for result in done:
                    if len(self.lines) < self._limit:
                        self._record(result)
                        self.counts.deferred -= 1

    def _record(self, result: Reading) -> None:
        origin, document = result.request.source, result.document
        asked_again = self._force and origin.named
        if document and not asked_again and self._sources.is_purged(document.text_hash):
            self.counts.unchanged += 1
            return
        source = self._recognise(origin.uri, document, unhide=bool(document or result.failure))
        self._seen.add(source.id)
        if source.uri and source.validators != result.validators:
            self._sources.set_validators(source.id, result.validators)
        if result.failure:
            self._record_failure(source, result, result.failure)
        elif document is None and source.failure_basis:
            self.counts.known_failures += 1
        else:
            if source.failure:
                self._sources.set_failure(source.id, None, None)
            if source.standing.kept_missing:
                back = source.standing.model_copy(update={"kept_missing": False})
                self._sources.set_standing(source.id, back)
            if document and result.file_hash:
                version = self._sources.add_version(
                    source.id, result.file_hash, document.text_hash, document
                )
                if version != source.version:  # a newer version replaces a pending one
                    self._job.ledger.proposals.dequeue(source.id)
            self._pass_on(self._sources[source.id], result.file_hash, asked_again)

    def _recognise(self, uri: str, document: Document | None, *, unhide: bool) -> SourceRow:
        key, source = self._job.layout.key_of(uri), self._known(uri)
        if source and source.id in self._seen and source.key != key:
            source = None  # its old absolute path, which now is another file's
        if source is None and document and is_local(uri):
            twins = self._sources.with_content(document.text_hash)
            left = [twin for twin in twins if twin.id not in self._seen and self._has_left(twin)]
            source = min(left, key=lambda twin: twin.standing.held_version is None, default=None)
        if source is None:
            return self._sources.add(key, uri)
        if (source.key, source.uri) != (key, uri) and (source.uri or unhide):
            self._sources.move(source.id, key, uri)
            return self._sources[source.id]
        return source

    def _has_left(self, source: SourceRow) -> bool:
        return is_gone(source.uri) and is_gone(self._job.layout.uri_of(source.key))

    def _has_lost_its_original(self, source: SourceRow) -> bool:
        is_copy = source.standing.duplicate and bool(source.uri)
        return is_copy and not any(map(is_original, twins_of(self._sources, source)))

    def _record_failure(self, source: SourceRow, result: Reading, failure: Failure) -> None:
        content = result.file_hash or short_id("unread", failure.message)
        basis = None if failure.is_passing else f"{content} {self._readers}"
        if basis and basis == source.failure_basis and not self._force:
            self.counts.known_failures += 1  # refused before its bytes were read, as before
            return
        self._sources.set_failure(source.id, failure, basis)
        if failure.is_passing:
            self._sources.set_validators(source.id, {})
        else:
            self._job.ledger.proposals.dequeue(source.id, keep_audit=True)
        tolerated = failure.kind == "unsupported" and not result.request.source.named
        line = Line.about(source, result.file_hash, "changed" if source.standing.state else "new")
        self.lines.append(line.fail(failure, fails_run=not tolerated))

    def _pass_on(self, source: SourceRow, file_hash: str | None, asked_again: bool) -> None:
        standing = source.standing
        turned_away = standing.state != "admitted" and (asked_again or not standing.by_person)
        if not standing.covers(source.version):
            self.lines.append(
                Line.about(source, file_hash, "changed" if standing.decided_version else "new")
            )
        elif (
            standing.state == "admitted"
            and standing.held_version == source.version
            and not standing.drafted
        ):
            self.lines.append(Line.about(source, file_hash, "changed"))
        elif (self._force and turned_away) or self._has_lost_its_original(source):
            self.lines.append(Line.about(source, file_hash))
        else:
            self.counts.unchanged += 1
            waiting = self._job.ledger.proposals.waiting(source.id)
            if waiting and waiting.entry.change != "new":  # the file is back as it was decided
                self._job.ledger.proposals.dequeue(source.id)


def _missing(line: Line) -> Line:
    entry = line.entry
    entry.proposed_action, entry.needs_review, entry.tier = "discard", True, "rules"
    entry.decision_source = "heuristic"
    entry.reason = "missing: the file is gone from its folder; discard retracts it, admit keeps it"
    line.priority, line.is_complete = 1.5, True
    return line
