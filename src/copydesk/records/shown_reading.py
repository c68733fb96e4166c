"""What `read` reports. It stands apart from the other reports, which are slow to import."""

import datetime

from pydantic import BaseModel, Field

from copydesk.records.document import Failure


class Locator(BaseModel):
    locator: str
    offset: int  # where in the Markdown it starts, in characters


class Reading(BaseModel):
    source_uri: str
    title: str | None = None
    markdown: str = ""
    warnings: list[str] = []
    error: Failure | None = None
    date: datetime.date | None = None
    locators: list[Locator] = []
    named: bool = Field(True, exclude=True)  # as opposed to found in a folder
