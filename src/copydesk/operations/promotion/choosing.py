"""Say why a page may not leave this wiki."""

from copydesk.checking.sensitive import is_sensitive
from copydesk.drafting.tickets import is_ticket
from copydesk.job import Job
from copydesk.ledger.fulltext import BUILT
from copydesk.ledger.pages import PageRow
from copydesk.records.charter import Charter
from copydesk.wiki.pages.citations import CITATION, contents_of
from copydesk.wiki.pages.links import resolve
from copydesk.wiki.pages.page import Page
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
