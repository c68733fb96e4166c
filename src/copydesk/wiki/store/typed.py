"""Which headings of a page a person typed. Unlike a line, a heading has no checksum to tell."""

from copydesk.ledger.ledger import Ledger
from copydesk.wiki.pages.citations import CITATION
from copydesk.wiki.pages.footnotes import footnoted_sources
from copydesk.wiki.pages.page import Page


def typed_headings(ledger: Ledger, page_id: str) -> set[str]:
    """Those that came with a hand edit or a diff, also under a former name of the page.

    One that the page had before, or that came with new citations, is ours and came through git.
    """
    history = ledger.history
    names = [page_id, *ledger.pages.moved_to(page_id)]
    typed: dict[str, int] = {}  # with the commit that first brought each
    for name in names:
        for commit_id in history.edits_by_hand(name):
            after = Page(name, history.page_at(name, commit_id) or "")
            earlier = (history.page_at(known, commit_id - 1) for known in (name, *names))
            before = Page(name, next(filter(None, earlier), ""))
            if _cited(after) <= _cited(before):
                for heading in _headings(after) - _headings(before):
                    typed[heading] = min(commit_id, typed.get(heading, commit_id))
    for name in names if typed else ():
        for commit_id, text in history.revisions_of(name):
            if commit_id >= max(typed.values(), default=0):
                break
            present = _headings(Page(name, text))
            typed = {h: at for h, at in typed.items() if at <= commit_id or h not in present}
    return set(typed)


def _headings(page: Page) -> set[str]:
    return {section.heading for section in page.sections()}


def _cited(page: Page) -> set[str]:
    """Its claims, and the sources that it has a footnote of."""
    return {found[3] for found in CITATION.finditer(page.text)} | footnoted_sources(page)
