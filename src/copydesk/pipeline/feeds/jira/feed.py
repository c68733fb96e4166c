"""Feed a run with the tickets that changed since the last sweep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from copydesk.errors import JiraUnavailable, UsageError
from copydesk.job import Job
from copydesk.ledger.sources import SourceRow
from copydesk.pipeline.feeds.jira.tickets import TicketReader
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.read import Reading
from copydesk.pipeline.propose.rules import MIRRORED
from copydesk.records.edit import short_id
from copydesk.sources.jira.api import FETCHED_AT_ONCE, Api
from copydesk.sources.jira.connection import BadToken, Refused
from copydesk.sources.jira.fetching import Absence
from copydesk.sources.jira.listing import Listed, list_tickets

_CAUSES = {
    "gone": "the ticket was deleted, or this account may no longer see it",
    "restricted": "the ticket is now restricted",
}

_CROWD = 100  # more tickets than a page lists
_MINUTE = 60_000
_SETTLED = 180 * _MINUTE  # by when even a bulk edit is indexed


@dataclass(frozen=True)
class JiraFeed:
    api: Api
    reader: TicketReader
    jql: str
    since: int | None  # in epoch milliseconds
    reconcile: bool
    moves_watermark: bool

    def fill(self, job: Job, intake: Intake) -> None:
        sweep = _Pouring(self, job, intake)
        # The watermark has passed these, so they come from the ledger or by their ids.
        unsettled = job.ledger.sources.unsettled(sweep.id, turned_away=intake.mirrors)
        unfetched = [s for s in unsettled if s.failure and s.failure.kind == "fetch_failed"]
        try:
            sweep.take_changes(but=unfetched)
            sweep.retry(unfetched)
            if self.reconcile:
                sweep.reconcile()
        except (JiraUnavailable, BadToken) as error:
            if not intake.lines:
                raise
            job.run.outcome.failures.append(f"{error}; the next sweep goes on from here")
            job.run.outcome.met_outage = not error.needs_person
        sweep.take_unsettled([*unsettled, *intake.disputed(sweep.id)])


class _Pouring:
    def __init__(self, feed: JiraFeed, job: Job, intake: Intake) -> None:
        self._feed, self._job, self._intake = feed, job, intake
        self._site, self._sweeps = feed.api.site, job.ledger.sweeps
        self.id = short_id("w", self._site.url, feed.jql)
        self._asked: set[str] = set()  # the ids of those fetched in this run
        watermark = self._sweeps.watermark(self.id)
        self._overlap = round(job.settings.jira.overlap_minutes * _MINUTE)
        resume_at = 0 if watermark is None or intake.force else watermark - self._overlap
        self._start = resume_at if feed.since is None else feed.since
        # Starting later than the last sweep ended leaves a gap, which the next one must cover.
        leaves_gap = watermark is not None and self._start > watermark
        self._moves_watermark = feed.moves_watermark and not leaves_gap

    def take_changes(self, but: Sequence[SourceRow]) -> None:
        """`but` those that failed before, which would otherwise use up a limit each night."""
        failed, times = {ticket.id for ticket in self._not_fetched(but)}, list[int]()
        try:
            for page in list_tickets(self._feed.api, self._feed.jql, self._start):
                times += [ticket.updated or 0 for ticket in page]
                if left := self._take([t for t in page if t.id not in failed], "Fetching tickets"):
                    self._intake.counts.deferred += left
                    return
        except Refused as error:
            if error.status != 400 or times:
                raise
            raise UsageError(f"the JQL is refused. {error}") from None
        if not times and not self._start:
            self._job.warn(f"{self._feed.jql} matches no ticket that this account may see")
        if self._feed.since is not None:
            self._advance(self._feed.since)
        self._leave_crowd_behind(times)

    def _leave_crowd_behind(self, times: Sequence[int]) -> None:
        """A bulk edit in the overlap would be listed each night until another ticket changed."""
        latest = max(times, default=0)
        is_crowded = sum(time >= latest - self._overlap for time in times) > _CROWD
        if is_crowded and latest + _SETTLED < self._feed.api.started:
            # A Jira that compares whole minutes lists it once more, and is then a minute on.
            self._advance(max(latest + 1, self._start + _MINUTE) + self._overlap)

    def retry(self, failed: Sequence[SourceRow]) -> None:
        self._intake.counts.deferred += self._take(self._not_fetched(failed), "Trying again")

    def reconcile(self) -> None:
        """Deletions, permissions and a comment's visibility change with no new `updated`."""
        ledger, prefix = self._job.ledger, self._site.permalink("")
        tickets = ledger.sources.under(prefix, prefix)
        kept = [s for s in tickets if s.standing.held_version or ledger.proposals.waiting(s.id)]
        left = self._take(self._not_fetched(kept), "Reconciling", in_query=False)
        self._intake.counts.deferred += left

    def take_unsettled(self, sources: Sequence[SourceRow]) -> None:
        """Those that a killed run or a failed model left, or that a new charter may see anew."""
        intake, ledger = self._intake, self._job.ledger
        with ledger.transaction():
            for source in (ledger.sources[s.id] for s in sources if not intake.has_seen(s)):
                is_unfetched = source.failure and source.failure.kind == "fetch_failed"
                if is_unfetched or intake.awaits_person(source):
                    continue
                if intake.room:
                    intake.take_stored(source)
                else:
                    intake.counts.deferred += 1

    def _not_fetched(self, sources: Sequence[SourceRow]) -> list[Listed]:
        ids = (self._site.id_in(source.key) for source in sources)
        return [Listed(issue_id) for issue_id in ids if issue_id and issue_id not in self._asked]

    def _take(self, tickets: Sequence[Listed], stage: str, *, in_query: bool = True) -> int:
        """Returns how many there was no room for."""
        done = 0
        with self._job.monitor.stage(stage, len(tickets)) as advance:
            while done < len(tickets) and self._intake.room:
                batch, wanted = self._next_batch(tickets[done:])
                take = partial(self._take_batch, batch, wanted, advance, in_query)
                done += self._job.task("fetch", take) if wanted else take()
        return len(tickets) - done

    def _next_batch(self, tickets: Sequence[Listed]) -> tuple[Sequence[Listed], list[str]]:
        """As many as hold one request's worth of tickets to fetch, and the ids of those."""
        wanted: list[str] = []
        for count, ticket in enumerate(tickets):
            if self._must_fetch(ticket):
                if len(wanted) == min(FETCHED_AT_ONCE, self._intake.room):
                    return tickets[:count], wanted
                wanted.append(ticket.id)
        return tickets, wanted

    def _must_fetch(self, ticket: Listed) -> bool:
        if self._is_withheld(ticket):
            return False
        known = self._known(ticket.id)
        if known and not known.uri:  # purged
            return False
        is_as_stored = known and known.validators == self._feed.reader.validators(ticket.updated)
        return self._intake.force or not is_as_stored

    def _take_batch(
        self,
        batch: Sequence[Listed],
        wanted: list[str],
        advance: Callable[[], None],
        in_query: bool,
    ) -> int:
        """Tickets and the watermark that passes them are recorded in one transaction."""
        results: dict[str, Reading | Absence] = {}
        last_uri = partial(self._last_uri, {ticket.id: ticket.key for ticket in batch})
        try:
            results.update(self._feed.reader.read(wanted, last_uri) if wanted else ())
        finally:  # so that Ctrl-C or an outage keeps what was fetched
            done = 0
            with self._job.ledger.transaction():
                for ticket in batch:
                    if not self._intake.room or (ticket.id in wanted and ticket.id not in results):
                        break
                    self._record(ticket, results.get(ticket.id), in_query)
                    self._advance(ticket.mark)
                    done += 1
                    advance()
        return done

    def _record(self, ticket: Listed, result: Reading | Absence | None, in_query: bool) -> None:
        intake, known = self._intake, self._known(ticket.id)
        result = "restricted" if self._is_withheld(ticket) else result
        if result is not None:
            self._asked.add(ticket.id)
        if isinstance(result, str):
            intake.counts.restricted += result == "restricted"
            if known and known.uri and not self._is_asked_about(known):
                self._sweeps.forget(known.id)
                intake.note_missing(known, _CAUSES[result])
            return
        if known and self._is_left_alone(known, result, in_query):
            intake.counts.unchanged += 1
        elif result:
            intake.record(result)
            if known and not in_query and self._is_triaged_elsewhere(known):
                intake.withhold(known)  # or a mirror would admit its new text past the charter
        elif known:
            intake.take_stored(known)
        if in_query and self._feed.moves_watermark and (source := known or self._known(ticket.id)):
            self._sweeps.add_member(self.id, source.id)

    def _is_left_alone(self, known: SourceRow, result: Reading | None, in_query: bool) -> bool:
        """Whether it is purged, another sweep's to judge, or in the queue with the same text."""
        if not known.uri:
            return True
        if not self._sweeps.has_member(self.id, known.id):
            return not (in_query or known.standing.held_version)
        version = self._job.ledger.sources.version(known.version)
        if known.failure or (result and not (version and version.file_hash == result.file_hash)):
            return False
        if result:
            self._job.ledger.sources.set_validators(known.id, result.validators)
        return self._intake.awaits_person(known)

    def _is_asked_about(self, missing: SourceRow) -> bool:
        """A restricted ticket in the overlap is listed each night, and is news only once."""
        waiting = self._job.ledger.proposals.waiting(missing.id)
        is_nightly = self._feed.moves_watermark and not self._feed.reconcile
        return is_nightly and waiting is not None and waiting.entry.change == "missing"

    def _is_triaged_elsewhere(self, known: SourceRow) -> bool:
        if self._sweeps.has_member(self.id, known.id):
            return False
        decisions = self._job.ledger.history.decisions_on(known.id)
        return not any(made.entry and made.entry.reason == MIRRORED for made in decisions)

    def _advance(self, mark: int) -> None:
        # A ticket stamped with a time to come must not carry the watermark there.
        if self._moves_watermark and mark:
            self._sweeps.advance(self.id, min(mark, self._feed.api.started))

    def _is_withheld(self, ticket: Listed) -> bool:
        return ticket.is_restricted and not self._job.settings.jira.restricted_issues

    def _known(self, issue_id: str) -> SourceRow | None:
        return self._intake.known("", self._site.permalink(issue_id))

    def _last_uri(self, keys: dict[str, str | None], issue_id: str) -> str | None:
        """By which to name a ticket that cannot be fetched."""
        if key := keys[issue_id]:
            return self._site.uri_of(key)
        known = self._known(issue_id)
        return known.uri if known else None
