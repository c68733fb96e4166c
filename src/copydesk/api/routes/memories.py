"""Memories, notes and links. Writing one again changes nothing."""

from fastapi import APIRouter
from pydantic import Field

from copydesk.api.callers import Body, CallersProject, WritersProject
from copydesk.records.reports import Memory, Outcome, Remembered

router = APIRouter(tags=["Memories"])


class NewMemory(Body):
    text: str
    title: str | None = None
    category: str = "note"
    links: list[str] = Field([], max_length=100, description="The pages that it refers to.")
    rel: str = Field("references", description="The kind of those links.")
    source: str | None = Field(None, description="Where it comes from. It is never fetched.")


class NewNote(Body):
    page_id: str
    text: str


class NewLink(Body):
    page_id: str
    to: str
    rel: str = "references"


@router.get("/memories")
def memories(
    project: CallersProject, category: str | None = None, limit: int | None = None
) -> list[Memory]:
    """The memories, newest first."""
    return project.memories(category=category, limit=limit)


@router.post("/memories")
def remember(project: WritersProject, body: NewMemory) -> Remembered:
    """Keep a text as a page. The same title and category updates that page."""
    return project.remember(**dict(body))


@router.post("/notes")
def note(project: WritersProject, body: NewNote) -> Outcome:
    """Add a signed line to a page's notes."""
    return project.note(**dict(body))


@router.post("/links")
def link(project: WritersProject, body: NewLink) -> Outcome:
    """Add a link from one page to another."""
    return project.link(**dict(body))
