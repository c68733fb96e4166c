"""Count the pages that a question retrieves, and add the counts up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from copydesk.errors import StoreError
from copydesk.job import Job
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.retrievals import Retrieval
from copydesk.prose.words import terms
from copydesk.records.edit import short_id
from copydesk.records.layout import Layout
from copydesk.records.namespaces import SEPARATOR, Registry
from copydesk.records.promotion import PromotedPage
from copydesk.records.reports import Hit

_TOP = 3  # hits
_NEAR_BEST = 0.8  # of the best hit's score
_OF_WORDS = 0.6  # of the question's


def best_of(job: Job, question: str, hits: Sequence[Hit]) -> Iterator[str]:
    """The hits that lead, and have most of the question's words. A search always finds some."""
    language = job.ledger.fulltext.language()
    asked = set(terms(question, language))
    for hit in hits[:_TOP]:
        shown = " ".join([hit.title, *(f"{found.heading} {found.text}" for found in hit.passages)])
        shared = asked.intersection(terms(shown, language))
        if hit.score >= _NEAR_BEST * hits[0].score and len(shared) >= _OF_WORDS * len(asked):
            yield hit.id


def count(job: Job, question: str, page_ids: Iterable[str], project: str) -> None:
    """A namespace is never written to, so its pages are counted here as well."""
    retrievals = job.ledger.retrievals
    if not job.settings.wiki.keep_questions:
        retrievals.forget_if_free()
        return
    # The same words in another order or form are the same question.
    asked = short_id("q", *sorted(set(terms(question, job.ledger.fulltext.language()))))
    found = [Retrieval(wiki, _mark(page), asked, project) for wiki, page in _placed(job, page_ids)]
    if found:
        retrievals.add(found)


def _placed(job: Job, page_ids: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each page's wiki, and its id there."""
    for page_id in page_ids:
        name, separator, inner = page_id.partition(SEPARATOR)
        if not separator or job.ledger.pages.get(page_id):
            yield "", page_id
        elif path := _projects(job).get(name):  # a server counts for itself
            yield _mark(path), inner


def tally(job: Job) -> list[PromotedPage]:
    """The pages that were retrieved, here or by this project's namespaces, the most asked first."""
    by_page = defaultdict(list)
    for found in [*job.ledger.retrievals.of_wiki(""), *_counted_elsewhere(job)]:
        by_page[found.page].append(found)
    pages = []
    for row in job.ledger.pages.all():
        names = [row.id, *job.ledger.pages.moved_to(row.id)]
        if own := [found for name in names for found in by_page.get(_mark(name), [])]:
            questions = {found.question for found in own}
            projects = {found.project for found in own} - {""}
            pages.append(
                PromotedPage(
                    id=row.id, title=row.title, questions=len(questions), projects=len(projects)
                )
            )
    return sorted(pages, key=lambda page: -page.questions)


def _counted_elsewhere(job: Job) -> Iterator[Retrieval]:
    for name, path in _projects(job).items():
        file = Layout(path).ledger
        if path == job.layout.root or not file.is_file():
            continue
        try:
            ledger = Ledger(file, read_only=True)
            with closing(ledger.database):
                yield from ledger.retrievals.of_wiki(_mark(job.layout.root))
        except StoreError as error:
            job.warn(f"the questions asked in {name} are not counted: {error}")


def _projects(job: Job) -> dict[str, Path]:
    return {
        n.name: n.folder
        for n in Registry(job.layout).all()
        if n.kind == "project" and not n.trouble
    }


def _mark(name: str | Path) -> str:
    return short_id("m", str(name))
