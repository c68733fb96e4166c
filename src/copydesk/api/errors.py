"""Errors as JSON, with a message for people and a kind for programs."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.applications import Starlette
from starlette.exceptions import HTTPException

from copydesk.errors import CopydeskError, Forbidden, NoSuchPage, UsageError
from copydesk.operations.conflicts import ConflictChanged
from copydesk.pipeline.decide.queue import Overtaken
from copydesk.prose.escaping import printable
from copydesk.records.servers import Problem

_KINDS = {
    400: ("usage", "The request cannot be done as it stands. Nothing has changed."),
    401: ("unauthorized", "The token is missing, wrong or revoked."),
    403: ("forbidden", "The token's role does not allow this."),
    404: ("not_found", "There is no such page, line or route."),
    409: ("overtaken", "What you saw has changed, or was decided. Nothing was applied."),
    413: ("too_large", "The body is past the limit that the message states."),
    422: ("usage", "A parameter or the body has the wrong shape."),
    429: ("rate_limited", "Too many requests. Retry-After says when to go on."),
    503: ("unavailable", "The server cannot read or write the project just now."),
}
_STATUSES: list[tuple[type[Exception] | tuple[type[Exception], ...], int]] = [
    (Forbidden, 403),
    (NoSuchPage, 404),
    ((Overtaken, ConflictChanged), 409),
    (UsageError, 400),
]


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning} for status, (_, meaning) in _KINDS.items()
}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    kind, _ = _KINDS.get(status, _KINDS[400])
    problem = Problem(kind=kind, message=printable(message))
    return JSONResponse(problem.model_dump(), status, headers)


async def _as_json(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:10])
        return refusal(422, "; ".join(faults))
    statuses = (status for kind, status in _STATUSES if isinstance(error, kind))
    return refusal(next(statuses, 503), str(error))


def show_errors_as_json(app: Starlette) -> None:
    """A route raises HTTPException(404, "why"), or any CopydeskError."""
    for kind in (HTTPException, RequestValidationError, CopydeskError):
        app.add_exception_handler(kind, _as_json)
