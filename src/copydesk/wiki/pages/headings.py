"""Drop the headings that a source leaves behind, where a person has deleted its claims.

A heading carries no citation. It leaves a page no later than its source's footnote does, so the
page itself shows whose it is, wherever a rename, a merge, git or `undo` has taken that page.
"""

from copydesk.ledger.ledger import Ledger
from copydesk.prose.escaping import unescape_markdown
from copydesk.wiki.pages.attributions import write_attributions
from copydesk.wiki.pages.page import HEADING, Page


def drop_headings_of(page: Page, ledger: Ledger, source_id: str) -> None:
    """Those that are bare, and that no person typed."""
    if page.source_id:
        return
    write_attributions(page, None)
    sections = page.sections()
    if all(any(map(str.strip, page.lines[s.start + 1 : s.end])) for s in sections):
        return
    headings = _known_headings(ledger, source_id) or _headings_by_title(page, source_id)
    page.drop_empty_sections(headings)


def _known_headings(ledger: Ledger, source_id: str) -> set[str]:
    """Those that its claims were put under, and its own, as a clone has no record of the first."""
    edits = (edit for entry in ledger.erasure.lines_about(source_id) for edit in entry.edits)
    headings = {name for edit in edits for name in (edit.section, edit.subsection) if name}
    for document in ledger.sources.documents(source_id):
        found = filter(None, map(HEADING.fullmatch, document.markdown.split("\n")))
        headings.update([document.title], (unescape_markdown(heading[2]) for heading in found))
    return headings


def _headings_by_title(page: Page, source_id: str) -> set[str]:
    """The title that the page lists, and the headings under it. A purge leaves no other clue."""
    entries = (entry for entry in page.listed("sources") if isinstance(entry, dict))
    titles = {str(entry.get("title")) for entry in entries if entry.get("id") == source_id}
    return {
        s.heading for s in page.sections() if titles.intersection(page.headings_over(s.start + 1))
    }
