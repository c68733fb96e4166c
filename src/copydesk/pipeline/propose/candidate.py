"""A manifest line in the making, and its record in the ledger."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePath

from copydesk.job import Job
from copydesk.ledger.proposals import Judgement, Proposal, QueueItem
from copydesk.ledger.sources import SourceRow
from copydesk.pipeline.propose.topic_rulings import as_ruled
from copydesk.prose.quotes import QuoteFinder
from copydesk.records.charter import ActionRule, Charter
from copydesk.records.document import Failure
from copydesk.records.edit import Claim, short_id
from copydesk.records.manifest import ChangeKind, Entry
from copydesk.redaction.gate import redacted
from copydesk.settings import ModelSettings


def new_proposal_id() -> str:
    return f"p-{secrets.token_hex(6)}"


def yardstick(charter: Charter, models: ModelSettings) -> str:
    """Changes with whatever changes the meaning of a score. New thresholds do not."""
    return short_id("y", charter.model_dump_json(include={"scope", "weights"}), str(models.roles))


def file_name(uri: str) -> str:
    return PurePath(uri.rstrip("/")).name or uri


@dataclass
class Candidate:
    source: SourceRow
    entry: Entry
    priority: float = 0.0
    is_duplicate: bool = False
    rule: ActionRule | None = None  # the one of the charter's `rules` that decides it
    stays_local: bool = False  # no chat model may see it
    needs_person: bool = False  # it comes from an agent that is not trusted
    skips_draft: bool = False  # until a person chooses to admit it
    is_complete: bool = False
    fails_run: bool = False
    rewritten: list[Claim] = field(default_factory=list)  # by a chat model, in this run

    @classmethod
    def about(
        cls, source: SourceRow, file_hash: str | None, change: ChangeKind = "new"
    ) -> "Candidate":
        entry = Entry(
            title=source.title or file_name(source.uri),
            source_uri=source.uri,
            change=change,
            source_id=source.id,
            proposal_id=new_proposal_id(),
            file_hash=file_hash,
        )
        return cls(source, entry)

    @property
    def wants_draft(self) -> bool:
        entry = self.entry
        may_be_admitted = entry.proposed_action == "admit" or entry.needs_review
        return may_be_admitted and not (
            self.skips_draft or entry.sensitive or entry.change == "missing"
        )

    def fail(self, failure: Failure, *, fails_run: bool = True) -> "Candidate":
        """Drop whatever was proposed: a line with an error proposes nothing."""
        self.entry = Candidate.about(self.source, self.entry.file_hash, self.entry.change).entry
        self.entry.error, self.entry.reason = failure, f"{failure.kind}: {failure.message}"
        self.is_complete, self.fails_run, self.priority = True, fails_run, -2.0
        return self


def redacted_line(job: Job, entry: Entry) -> Entry:
    """The line without secrets, other than in `source_uri`, which identifies its source.

    What only quotes the source has passed the gate with it. On one line it may look like a
    secret where it did not before, and it must stay a quote.
    """

    @cache
    def source_text() -> QuoteFinder:
        sources = job.ledger.sources
        source = sources.get(entry.source_id)
        if source is None or not sources.has_text(source.version):
            return QuoteFinder([])
        segments = sources.document(source.version).segments
        return QuoteFinder((segment.locator, segment.text) for segment in segments)

    def has_passed(text: str) -> bool:
        return text == entry.source_uri or source_text().find(text) is not None

    return redacted(entry, job.warn, unless=has_passed)


def record_line(
    job: Job, line: Candidate, basis: str, seen_commit: int, **under: str | None
) -> None:
    """Bind the line to its version and put it in the queue. `under` names charter and model."""
    line.entry = redacted_line(job, line.entry)
    entry, ledger = line.entry, job.ledger
    if entry.error:
        if entry.error.kind in ("model_failed", "over_budget"):
            ledger.sources.set_failure(line.source.id, entry.error, None)
        return
    judged = entry.model_dump(include=set(Judgement.model_fields))
    causes = {"duplicate": line.is_duplicate, "rule": line.rule.id if line.rule else None}
    judgement = Judgement.model_validate(judged | under | causes | fingerprints(entry))
    proposal = Proposal(
        id=entry.proposal_id,
        source_id=line.source.id,
        run_id=job.run.id,
        version=line.source.version,
        seen_commit=seen_commit,
        judgement=judgement,
    )
    ledger.proposals.save(proposal)
    asks_more = entry.change == "missing" or entry.redraft or entry.proposed_by
    if not asks_more and ledger.proposals.awaits_audit(line.source.id, line.source.version):
        return  # --force has judged it again, and a sample with gaps is no longer random
    # A person may have decided the document while this run was judging it.
    if ledger.sources[line.source.id].standing == line.source.standing:
        ledger.proposals.enqueue(QueueItem(entry, basis, line.priority))


def fingerprints(entry: Entry) -> dict[str, object]:
    return {
        "claim_ids": [claim.id for claim in entry.claims],
        "wording": [short_id("title", entry.title), short_id("briefing", entry.briefing)],
        "draft_id": entry.draft_id,
    }


def reissue(job: Job, entry: Entry) -> Entry:
    """The same line for another manifest. It gets its own id, so neither can undo the other."""
    ledger = job.ledger
    earlier = ledger.proposals[entry.proposal_id]
    audits: dict[str, object] = (
        {"audits": earlier.judgement.audits or earlier.id} if entry.applied else {}
    )
    is_as_drafted = entry.draft_id == earlier.judgement.draft_id
    entry = entry if entry.applied else as_ruled(ledger, entry)
    as_shown = {"draft_id": entry.draft_id} if is_as_drafted else {}
    proposal = replace(
        earlier,
        id=new_proposal_id(),
        run_id=job.run.id,
        seen_commit=ledger.history.last_commit_id(),
        judgement=earlier.judgement.model_copy(
            update=audits | {"needs_review": entry.needs_review} | as_shown
        ),
    )
    ledger.proposals.save(proposal)
    uri = ledger.sources[entry.source_id].uri
    return entry.model_copy(update={"proposal_id": proposal.id, "source_uri": uri})
