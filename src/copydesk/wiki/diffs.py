"""Apply a whole WIKI_DIFF. What would overwrite a page becomes a conflict instead."""

from copydesk.ledger.conflicts import ConflictCase
from copydesk.records.edit import Conflict, short_id
from copydesk.records.wiki_diff import Block, DeclaredConflict, WikiDiff, format_diff
from copydesk.wiki.blocks import apply_block
from copydesk.wiki.change import Change
from copydesk.wiki.citations import plain, without_citations
from copydesk.wiki.page import Page


def apply_diff(change: Change, diff: WikiDiff) -> None:
    history, digest = change.ledger.history, short_id("diff", format_diff(diff))
    pages = {change.locate(block.page) for block in diff.blocks}
    last = history.commit_of_diff(digest)
    if last and not any(history.commits_on_page(page, last) for page in pages):
        return
    change.deletes_for_good = True
    for block in diff.blocks:
        if block.action == "create" or block.base:
            _apply_guarded(change, block)
        else:
            write_block(change, block)
    for declared in diff.conflicts:
        _declare(change, declared)
    history.note_diff(digest, change.commit.id)


def write_block(change: Change, block: Block) -> None:
    page_id = change.locate(block.page)
    page = change.page(page_id)
    if page is None and block.mode != "retire":
        opening = block.body.lstrip().partition("\n")[0]
        title = block.title or (plain(opening[2:]) if opening.startswith("# ") else None)
        page = change.create(page_id, title, change.commit.actor)
    if page:
        # Only code cites. A line that comes back unchanged gets its citations again.
        uncited = without_citations(block.body)
        apply_block(page, block.model_copy(update={"body": uncited}))


def _apply_guarded(change: Change, block: Block) -> None:
    history, digest = change.ledger.history, short_id("block", block.model_dump_json())
    page = change.page(change.locate(block.page))
    if page and history.commit_of_diff(digest):
        return
    row = change.ledger.pages.get(page.id) if page else None  # as it was before this diff
    base = (block.base or "").lower().removeprefix("sha256:")
    if base and row and row.hash.startswith(f"sha256:{base}"):
        objection = None
    elif base:
        objection = "the page has changed since the diff was written"
    else:
        objection = "the page exists already, with other content" if page else None
    if objection is None:
        write_block(change, block)
    elif page is None or _would_change(page, block):
        _hold(change, block, page, objection)
    history.note_diff(digest, change.commit.id)


def _would_change(page: Page, block: Block) -> bool:
    trial = Page(page.id, page.text)
    apply_block(trial, block)
    return trial.text != page.text


def text_in_the_way(page: Page | None, block: Block) -> str:
    lines = page.lines if page else []
    if page and block.section:
        section = page.section(block.section)
        lines = lines[section.start + 1 : section.end] if section else []
    return without_citations("\n".join(lines)).strip()


def _hold(change: Change, block: Block, page: Page | None, objection: str) -> None:
    conflict = Conflict(
        id=short_id("x", block.model_dump_json()),
        page=page.id if page else block.page,
        section=block.section or "",
        existing=text_in_the_way(page, block),
        incoming=block.body,
        reason=objection,
    )
    if change.ledger.conflicts.get(conflict.id) is None:
        change.save_conflict(ConflictCase(conflict=conflict, kind="block", block=block))


def _declare(change: Change, declared: DeclaredConflict) -> None:
    conflict_id = short_id("x", declared.existing, declared.incoming)
    if change.ledger.conflicts.get(conflict_id) is None:
        conflict = Conflict(
            id=conflict_id,
            page=change.locate(declared.page),
            section=declared.section or "",
            reason="reported by a diff",
            incoming_source=declared.source,
            **declared.model_dump(
                include={"existing", "incoming", "existing_date", "incoming_date"}
            ),
        )
        change.save_conflict(ConflictCase(conflict=conflict, kind="declared"))
