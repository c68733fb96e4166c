"""Search, answers and pages, for every role."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from copydesk.api.callers import Body, Caller, CallersProject, Parameters
from copydesk.records import reports
from copydesk.records.answers import Answer
from copydesk.records.tokens import Token

router = APIRouter(tags=["Reading"])

_LONGEST_QUESTION = 10_000

Tokens = Annotated[int, Field(ge=1, le=1_000_000)]


class Search(Parameters):
    text: str = Field(max_length=_LONGEST_QUESTION)
    top_k: int = Field(12, ge=1, le=1000)
    category: str | None = None
    budget: Tokens = 1200
    ns: str | None = None


class Question(Body):
    question: str = Field(max_length=_LONGEST_QUESTION)
    ns: str | None = None
    max_words: int = Field(150, ge=1, le=10_000)
    save: bool = Field(False, description="Also put the answer in the queue. Not for readers.")


class Prompt(Body):
    prompt: str
    budget: Tokens = 600


class Statement(Body):
    claim: str = Field(max_length=_LONGEST_QUESTION)
    relate: bool = Field(False, description="Also ask the server's chat model.")


class Listing(Parameters):
    category: str | None = None


class OnePage(Parameters):
    page_id: str = Field(max_length=1000, description="An id, title or alias.")


class PagePart(OnePage):
    max_tokens: Tokens | None = None


class Edges(OnePage):
    rel: str | None = None
    direction: Literal["out", "in", "both"] = "both"


@router.get("/me")
async def me(token: Caller) -> Token:
    """The name and role of the token that was sent."""
    return token


@router.get("/search")
def search(project: CallersProject, asked: Annotated[Search, Query()]) -> list[reports.Hit]:
    """The best pages, each with its matching passages, together within `budget` tokens."""
    return project.query(**dict(asked))


@router.post("/ask")
def ask(project: CallersProject, token: Caller, body: Question) -> Answer:
    """A cited answer, or that the wiki does not say. The server's settings choose the model."""
    if body.save:
        token.check_may_write()
    return project.ask(**dict(body))


@router.post("/context")
def context(project: CallersProject, body: Prompt) -> str:
    """The few pages that bear on a prompt, as text for an agent; empty where none does."""
    return project.context(**dict(body))


@router.post("/ground")
def ground(project: CallersProject, body: Statement) -> list[reports.Evidence]:
    """The quotes that support or contradict a statement."""
    return project.ground(**dict(body))


@router.get("/status")
def status(project: CallersProject) -> reports.Status:
    """Counts of pages, sources and conflicts. Only an editor is told which documents failed."""
    return project.status()


@router.get("/pages")
def pages(project: CallersProject, asked: Annotated[Listing, Query()]) -> list[reports.PageSummary]:
    """Every page, or those of one category, by id."""
    return project.pages(**dict(asked))


@router.get("/page")
def page(project: CallersProject, asked: Annotated[PagePart, Query()]) -> reports.PageView:
    """One page, cut to `max_tokens` if that is given."""
    return project.page(**dict(asked))


@router.get("/related")
def related(project: CallersProject, asked: Annotated[Edges, Query()]) -> list[reports.Relation]:
    """The pages that this one links to, cites or contradicts, and those that do so to it."""
    return project.related(**dict(asked))
