"""What a route asks for by annotation, as in `def note(project: WritersProject)`.

Each `Writers` and `Editors` dependency refuses other roles with 403.
"""

import re
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict

from copydesk.desk.desk import Desk, desk_of
from copydesk.job import Job
from copydesk.records.promotion import PROJECT_HEADER
from copydesk.records.tokens import Token
from copydesk.visitor import Visitor


class Body(BaseModel):
    """The base of what a route takes as JSON."""

    model_config = ConfigDict(extra="forbid", strict=True, str_max_length=200_000)


class Parameters(BaseModel):
    """The base of what a route takes in its query."""

    model_config = ConfigDict(extra="forbid")


# Those that never wait are `async`, which saves each request a turn on a worker thread.
async def _desk(request: Request) -> Desk:
    return desk_of(request)


async def _caller(request: Request) -> Token:
    token: Token = request.state.token
    return token


TheDesk = Annotated[Desk, Depends(_desk)]
Caller = Annotated[Token, Depends(_caller)]


async def _writer(token: Caller) -> Token:
    token.check_may_write()
    return token


async def editor(token: Caller) -> Token:
    token.check_is_editor()
    return token


Writer = Annotated[Token, Depends(_writer)]  # an editor or an agent
Editor = Annotated[Token, Depends(editor)]


async def _project(request: Request, desk: TheDesk, token: Caller) -> Visitor:
    named = request.headers.get(PROJECT_HEADER, "")
    asker = named if re.fullmatch(r"p-[0-9a-f]{10}", named) else ""
    return Visitor(desk.workspace, token.actor, sees_all=token.role == "editor", asker=asker)


async def _writers_project(request: Request, desk: TheDesk, token: Writer) -> Visitor:
    return await _project(request, desk, token)


async def _editors_project(request: Request, desk: TheDesk, token: Editor) -> Visitor:
    return await _project(request, desk, token)


def _job(desk: TheDesk, token: Caller) -> Job:
    return desk.job(token.actor)


def _writers_job(desk: TheDesk, token: Writer) -> Job:
    return desk.job(token.actor)


def _editors_job(desk: TheDesk, token: Editor) -> Job:
    return desk.job(token.actor)


CallersProject = Annotated[Visitor, Depends(_project)]
WritersProject = Annotated[Visitor, Depends(_writers_project)]
EditorsProject = Annotated[Visitor, Depends(_editors_project)]
CallersJob = Annotated[Job, Depends(_job)]
WritersJob = Annotated[Job, Depends(_writers_job)]
EditorsJob = Annotated[Job, Depends(_editors_job)]
