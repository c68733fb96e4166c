"""Decide straight from the queue, where others may be deciding too.

A manifest's line may be decided again, as a change of mind. A line in the queue is decided once.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.history import Decision
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.sources import STATE_AFTER
from copydesk.ledger.worklist import Facets
from copydesk.pipeline.decide.apply import apply_decision
from copydesk.pipeline.decide.checks import check_line
from copydesk.pipeline.decide.tally import Tally, decisions_in
from copydesk.pipeline.propose.candidate import Candidate
from copydesk.pipeline.propose.conflicts import ask_about_conflicts, find_conflicts
from copydesk.records.manifest import Entry
from copydesk.records.manifest_file import Manifest
from copydesk.records.verdict import Action


class Overtaken(UsageError):
    """The line that a person saw no longer waits."""


@dataclass(frozen=True)
class Shown:
    """A line as a person saw it. --auto can turn it into an audit sample under the same id."""

    proposal_id: str
    is_audit: bool


def waiting_line(ledger: Ledger, shown: Shown) -> Entry:
    """Raises `Overtaken`. Hold the wiki's lock from here to the decision."""
    proposal = ledger.proposals.get(shown.proposal_id)
    if proposal is None:
        raise Overtaken("this project holds no such proposal")
    entry = ledger.worklist.entry(proposal.source_id)
    if entry and Shown(entry.proposal_id, entry.applied is not None) == shown:
        return entry
    since = [
        decision
        for decision in ledger.history.decisions_on(proposal.source_id)
        if decision.commit_id > proposal.seen_commit and not decision.undone
    ]
    if since := since[1:] if shown.is_audit else since:  # a sample shows the first
        raise Overtaken(_already_decided(ledger, since[-1]))
    if ledger.sources[proposal.source_id].version != proposal.version:
        raise Overtaken("a newer version has replaced the one that you saw")
    raise Overtaken("it has been proposed anew since you saw it" if entry else "it no longer waits")


def why_gone(ledger: Ledger, source_id: str) -> str:
    """Say why a source has no line in the queue."""
    standing = [d for d in ledger.history.decisions_on(source_id) if not d.undone]
    return _already_decided(ledger, standing[-1]) if standing else "it no longer waits"


def _already_decided(ledger: Ledger, decision: Decision) -> str:
    commit = ledger.history.commit(decision.commit_id)
    by = "--auto" if decision.decision_source == "auto" else commit.actor.partition(":")[2]
    done = STATE_AFTER[decision.action] if decision.proposal_id else "retracted"
    return f"it was already decided by {by}, who {done} it"


def decide(job: Job, entry: Entry, action: Action) -> None:
    """Apply a person's decision on a waiting line as they left it, or raise `UsageError`."""
    check_line(job, entry, "", None)
    if not apply_decision(job, entry, action, "human"):
        outcome = job.run.outcome
        raise UsageError("; ".join(outcome.failures or outcome.warnings) or "it is decided already")


@dataclass(frozen=True)
class Acceptance:
    applied: dict[str, int]
    overtaken: int
    in_conflict: int  # these stay in the queue, now for review


def accept_confident(job: Job, proposal_ids: Collection[str]) -> Acceptance:
    """Take these proposals as --accept-proposed would: no judgement of a person is recorded."""
    job.wiki.sync(thorough=True)
    ledger = job.ledger
    listed = ledger.worklist.first(Facets(need="confident"), -1)
    found = (ledger.worklist.entry(x.source_id) for x in listed if x.proposal_id in proposal_ids)
    lines = [
        Candidate(ledger.sources[entry.source_id], entry)
        for entry in found
        if entry and entry.proposal_id in proposal_ids
    ]
    find_conflicts(ledger, lines)  # the wiki has moved on
    ask_about_conflicts(lines, newer_wins=job.settings.wiki.newer_wins)
    doubtful = [line for line in lines if not line.entry.is_confident]
    _hand_to_a_person(ledger, doubtful)
    manifest = Manifest(Path("the queue"), None, {n: x.entry for n, x in enumerate(lines, 1)})
    tally = Tally(job)
    tally.apply_all(decisions_in(job, manifest, accept_proposed=True))
    gone = len(proposal_ids) - len(lines) + tally.skipped
    return Acceptance(dict(tally.applied), gone, len(doubtful))


def _hand_to_a_person(ledger: Ledger, lines: Sequence[Candidate]) -> None:
    with ledger.transaction():
        for line in lines:
            waiting = ledger.proposals.waiting(line.source.id)
            if waiting and waiting.entry.proposal_id == line.entry.proposal_id:
                ledger.proposals.enqueue(replace(waiting, entry=line.entry, priority=line.priority))
