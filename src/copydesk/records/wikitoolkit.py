"""What people and agents wrote in a wikitoolkit project, and the report of bringing it in."""

from pydantic import BaseModel, Field

from copydesk.records.reports import Outcome


class Signature(BaseModel):
    by: str  # as wikitoolkit has it: "human:ines", "agent:mcp" or a bare name
    at: str  # a day, or a time in UTC


class OldMemory(BaseModel):
    id: str
    title: str
    kind: str
    text: str
    source: str | None = None
    attributes: dict[str, str] = {}
    signed: Signature


class OldNote(BaseModel):
    page: str
    text: str
    signed: Signature


class OldLink(BaseModel):
    page: str
    to: str
    rel: str
    signed: Signature | None  # only the log says who made a link


class Written(BaseModel):
    memories: list[OldMemory] = []
    notes: list[OldNote] = []
    links: list[OldLink] = []
    other_pages: dict[str, int] = {}  # by category: those made from documents, tickets or schemas


class Left(BaseModel):
    what: str
    why: str


class ImportReport(Outcome):
    """The counts are of what this run brought."""

    memories: int = 0
    notes: int = 0
    links: int = 0
    namespaces: list[str] = Field(default_factory=list)
    settings: list[str] = Field(default_factory=list)  # the tables added to copydesk.toml
    built: int = 0  # pages of files and folders, made for notes and links to stand on
    already: int = 0  # brought by an earlier run
    left: list[Left] = Field(default_factory=list)

    def leave(self, what: str, why: str) -> None:
        self.left.append(Left(what=what, why=why))
