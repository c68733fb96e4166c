"""Withdraw a source from the wiki, and settle what hung on it."""

from copydesk.wiki.change import Change
from copydesk.wiki.removal import EditedLine, hand_edit_conflict, take_out
from copydesk.wiki.resolution import reconsider


def withdraw(change: Change, source_id: str, *, for_good: bool = False) -> list[EditedLine]:
    """Returns the lines that stay because a person has changed them.

    Each raises a conflict, unless `for_good`: a purge must not leave their text in the ledger.
    """
    ledger = change.ledger
    if not ledger.pages.of_source(source_id) and not ledger.fulltext.statements_from(source_id):
        return []
    edited = take_out(change, source_id)
    reconsider(change)
    for line in edited:
        if not line.still_cited and not for_good:
            change.save_conflict(hand_edit_conflict(line, source_id))
    return edited
