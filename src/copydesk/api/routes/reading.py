"""Search, answers and pages, for every role."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from copydesk.api.callers import Body, Caller, CallersProject
from copydesk.records import reports
from copydesk.records.answers import Answer
from copydesk.records.tokens import Token

router = APIRouter(tags=["Reading"])

_LONGEST_QUESTION = 10_000
_MOST_TOKENS = 1_000_000

PageName = Annotated[str, Query(alias="id", max_length=1000, description="An id, title or alias.")]


class Question(Body):
    question: str = Field(max_length=_LONGEST_QUESTION)
    ns: str | None = None
    max_words: int = Field(150, ge=1, le=10_000)
    save: bool = Field(False, description="Also put the answer in the queue. Not for readers.")


class Prompt(Body):
    prompt: str
    budget: int = Field(600, ge=1, le=_MOST_TOKENS)


class PromptContext(BaseModel):
    text: str


class Statement(Body):
    claim: str = Field(max_length=_LONGEST_QUESTION)
    relate: bool = Field(False, description="Also ask the server's chat model.")


@router.get("/me")
async def me(token: Caller) -> Token:
    """The name and role of the token that was sent."""
    return token


@router.get("/search")
def search(
    project: CallersProject,
    q: Annotated[str, Query(max_length=_LONGEST_QUESTION)],
    top_k: Annotated[int, Query(ge=1, le=1000)] = 12,
    category: str | None = None,
    budget: Annotated[int, Query(ge=1, le=_MOST_TOKENS)] = 1200,
    ns: str | None = None,
) -> list[reports.Hit]:
    """The best pages, each with its matching passages, together within `budget` tokens."""
    return project.query(q, top_k, category=category, budget=budget, ns=ns)


@router.post("/ask")
def ask(project: CallersProject, token: Caller, body: Question) -> Answer:
    """A cited answer, or that the wiki does not say. The server's settings choose the model."""
    if body.save:
        token.check_may_write()
    return project.ask(body.question, ns=body.ns, max_words=body.max_words, save=body.save)


@router.post("/context")
def context(project: CallersProject, body: Prompt) -> PromptContext:
    """The few pages that bear on a prompt, as text for an agent; empty where none does."""
    return PromptContext(text=project.context(body.prompt, budget=body.budget))


@router.post("/ground")
def ground(project: CallersProject, body: Statement) -> list[reports.Evidence]:
    """The quotes that support or contradict a statement."""
    return project.ground(body.claim, relate=body.relate)


@router.get("/status")
def status(project: CallersProject) -> reports.Status:
    """Counts of pages, sources and conflicts. Only an editor is told which documents failed."""
    return project.status()


@router.get("/pages")
def pages(project: CallersProject, category: str | None = None) -> list[reports.PageSummary]:
    """Every page, or those of one category, by id."""
    return project.pages(category)


@router.get("/page")
def page(
    project: CallersProject,
    name: PageName,
    max_tokens: Annotated[int | None, Query(ge=1)] = None,
) -> reports.PageView:
    """One page, cut to `max_tokens` if that is given."""
    return project.page(name, max_tokens=max_tokens)


@router.get("/related")
def related(
    project: CallersProject,
    name: PageName,
    rel: str | None = None,
    direction: Literal["out", "in", "both"] = "both",
) -> list[reports.Relation]:
    """The pages that this one links to, cites or contradicts, and those that do so to it."""
    return project.related(name, rel=rel, direction=direction)
