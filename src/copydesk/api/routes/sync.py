"""What `copydesk sync push` and `pull` call."""

from fastapi import APIRouter
from pydantic import Field

from copydesk.api.callers import Body, CallersJob, WritersJob
from copydesk.operations.sync.snapshot import snapshot_for_client
from copydesk.operations.sync.steps import apply_pushed
from copydesk.records.sync import MOST_STEPS, Applied, ServerSnapshot, Step

router = APIRouter(prefix="/sync", tags=["Sync"])


class SnapshotRequest(Body):
    since: str = Field("", pattern=r"^([0-9]{1,15} [a-z0-9-]+)?$", description="A `position`.")
    pages: list[str] = Field([], description="The pages that your notes and links name.")


class Steps(Body):
    steps: list[Step] = Field(max_length=MOST_STEPS)


@router.post("/snapshot")
def sync_snapshot(job: CallersJob, body: SnapshotRequest) -> ServerSnapshot:
    """Every memory, note and link. It changes nothing, so a reader may ask."""
    return snapshot_for_client(job, body.since, body.pages)


@router.post("/steps")
def sync_steps(job: WritersJob, body: Steps) -> Applied:
    """Add, update or remove memories, notes and links. Sending a step again changes nothing."""
    return apply_pushed(job, body.steps)
