"""The record of changes, and the edits that only an editor makes."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from copydesk.api.callers import Body, Editor, EditorsJob, EditorsProject, Parameters
from copydesk.operations.sent_files import SentFiles
from copydesk.records import reports
from copydesk.records.changes import Changes

router = APIRouter(tags=["Editing"])

_SOURCE = "Its id, page or address, or the name under which you sent it."


class Trail(Parameters):
    source: str | None = Field(None, description=_SOURCE)
    limit: int | None = Field(None, ge=1, le=10**9)


class Period(Parameters):
    run_id: str | None = None
    since: str | None = None


class Check(Body):
    fix: bool = False
    relate: bool = False


class TopicChanges(Body):
    changes: dict[str, str | None] = Field(description="New names by topic; null refuses one.")


class Diff(Body):
    diff: str = Field(max_length=10**7)
    name: str = Field("the diff", description="What errors call it.")


class Retraction(Body):
    source: str = Field(description=_SOURCE)


class Undo(Body):
    run_id: str = Field(min_length=1, description="Needed, since the last run may be another's.")


class Deletion(Body):
    page_id: str


class Merger(Deletion):
    into: str


@router.get("/audit")
def audit(
    job: EditorsJob, token: Editor, asked: Annotated[Trail, Query()]
) -> list[reports.AuditRecord]:
    """Who decided or changed what, newest first."""
    source_id = SentFiles(job, token.name).source_id(asked.source) if asked.source else None
    return job.ledger.history.audit(source_id, asked.limit)


@router.get("/changes")
def changes(project: EditorsProject, asked: Annotated[Period, Query()]) -> Changes:
    """What a run added, changed and retired; by default, the last run."""
    return project.changes(**dict(asked))


@router.post("/lint")
def lint(project: EditorsProject, body: Check) -> list[reports.Finding]:
    """Check the wiki. With `fix`, mend what is safe to mend."""
    return project.lint(**dict(body))


@router.get("/topics")
def topics(project: EditorsProject) -> list[reports.TopicSummary]:
    """The wiki's topics, those that waiting lines would make, and those refused."""
    return project.topics()


@router.post("/topics")
def change_topics(project: EditorsProject, body: TopicChanges) -> reports.Outcome:
    """Rename, merge or refuse new topics, in all the lines that wait."""
    return project.change_topics(**dict(body))


@router.post("/diffs")
def apply_diff(project: EditorsProject, body: Diff) -> reports.Outcome:
    """Apply WIKI_DIFF text, whole or not at all."""
    return project.apply_diff(**dict(body))


@router.post("/retractions")
def retract(
    project: EditorsProject, job: EditorsJob, token: Editor, body: Retraction
) -> reports.Outcome:
    """Take out all that only one source contributed."""
    return project.retract(SentFiles(job, token.name).source_id(body.source))


@router.post("/undos")
def undo(project: EditorsProject, body: Undo) -> reports.Outcome:
    """Take a run back."""
    return project.undo(**dict(body))


@router.post("/deletions")
def delete(project: EditorsProject, body: Deletion) -> reports.Outcome:
    """Delete a page, and the links to it."""
    return project.delete(**dict(body))


@router.post("/mergers")
def merge(project: EditorsProject, body: Merger) -> reports.Outcome:
    """Move a page's text and links into another page, and delete it."""
    return project.merge(**dict(body))
