"""From a decision to the wiki. The terminal, manifests and --auto all end here."""

import hashlib
from functools import partial
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.ledger.history import UNDO, Decision
from copydesk.ledger.proposals import Proposal, Waiting
from copydesk.ledger.sources import STATE_AFTER, SourceRow, Standing
from copydesk.pipeline.difference import compare
from copydesk.pipeline.intake import is_gone
from copydesk.pipeline.job import Job
from copydesk.pipeline.lines import file_name
from copydesk.pipeline.undoing import take_back
from copydesk.prose.quotes import QuoteFinder
from copydesk.records.layout import is_local
from copydesk.records.manifest import DecisionSource, Entry
from copydesk.records.verdict import Action
from copydesk.sources.files import text_path
from copydesk.wiki.admission import Admission, mark_verified, write_source
from copydesk.wiki.change import Change
from copydesk.wiki.withdrawal import withdraw


def check_line(job: Job, entry: Entry, file: Path | str, number: int | None) -> None:
    """Raise `UsageError` if the line, as a reviewer left it, cannot be applied."""
    proposal = job.ledger.proposals.get(entry.proposal_id)
    if proposal is None or proposal.source_id != entry.source_id:
        remedy = "check --path, or make a new manifest with `copydesk ingest --dry-run`"
        raise UsageError(f"this project never proposed {entry.proposal_id}; {remedy}", file, number)
    for edit in entry.edits:
        if edit.mode == "retire" and not edit.claim:
            raise UsageError("an edit that retires must name its claim; restore it", file, number)
    if entry.claims and job.ledger.sources.has_text(proposal.version):
        segments = job.ledger.sources.document(proposal.version).segments
        finder = QuoteFinder((segment.locator, segment.text) for segment in segments)
        if invented := next(
            (claim for claim in entry.claims if not finder.find(claim.quote)), None
        ):
            remedy = "restore the quote, or delete the claim"
            raise UsageError(
                f"the quote of {invented.id} is not in the source; {remedy}", file, number
            )


def apply_decision(job: Job, entry: Entry, action: Action, how: DecisionSource) -> bool:
    """Apply one line in one commit. False where it is a repeat, overtaken or refused."""
    if entry.error:
        if action != "discard":
            job.run.outcome.failures.append(
                f"{entry.source_uri}: cannot {action} it: {entry.error.message}"
            )
        return False
    with job.wiki.locked():
        proposal, source = (
            job.ledger.proposals[entry.proposal_id],
            job.ledger.sources[entry.source_id],
        )
        decisions = job.ledger.history.decisions_on(source.id)
        own = [decision for decision in decisions if _is_from(decision, proposal)]
        if own and _is_repeat(job, entry, action, how, own[-1]):
            return False
        if cause := _overtaken_by(source, proposal, [d for d in decisions if d not in own], how):
            job.warn(f"{entry.source_uri}: skipped, overtaken by {cause}")
            return False
        if cause := _why_stale(job, source, proposal):
            job.run.outcome.failures.append(f"{source.uri}: stale: {cause}; propose it again")
            return False
        try:
            _commit(job, entry, action, how, proposal, [d for d in own if not d.undone])
        except UsageError as refusal:
            job.run.outcome.failures.append(f"{source.uri}: {refusal}")
            return False
    return True


def _is_from(decision: Decision, proposal: Proposal) -> bool:
    audited = (
        decision.proposal_id == proposal.judgement.audits
        and decision.commit_id <= proposal.seen_commit
    )
    return decision.proposal_id == proposal.id or (decision.proposal_id is not None and audited)


def _is_repeat(job: Job, entry: Entry, action: Action, how: DecisionSource, last: Decision) -> bool:
    """A person's first word on a line counts, even where it agrees with what was applied."""
    if how != "human":
        return True
    if last.action != action or last.decision_source != "human":
        return False
    if last.undone:
        job.warn(
            f"{entry.source_uri}: skipped, as this decision was undone; see `copydesk pending`"
        )
    elif action == "admit" and last.entry and last.entry.draft_id != entry.draft_id:
        job.warn(
            f"{entry.source_uri}: admitted already, so changes to its line are not written;"
            " edit the page"
        )
    return True


def _overtaken_by(
    source: SourceRow, proposal: Proposal, others: list[Decision], how: DecisionSource
) -> str | None:
    later = [d for d in others if d.commit_id > proposal.seen_commit and not d.undone]
    if later:
        return "a later decision" if later[-1].proposal_id else "a retraction"
    if source.version != proposal.version:
        return "a newer version"
    return "an undo" if source.standing.taken_back and how != "human" else None


def _why_stale(job: Job, source: SourceRow, proposal: Proposal) -> str | None:
    """URLs, and files that are gone, are applied from the copy that was reviewed."""
    places = dict.fromkeys([job.layout.uri_of(source.key), source.uri])
    present = [uri for uri in places if is_local(uri) and not is_gone(uri)]
    if proposal.judgement.change == "missing":
        return "the file is back" if present else None
    version = job.ledger.sources.version(proposal.version)
    try:
        for uri in present:
            with text_path(uri).open("rb") as file:
                if (
                    version
                    and version.file_hash
                    == f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
                ):
                    return None
    except OSError as error:
        return f"the file cannot be checked ({error.strerror})"
    return "the file has changed since its line was written" if present else None


def _commit(
    job: Job,
    entry: Entry,
    action: Action,
    how: DecisionSource,
    proposal: Proposal,
    own: list[Decision],
) -> None:
    last = own[-1] if own else None
    confirms = bool(
        last and last.action == action and last.entry and last.entry.draft_id == entry.draft_id
    )
    if (
        last
        and not confirms
        and proposal.judgement.change != "new"
        and own[0].standing_before.held_version
    ):
        # The line replaced an earlier version, and only taking that back restores it.
        commits = [job.ledger.history.commit(decision.commit_id) for decision in own]
        summary = f"an earlier decision on {entry.title}"
        job.wiki.commit(
            job.run, UNDO, summary, partial(take_back, commits=commits), entry.source_id
        )
        last = None

    def work(change: Change) -> None:
        ledger, source = job.ledger, job.ledger.sources[entry.source_id]
        if confirms:
            mark_verified(change, source.id, job.run.actor)
            standing = source.standing.model_copy(update={"by_person": True, "note": entry.note})
        else:
            if last and last.action == action:  # a person has changed what --auto wrote
                withdraw(change, source.id)
            standing = _write(job, change, source, entry, action, how, proposal)
        decision = (source.id, proposal.id, action, how, entry.note, entry, source.standing)
        ledger.history.add_decision(Decision(change.commit.id, *decision))
        ledger.sources.set_standing(source.id, standing)
        ledger.proposals.dequeue(source.id)
        if proposal.judgement.audit_stratum and how != "human":
            audited = entry.model_copy(update={"applied": action, "decision_source": how})
            ledger.proposals.enqueue(Waiting(audited))
        change.is_event = True

    job.wiki.commit(job.run, action, entry.title, work, entry.source_id)


def _write(
    job: Job,
    change: Change,
    source: SourceRow,
    entry: Entry,
    action: Action,
    how: DecisionSource,
    proposal: Proposal,
) -> Standing:
    """Do what the decision means for the pages, and return where it leaves the source."""
    before, judged, by_person = source.standing, proposal.judgement, how == "human"
    if judged.change == "missing" and action == "admit":
        return before.model_copy(update={"kept_missing": True, "taken_back": False})
    if judged.change == "changed" and action == "discard" and before.held_version:
        drafted = before.drafted or before.held_version == proposal.version
        kept = {"decided_version": proposal.version, "drafted": drafted, "taken_back": False}
        return before.model_copy(update=kept)
    held = (
        None
        if action == "discard"
        else before.held_version
        if judged.change == "missing"
        else proposal.version
    )
    same_text = held is not None and held == before.held_version
    standing = Standing(
        state=STATE_AFTER[action],
        decided_version=held if judged.change == "missing" else proposal.version,
        held_version=held,
        # That a file has gone says nothing about what belongs in the wiki.
        by_person=(by_person or (before.by_person and before.state == STATE_AFTER[action]))
        and judged.change != "missing",
        note=entry.note or (before.note if same_text else None),
        drafted=judged.drafted,
        sensitive=judged.sensitive or (same_text and before.sensitive),
        duplicate=judged.duplicate and action == "discard",
        kept_missing=judged.change == "missing",
    )
    version = job.ledger.sources.version(held)
    if action == "discard" or version is None:
        withdraw(change, source.id)
        return standing
    document = job.ledger.sources.document(held)
    written = entry.model_copy(update={"drafted": judged.drafted, "sensitive": standing.sensitive})
    if entry.title == file_name(entry.source_uri):
        written.title = document.title
    if not judged.drafted and before.held_version:  # no new claims, but stale ones must go
        kept_claims, _, retirements = compare(job.ledger, source.id, document, entry.claims)
        written.claims, written.edits = kept_claims, [*retirements, *entry.edits]
    seen_by = job.run.actor if by_person else None
    admission = Admission(
        written, document, action, source.key, version.file_hash, version.text_hash, seen_by
    )
    write_source(change, admission, newer_wins=job.settings.wiki.newer_wins)
    return standing
