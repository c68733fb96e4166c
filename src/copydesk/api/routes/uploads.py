"""Documents on their way into the queue: first the files, then a run on them."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field

from copydesk.api.callers import Body, TheDesk, Writer, WritersJob
from copydesk.operations.agent_documents import offer_documents
from copydesk.operations.sent_files import SentFiles
from copydesk.pipeline import modes
from copydesk.pipeline.propose.options import Options
from copydesk.records.charter_file import load_charter
from copydesk.records.reports import RunReport

router = APIRouter(tags=["Proposing"])

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Inventory(Body):
    files: dict[str, str] = Field(description="The SHA-256 of each file, by its name.")
    folders: list[str] = Field([], description="Your other files in these are deleted.")
    recursive: bool = True


class NewRun(Body):
    sources: list[str] = Field(
        min_length=1, description="Names of files or folders that you sent, or public URLs."
    )
    mode: Literal["dry-run", "auto"] = Field("dry-run", description="Only an editor may use auto.")
    recursive: bool = True
    force: bool = False
    max_cost: float | None = None
    limit: int | None = Field(None, le=10**9)
    audit_rate: float = 0.1


async def _content(request: Request) -> bytes:
    return await request.body()


@router.put("/uploads", openapi_extra={"requestBody": {"content": _BYTES}})
def upload(
    token: Writer,
    job: WritersJob,
    name: Annotated[str, Query(description="Of your choice, such as runbooks/ramp.pdf.")],
    content: Annotated[bytes, Depends(_content)],
) -> None:
    """Keep a file among your own. Other bytes under the same name are its next version."""
    SentFiles(job, token.name).store(name, content)


@router.post("/uploads/inventory")
def inventory(token: Writer, job: WritersJob, body: Inventory) -> list[str]:
    """Say which files you have. The answer names those that have yet to be sent."""
    sent = SentFiles(job, token.name)
    sent.keep_only([*body.files], body.folders, recursive=body.recursive)
    return [name for name, digest in body.files.items() if not sent.has(name, digest)]


@router.post("/runs")
def ingest(desk: TheDesk, token: Writer, job: WritersJob, body: NewRun) -> RunReport:
    """Judge and draft documents. The `header` and the `entries` are a manifest's lines."""
    options = Options(**body.model_dump(exclude={"sources", "mode"}))
    if body.mode == "auto" or body.force or body.limit:
        token.check_is_editor()
    job = replace(job, settings=desk.with_current_limits())
    sent = SentFiles(job, token.name)
    with desk.proposing:
        if token.role == "agent":
            return offer_documents(job, sent.sources(body.sources, recursive=body.recursive))
        plan = sent.plan(body.sources, load_charter(desk.charter_path), options)
        if body.mode == "auto":
            return modes.auto(job, plan, None, options.audit_rate)
        return modes.dry_run(job, plan, None)
