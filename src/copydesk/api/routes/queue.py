"""The queue, and decisions that are bound to the proposal that was shown. For editors."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query
from pydantic import BaseModel, Field

from copydesk.api.callers import Body, EditorsJob, TheDesk, editor
from copydesk.desk.desk import Desk
from copydesk.job import Job
from copydesk.ledger.worklist import Facets
from copydesk.pipeline.decide.late_draft import lacks_draft
from copydesk.pipeline.decide.queue import Overtaken, Shown, decide, waiting_line, why_gone
from copydesk.records.manifest import Entry
from copydesk.records.reports import Outcome
from copydesk.records.verdict import Action

router = APIRouter(tags=["The queue"], dependencies=[Depends(editor)])


class Seen(Body):
    """Names a line exactly as it was shown."""

    proposal_id: str
    draft_id: str
    is_audit: bool = False


class Line(BaseModel):
    entry: Entry
    seen: Seen = Field(description="What a decision on this line sends back.")
    lacks_draft: bool = Field(description="Admitting it as it is writes only its own page.")


class Decision(Body):
    seen: Seen
    action: Action
    note: str | None = Field(None, max_length=2000, description="The reason.")


@router.get("/queue")
def queue(
    desk: TheDesk,
    need: Literal["review", "audit", "confident"] | None = None,
    run: str = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[Line]:
    """The lines that wait, in the desk's order. `run` keeps those of one run."""
    listed = desk.ledger.worklist.first(Facets(run=run, need=need or ""), offset + limit)
    lines = (_line(desk, each.source_id) for each in listed[offset:])
    return [line for line in lines if line]


@router.get("/queue/{source_id}")
def line(desk: TheDesk, source_id: str) -> Line:
    """The line that waits for one source."""
    if found := _line(desk, source_id):
        return found
    raise HTTPException(404, f"{source_id}: {why_gone(desk.ledger, source_id)}")


@router.post("/queue/{source_id}/draft")
def draft(desk: TheDesk, job: EditorsJob, source_id: str) -> Line:
    """Draft a line that lacks a draft, to be seen before it is admitted."""
    found = line(desk, source_id)
    if found.lacks_draft:
        desk.draft(job, found.entry)
    return line(desk, source_id)


@router.post("/decisions")
def decide_line(desk: TheDesk, job: EditorsJob, body: Decision) -> Outcome:
    """Decide a line as it was shown. Sending one's own decision again gives its first outcome."""
    seen = body.seen
    with job.wiki.locked():
        try:
            entry = desk.as_shown(waiting_line(job.ledger, Shown(seen.proposal_id, seen.is_audit)))
        except Overtaken:
            if earlier := _made_before(job, body):
                return earlier
            raise
        if body.action == "admit" and entry.draft_id != seen.draft_id:
            raise Overtaken("its edits have changed since you saw them")
        decide(job, entry.model_copy(update={"note": body.note or entry.note}), body.action)
    desk.upkeep.note_write()
    return job.run.outcome


def _line(desk: Desk, source_id: str) -> Line | None:
    waiting = desk.ledger.worklist.entry(source_id)
    if waiting is None:
        return None
    entry = desk.as_shown(waiting)
    seen = Seen(
        proposal_id=waiting.proposal_id,  # a late draft has an id of its own, which does not wait
        draft_id=entry.draft_id,
        is_audit=waiting.applied is not None,
    )
    return Line(entry=entry, seen=seen, lacks_draft=lacks_draft(entry))


def _made_before(job: Job, asked: Decision) -> Outcome | None:
    """The outcome of this very decision, if it is the caller's and still stands."""
    history = job.ledger.history
    proposal = job.ledger.proposals.get(asked.seen.proposal_id)
    if proposal is None:
        return None
    standing = [made for made in history.decisions_on(proposal.source_id) if not made.undone]
    if not standing or standing[-1].action != asked.action:
        return None
    commit = history.commit(standing[-1].commit_id)
    decided = job.ledger.proposals.get(standing[-1].proposal_id or "")
    if commit.actor != job.run.actor or decided is None or decided.version != proposal.version:
        return None
    return Outcome(run_id=commit.run_id, pages=history.pages_of(commit.id))
