"""Go over what was turned away unattended: bring a document back, or leave it out."""

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.history import UNDO
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.turned_away import Refusal, refusals
from copydesk.operations.undo import take_back
from copydesk.pipeline.decide.queue import decide
from copydesk.records.manifest import Entry
from copydesk.triage.routing import shortcoming, standing
from copydesk.wiki.store.change import Change


def likeliest_first(ledger: Ledger) -> list[Refusal]:
    """Without copies, whose originals say the same."""
    found = [each for each in refusals(ledger.database) if shortcoming(each.scores) != "repeats"]
    return sorted(found, key=lambda each: -standing(each.composite, each.scores))


def line_of(ledger: Ledger, refusal: Refusal) -> Entry:
    """The manifest line as it was applied."""
    for decision in ledger.history.decisions_on(refusal.source_id):
        if decision.commit_id == refusal.commit_id and decision.entry:
            return decision.entry
    raise UsageError("it has been purged")


def bring_back(job: Job, refusal: Refusal) -> None:
    """Undo the one decision. The document waits in the queue, where only a person decides it."""
    ledger = job.ledger
    proposal = ledger.proposals[line_of(ledger, refusal).proposal_id]

    def work(change: Change) -> None:
        take_back(change, [ledger.history.commit(refusal.commit_id)])
        proposal.judgement.brought_back = True
        ledger.proposals.save(proposal)

    job.wiki.commit(job.run, UNDO, f"turning away {refusal.title}", work, refusal.source_id)


def leave_out(job: Job, refusal: Refusal) -> None:
    """Make the decision a person's, so that it teaches and counts as a review."""
    decide(job, line_of(job.ledger, refusal), refusal.action)
