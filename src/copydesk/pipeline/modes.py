"""The ways to decide: not yet, from a manifest, one by one, or by the charter alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Protocol

from copydesk.job import Job
from copydesk.pipeline.decide.audit import (
    check_agreement,
    error_rate_under,
    flag_audit_sample,
    propose_tuning,
    tune_before_run,
)
from copydesk.pipeline.decide.checks import check_line, why_stale
from copydesk.pipeline.decide.late_draft import with_draft
from copydesk.pipeline.decide.new_topics import (
    TopicChanges,
    change_topics,
    make_rulings,
    rulings_in,
)
from copydesk.pipeline.decide.preview import DiffEffect, diff_of, rehearse_diff
from copydesk.pipeline.decide.tally import Decided, Tally
from copydesk.pipeline.propose.candidate import Candidate, reissue, yardstick
from copydesk.pipeline.propose.conflicts import ask_about_conflicts, find_conflicts
from copydesk.pipeline.propose.manifest_output import save_manifest
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.stages import IngestPlan, Proposed, count, propose
from copydesk.pipeline.propose.topic_rulings import as_ruled
from copydesk.records.charter_file import load_charter
from copydesk.records.document import Document
from copydesk.records.manifest import Counts, Entry, Header
from copydesk.records.manifest_file import Manifest
from copydesk.records.reports import RunReport
from copydesk.wiki.store.wiki import now


@dataclass(frozen=True)
class Question:
    entry: Entry
    number: int
    total: int
    document: Callable[[], Document]
    check: Callable[[Entry], None]  # raises `UsageError` for an edited line that cannot be applied
    effect: Callable[[Entry], DiffEffect]  # of a line of the kind "diff"
    # The line with claims and edits, for one that has none. Raises `UsageError` on failure.
    draft: Callable[[Entry], Entry]
    # Rule on new topics, for all lines. Gives this one as it then is, or raises `UsageError`.
    change_topics: Callable[[Entry, TopicChanges], Entry]


class Reviewer(Protocol):
    def __call__(self, question: Question) -> Entry | None:
        """The line with a `decision`, the line without one to skip it, or None to quit."""


def dry_run(job: Job, sweep: IngestPlan, manifest: Path | None, mode: str = "dry-run") -> RunReport:
    proposed = propose(job, sweep, mode)
    _note_error_rate(job, sweep, proposed)
    return Tally(job).close(proposed, manifest)


def auto(job: Job, sweep: IngestPlan, manifest: Path | None, audit_rate: float) -> RunReport:
    sweep = replace(sweep, charter=tune_before_run(job, sweep.charter))
    charter, may_apply = check_agreement(job, sweep.charter)
    proposed, tally = propose(job, replace(sweep, charter=charter), "auto"), Tally(job)
    if may_apply and not proposed.interrupted:
        confident = [entry for entry in proposed.entries if entry.is_confident]
        flag_audit_sample(job, confident, charter.charter, audit_rate)
        proposed.entries.sort(key=_by_attention)
        manifest = save_manifest(
            job, proposed.header, proposed.entries, manifest
        )  # before any write
        tally.sweep([(e, e.proposed_action, "auto") for e in confident if e.proposed_action])
    _note_error_rate(job, sweep, proposed)
    return tally.close(proposed, manifest)


def interactive(
    job: Job, sweep: IngestPlan | None, options: Options, reviewer: Reviewer
) -> RunReport:
    """With no sweep, walk what already waits. Each answer is applied as it is given."""
    proposed = propose(job, sweep, "interactive") if sweep else _waiting(job, "interactive")
    tally = Tally(job)
    chat = cache(lambda: sweep.chat if sweep else options.chat(job.layout, job.settings))

    def draft(entry: Entry) -> Entry:
        charter = sweep.charter if sweep else load_charter(options.charter or job.layout.charter)
        drafted = with_draft(job, entry, charter.charter, chat())
        proposed.header.cost = chat().cost()
        return drafted

    places = [
        n
        for n, entry in enumerate(proposed.entries)
        if not entry.error and not proposed.interrupted
    ]
    try:
        for number, place in enumerate(places, 1):
            entry = proposed.entries[place]
            entry = entry if entry.applied else as_ruled(job.ledger, entry)
            proposal, source = (
                job.ledger.proposals[entry.proposal_id],
                job.ledger.sources[entry.source_id],
            )
            if cause := why_stale(job, source, proposal):  # before a person spends time on it
                job.warn(f"{source.uri}: passed over: {cause}; run `copydesk ingest` on it again")
                continue
            document = partial(job.ledger.sources.document, proposal.version)
            check = partial(check_line, job, file="the edited line", number=None)
            effect = partial(_effect, job)
            rule = partial(_with_topics_changed, job)
            answer = reviewer(
                Question(entry, number, len(places), document, check, effect, draft, rule)
            )
            if answer is None:
                break
            proposed.entries[place] = answer
            if answer.decision:
                job.task("apply", partial(tally.apply, answer, answer.decision, "human"))
    except KeyboardInterrupt:
        tally.interrupted = True
    tally.publish()
    if sweep:
        _note_error_rate(job, sweep, proposed)
    return tally.close(proposed, options.manifest)


def review(job: Job, manifest: Manifest, decided: Sequence[Decided]) -> RunReport:
    job.wiki.sync()
    tally, entries = Tally(job), list(manifest.entries.values())
    told = make_rulings(job, rulings_in(job.ledger, manifest))
    if entries and not (decided or told):
        job.warn('no line has a decision: fill in "decision", or add --accept-proposed')
    tally.sweep(decided)
    header = _header(job, "review", entries)
    if manifest.header:
        under = manifest.header.model_dump(include={"charter_sha256", "charter_version", "models"})
        header = header.model_copy(update=under)
    header.counts.applied = tally.applied.total()
    job.ledger.proposals.save_run(header)
    return tally.report(Proposed(header, entries, False), manifest.path.absolute())


def pending(job: Job, manifest: Path | None) -> RunReport:
    return Tally(job).close(_waiting(job, "pending"), manifest)


def _note_error_rate(job: Job, sweep: IngestPlan, proposed: Proposed) -> None:
    if any(entry.tier in ("light", "strong") for entry in proposed.entries):
        charter = sweep.charter.charter
        known = error_rate_under(job.ledger, charter, yardstick(charter, job.settings.models))
        proposed.header.error_rate = known
        propose_tuning(job, charter, known)


def _waiting(job: Job, mode: str) -> Proposed:
    job.wiki.sync()
    ledger = job.ledger
    lines = [
        Candidate(ledger.sources[waiting.entry.source_id], waiting.entry)
        for waiting in ledger.proposals.queue()
    ]
    undecided = [line for line in lines if not line.entry.applied]
    find_conflicts(ledger, undecided)  # the wiki has moved on
    ask_about_conflicts(undecided, newer_wins=job.settings.wiki.newer_wins)
    with ledger.transaction():
        entries = [reissue(job, line.entry) for line in lines]
    entries.sort(key=_by_attention)
    return Proposed(_header(job, mode, entries), entries, False)


def _with_topics_changed(job: Job, entry: Entry, changes: TopicChanges) -> Entry:
    change_topics(job, changes, also=[entry])
    return as_ruled(job.ledger, entry)


def _effect(job: Job, entry: Entry) -> DiffEffect:
    return rehearse_diff(job, diff_of(entry), entry.proposed_by)


def _by_attention(entry: Entry) -> tuple[bool, bool]:
    return not entry.needs_review, not entry.audit_sample


def _header(job: Job, mode: str, entries: Sequence[Entry]) -> Header:
    counts = count(Counts(), entries)
    return Header(
        run_id=job.run.id, mode=mode, created_at=now(), counts=counts, flow_run_id=job.flow_run_id
    )
