"""Documents on their way into the queue."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, File, Form, UploadFile

from copydesk.api.callers import TheDesk, WritersJob
from copydesk.desk.forms import MOST_FILES
from copydesk.errors import StoreError, UsageError
from copydesk.job import Job
from copydesk.operations.agent_documents import offer_document
from copydesk.operations.uploads import offer, public_url, store_upload
from copydesk.records.actors import is_agent
from copydesk.records.charter_file import load_charter
from copydesk.records.manifest import Counts, Header
from copydesk.records.reports import RunReport
from copydesk.sources.agent_sources import permitted_source
from copydesk.sources.files import FileSource
from copydesk.wiki.store.wiki import now

router = APIRouter(tags=["Proposing"])


@router.post("/uploads")
def upload(
    desk: TheDesk,
    job: WritersJob,
    files: Annotated[list[UploadFile], File(default_factory=list)],
    urls: Annotated[list[str], Form(default_factory=list, description="Public addresses.")],
) -> RunReport:
    """Judge and draft documents, which then wait in the queue. The same file is kept once."""
    if not 0 < len(files) + len(urls) <= MOST_FILES:
        raise UsageError(f"send between 1 and {MOST_FILES} files or addresses at a time")
    charter = load_charter(desk.charter_path)
    addresses = [public_url(url) for url in urls]
    job = replace(job, settings=desk.with_current_limits())
    with desk.proposing:
        try:
            paths = [store_upload(job, file.filename or "", file.file) for file in files]
        except OSError as error:
            raise StoreError(f"uploads/ cannot be written ({error.strerror})") from error
        if is_agent(job.run.actor):
            return _offer_as_agent(job, paths, addresses)
        return offer(job, charter, paths, addresses)


def _offer_as_agent(job: Job, paths: Sequence[Path], addresses: Sequence[str]) -> RunReport:
    """What an agent brings waits for a person, as it does over MCP."""
    origins = [permitted_source(address, job.layout, job.settings) for address in addresses]
    origins += (FileSource(path, True, job.settings.readers.max_file_mb) for path in paths)
    entries = []
    for origin in origins:
        try:
            waiting = offer_document(job, origin).waiting
        except UsageError as refusal:
            job.run.outcome.failures.append(str(refusal))
            continue
        if waiting:  # without its conflicts, which may quote other lines that wait
            entries.append(waiting.model_copy(update={"conflicts": []}))
    header = Header(
        run_id=job.run.id, mode="dry-run", created_at=now(), counts=Counts(documents=len(entries))
    )
    return RunReport(
        **job.run.outcome.model_dump(),
        header=header,
        entries=entries,
        pending=job.ledger.proposals.count(),
    )
