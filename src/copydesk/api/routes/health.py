"""Whether the server is up, for a monitor that has no token."""

from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from copydesk.api.callers import TheDesk
from copydesk.api.errors import DOCUMENTED
from copydesk.api.gate import HEALTH
from copydesk.errors import StoreError

router = APIRouter(tags=["Health"], responses={503: DOCUMENTED[503]})


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.head(HEALTH, include_in_schema=False)
@router.get(HEALTH)
def health(desk: TheDesk) -> Health:
    """Answers 200 while the ledger can be read. It tells nothing of the wiki."""
    try:
        desk.ledger.history.last_commit_id()
    except StoreError as error:
        desk.monitor.warn(str(error))
        raise HTTPException(503, "the server cannot read its ledger; its log says why") from error
    return Health()
