"""The wiki: its list of pages, answers and search, each page, and its history."""

import math
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from copydesk.desk.desk import CurrentDesk, CurrentJob, desk_of
from copydesk.desk.forms import Posted, field
from copydesk.desk.rendering import render
from copydesk.desk.views import wiki_page
from copydesk.desk.views.answer import ShownAnswer, shown_answer
from copydesk.desk.views.markdown import Mark
from copydesk.desk.views.page_history import revision, steps_of
from copydesk.desk.views.search_results import search_results
from copydesk.desk.views.wiki_page import PASSAGE, page_url
from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.ledger import Ledger
from copydesk.operations.query import Library
from copydesk.settings import EMBEDDED
from copydesk.visitor import ARCHIVE_IS_CLOSED, without_archive_links
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.indexing import CATEGORIES
from copydesk.wiki.store.lookup import find_page

router = APIRouter()

Number = Annotated[int, Query(ge=1, le=10**9)]

_PER_CATEGORY, _PER_PAGE, _REVISIONS = 12, 60, 15


@router.get("/wiki")
def index(
    request: Request,
    job: CurrentJob,
    q: str = "",
    category: str = "",
    part: Number = 1,
) -> HTMLResponse:
    pages, question = job.ledger.pages, q.strip()
    common = _frame(request, job, question, category)
    counts = common["counts"]
    if category and category not in (*CATEGORIES, *counts):
        raise HTTPException(404, f"There is no category {category!r}.")
    if question and counts:  # a link must cost nothing, so no chat model writes this answer
        asked = None if category else shown_answer(desk_of(request), job, question, EMBEDDED)
        return _results(request, job, asked, common)
    parts = max(math.ceil(counts.get(category, 0) / _PER_PAGE), 1)
    part = min(part, parts)
    lists = (
        {category: pages.by_title(category, _PER_PAGE, (part - 1) * _PER_PAGE)}
        if category
        else {name: pages.by_title(name, _PER_CATEGORY) for name in counts}
    )
    common["blurb"] = partial(wiki_page.blurb, job.ledger)
    return render(request, "wiki_list.html", lists=lists, part=part, parts=parts, **common)


@router.post("/wiki/ask")
def ask(request: Request, form: Posted, desk: CurrentDesk, job: CurrentJob) -> HTMLResponse:
    """Have the chat model write the answer, or save an answer as a page, or both."""
    question, save = field(form, "q"), bool(field(form, "save"))
    if save and not request.state.is_editor:
        raise HTTPException(403, "Only an editor may propose a page here.")
    model = None if field(form, "write") else EMBEDDED
    asked = shown_answer(desk, job, question, model, save=save)
    if save and asked and not asked.answer.manifest:
        job.run.outcome.warnings.append("nothing was added to the queue")
    return _results(request, job, asked, _frame(request, job, question, ""))


def _frame(request: Request, job: Job, question: str, category: str) -> dict[str, Any]:
    found = job.ledger.pages.count_by_category()
    if not request.state.is_editor:
        if category == "archive":
            raise HTTPException(403, ARCHIVE_IS_CLOSED)
        found.pop("archive", None)
    counts = {name: found[name] for name in (*CATEGORIES, *found) if name in found}
    return {"q": question, "category": category, "counts": counts, "page_url": page_url}


def _results(
    request: Request, job: Job, asked: ShownAnswer | None, frame: dict[str, Any]
) -> HTMLResponse:
    workspace = desk_of(request).workspace
    results, warnings = search_results(workspace, frame["q"], frame["category"] or None)
    warnings = list(dict.fromkeys([*job.run.outcome.warnings, *warnings]))
    return render(
        request, "wiki_search.html", results=results, warnings=warnings, asked=asked, **frame
    )


@router.get("/wiki/page/{page_id:path}")
def page(
    request: Request,
    job: CurrentJob,
    page_id: str,
    claim: str = "",
    words: str = "",
    at: str = "",
    q: str = "",
) -> Response:
    ledger = job.ledger
    try:
        row = find_page(ledger, page_id, archive=request.state.is_editor)
    except UsageError:
        return _missing(request, ledger, page_id)
    if row.id != page_id:
        return RedirectResponse(f"{page_url(row.id)}?{request.url.query}".removesuffix("?"))
    content = Library(job).page(row.id, None).content
    parsed = Page(row.id, content if request.state.is_editor else without_archive_links(content))
    return render(
        request,
        "wiki_page.html",
        row=row,
        claim=claim,
        shown=wiki_page.shown(
            ledger, parsed, claim, Mark(PASSAGE, words, at) if words else None, q
        ),
        edges=wiki_page.edges(ledger, row, archive=request.state.is_editor),
        conflicts=ledger.conflicts.open(row.source_id or f'"{row.id}"'),
        page_url=page_url,
        **wiki_page.provenance(ledger, job.layout.wiki, row, parsed),
    )


@router.get("/wiki/history/{page_id:path}")
def history(request: Request, job: CurrentJob, page_id: str, part: Number = 1) -> HTMLResponse:
    """Also of a page that is gone."""
    ledger = job.ledger
    steps = steps_of(ledger, page_id)
    row = ledger.pages.get(page_id)
    if not steps and row is None:
        return _missing(request, ledger, page_id)
    parts = max(math.ceil(len(steps) / _REVISIONS), 1)
    part = min(part, parts)
    listed = steps[(part - 1) * _REVISIONS : part * _REVISIONS]
    return render(
        request,
        "wiki_history.html",
        page_id=page_id,
        row=row,
        revision_count=len(steps),
        revisions=[revision(ledger, job.layout.wiki, step) for step in listed],
        part=part,
        parts=parts,
        page_url=page_url,
    )


@router.get("/wiki/{page_id:path}")
def short_address(page_id: str) -> RedirectResponse:
    return RedirectResponse(page_url(page_id) if page_id else "/wiki")


def _missing(request: Request, ledger: Ledger, page_id: str) -> HTMLResponse:
    has_history = request.state.is_editor and bool(ledger.history.commits_on_page(page_id, 0))
    history_url = page_url(page_id, "history") if has_history else None
    return render(request, "wiki_missing.html", 404, page_id=page_id, history_url=history_url)
