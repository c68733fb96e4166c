"""What `ask` returns."""

from pathlib import Path

from pydantic import BaseModel

from copydesk.records.reports import HitStanding
from copydesk.records.verdict import Usage

ANSWERS = "answers/"  # the folder of the pages that saved answers become


class Citation(BaseModel):
    page: str
    title: str
    locator: str
    quote: str  # the wiki's own characters; the first of `quotes`
    quotes: list[str]
    source_uri: str | None
    standing: HitStanding | None = None
    status: str | None = None  # a ticket's


class NearPage(BaseModel):
    page: str
    title: str


class Answer(BaseModel):
    answered: bool
    text: str  # Markdown, in which [1] stands for the first citation
    model: str | None = None  # the chat model that wrote it, or found that the wiki does not say
    citations: list[Citation] = []
    nearest: list[NearPage] = []  # where it is declined
    notes: list[str] = []  # what was left out, and why
    cost: Usage = Usage()
    manifest: Path | None = None  # of the lines that propose it as a page
