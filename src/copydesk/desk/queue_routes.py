"""The queue: what waits for a person."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from copydesk.desk.desk import CurrentJob
from copydesk.desk.rendering import render

router = APIRouter()


@router.get("/")
def queue(request: Request, job: CurrentJob) -> HTMLResponse:
    return render(request, "queue.html", queue=job.ledger.proposals.queue())
