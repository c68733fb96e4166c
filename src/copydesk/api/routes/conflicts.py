"""Conflicts between admitted sources, and an editor's rulings."""

from fastapi import APIRouter
from pydantic import Field

from copydesk.api.callers import Body, CallersJob, CallersProject, EditorsJob
from copydesk.ledger.conflicts import Side
from copydesk.operations.conflicts import fingerprint, resolve, rulings
from copydesk.records.reports import OpenConflict, Outcome, Ruling

router = APIRouter(tags=["Conflicts"])


class NewRuling(Body):
    conflict_id: str
    side: Side
    text: str | None = Field(None, description="With merged, what replaces both sides.")
    fingerprint: str | None = Field(None, description="Refuse if the conflict has changed since.")


@router.get("/conflicts")
def conflicts(job: CallersJob, project: CallersProject) -> list[OpenConflict]:
    """The open conflicts, oldest first."""
    return [
        OpenConflict(**case.conflict.model_dump(), fingerprint=fingerprint(case))
        for case in job.ledger.conflicts.open()
        if project.may_see(case.conflict.page)
    ]


@router.get("/rulings")
def settled(job: EditorsJob) -> list[Ruling]:
    """The settled conflicts, oldest first. For editors, since each holds the side that lost."""
    return list(rulings(job.ledger))


@router.post("/rulings")
def rule(job: EditorsJob, body: NewRuling) -> Outcome:
    """Settle a conflict. Sending one's own ruling again gives the run that made it."""
    asked = (body.conflict_id, body.side, body.text, job.run.actor)
    with job.wiki.locked():
        for ruling in rulings(job.ledger):
            if (ruling.id, ruling.side, ruling.text, ruling.by) == asked:
                return Outcome(run_id=ruling.run_id)
        resolve(job, body.conflict_id, body.side, body.text, seen=body.fingerprint)
    job.publish(embed=False)
    return job.run.outcome
