"""A source's claims and edits as they were approved, which say more than its pages do."""

from collections.abc import Iterator

from copydesk.ledger.ledger import Ledger
from copydesk.records.edit import Claim, Edit
from copydesk.records.manifest import Entry


def recorded_claims(ledger: Ledger, source_id: str) -> dict[str, Claim]:
    """By id. A clone of the wiki has no record."""
    return {claim.id: claim for entry in _admitted(ledger, source_id) for claim in entry.claims}


def recorded_edits(ledger: Ledger, source_id: str, claim_id: str | None) -> list[Edit]:
    """Those that last put a claim on pages."""
    edits: list[Edit] = []
    for entry in _admitted(ledger, source_id):
        edits = [e for e in entry.edits if e.claim == claim_id and e.mode == "append"] or edits
    return edits


def _admitted(ledger: Ledger, source_id: str) -> Iterator[Entry]:
    for decision in ledger.history.decisions_on(source_id):
        if decision.entry and decision.action == "admit" and not decision.undone:
            yield decision.entry
