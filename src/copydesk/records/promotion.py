"""Where a question comes from, and the report of a promotion."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from copydesk.records.edit import short_id

PROJECT_HEADER = "Copydesk-Project"  # in which a client tells a server its `asking_project`


def asking_project() -> str:
    """A digest of the name of the repository or project that this process stands in.

    By name, so that two people's clones are one project. Empty where the folder has been deleted.
    """
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return ""
    marks = (
        folder / mark for folder in (here, *here.parents) for mark in (".git", "copydesk.toml")
    )
    top = next((mark.parent for mark in marks if os.path.exists(mark)), here)  # noqa: PTH110 - pathlib raises where a folder may not be entered
    return short_id("p", top.name)


class PromotedPage(BaseModel):
    id: str
    title: str
    questions: int
    projects: int
    # "due": in a dry run. "sent": earlier, and it has not changed since.
    state: Literal["due", "proposed", "sent", "held", "failed"] = "due"
    reason: str | None = None  # why it is held, or has failed


class Promotion(BaseModel):
    to: str
    pages: list[PromotedPage] = []  # all that are asked for enough, the most asked first
    warnings: list[str] = []
    failures: list[str] = []
