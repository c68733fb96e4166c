"""What was turned away unattended, the likeliest mistakes first."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from copydesk.desk.desk import CurrentDesk, Desk, QuickJob
from copydesk.desk.forms import Posted, field
from copydesk.desk.notices import Notice, Undoable
from copydesk.desk.rendering import go_to, render, sentence
from copydesk.desk.views.excerpts import excerpts
from copydesk.desk.views.filters import address
from copydesk.errors import UsageError
from copydesk.ledger.turned_away import Refusal
from copydesk.ledger.worklist import Facets
from copydesk.operations.turned_away import bring_back, leave_out, likeliest_first, line_of
from copydesk.pipeline.decide.audit import error_rate_under

router = APIRouter()

_HERE = "/turned-away"
_BEFORE, _AFTER = 4, 25  # neighbours in the list
_NOT_APPLIED = Facets(need="confident", proposal="discard")


@router.get(_HERE)
def turned_away(request: Request, desk: CurrentDesk, job: QuickJob, item: str = "") -> Response:
    """The document `item`, or else the first."""
    listed = likeliest_first(job.ledger)
    ids = [refusal.source_id for refusal in listed]
    at = ids.index(item) if item in ids else 0
    values = {
        "listed": listed[max(at - _BEFORE, 0) : at + _AFTER],
        "position": at + 1,
        "total": len(listed),
        "previous": ids[at - 1] if at else "",
        "next": next(iter(ids[at + 1 :]), ""),
        "advice": _advice(desk, listed),
        "not_applied": address("/", _NOT_APPLIED)
        if job.ledger.worklist.first(_NOT_APPLIED, 1)
        else "",
    }
    shown = _shown(desk, listed[at]) if listed else {"refusal": None}
    return render(request, "turned_away.html", **values, **shown)


@router.post(_HERE)
def review(request: Request, form: Posted, desk: CurrentDesk, job: QuickJob) -> Response:
    action, seen = field(form, "action"), field(form, "decision")
    if action not in ("bring-back", "leave-out"):
        raise UsageError("the action is bring-back or leave-out")
    onward = address(_HERE, Facets(), item=field(form, "next"))
    with job.wiki.locked():
        refusal = next((r for r in likeliest_first(job.ledger) if str(r.commit_id) == seen), None)
        if refusal is None:
            gone = "Nothing was applied: it has been decided or has changed since you saw it."
            return go_to(request, onward, Notice("warn", gone))
        try:
            (bring_back if action == "bring-back" else leave_out)(job, refusal)
        except UsageError as cause:
            notice = Notice("bad", "Nothing was applied.", (sentence(str(cause)),))
            return go_to(request, address(_HERE, Facets(), item=refusal.source_id), notice)
    if action == "bring-back":
        desk.upkeep.note_write()
        return go_to(request, onward, Notice("good", f"“{refusal.title}” is back in the queue."))
    summary = f"Left out “{refusal.title}”"
    desk.note_deed(
        job, Undoable(job.run.id, summary, address("/", Facets(), item=refusal.source_id))
    )
    return go_to(request, onward, Notice("good", f"{summary}."))


def _shown(desk: Desk, refusal: Refusal) -> dict[str, object]:
    sources, loaded = desk.ledger.sources, desk.charter()
    document = sources.document(sources[refusal.source_id].version)
    # A pattern may be newer than the decision.
    is_veiled = loaded and loaded.charter.sensitive_pattern_in(document.markdown) is not None
    return {
        "refusal": refusal,
        "entry": line_of(desk.ledger, refusal),
        "text": None if is_veiled else excerpts(document, []),
    }


def _advice(desk: Desk, listed: Sequence[Refusal]) -> list[str]:
    """When to stop, under the scope and the models of the latest run that turned any away."""
    loaded = desk.charter()
    if loaded is None or not listed:
        return []
    latest = max(listed, key=lambda refusal: refusal.commit_id)
    return error_rate_under(desk.ledger, loaded.charter, latest.yardstick).when_to_stop()
