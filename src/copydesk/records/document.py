"""A document on its way in: first as bytes, then as located Markdown."""

import datetime
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from copydesk.errors import DocumentError, FailureKind
from copydesk.prose.withdrawn import standing_text
from copydesk.records.strings import with_strings

DETAILS = "ticket details"  # a locator
TICKET_PATH = "/secure/ViewIssue.jspa?id="  # in the key of every ticket, before its id
STANDING_FIELD = re.compile(
    r"(?:super[sc]eded|replaced|obsoleted).by|super[sc]edes|replaces|deprecated"
)
_OUT_OF_DATE = re.compile(r"super[sc]eded|deprecated|obsolete|replaced", re.IGNORECASE)


@dataclass(frozen=True)
class Payload:
    """A document's bytes, with what its source says about their format."""

    data: bytes
    name: str  # the file name, or the last part of the URL's path
    media_type: str | None = None  # the Content-Type header, with its charset
    url: str | None = None  # where it was fetched from, after redirects

    @property
    def file_hash(self) -> str:
        return "sha256:" + hashlib.sha256(self.data).hexdigest()


class Segment(BaseModel):
    """A stretch of Markdown that one locator points to."""

    model_config = ConfigDict(frozen=True)

    locator: str  # one line: "p. 4", "slide 2", "sheet Costs", "ch. 3: Moorings", "§ Hoses"
    text: str


class SourceLink(BaseModel):
    """An edge to another source, which may or may not be in the wiki."""

    model_config = ConfigDict(frozen=True)

    rel: str
    resource: str
    title: str


class Document(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str
    segments: list[Segment]
    date: datetime.date | None = None  # the document's own date, never the file's
    warnings: list[str] = []
    name: str | None = None  # names its page in place of the title, as a ticket's key does
    links: list[SourceLink] = []
    fields: dict[str, str | list[str]] = {}  # its frontmatter, such as an owner or a status

    @property
    def markdown(self) -> str:
        return "\n\n".join(segment.text for segment in self.segments)

    @property
    def text_hash(self) -> str:
        """The same for two files that say the same, however they are laid out or encoded.

        Of frontmatter, only that counts which says that it or another document is out of date.
        """
        said = self.markdown.split()
        standing = sorted(f"{k}={v}" for k, v in self.fields.items() if STANDING_FIELD.fullmatch(k))
        status = str(self.fields.get("status", ""))
        if standing or _OUT_OF_DATE.search(status):
            said += [status, *standing]
        return hashlib.sha256(" ".join(said).encode()).hexdigest()

    def without_details(self) -> "Document":
        """Less a ticket's form fields, which read alike in all tickets and state nothing."""
        return self.model_copy(
            update={"segments": [s for s in self.segments if s.locator != DETAILS]}
        )

    def standing(self) -> "Document":
        """Less what is struck out or hidden."""
        segments = [Segment(locator=s.locator, text=standing_text(s.text)) for s in self.segments]
        return self.model_copy(update={"segments": segments})

    def with_text(self, rewrite: Callable[[str], str]) -> "Document":
        """With all of its words rewritten: title, locators, text, fields and warnings."""
        return with_strings(self, rewrite)


class Failure(BaseModel):
    """Why a document could not be fetched, read, judged or drafted."""

    model_config = ConfigDict(frozen=True)

    kind: FailureKind
    message: str
    # For this run's schedule alone: no manifest, ledger or --json holds it.
    needs_person: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)

    @classmethod
    def of(cls, error: DocumentError) -> "Failure":
        return cls(kind=error.kind, message=error.message, needs_person=error.needs_person)

    @property
    def is_passing(self) -> bool:
        """Whether the next run should try again although the file is the same."""
        return self.kind in ("fetch_failed", "model_failed", "over_budget")
