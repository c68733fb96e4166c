"""Mend what `lint` found, where that takes no judgement and loses nothing."""

from copydesk.ledger.pages import Link
from copydesk.records.reports import Finding
from copydesk.wiki.edits.outdated import retire_outdated
from copydesk.wiki.edits.recheck_conflicts import reconsider
from copydesk.wiki.edits.supersede import follow_successions, withdraw
from copydesk.wiki.pages.footnotes import write_footnotes
from copydesk.wiki.pages.links import resolve, rewrite_links
from copydesk.wiki.pages.page import Page
from copydesk.wiki.pages.page_bytes import page_text
from copydesk.wiki.store.block_links import mend
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.folder import content_hash
from copydesk.wiki.store.indexing import index_page
from copydesk.wiki.store.standing import in_successions
from copydesk.wiki.store.unreadable import RULES
from copydesk.wiki.store.wiki import Wiki


def rebuild_index(wiki: Wiki) -> None:
    """Index every page anew. History gains only what really changed."""
    ledger = wiki.ledger
    with wiki.locked():
        for page_id in ledger.pages.stamps():
            ledger.pages.set_stamp(page_id, "")
        wiki.sync(thorough=True)
        with ledger.transaction():
            rows, latest = ledger.pages.all(), ledger.history.last_commit_id()
            ledger.fulltext.clear()
            ledger.database.set_meta("index_parts", "{}")
            for row in rows:
                # A file that is not as the row has it was not taken in.
                data = wiki.folder.read(f"{row.id}.md") or b""
                is_current = content_hash(data) == row.hash
                text = page_text(data) if is_current else ledger.history.page_at(row.id, latest)
                index_page(ledger, Page(row.id, text or ""), row.hash)
                ledger.pages.set_stamp(row.id, row.stamp)


def repair_pages(change: Change, findings: list[Finding]) -> None:
    ledger = change.ledger
    unread = {finding.page for finding in findings if finding.rule in RULES}
    for rule, page_id in sorted({(f.rule, f.page) for f in findings if f.page not in unread}):
        if rule == "source-missing":
            cited = {
                found.source_id
                for found in ledger.fulltext.statements_on(page_id)
                if found.source_id
            }
            for source_id in sorted(cited):
                own = ledger.pages.of_source(source_id)
                if own is None or own.category == "archive":
                    withdraw(change, source_id, keep_page=True)
        elif rule == "claim-missing":
            change.flush()
            retire_outdated(change, [page_id])
        elif rule in ("broken-link", "footnote-missing") and (page := change.page(page_id)):
            broken = (link for link in ledger.pages.links(page_id) if not resolve(ledger, link))
            rewrite_links(page, {link: to for link in broken if (to := _new_target(change, link))})
            mend(change, page)
            write_footnotes(page, ledger)
        elif rule == "frontmatter" and (page := change.page(page_id)):
            page.set_meta(type="note")
    if any(finding.rule == "standing" for finding in findings):
        follow_successions(change, in_successions(ledger))
    reconsider(change)


def _new_target(change: Change, link: Link) -> str | None:
    """Where the page went, or the only page of that name."""
    pages = change.ledger.pages
    former = [link.target, *pages.former_ids(link.name)] if link.is_wikilink else [link.target]
    moved = (target for name in former if (target := pages.redirect_of(name)) and pages.get(target))
    namesakes = pages.named(link.name)
    return next(moved, None) or (namesakes[0].id if len(namesakes) == 1 else None)
