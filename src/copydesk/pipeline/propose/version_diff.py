"""A changed source as a difference: the claims that stand, those added and those retired."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from copydesk.ledger.fulltext import Statement
from copydesk.ledger.ledger import Ledger
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.quotes import QuoteFinder, wording
from copydesk.records.answers import ANSWERS
from copydesk.records.document import Document
from copydesk.records.edit import Claim, Edit
from copydesk.records.page_id import is_writable
from copydesk.wiki.edits.find_conflicts import on_topic_page
from copydesk.wiki.edits.recorded import recorded_claims, recorded_edits
from copydesk.wiki.pages.citations import says_the_same
from copydesk.wiki.pages.source_claims import is_block


class Difference(NamedTuple):
    claims: list[Claim]  # of the new version, whether kept or added
    added: set[str]  # those whose edits are to be proposed
    retirements: list[Edit]


def compare(
    ledger: Ledger,
    source_id: str,
    document: Document,
    drafted: Sequence[Claim],
    *,
    keep_standing: bool = True,
    edits: Sequence[Edit] | None = None,
) -> Difference:
    """Compare a draft with what the wiki holds of its source.

    With `keep_standing`, a claim stays as it is while its quotes stand, however a model varies.
    Without, only what a person has edited does. A claim that is drafted again is retired and added
    anew if its heading has changed, or without `keep_standing` if the draft's `edits` for it have.
    """
    dismissals = ledger.pages.dismissals(source_id)
    claims = {claim.id: claim for claim in drafted if not dismissals.get(claim.id)}
    held = _statements_by_claim(ledger, source_id)
    added = set(claims) - set(held)
    recorded = recorded_claims(ledger, source_id)
    finder = QuoteFinder(
        (segment.locator, segment.text) for segment in document.standing().segments
    )
    retirements: list[Edit] = []
    for claim_id, statements in held.items():
        places = list(filter(on_topic_page, statements))
        is_edited = any(place.edited for place in places)
        approved = recorded_edits(ledger, source_id, claim_id) if recorded else []
        old = _as_claimed(statements, recorded.get(claim_id))
        is_saved = any(place.page.startswith(ANSWERS) for place in places)
        if is_saved and old and (saved := _still_quoted(old, finder)):  # no draft has it
            claims[claim_id] = saved
            continue
        if new := claims.get(claim_id):
            has_moved = old is not None and _has_new_heading(old, new, places)
            if not keep_standing and edits is not None:
                stands = places or claim_id in ledger.conflicts.sidelined_claims()
                planned = [edit for edit in edits if edit.claim == claim_id]
                has_moved = _layout(ledger, approved if stands else []) != _layout(ledger, planned)
                has_moved = has_moved or bool(places and not planned)
            if has_moved and not is_edited:
                added.add(claim_id)
                retirements += _retirements(places, approved)
            continue
        if any(claim.id == claim_id for claim in drafted):  # and deleted by a person
            continue
        # A record or a row also rests on what its source does not say, such as a later status.
        is_composed = old and (old.section is not None or _only_lists(places))
        may_stand = is_edited if is_composed or not keep_standing else True
        standing = old and may_stand and _still_quoted(old, finder)
        if standing and not _has_new_heading(old or standing, standing, places):
            successors = [claims[new] for new in sorted(added) if _overlap(standing, claims[new])]
            twin = next((new for new in successors if _is_twin(standing, new)), None)
            if twin or not successors or not keep_standing:
                claims[claim_id] = standing
                if twin:
                    del claims[twin.id]
                    added.remove(twin.id)
                continue
        if keep_standing or not is_edited:
            retirements += _retirements(places or statements, approved)
    return Difference(list(claims.values()), added, retirements)


def held_claims(ledger: Ledger, source_id: str, drafted: Mapping[str, Claim]) -> dict[str, Claim]:
    """What the wiki has of a source, by id. `drafted` fills in what a clone has no record of."""
    known = {**drafted, **recorded_claims(ledger, source_id)}
    claims = (
        _as_claimed(statements, known.get(claim_id))
        for claim_id, statements in _statements_by_claim(ledger, source_id).items()
    )
    return {claim.id: claim for claim in claims if claim}


def _statements_by_claim(ledger: Ledger, source_id: str) -> dict[str, list[Statement]]:
    held: dict[str, list[Statement]] = defaultdict(list)
    for statement in ledger.fulltext.statements_from(source_id):
        if (statement.claim_id or "").startswith("c-"):
            held[statement.claim_id or ""].append(statement)
    return held


def _only_lists(places: list[Statement]) -> bool:
    return bool(places) and all(place.role in ("row", "link") for place in places)


def _as_claimed(statements: list[Statement], recorded: Claim | None) -> Claim | None:
    """None where a person deleted it from its source's page, or a clone has only its pointer."""
    listed = next((found for found in statements if found.quote), None)
    if listed is None or listed.role:
        return listed and recorded
    fields = listed._asdict()
    quotes = recorded.quotes if recorded else []
    return Claim(
        id=fields["claim_id"], quotes=quotes, **{k: fields[k] for k in ("text", "locator", "quote")}
    )


def _still_quoted(claim: Claim, finder: QuoteFinder) -> Claim | None:
    """The claim where it now stands, if the source has all of its quotes as they were."""
    found = [finder.find(quote) for quote in claim.quotes]
    pairs = zip(found, claim.quotes, strict=True)
    if found[0] is None or not all(now and now.text in quote for now, quote in pairs):
        return None
    return claim.model_copy(update={"locator": found[0].locator})


def _has_new_heading(old: Claim, new: Claim, places: list[Statement]) -> bool:
    """Whether it stands on a page under a heading that its source no longer gives it."""
    heading = old.locator.removeprefix("§ ")
    is_shown = any(place.role == "passage" and place.section == heading for place in places)
    return is_shown and new.locator != old.locator


def _layout(ledger: Ledger, edits: Sequence[Edit]) -> set[tuple[str | None, ...]]:
    moved = ledger.pages.redirect_of
    return {(moved(e.page) or e.page, e.role, e.section, e.subsection, e.content) for e in edits}


def _overlap(old: Claim, new: Claim) -> bool:
    if not is_block(old):
        return old.quote in new.quote
    was, now = (f" {wording(' '.join(claim.quotes))} " for claim in (old, new))
    return old.section == new.section and (was in now or now in was)


def _is_twin(old: Claim, new: Claim) -> bool:
    """Code that differs in a sign alone reads as the same fact, so a block's quotes must match."""
    has_same_basis = old.markdown is None or old.quotes == new.quotes
    return has_same_basis and old.section == new.section and says_the_same(new.text, old.text)


def _retirements(statements: list[Statement], approved: Sequence[Edit]) -> list[Edit]:
    """An edit for each place where the claim stands, which shows what goes."""
    places: dict[tuple[str, str, str | None], list[str]] = defaultdict(list)
    for found in statements:
        places[found.page, found.section, found.role].append(found.text)
    retirements = []
    for (page, section, role), texts in places.items():
        if role and (edit := next((e for e in approved if (e.page, e.role) == (page, role)), None)):
            retirements.append(edit.model_copy(update={"mode": "retire"}))
            continue
        retirement = Edit(
            page=page if is_writable(page) else "unnamed",  # it is retired wherever it stands
            section=section or "Notes",
            mode="retire",
            claim=statements[0].claim_id,
            content=f"- {escape_markdown(' '.join(texts))}",
        )
        retirements.append(retirement)
    return retirements
