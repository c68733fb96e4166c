"""Put the much-read pages in a shared wiki's queue, each once until it changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.operations.export import id_of
from copydesk.operations.promotion.choosing import covering, objection
from copydesk.operations.promotion.counting import tally
from copydesk.operations.promotion.documents import document_of
from copydesk.prose.words import slug
from copydesk.records.charter_file import load_charter
from copydesk.records.edit import short_id
from copydesk.records.layout import Layout
from copydesk.records.promotion import PromotedPage, Promotion
from copydesk.records.reports import RunReport
from copydesk.wiki.pages.page import Page


@dataclass(frozen=True)
class SharedWiki:
    name: str
    address: str
    offer: Callable[[Mapping[str, str]], RunReport]  # takes documents' texts, by their names


def promote(job: Job, shared: SharedWiki, *, dry_run: bool, force: bool) -> Promotion:
    if not job.settings.wiki.keep_questions:
        raise UsageError("wiki.keep_questions is off, so no retrievals are counted")
    job.wiki.sync(thorough=True)
    least = job.settings.promotion
    pages = [
        p for p in tally(job) if p.questions >= least.questions and p.projects >= least.projects
    ]
    due = {}
    for page, text in _cleared(job, pages):
        name = _name_of(job.layout, page.id, dry_run=dry_run)
        mark = short_id("sent", shared.address, name, text)
        if job.ledger.retrievals.was_promoted(mark) and not force:
            page.state = "sent"
        else:
            due[name] = (page, text, mark)
    report = Promotion(to=shared.name, pages=pages, warnings=job.run.outcome.warnings)
    if dry_run or not due:
        return report
    run = shared.offer({name: text for name, (_, text, _) in due.items()})
    report.warnings += run.warnings
    for name, (page, _, mark) in due.items():
        line = next((entry for entry in run.entries if entry.source_uri.endswith(name)), None)
        refusals = (failure for failure in run.failures if name in failure)
        page.reason = line.error.message if line and line.error else next(refusals, None)
        if page.reason or (run.interrupted and line is None):
            page.state = "failed"
            report.failures.append(f"{page.id}: {page.reason or 'the run was interrupted'}")
        else:
            page.state = "proposed" if line else "sent"
            job.ledger.retrievals.note_promoted(mark)
    return report


def _cleared(job: Job, pages: list[PromotedPage]) -> list[tuple[PromotedPage, str]]:
    """Those that may go, with their documents. The others are marked as held."""
    charter = load_charter(job.charter_path).charter if job.charter_path.is_file() else None
    rows = {page.id: row for page in pages if (row := job.ledger.pages.get(page.id))}
    texts = {}
    for promoted in (page for page in pages if page.id in rows):
        page = Page(promoted.id, job.wiki.folder.text(f"{promoted.id}.md") or "")
        text = document_of(job, rows[page.id], page)
        promoted.reason = objection(job, charter, rows[page.id], page, text)
        if not promoted.reason:
            texts[page.id] = text
    going = [rows[page_id] for page_id in texts]
    for promoted in pages:
        if promoted.id in texts and (topic := covering(job, rows[promoted.id], going)):
            promoted.reason = f"{topic} has most of it, and goes in its place"
        if promoted.reason:
            promoted.state = "held"
    return [(page, texts[page.id]) for page in pages if page.id in texts and not page.reason]


def _name_of(layout: Layout, page_id: str, *, dry_run: bool) -> str:
    """Stays the same, so that a changed page is the next version of the same source.

    The project's id is part of it, since two projects can have one name.
    """
    stem = short_id(slug(page_id), id_of(layout, keep=not dry_run), page_id)
    return f"promoted/{slug(layout.root.name) or 'wiki'}/{stem}.md"
