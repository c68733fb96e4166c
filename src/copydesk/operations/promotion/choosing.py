"""Say why a page may not leave this wiki."""

from collections.abc import Iterable

from copydesk.checking.sensitive import is_sensitive
from copydesk.drafting.tickets import is_ticket
from copydesk.job import Job
from copydesk.ledger.fulltext import BUILT
from copydesk.ledger.pages import PageRow
from copydesk.records.charter import Charter
from copydesk.wiki.pages.citations import CITATION, contents_of, lines_of
from copydesk.wiki.pages.links import links_to, resolve
from copydesk.wiki.pages.page import Page
from copydesk.wiki.pages.source_page import source_parts
from copydesk.wiki.store.standing import is_superseded


def objection(job: Job, charter: Charter | None, row: PageRow, page: Page, text: str) -> str | None:
    """`text` is the document that would be sent."""
    ledger = job.ledger
    if row.category in ("archive", *BUILT):
        return "it was not admitted" if row.category == "archive" else "it was built from a file"
    sources = _sources_behind(job, page)
    if any(is_sensitive(ledger, charter, source_id) for source_id in sources):
        return "it is of, cites or names a sensitive source"
    if charter and any(map(charter.sensitive_pattern_in, (text, *_as_shown(job, row)))):
        return "it matches a sensitive pattern of the charter"
    if any(_may_be_restricted(job, source_id) for source_id in sources):
        return "it draws on a ticket, and [jira] takes in restricted text"
    if row.source_id and is_superseded(ledger, row.source_id):
        return "it is superseded"
    if row.source_id and any(notice.kind == "overruled" for notice in contents_of(page).notices):
        return "a statement in it was overruled"
    is_disputed = row.source_id and ledger.conflicts.open(row.source_id)
    if is_disputed or any(case.conflict.page == row.id for case in ledger.conflicts.open()):
        return "it has an open conflict"
    return None


def covering(job: Job, row: PageRow, going: Iterable[PageRow]) -> str | None:
    """A page among those `going` that has half or more of this source's text.

    A question finds a source and its topic together, and the other wiki should not get both.
    """
    if not row.source_id:
        return None
    page = Page(row.id, job.wiki.folder.text(f"{row.id}.md") or "")
    length = sum(len(text) for _, text in source_parts(page))
    citing = {link.page for link in links_to(job.ledger, row)}
    for other in (other for other in going if other.id in citing and not other.source_id):
        lines = lines_of(Page(other.id, job.wiki.folder.text(f"{other.id}.md") or ""))
        own = (line for line in lines if row.source_id in {c.source_id for c in line.citations})
        if 0 < length <= 2 * sum(len(line.markdown) for line in own):
            return other.id
    return None


def _sources_behind(job: Job, page: Page) -> set[str]:
    """A link counts too, since its label is the source's title."""
    linked = (resolve(job.ledger, link) for link in job.ledger.pages.links(page.id))
    named = {page.source_id, *(row.source_id for row in linked if row)}
    return {*filter(None, named), *(found[2] for found in CITATION.finditer(page.text))}


def _as_shown(job: Job, row: PageRow) -> list[str]:
    """Without the markup, which could stand in the middle of a pattern."""
    return [passage.in_context for passage in job.ledger.fulltext.passages_of(row.id)]


def _may_be_restricted(job: Job, source_id: str) -> bool:
    jira, sources = job.settings.jira, job.ledger.sources
    if not (jira.restricted_issues or jira.restricted_comments or jira.internal_notes):
        return False
    source = sources.get(source_id)
    version = source.standing.held_version if source else None
    return not sources.has_text(version) or is_ticket(sources.document(version))
