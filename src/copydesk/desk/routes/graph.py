"""The graph of pages. Its script and stylesheet are not the desk's, as exports use them too."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from copydesk.desk.desk import CurrentJob
from copydesk.desk.rendering import render
from copydesk.records.page_id import is_archived
from copydesk.wiki.graph.drawing import drawing_of, script
from copydesk.wiki.graph.graph import graph_of
from copydesk.wiki.store.catalog import template

router = APIRouter()


@router.get("/graph")
def graph(request: Request, job: CurrentJob, page: str = "") -> HTMLResponse:
    return render(request, "graph.html", has_pages=job.ledger.pages.count() > 0, chosen=page)


@router.get("/graph/data.json")
def data(request: Request, job: CurrentJob) -> Response:
    shown = graph_of(job.ledger)
    if not request.state.is_editor:
        shown = shown.among({page.id for page in shown.pages if not is_archived(page.id)})
    return Response(drawing_of(shown), media_type="application/json")


@router.get("/graph/graph.js")
def graph_script() -> Response:
    return Response(script(), media_type="text/javascript")


@router.get("/graph/graph.css")
def graph_stylesheet() -> Response:
    return Response(template("graph.css"), media_type="text/css")
