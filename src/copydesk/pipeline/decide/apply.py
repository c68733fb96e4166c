"""From a decision to the wiki. The terminal, manifests and --auto all end here."""

from dataclasses import dataclass

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.history import Decision
from copydesk.ledger.proposals import Proposal, QueueItem
from copydesk.ledger.sources import STATE_AFTER, Standing
from copydesk.pipeline.decide.checks import (
    NO_ARCHIVE,
    decisions_to_revise,
    is_repeat,
    overtaken_by,
    why_stale,
)
from copydesk.pipeline.decide.preview import diff_of
from copydesk.pipeline.propose.candidate import file_name, redacted_line
from copydesk.pipeline.propose.topic_rulings import as_ruled, refused_in
from copydesk.pipeline.propose.version_diff import compare
from copydesk.records.edit import Conflict, short_id
from copydesk.records.layout import is_local
from copydesk.records.manifest import DecisionSource, Entry
from copydesk.records.verdict import Action
from copydesk.wiki.edits.admit import Admission, mark_verified, write_source
from copydesk.wiki.edits.apply_diff import apply_diff
from copydesk.wiki.edits.revert import revert
from copydesk.wiki.edits.supersede import withdraw
from copydesk.wiki.store.change import Change


def apply_decision(job: Job, entry: Entry, action: Action, how: DecisionSource) -> bool:
    """Apply one line in one commit. False where it is a repeat, overtaken or refused."""
    failures, ledger, by_person = job.run.outcome.failures, job.ledger, how == "human"
    if entry.error:
        if action != "discard":
            failures.append(f"{entry.source_uri}: cannot {action} it: {entry.error.message}")
        return False
    entry = redacted_line(job, entry)
    with job.wiki.locked():
        proposal, source = ledger.proposals[entry.proposal_id], ledger.sources[entry.source_id]
        own = decisions_to_revise(ledger, proposal, by_person=by_person)
        fates = ledger.topics.fates()
        refused = refused_in(entry, fates) if action == "admit" else set()
        entry = as_ruled(ledger, entry, fates).model_copy(update={"topic_changes": {}})
        if is_repeat(job, entry, action, own, by_person=by_person):
            return False
        if cause := overtaken_by(ledger, proposal, own, by_person=by_person):
            job.warn(f"{entry.source_uri}: skipped, overtaken by {cause}")
            return False
        if cause := why_stale(job, source, proposal):
            remedy = "run `copydesk ingest` on it again" + (
                ", or `copydesk retract` it" if own else ""
            )
            failures.append(f"{source.uri}: stale: {cause}; {remedy}")
            return False
        line = _Application(job, entry, action, how, proposal, [d for d in own if not d.undone])
        try:
            job.wiki.commit(job.run, action, entry.title, line.carry_out, source.id)
        except UsageError as refusal:
            failures.append(f"{source.uri}: {refusal}")
            return False
    for page in sorted(refused):
        job.warn(f"{page} was refused or deleted, so the edits for it are not written")
    return True


@dataclass(frozen=True)
class Rehearsal:
    pages: list[tuple[str, str, str]]  # each with its text before and after
    conflicts: list[Conflict]  # those that would be raised
    warnings: list[str]


def rehearse_decision(job: Job, entry: Entry, action: Action) -> Rehearsal:
    """What a person's decision would write, by the very steps that would write it."""
    ledger, conflicts, warnings = job.ledger, list[Conflict](), list[str]()
    entry = redacted_line(job, as_ruled(ledger, entry))

    def work(change: Change) -> None:
        proposal = ledger.proposals[entry.proposal_id]
        own = [d for d in decisions_to_revise(ledger, proposal, by_person=True) if not d.undone]
        _Application(job, entry, action, "human", proposal, own).carry_out(change)
        conflicts[:] = [case.conflict for case in map(ledger.conflicts.get, change.raised) if case]
        warnings[:] = change.warnings

    with job.wiki.locked():
        return Rehearsal(job.wiki.rehearse(work, thorough=False), conflicts, warnings)


@dataclass(frozen=True)
class _Application:
    job: Job
    entry: Entry
    action: Action
    how: DecisionSource
    proposal: Proposal
    earlier: list[Decision]  # those that this one confirms or revises

    def carry_out(self, change: Change) -> None:
        ledger, entry = change.ledger, self.entry
        before = ledger.sources[entry.source_id].standing
        if entry.kind == "diff":
            self._decide_diff(change)
            standing = before
        elif self._only_confirms() or self._overrules_a_rule(before):
            mark_verified(change, entry.source_id, self.job.run.actor)
            standing = before.model_copy(update={"by_person": True, "note": entry.note})
        else:
            standing = self._write(change, self._set_earlier_aside(change, before))
        decision = Decision(
            commit_id=change.commit.id,
            source_id=entry.source_id,
            proposal_id=self.proposal.id,
            action=self.action,
            decision_source=self.how,
            note=entry.note,
            entry=entry,
            standing_before=before,
        )
        ledger.history.add_decision(decision)
        ledger.sources.set_standing(entry.source_id, standing)
        waiting = (
            ledger.proposals.waiting(entry.source_id) if self.proposal.judgement.redraft else None
        )
        if waiting is None or waiting.entry.redraft:  # a newer version keeps its place
            ledger.proposals.dequeue(entry.source_id)
        if self.proposal.judgement.audit_stratum and self.how != "human":
            audited = entry.model_copy(update={"applied": self.action, "decision_source": self.how})
            ledger.proposals.enqueue(QueueItem(audited))
        change.is_event = True

    def _decide_diff(self, change: Change) -> None:
        """A change of mind first takes back what admitting it wrote."""
        if self.action == "archive":
            raise UsageError(NO_ARCHIVE)
        history = change.ledger.history
        standing = [d for d in history.decisions_on(self.entry.source_id) if not d.undone]
        if standing and standing[-1].action == "admit":
            revert(change, [history.commit(standing[-1].commit_id)])
            history.forget_diffs(standing[-1].commit_id)
        if self.action == "admit":
            apply_diff(change, diff_of(self.entry), self.proposal.judgement.proposed_by)

    def _only_confirms(self) -> bool:
        last = self.earlier[-1] if self.earlier else None
        if last is None or last.action != self.action or last.entry is None:
            return False
        return last.entry.draft_id == self.entry.draft_id

    def _overrules_a_rule(self, before: Standing) -> bool:
        """Whether it keeps in the wiki what one of the charter's rules would take out."""
        judged = self.proposal.judgement
        is_held = before.state == "admitted" and before.held_version == self.proposal.version
        would_remove = judged.rule is not None and judged.proposed_action != "admit"
        return is_held and would_remove and self.action == "admit" and not self.earlier

    def _set_earlier_aside(self, change: Change, before: Standing) -> Standing:
        """Clear away what earlier decisions on the line wrote, and return the standing then."""
        if not self.earlier:
            if self._amends_what_is_held(change, before):
                withdraw(change, self.entry.source_id, keep_page=True)
            return before
        at_first = self.earlier[0].standing_before
        if self.proposal.judgement.change != "new" and at_first.held_version:
            # The line replaced another version, which only reverting brings back.
            revert(change, [change.ledger.history.commit(d.commit_id) for d in self.earlier])
            return at_first
        if self.earlier[-1].action == self.action:  # a person has changed what --auto wrote
            withdraw(change, self.entry.source_id)
        return before

    def _amends_what_is_held(self, change: Change, before: Standing) -> bool:
        """Whether an undo has put this version back in the wiki, with other edits than these."""
        is_held = before.held_version == self.proposal.version
        if self.action != "admit" or self.proposal.judgement.change != "new" or not is_held:
            return False
        decisions = change.ledger.history.decisions_on(self.entry.source_id)
        written = [d.entry for d in decisions if d.entry and d.action == "admit" and not d.undone]
        return bool(written) and written[-1].draft_id != self.entry.draft_id

    def _write(self, change: Change, before: Standing) -> Standing:
        """Do what the decision means for the pages, and return where it leaves the source."""
        judged, version, state = (
            self.proposal.judgement,
            self.proposal.version,
            STATE_AFTER[self.action],
        )
        settled = before.model_copy(update={"taken_back": False})
        if judged.change == "missing" and self.action == "admit":
            return settled.model_copy(update={"kept_missing": True})
        if judged.redraft and self.action == "discard":
            return settled
        if judged.change == "changed" and self.action == "discard" and before.held_version:
            drafted = before.drafted or before.held_version == version
            return settled.model_copy(update={"decided_version": version, "drafted": drafted})
        if judged.change == "missing":  # that a file has gone teaches nothing about the charter
            held = before.held_version if self.action == "archive" else None
            standing = Standing(
                state=state, decided_version=held, held_version=held, kept_missing=True
            )
        else:
            same_text = version == before.held_version
            standing = Standing(
                state=state,
                decided_version=version,
                held_version=None if self.action == "discard" else version,
                by_person=self.how == "human" or (before.by_person and before.state == state),
                rule=judged.rule,
                note=self.entry.note or (before.note if same_text else None),
                drafted=judged.drafted,
                sensitive=judged.sensitive or (same_text and before.sensitive),
                duplicate=judged.duplicate and self.action == "discard",
                reworded=self._reworded(before),
            )
        if judged.redraft:  # it says nothing of the file, which may have changed or gone
            of_the_file = before.model_dump(include={"decided_version", "kept_missing"})
            standing = standing.model_copy(update=of_the_file)
        self._write_pages(change, standing, was_held=before.held_version is not None)
        return standing

    def _reworded(self, before: Standing) -> dict[str, str]:
        """The title and briefing where they are a reviewer's, for later drafts to keep."""
        entry, proposed = self.entry, self.proposal.judgement.wording
        words = {"title": entry.title, "briefing": entry.briefing}
        return {
            name: text
            for name, text in words.items()
            if text == before.reworded.get(name) or short_id(name, text) not in proposed
        }

    def _write_pages(self, change: Change, standing: Standing, *, was_held: bool) -> None:
        ledger, entry, judged = change.ledger, self.entry, self.proposal.judgement
        version = ledger.sources.version(standing.held_version)
        if self.action == "discard" or version is None:
            withdraw(change, entry.source_id)
            return
        for deleted in set(judged.claim_ids) - {claim.id for claim in entry.claims}:
            ledger.pages.dismiss(deleted, entry.source_id, everywhere=True)
        document = ledger.sources.document(version.id)
        written = entry.model_copy(
            update={"drafted": judged.drafted, "sensitive": standing.sensitive}
        )
        if entry.title == file_name(entry.source_uri):
            written.title = document.title
        if was_held and not judged.drafted:  # no new claims, but stale ones must go
            written.claims, _, retirements = compare(
                ledger, entry.source_id, document, entry.claims
            )
            written.edits = [*retirements, *entry.edits]
        source = ledger.sources[entry.source_id]
        admission = Admission(
            entry=written,
            document=document,
            action=self.action,
            resource=source.key,
            url=None if is_local(source.key) or source.uri == source.key else source.uri,
            file_hash=version.file_hash,
            text_hash=version.text_hash,
            seen_by=self.job.run.actor if self.how == "human" else None,
        )
        write_source(change, admission, newer_wins=self.job.settings.wiki.newer_wins)
