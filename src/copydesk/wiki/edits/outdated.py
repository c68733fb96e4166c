"""Bring up to date the pages that have come back from the past, through `undo` or git."""

from collections import defaultdict
from collections.abc import Collection

from copydesk.wiki.edits.find_conflicts import on_topic_page
from copydesk.wiki.edits.remove_source import hand_edit_conflict, retire_lines, settle_page
from copydesk.wiki.store.change import Change


def retire_outdated(change: Change, pages: Collection[str]) -> None:
    """Take off them what sources gave that have since left, or have stopped saying it."""
    ledger = change.ledger
    outdated: dict[str, set[str]] = defaultdict(set)
    for found in (found for page in sorted(pages) for found in ledger.fulltext.statements_on(page)):
        if found.source_id and found.claim_id and on_topic_page(found):
            own = ledger.pages.of_source(found.source_id)
            is_unclaimed = all(map(on_topic_page, ledger.fulltext.statements_of(found.claim_id)))
            if own is None or (is_unclaimed and found.claim_id.startswith("c-")):
                outdated[found.source_id].add(found.claim_id)
    for source_id, claim_ids in outdated.items():
        for line in retire_lines(change, source_id, claim_ids):
            change.save_conflict(hand_edit_conflict(ledger, line, source_id))
    for page_id in ledger.pages.with_loose_footnotes():
        if page_id in pages and (page := change.page(page_id)):
            settle_page(change, page)
    change.flush()
