"""What the `Project` verbs return. The command line prints the same fields with --json."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from copydesk.records.edit import Conflict
from copydesk.records.manifest import Entry, Header
from copydesk.records.shown_reading import Locator as Locator
from copydesk.records.shown_reading import Reading as Reading


class _Report(BaseModel):
    model_config = ConfigDict(defer_build=True)  # a command needs only one or two of them


HitStanding = Literal["disputed", "overruled", "superseded"]


class HitPassage(_Report):
    text: str  # Markdown
    locator: str
    heading: str
    standing: HitStanding | None = None


class Hit(_Report):
    id: str
    title: str
    category: str
    score: float
    snippet: str
    source_uri: str | None
    locator: str
    standing: HitStanding | None = None  # of its page, or of a statement in its snippet
    superseded_by: list[str] = []  # the pages of the current sources that replace it
    passages: list[HitPassage] = []  # the best few, whole, whatever the budget

    @property
    def place(self) -> str:
        """Its page and locator, with a warning if the wiki does not stand behind it."""
        standing: str | None = self.standing
        if standing == "superseded" and self.superseded_by:
            standing = f"superseded by {' and '.join(self.superseded_by)}"
        return ", ".join(filter(None, [self.id, self.locator, standing]))


class OpenConflict(Conflict):
    fingerprint: str = Field(description="Changes with anything that a ruling would do.")


class Ruling(Conflict):
    """A conflict that has been settled."""

    side: Literal["current", "incoming", "merged"]
    text: str | None  # what a person wrote in the place of both sides
    by: str
    at: str
    run_id: str  # which `undo` takes


class PageSummary(_Report):
    id: str
    title: str
    category: str
    description: str
    tokens: int
    source_id: str | None


class PageView(PageSummary):
    hash: str  # for the `base` of a WIKI_DIFF block
    content: str
    truncated: bool = False


class Memory(PageSummary):
    kind: str  # what `remember` calls its category
    by: str | None
    at: str | None


class Relation(_Report):
    id: str
    title: str
    rel: str
    direction: Literal["out", "in"]


class Evidence(_Report):
    stance: Literal["supports", "contradicts"]
    quote: str
    page: str
    locator: str
    source_uri: str | None
    date: str | None
    standing: Literal["accepted", "disputed", "overruled", "superseded"] = "accepted"


class Finding(_Report):
    rule: str
    severity: Literal["error", "warning"]
    page: str
    message: str
    fixed: bool = False


class SourceCounts(_Report):
    admitted: int = 0
    archived: int = 0
    discarded: int = 0
    pending: int = 0


class FailedSource(_Report):
    source_uri: str
    kind: str
    message: str


class Status(_Report):
    path: Path
    pages: int
    conflicts: int
    sources: SourceCounts
    audit_samples: int
    failed: list[FailedSource]
    environment: str | None = None  # the [env.NAME] in force


class AuditRecord(_Report):
    at: str
    run_id: str
    action: str
    by: str
    summary: str
    pages: list[str]
    undone: bool
    source_id: str | None = None
    source_uri: str | None = None
    decision_source: str | None = None
    note: str | None = None
    charter_sha256: str | None = None
    charter_version: str | None = None
    model: str | None = None
    proposed_by: str | None = None  # the agent, where `by` decided on what one brought


class Community(_Report):
    label: str
    pages: list[str]  # the best connected first


class LikelyDuplicate(_Report):
    id: str  # the page to merge into
    title: str
    reason: str


class TopicSummary(_Report):
    """A topic that has a page, that waiting lines would make, or that the editor keeps out."""

    id: str
    title: str
    state: Literal["written", "proposed", "refused"] = "written"
    claims: int = 0
    words: int = 0
    sources: list[str] = []  # their titles
    duplicate_of: LikelyDuplicate | None = None


class Export(_Report):
    path: Path
    pages: int = 0
    written: list[str] = []  # files that were new or different
    removed: list[str] = []
    warnings: list[str] = []
    failures: list[str] = []


class Outcome(_Report):
    """What a verb that writes has done."""

    run_id: str
    pages: list[str] = []  # written or removed
    conflicts: list[str] = []  # the ids of those that it raised
    warnings: list[str] = []
    failures: list[str] = []  # what could not be done; the rest was
    # A source stopped answering half way, so a schedule tries again. Not in --json.
    met_outage: SkipJsonSchema[bool] = Field(default=False, exclude=True, repr=False)


class Remembered(Outcome):
    id: str  # the memory's page


class BuiltFolder(_Report):
    path: Path
    page: str  # the id of the folder's own page
    category: str
    pages: int
    added: int = 0
    updated: int = 0
    renamed: int = 0
    removed: int = 0
    kept: int = 0  # left as a person edited them
    skipped: dict[str, int] = {}  # files with no page: binary, exported, huge, secret, symlink


class BuildReport(Outcome):
    folders: list[BuiltFolder]
    hook: Path | None = None


class RunReport(Outcome):
    """What an ingest run proposed and applied."""

    header: Header
    manifest: Path | None = None
    entries: list[Entry] = []
    applied: dict[str, int] = {}  # by action
    skipped: int = 0  # lines already applied, or overtaken
    pending: int = 0  # in the whole project, afterwards
    interrupted: bool = False
