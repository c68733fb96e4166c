"""What drafting proposes for the wiki: claims, edits and conflicts."""

import hashlib
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from copydesk.records.page_id import checked_page_id

PageId = Annotated[str, AfterValidator(checked_page_id)]

# The order in which a topic page's sections read best. Any other comes after these.
SECTION_ORDER = (
    "Overview", "Details", "Figures", "Rules", "Procedures", "Decisions", "Findings", "History",
)  # fmt: skip


def short_id(prefix: str, *parts: str) -> str:
    """A stable id such as `c-91f2a07be3`."""
    digest = hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()
    return f"{prefix}-{digest[:10]}"


class Claim(BaseModel):
    """A statement, with the words of the source that bear it out."""

    model_config = ConfigDict(extra="forbid")

    id: str = Field(pattern=r"^c-[0-9a-z]+$")
    text: str = Field(min_length=1, description="The statement, as one line of plain text.")
    locator: str = Field(description="Where the quote stands: page, slide, sheet or heading.")
    quote: str = Field(min_length=1, description="Verbatim from the source; code checks it.")

    @classmethod
    def of(cls, source_id: str, *, text: str, locator: str, quote: str) -> "Claim":
        text, quote = " ".join(text.split()), " ".join(quote.split())
        return cls(
            id=short_id("c", source_id, quote, text), text=text, locator=locator, quote=quote
        )


class Edit(BaseModel):
    """One line to add to a page, or to take off it. Code adds the citation."""

    model_config = ConfigDict(extra="forbid")

    action: Literal["upsert", "append", "create"] = "upsert"
    page: PageId = Field(description="The page's path under wiki/, without .md.")
    title: str | None = Field(None, description="The page's title, should it have to be made.")
    section: str = Field("Notes", description="The heading to write under.")
    mode: Literal["append", "retire"] = "append"
    claim: str | None = Field(None, description="The claim's id; null in a reviewer's own edit.")
    content: str = Field("", description="The Markdown to write.")


class Conflict(BaseModel):
    """Two statements that cannot both stand."""

    model_config = ConfigDict(extra="forbid")

    id: str
    page: str
    section: str = ""
    existing: str
    incoming: str
    reason: str = ""
    existing_source: str | None = None
    incoming_source: str | None = None
    existing_claim: str | None = None
    incoming_claim: str | None = None
    existing_quote: str | None = None
    incoming_quote: str | None = None
    existing_date: str | None = None
    incoming_date: str | None = None


class Topic(BaseModel):
    """A page that gathers claims, as drafting needs to know it."""

    model_config = ConfigDict(frozen=True)

    page: str
    title: str
    aliases: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
