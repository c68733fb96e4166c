"""Put a source's claims on topic pages, or hold back what is in conflict."""

from collections.abc import Collection, Sequence
from functools import cache

from copydesk.ledger.conflicts import ConflictCase, HeldClaim
from copydesk.ledger.ledger import Ledger
from copydesk.prose.quotes import wording
from copydesk.prose.statements import disagreement
from copydesk.records.edit import Conflict
from copydesk.wiki.edits.find_conflicts import conflict_with_wiki, voices_of
from copydesk.wiki.edits.write_edits import write_claim
from copydesk.wiki.pages.assertions import without_assertions
from copydesk.wiki.pages.citations import says_the_same
from copydesk.wiki.store.change import Change


def place_claims(
    change: Change, claims: Sequence[HeldClaim], passed_over: Collection[str] = ()
) -> list[ConflictCase]:
    """Returns the open conflicts that this raised or added to."""
    change.flush()
    ledger = change.ledger
    cases: dict[str, ConflictCase] = {}
    sidelined = ledger.conflicts.sidelined_claims() if claims else set()
    page_of = cache(ledger.pages.of_source)
    for held in claims:
        source = page_of(held.source_id)
        voices = voices_of(held, source.date if source else None)
        if source and source.is_set_aside:  # what is superseded disputes nothing
            voices = []
        is_held_whole = False
        for voice in voices:
            if held.statement and wording(held.statement) != wording(voice.text):
                continue
            conflict = conflict_with_wiki(ledger, voice, sidelined, passed_over)
            if conflict is None or _both_may_stand(ledger, conflict):
                continue
            is_held_whole = _is_all_it_says(held, voice.text, len(voices))
            part = held.model_copy(update={"statement": None if is_held_whole else voice.text})
            if case := _ruling_against(ledger, conflict):
                case.overruled.append(part)
            else:
                case = _case_for(ledger, conflict)
                case.held.append(part)
                cases[case.conflict.id] = case
            change.save_conflict(case)
            if is_held_whole:
                break
        if not is_held_whole:
            write_claim(change, held)
    return list(cases.values())


def _is_all_it_says(held: HeldClaim, text: str, statement_count: int) -> bool:
    if held.edits and all(edit.role is None for edit in held.edits):
        return True
    passages = (edit.content for edit in held.edits if edit.role in ("lead", "passage"))
    return statement_count == 1 and not any(without_assertions(p, [text]) for p in passages)


def _case_for(ledger: Ledger, conflict: Conflict) -> ConflictCase:
    """One disagreement is one conflict, however many sources take part in it."""
    for case in ledger.conflicts.open(conflict.existing_claim or ""):
        known = case.conflict
        same_sides = known.existing == conflict.existing and says_the_same(
            known.incoming, conflict.incoming
        )
        if case.kind == "claims" and same_sides:
            return case
    return ConflictCase(conflict=conflict, kind="claims")


def _ruling_against(ledger: Ledger, conflict: Conflict) -> ConflictCase | None:
    """A ruling holds for a new version of the loser's source that says the same, in any words."""
    for case in ledger.conflicts.settled(conflict.incoming_source or ""):
        lost = [held.text for held in case.losers if held.source_id == conflict.incoming_source]
        repeats_itself = any(disagreement(text, conflict.incoming) is None for text in lost)
        if repeats_itself and case.winner and says_the_same(case.winner, conflict.existing):
            return case
    return None


def _both_may_stand(ledger: Ledger, conflict: Conflict) -> bool:
    """Whether a person has said so, of an earlier version of the block."""
    pair = {wording(conflict.existing), wording(conflict.incoming)}
    return any(
        {wording(case.conflict.existing), wording(case.conflict.incoming)} == pair
        for case in ledger.conflicts.settled(conflict.incoming_source or "")
        if case.status == "merged" and not case.overruled
    )
