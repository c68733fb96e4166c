"""Recognise each source, read what is new or changed, and pass over what is decided."""

import sys
from collections.abc import Sequence

from copydesk.job import Job
from copydesk.ledger.sources import SourceRow
from copydesk.pipeline.propose.candidate import Candidate, record_line
from copydesk.pipeline.propose.duplicates import is_gone, is_original, is_respelled, twins_of
from copydesk.pipeline.propose.read import Reading, Request
from copydesk.pipeline.propose.renamed import find_renames
from copydesk.pipeline.propose.rulebook import Rulebook
from copydesk.readers.registry import fingerprint
from copydesk.records.charter import ActionRule
from copydesk.records.document import Failure
from copydesk.records.edit import short_id
from copydesk.records.layout import is_local
from copydesk.records.manifest import Counts
from copydesk.settings import ReaderSettings
from copydesk.sources.files import FileSource
from copydesk.sources.source import Source

_READ_BY = "read_by"  # among a source's validators: the readers that gave its latest text


class Intake:
    def __init__(
        self,
        job: Job,
        limit: int | None,
        basis: str,
        rules: Sequence[ActionRule] = (),
        *,
        force: bool,
        mirrors: bool = False,
    ) -> None:
        self.rulebook = Rulebook(() if mirrors else rules, job.ledger.sources)
        self.mirrors = mirrors  # so that what triage has turned away is proposed again
        self._limit, self._basis = limit or sys.maxsize, basis
        self._job, self._sources, self.force = job, job.ledger.sources, force
        self._readers = fingerprint(job.settings.readers)
        # Limits decide whether a file can be read, but not what it then says.
        self._read_by = fingerprint(ReaderSettings(prefer=job.settings.readers.prefer))
        self._seen: set[str] = set()
        self._missing = 0
        self.lines: list[Candidate] = []
        self.counts = Counts()

    @property
    def room(self) -> int:
        """How many more documents the run may take. Missing ones cost nothing and do not count."""
        return max(self._limit - len(self.lines) + self._missing, 0)

    def has_seen(self, source: SourceRow) -> bool:
        return source.id in self._seen

    def known(self, uri: str, key: str | None = None) -> SourceRow | None:
        """A source that has a key of its own is known by nothing else."""
        if key:
            return self._sources.at(key, None)
        return self._sources.at(self._job.layout.key_of(uri), uri)

    def awaits_person(self, source: SourceRow) -> bool:
        """Whether it is in the queue, where judging it again would change nothing."""
        waiting = self._job.ledger.proposals.waiting(source.id)
        if waiting is None or waiting.entry.is_confident or self.force:
            return False
        return waiting.basis == self._basis and waiting.entry.change != "missing"

    def note_missing(self, source: SourceRow, cause: str) -> None:
        """What has left its place is put to a person, never removed unasked."""
        self._see(source)
        self._sources.set_validators(source.id, {})
        self._sources.set_failure(source.id, None, None)
        held = self._sources.version(source.standing.held_version)
        if held is None or source.standing.kept_missing:
            self._job.ledger.proposals.dequeue(source.id, keep_audit=True)
            return
        line = Candidate.about(source, held.file_hash, "missing")
        entry, line.priority, line.is_complete = line.entry, 1.5, True
        entry.proposed_action, entry.needs_review, entry.tier = "discard", True, "rules"
        entry.decision_source = "heuristic"
        entry.reason = f"missing: {cause}; discard retracts it, admit keeps it"
        copies = (twin.uri for twin in twins_of(self._sources, source) if not is_gone(twin.uri))
        entry.warnings = [f"{uri} has the same text" for uri in copies]
        self.lines.append(line)
        self._missing += 1
        # At once, since a sweep's watermark moves on and the run may be killed before its end.
        record_line(self._job, line, self._basis, self._job.ledger.history.last_commit_id())

    def follow_renames(self, gone: Sequence[SourceRow]) -> None:
        """Where a new file is much like a source that is gone, make it that source's change."""
        held = [s for s in gone if s.standing.held_version and not s.standing.kept_missing]
        new = {line.source.id: line for line in self.lines if held and self._is_unknown(line)}
        if not new:
            return
        for found in find_renames(self._sources, held, (line.source for line in new.values())):
            line = new[found.new.id]
            renamed = {"renamed_from": found.old.key, "rename_is_guess": not found.is_sure}
            with self._job.ledger.transaction():
                self._sources.replace_by(found.old.id, found.new)
                self._sources.set_standing(
                    found.old.id, found.old.standing.model_copy(update=renamed)
                )
                self._job.ledger.proposals.dequeue(found.old.id)
            self.lines.remove(line)
            self._see(found.old)
            self.rulebook.follow(found.new, to=found.old)
            self._pass_on(self._sources[found.old.id], line.entry.file_hash, asked_again=False)

    def _is_unknown(self, line: Candidate) -> bool:
        """Whether it is a file that was read, is no copy, and has never been in a manifest."""
        source = line.source
        if line.entry.error or source.standing.state or not is_local(source.uri):
            return False
        if self._job.ledger.proposals.last_issued(source.id):
            return False
        return not any(twin.standing.held_version for twin in twins_of(self._sources, source))

    def withhold(self, source: SourceRow) -> None:
        """Its line, if it has just got one, waits for a person unless a judge clears it."""
        if self.lines and (line := self.lines[-1]).source.id == source.id and not line.entry.error:
            line.entry.needs_review = True

    def take_stored(self, source: SourceRow) -> None:
        """Propose a source from the ledger's copy, without fetching it."""
        if version := self._sources.version(source.version):
            self._see(source)
            self._sources.set_failure(source.id, None, None)
            self._pass_on(source, version.file_hash, asked_again=False)

    def request(self, source: Source) -> Request:
        """Ask for a source only if it has changed, unless today's readers have not seen it."""
        afresh = Request(source, read_by=self._read_by)
        known = None if self.force else self.known(source.uri)
        if known is None:
            return afresh
        validators = dict(known.validators)
        read_by = validators.pop(_READ_BY, None)
        if known.failure_basis:
            file_hash, _, readers = known.failure_basis.partition(" ")
            is_current = readers == self._readers
            read_by = self._read_by
        elif version := self._sources.version(known.version):
            file_hash = version.file_hash
            is_current = read_by == self._read_by or _is_closed(known)
        else:
            return afresh
        return Request(source, validators, file_hash, read_by=read_by) if is_current else afresh

    def disputed(self, sweep_id: str) -> list[SourceRow]:
        """A sweep's members that today's rules would decide otherwise."""
        sweeps = self._job.ledger.sweeps
        mark = short_id("r", *(rule.model_dump_json() for rule in self.rulebook.rules))
        if self.mirrors or sweeps.rules_met(sweep_id) == mark:
            return []
        members = self._sources.members(sweep_id)
        found = [s for s in members if s.standing.state and self.rulebook.disputes(s)]
        sweeps.note_rules_met(sweep_id, "" if found else mark)
        return found

    def record(self, result: Reading) -> None:
        origin, document = result.request.source, result.document
        asked_again = self.force and origin.named
        hashes = (document.text_hash, result.file_hash or "") if document else ()
        if not asked_again and any(map(self._sources.is_purged, hashes)):
            self.counts.unchanged += 1
            return
        source = self._recognise(result)
        if not result.failure:
            self._job.task_log.count("documents read" if document else "documents unchanged")
        self._see(source)
        if isinstance(origin, FileSource):
            self.rulebook.place(source, origin.within)
        read_by = result.request.read_by
        validators = result.validators | ({_READ_BY: read_by} if read_by else {})
        if source.uri and source.validators != validators:
            self._sources.set_validators(source.id, validators)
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

    def _see(self, source: SourceRow) -> None:
        if source.id in self._seen:  # it changed as it was swept, and the later sight counts
            self.lines = [line for line in self.lines if line.source.id != source.id]
            self._missing = sum(line.entry.change == "missing" for line in self.lines)
        self._seen.add(source.id)

    def _recognise(self, result: Reading) -> SourceRow:
        uri, document = result.request.source.uri, result.document
        key = result.request.key or self._job.layout.key_of(uri)
        source = self.known(uri, result.request.key)
        if source and source.id in self._seen and source.key != key:
            source = None  # its old absolute path, which now is another file's
        if source is None and document and is_local(uri):
            twins = self._sources.with_content(document.text_hash)
            twins += self._sources.with_content(result.file_hash or "")  # read by older readers
            left = [
                twin for twin in twins if twin.id not in self._seen and self._has_left(twin, uri)
            ]
            source = min(left, key=lambda twin: twin.standing.held_version is None, default=None)
        if source is None:
            return self._sources.add(key, uri)
        if (source.key, source.uri) != (key, uri) and (source.uri or document or result.failure):
            self._sources.move(source.id, key, uri)
            return self._sources[source.id]
        return source

    def _has_left(self, source: SourceRow, new_uri: str) -> bool:
        if is_respelled(source.uri, new_uri):
            return True
        return is_gone(source.uri) and is_gone(self._job.layout.uri_of(source.key))

    def _has_lost_its_original(self, source: SourceRow) -> bool:
        is_copy = source.standing.duplicate and bool(source.uri)
        return is_copy and not any(map(is_original, twins_of(self._sources, source)))

    def _record_failure(self, source: SourceRow, result: Reading, failure: Failure) -> None:
        content = result.file_hash or short_id("unread", failure.message)
        basis = None if failure.is_passing else f"{content} {self._readers}"
        if basis and basis == source.failure_basis and not self.force:
            self.counts.known_failures += 1  # refused before its bytes were read, as before
            return
        self._sources.set_failure(source.id, failure, basis)
        if failure.is_passing:
            self._sources.set_validators(source.id, {})
        else:
            self._job.ledger.proposals.dequeue(source.id, keep_audit=True)
        tolerated = failure.kind == "unsupported" and not result.request.source.named
        line = Candidate.about(
            source, result.file_hash, "changed" if source.standing.state else "new"
        )
        self.lines.append(line.fail(failure, fails_run=not tolerated))
        if tolerated:
            self._job.task_log.count("files of an unsupported type")
        else:
            self._job.task_log.fail(source.id, failure.kind)

    def _pass_on(self, source: SourceRow, file_hash: str | None, asked_again: bool) -> None:
        standing = source.standing
        turned_away = standing.state != "admitted" and (asked_again or not standing.by_person)
        reconsiders = self.force or (self.mirrors and not standing.duplicate)
        if not standing.covers(source.version):
            self.lines.append(
                Candidate.about(source, file_hash, "changed" if standing.decided_version else "new")
            )
        elif (
            standing.state == "admitted"
            and standing.held_version == source.version
            and not standing.drafted
        ):
            self.lines.append(Candidate.about(source, file_hash, "changed"))
        elif (
            (not self.mirrors and self.rulebook.disputes(source))
            or (reconsiders and turned_away)
            or self._has_lost_its_original(source)
        ):
            self.lines.append(Candidate.about(source, file_hash))
        else:
            self.counts.unchanged += 1
            if self._waits_needlessly(source):
                self._job.ledger.proposals.dequeue(source.id)

    def _waits_needlessly(self, source: SourceRow) -> bool:
        """Whether the file, or the charter's rule, is back as it was when it was decided."""
        proposals, standing = self._job.ledger.proposals, source.standing
        waiting = proposals.waiting(source.id)
        if waiting is None or waiting.entry.redraft:
            return False
        if waiting.entry.change != "new":
            return True
        if standing.by_person or standing.taken_back:
            return False
        return bool(standing.rule or proposals[waiting.entry.proposal_id].judgement.rule)


def _is_closed(source: SourceRow) -> bool:
    """Whether a person has thrown it out, which a better reading of the same bytes cannot undo."""
    standing = source.standing
    is_thrown_out = standing.by_person and standing.state == "discarded" and not standing.duplicate
    return not source.uri or (is_thrown_out and standing.covers(source.version))
