"""Settle conflicts. The losing line leaves the topic pages and stays in history."""

from collections.abc import Iterable

from copydesk.errors import UsageError
from copydesk.ledger.conflicts import ConflictCase, HeldClaim, Side
from copydesk.ledger.ledger import Ledger
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.quotes import wording
from copydesk.prose.sentences import sentences
from copydesk.prose.statements import disagreement
from copydesk.records.edit import Edit
from copydesk.wiki.edits.apply_diff import write_block
from copydesk.wiki.edits.find_conflicts import (
    conflict_with_wiki,
    newer_side,
    on_topic_page,
    repeats_of,
    voices_of,
)
from copydesk.wiki.edits.place_claims import place_claims
from copydesk.wiki.edits.recheck_conflicts import reconsider
from copydesk.wiki.edits.strike import as_held, strike
from copydesk.wiki.edits.write_edits import write_claim, write_edit
from copydesk.wiki.pages.citations import PROSE_ROLES, Citation, lines_of
from copydesk.wiki.pages.layout import section_for
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import HEADING, LIST_ITEM, Page, disarmed, outside_code
from copydesk.wiki.pages.removal import clear_up
from copydesk.wiki.store.change import Change


def open_conflict(ledger: Ledger, conflict_id: str) -> ConflictCase:
    case = ledger.conflicts.get(conflict_id)
    if case is None:
        raise UsageError(f"there is no conflict {conflict_id!r}; `copydesk conflicts` lists them")
    if case.status != "open":
        raise UsageError(
            f"{conflict_id} is settled already ({case.status}); `copydesk undo` can reopen it"
        )
    return case


def resolve_conflict(change: Change, conflict_id: str, side: Side, text: str | None = None) -> None:
    """`merged` keeps both sides, or puts a person's `text` in the place of both."""
    shown = open_conflict(change.ledger, conflict_id).conflict
    reconsider(change)
    case = change.ledger.conflicts.get(conflict_id)
    if case is None or case.status != "open" or case.conflict != shown:
        remedy = "look at `copydesk conflicts` again"
        change.failures.append(
            f"{conflict_id} is not settled, as a side has changed since; {remedy}"
        )
        return
    case.status = side
    case.text = text
    case.ruled_in = change.commit.id
    if side == "current" or text:
        case.overruled += case.held
    change.save_conflict(case)  # from here on, only what has lost is kept out
    if case.block and side != "current":
        mode = "append" if side == "merged" and not text else case.block.mode
        if case.block.action == "create" and (text or side == "incoming"):
            mode = "replace"
        write_block(
            change, case.block.model_copy(update={"mode": mode, "body": text or case.block.body})
        )
    elif side != "current":
        _let_in(change, case, keep_existing=side == "merged" and not text, text=text)
    if side != "incoming" and not text:
        _bring_forward(change, case)
    change.save_conflict(case)
    reconsider(change)


def let_newer_win(change: Change, cases: Iterable[ConflictCase]) -> None:
    for case in cases:
        side, still = newer_side(case.conflict), change.ledger.conflicts.get(case.conflict.id)
        if side and still and still.status == "open":
            resolve_conflict(
                change, case.conflict.id, "incoming" if side == "incoming" else "current"
            )
            change.warnings.append(
                f"{case.conflict.id} was settled by date: {case.conflict.reason}"
            )


def _bring_forward(change: Change, case: ConflictCase) -> None:
    """A claim that stands but is on no topic page goes where its rival would have."""
    conflict = case.conflict
    source_id, claim_id = conflict.existing_source, conflict.existing_claim
    placed = any(map(on_topic_page, change.ledger.fulltext.statements_of(claim_id)))
    if source_id and claim_id and not placed:
        for edit in (edit for held in case.held for edit in held.edits):
            if edit.role not in ("row", "link"):
                _stand_in(change, edit, conflict.existing, source_id, claim_id)


def _stand_in(change: Change, place: Edit, text: str, source_id: str, claim_id: str) -> None:
    """Write the winner on the page of the loser: as a line in its section, or as a passage.

    A passage goes under its own source's title, as the loser's heading may leave with the loser.
    """
    source = change.ledger.pages.of_source(source_id)
    edit = Edit.model_construct(
        page=place.page,
        title=place.title,
        section=source.title if source and place.role else place.section,
        role="passage" if place.role else None,
        content=("" if place.role else "- ") + escape_markdown(text),
    )
    write_edit(change, edit, source_id, claim_id)


def _let_in(change: Change, case: ConflictCase, *, keep_existing: bool, text: str | None) -> None:
    conflict = case.conflict
    rivals = [] if case.kind == "hand_edit" else repeats_of(change.ledger, conflict.existing)
    # Of a person's lines, only the one that the conflict showed is theirs to give up.
    lines = [s for s in rivals if on_topic_page(s) and (not s.edited or s.page == conflict.page)]
    places = {s.page: _place(s.page, s.section, is_block=bool(s.role)) for s in lines}
    if case.kind != "claims":
        page_id = change.locate(conflict.page)
        places[page_id] = _place(page_id, conflict.section, is_block=False)
    if not keep_existing:
        case.overruled += [as_held(change, s, lines) for s in rivals if not on_topic_page(s)]
    if text and not places:
        edits = (e for held in case.held for e in held.edits if e.role not in ("row", "link"))
        places = {change.locate(edit.page): edit for edit in edits}
        places = places or {conflict.page: _place(conflict.page, "Notes", is_block=False)}
    written = disarmed(text or (conflict.incoming if case.kind == "declared" else ""))
    cited = _cited_lines(change.ledger, case, written)
    change.save_conflict(case)
    contested = [held for held in case.held if not text and _has_other_rival(change, case, held)]
    winners = [held for held in case.held if not text and held not in contested]

    vacated: list[tuple[Page, set[str]]] = []
    for page_id, place in places.items():
        page = change.page(page_id) or change.create(page_id, place.title, change.commit.actor)
        old = "" if keep_existing else conflict.existing
        if written:
            vacated.append((page, _write(page, place, old, written, cited)))
            continue
        vacated.append((page, strike(page, old)))
        for held in winners:
            _follow_loser(change, held, place)
    for held in winners:
        write_claim(change, held)
    for page, headings in vacated:
        clear_up(page, headings)
    if contested:
        place_claims(change, contested, passed_over={conflict.existing})


def _has_other_rival(change: Change, case: ConflictCase, held: HeldClaim) -> bool:
    """Whether the wiki says a third thing, as it does where both sides of a conflict were kept."""
    ledger = change.ledger
    sidelined = ledger.conflicts.sidelined_claims()
    return case.kind == "claims" and any(
        conflict_with_wiki(ledger, voice, sidelined, passed_over={case.conflict.existing})
        for voice in voices_of(held, None)
        if held.statement is None or wording(held.statement) == wording(voice.text)
    )


def _place(page_id: str, section: str, *, is_block: bool) -> Edit:
    return Edit.model_construct(page=page_id, section=section, role="passage" if is_block else None)


def _follow_loser(change: Change, held: HeldClaim, place: Edit) -> None:
    """The winner goes where the loser stood, unless it is a block with its own place there."""
    own = (edit for edit in held.edits if edit.role in PROSE_ROLES)
    if any(change.locate(edit.page) == place.page for edit in own):
        return
    line = next((edit.content for edit in held.edits if edit.role is None), None)
    if line and not place.role:
        edit = place.model_copy(update={"content": line})
        write_edit(change, edit, held.source_id, held.claim.id)
    else:
        _stand_in(change, place, plain(line or "") or held.text, held.source_id, held.claim.id)


def _cited_lines(ledger: Ledger, case: ConflictCase, text: str) -> list[str]:
    """A person's wording, each line citing the sides that do not say otherwise.

    Notes those sides in `case`. A citation would spoil code, a heading or a table, which get none.
    """

    def is_set_aside(held: HeldClaim) -> bool:
        source = ledger.pages.of_source(held.source_id)
        return source is not None and source.is_set_aside

    sides = [h for h in case.overruled if not is_set_aside(h)] if case.kind == "claims" else []
    if not disagreement(case.conflict.existing, case.conflict.incoming):
        # A chat model found it, so word rules cannot tell which side the text departs from.
        sides = [held for held in sides if wording(held.text) in wording(plain(text))]
    lines = text.split("\n")
    supporters: list[str] = []
    for number, line in list(outside_code(enumerate(lines))):
        if not line.strip() or line.lstrip().startswith("|") or HEADING.fullmatch(line):
            continue
        agreeing = {
            held.claim.id: held.source_id
            for held in sides
            if not any(disagreement(held.text, part) for part in sentences(plain(line)))
        }
        supporters += agreeing
        lines[number] += "".join(str(Citation(source, claim)) for claim, source in agreeing.items())
    case.supporters = list(dict.fromkeys(supporters))
    return lines


def _write(page: Page, place: Edit, old: str, new: str, cited: list[str]) -> set[str]:
    """Put `new` in the place of `old`: within a person's line, below a block, or as a line.

    Returns the headings that `old` stood under.
    """
    bullet = cited if LIST_ITEM.match(new) else [f"- {cited[0]}", *cited[1:]]
    holding = [line for line in lines_of(page) if old and old in line.markdown]
    if typed := [line for line in holding if not line.citations]:
        for line in typed:
            page.lines[line.start] = line.markdown.replace(old, "\n".join(cited))
        return set()
    headings = strike(page, old, replacement=bullet)
    if not any(plain(new) in line.text for line in lines_of(page)) and bullet[0] not in page.lines:
        heading = place.section if page.section(place.section) or not place.role else "Notes"
        if heading and page.section(heading) is None:
            section_for(page, heading)
        page.append(heading or None, bullet)
    return headings
