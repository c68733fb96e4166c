"""Bring the search index up to this release's passages, and to the charter's language."""

from collections.abc import Callable
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.prose.words import language_code
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.passages import passage_pieces
from copydesk.wiki.store.wiki import Wiki

_PAGES_AT_ONCE = 200


def cut_again(wiki: Wiki, pages: list[str], advance: Callable[[], None]) -> None:
    """In steps, so that what is done before an interruption stays done."""
    ledger = wiki.ledger
    for start in range(0, len(pages), _PAGES_AT_ONCE):
        with wiki.locked(), ledger.transaction():
            latest = ledger.history.last_commit_id()
            for page_id in pages[start : start + _PAGES_AT_ONCE]:
                row = ledger.pages.get(page_id)
                text = ledger.history.page_at(page_id, latest) or wiki.folder.text(f"{page_id}.md")
                if row and text:
                    pieces = passage_pieces(Page(page_id, text), row.category)
                    ledger.fulltext.save_passages(page_id, pieces)
                advance()


def follow_language(wiki: Wiki, charter: Path, note: Callable[[str], None]) -> None:
    """The charter is read only when it has changed, since every search comes by here."""
    ledger = wiki.ledger
    if ledger.database.path is None or not charter.is_file():
        return
    stamp = f"{charter.stat().st_size} {charter.stat().st_mtime_ns}"
    if ledger.database.meta("language read") == stamp:
        return
    from copydesk.records.charter_file import load_charter

    try:
        language = language_code(load_charter(charter).charter.language)
    except UsageError as error:
        wiki.warn(f"search keeps its language until the charter can be read: {error}")
        language = ledger.fulltext.language()
    if language != ledger.fulltext.language():
        note(f"Indexing the wiki's words for the language {language!r}.")
        ledger.fulltext.restem(language)
    ledger.database.run_if_free("INSERT OR REPLACE INTO meta VALUES ('language read', ?)", stamp)
