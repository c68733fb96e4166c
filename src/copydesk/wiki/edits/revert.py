"""Take a commit back, or say which later work depends on it."""

from collections.abc import Sequence

from copydesk.errors import UsageError
from copydesk.ledger.conflicts import is_sidelined
from copydesk.ledger.fulltext import Statement
from copydesk.ledger.history import HAND_EDIT, UNDO, Commit
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.prose.words import shorten
from copydesk.wiki.edits.delete_page import follow_renames
from copydesk.wiki.edits.find_conflicts import Voice, conflict_with_wiki
from copydesk.wiki.edits.outdated import retire_outdated
from copydesk.wiki.edits.supersede import follow_successions
from copydesk.wiki.pages.description import is_as_written
from copydesk.wiki.pages.footnotes import write_footnotes
from copydesk.wiki.pages.layout import promote_lead
from copydesk.wiki.pages.links import is_to_source
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import Page
from copydesk.wiki.pages.unwrite import InTheWay, unwrite
from copydesk.wiki.store.block_links import lasting_links
from copydesk.wiki.store.change import Change


class LaterWork(UsageError):
    """A commit cannot be taken back, because something since depends on it."""


def name_of_work(commit: Commit) -> str:
    return "a hand edit" if commit.action == HAND_EDIT else f"run {commit.run_id} ({commit.action})"


def revert(change: Change, commits: Sequence[Commit]) -> None:
    """Put the pages and conflicts back as they were before these commits, given oldest first."""
    ledger, history = change.ledger, change.ledger.history
    ours = {change.commit.id, *(commit.id for commit in commits)}
    said_before = {
        s
        for c in commits
        for page in history.pages_of(c.id)
        for s in ledger.fulltext.statements_on(page)
    }
    source_ids = [commit.source_id for commit in commits if commit.source_id]
    in_line = [other for name in source_ids for other in ledger.successions.line_of(name)]
    for commit in reversed(commits):
        for conflict_id, later in ledger.conflicts.later_changes(commit.id):
            if later not in ours and (work := history.commit(later)).action != UNDO:
                raise LaterWork(f"{name_of_work(work)} has since changed conflict {conflict_id}")
        for page_id in history.pages_of(commit.id):
            row = ledger.pages.get(page_id)
            _revert_page(change, commit, page_id)
            page = change.page(page_id)
            if row and page is None:
                _refuse_if_linked(change, commit, row, ours)
            elif row is None and page and page.source_id:
                _refuse_if_back(change, commit, page.source_id)
        ledger.conflicts.revert(commit.id, change.commit.id)
        change.flush()
    change.is_event = True
    pages = {page for commit in commits for page in history.pages_of(commit.id)}
    retire_outdated(change, pages)
    on_pages = (s.source_id for page in sorted(pages) for s in ledger.fulltext.statements_on(page))
    follow_successions(change, dict.fromkeys([*in_line, *filter(None, on_pages)]))
    for page in filter(None, map(change.page, sorted(pages))):
        follow_renames(change, page)
    for case in (
        case for c in commits if c.source_id for case in ledger.conflicts.open(c.source_id)
    ):
        if (claim := case.conflict.existing_claim) and not ledger.fulltext.statements_of(claim):
            raise LaterWork(f"conflict {case.conflict.id} was raised against one of its claims")
    if any(
        c.id not in ours and not c.undone and c.action != UNDO
        for c in history.commits_after(commits[0].id)
    ):
        _refuse_if_disputed(
            ledger, {s for page in pages for s in ledger.fulltext.statements_on(page)} - said_before
        )


def _refuse_if_disputed(ledger: Ledger, returning: set[Statement]) -> None:
    sidelined = ledger.conflicts.sidelined_claims()
    merged = [case.conflict for case in ledger.conflicts.settled() if case.status == "merged"]
    tolerated = {text for conflict in merged for text in (conflict.existing, conflict.incoming)}
    for line in returning:
        is_silent = line.is_reference or is_sidelined(line.claim_id, line.text, sidelined)
        if line.source_id and not is_silent:
            voice = Voice(line.text, line.source_id, line.claim_id, None, None)
            if conflict := conflict_with_wiki(ledger, voice, sidelined, tolerated):
                raise LaterWork(f"{conflict.page} now says otherwise ({conflict.reason})")


def _later_on(change: Change, page_id: str, commit: Commit) -> list[Commit]:
    later = change.ledger.history.commits_on_page(page_id, commit.id)
    return [c for c in later if not c.undone and c.action != UNDO and c.id != change.commit.id]


def _revert_page(change: Change, commit: Commit, page_id: str) -> None:
    history = change.ledger.history
    before, after = (history.page_at(page_id, at) for at in (commit.id - 1, commit.id))
    current = change.page(page_id)
    if (current and current.text) == after or (current and current.text) == before:
        if before is None:
            change.remove(page_id)
        else:
            change.put(Page(page_id, before), verbatim=True)
        if before is None and (renamed := change.ledger.pages.redirect_of(page_id)):
            raise LaterWork(f"{page_id} has since become {renamed}")
        return
    later = _later_on(change, page_id, commit)
    culprit = name_of_work(later[-1]) if later else "later work"
    old, new = Page(page_id, before or ""), Page(page_id, after or "")
    if current is None or not _can_be_unwritten(current, old, new):
        raise LaterWork(f"{culprit} has since changed {page_id}")
    try:
        unwrite(current, old, new)
    except InTheWay as blocking:
        line = shorten(plain(blocking.text), 80)
        raise LaterWork(f"{culprit} has since changed this line of {page_id}: {line}") from None
    promote_lead(current)
    write_footnotes(change.put(current), change.ledger)
    if before is None and _holds_nothing_new(current, new):
        change.remove(page_id)


def _can_be_unwritten(current: Page, old: Page, new: Page) -> bool:
    """A source's page cannot be made or removed in part. A topic may have been begun again."""
    if current.region() or current.source_id:
        return bool(old.text and new.text)
    return bool(new.text) or current.title == old.title


def _holds_nothing_new(current: Page, written: Page) -> bool:
    keys = {*current.meta, *written.meta} - {"sources", "generated"}
    if is_as_written(current, "description"):
        keys.discard("description")
    return current.is_blank() and all(current.meta.get(k) == written.meta.get(k) for k in keys)


def _refuse_if_back(change: Change, commit: Commit, source_id: str) -> None:
    """The source's page is to return, and git may have brought one back already."""
    touched = change.ledger.history.pages_of(commit.id)
    for row in change.ledger.pages.all_of_source(source_id):
        if row.id not in touched:
            raise LaterWork(f"a hand edit has since brought its source back, as {row.id}")


def _refuse_if_linked(change: Change, commit: Commit, row: PageRow, ours: set[int]) -> None:
    history = change.ledger.history
    for link in lasting_links(change, row):
        later = [c for c in _later_on(change, link.page, commit) if c.id not in ours]
        was_there = link.name in (history.page_at(link.page, commit.id) or "").casefold()
        if later and not was_there and not is_to_source(link):
            raise LaterWork(f"{name_of_work(later[-1])} has since linked {link.page} to {row.id}")
