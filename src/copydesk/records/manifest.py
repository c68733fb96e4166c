"""The manifest: a header, then a line per document for a person to decide."""

import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, field_validator

from copydesk.records.document import Failure
from copydesk.records.edit import Claim, Conflict, DroppedClaim, Edit, short_id
from copydesk.records.error_rate import ErrorRate
from copydesk.records.verdict import Action, Cost, Scores, Tier

FORMAT = 1
_FIRST_CLAIM_FIELDS = {"id", "text", "locator", "quote"}
_FIRST_EDIT_FIELDS = {"action", "page", "title", "section", "mode", "claim", "content"}

ChangeKind = Literal["new", "changed", "missing"]
DecisionSource = Literal["heuristic", "model", "human", "auto"]
Stratum = Literal["uniform", "near_threshold"]


class Counts(BaseModel):
    documents: int = Field(0, description="Lines in this manifest.")
    admit: int = Field(0, description="Lines that propose to admit; likewise the next two.")
    archive: int = 0
    discard: int = 0
    needs_review: int = 0
    errors: int = Field(0, description="Lines with an error that fails the run.")
    unsupported: int = Field(0, description="Files of an unsupported type inside a folder.")
    unchanged: int = Field(0, description="Already decided and unchanged; they get no line.")
    known_failures: int = Field(0, description="Failed before, and unchanged; they get no line.")
    deferred: int = Field(0, description="Left for the next run by --limit or an interruption.")
    restricted: int = Field(0, description="Tickets left out for their security level.")
    applied: int = Field(0, description="Lines that this run applied.")


class Header(BaseModel):
    kind: Literal["run_header"] = "run_header"
    format: int = FORMAT
    run_id: str
    mode: str
    created_at: str
    charter_sha256: str | None = None
    charter_version: str | None = None
    models: dict[str, str | None] = {}
    counts: Counts = Counts()
    cost: Cost = Cost()
    flow_run_id: str | None = None
    error_rate: ErrorRate | None = Field(None, description="Null where the run judged nothing.")


class Entry(BaseModel):
    """One document or an agent's diff, what is proposed for it, and what a person decides."""

    model_config = ConfigDict(extra="forbid")

    decision: Action | None = Field(None, description="For a person to fill in.")
    proposed_action: Action | None = None
    needs_review: bool = False
    title: str
    source_uri: str
    reason: str = ""
    briefing: str = ""
    composite: float | None = None
    scores: Scores | None = None
    tier: Tier | None = None
    claims: list[Claim] = []
    edits: list[Edit] = []
    dropped_edits: dict[int, Edit] = Field(
        {},
        description="Those that a person dropped at the desk before an undo, by their place among"
        " the edits. They are never written.",
    )
    new_topics: list[str] = Field([], description="The pages that admitting it would make.")
    topic_changes: dict[str, str | None] = Field(
        {},
        description="For a person to fill in: by a new topic's page or title, another name for it,"
        " or null to refuse it. Another topic's name merges the two. It holds for every line.",
    )
    dropped_claims: list[DroppedClaim] = []
    conflicts: list[Conflict] = []
    warnings: list[str] = []
    error: Failure | None = None
    sensitive: bool = False
    decision_source: DecisionSource | None = None
    applied: Action | None = Field(None, description="What the run itself applied.")
    audit_sample: bool = False
    audit_stratum: Stratum | None = None
    change: ChangeKind = "new"
    note: str | None = Field(None, description="A person's reason, which chat models learn from.")
    date: datetime.date | None = Field(None, description="The document's own date.")
    type: str | None = Field(None, description="The page's type: its own, or the taxonomy's.")
    tags: list[str] = []
    drafted: bool = Field(False, description="False where no claims were looked for.")
    redraft: bool = Field(False, description="True where only the draft of a source has changed.")
    light_composite: float | None = Field(None, description="Before the strong tier was asked.")
    cost: Cost | None = Field(None, description="What this run spent on the document.")
    proposed_by: str | None = Field(None, description="The agent that brought it, if any did.")
    diff: str | None = Field(
        None, description="In a line of the kind diff, the WIKI_DIFF to apply."
    )
    source_id: str
    proposal_id: str
    file_hash: str | None = None
    kind: Literal["doc", "diff"] = "doc"

    @field_validator("decision", mode="before")
    @classmethod
    def _as_typed(cls, given: object) -> object:
        return (given.strip().lower() or None) if isinstance(given, str) else given

    @property
    def is_confident(self) -> bool:
        """Whether the proposal may be applied with nobody looking."""
        return self.proposed_action is not None and not (self.needs_review or self.sensitive)

    @property
    def turn(self) -> tuple[str, str]:
        """Lines are applied oldest first, so that in a conflict the later source is incoming."""
        return str(self.date or ""), self.source_uri

    @property
    def draft_id(self) -> str:
        """Changes with anything that admitting this line would write."""
        written = {"title", "briefing", "claims", "edits", "type", "tags", "diff"}
        unused = {
            "claims": dict(enumerate(map(_unused_additions, self.claims))),
            "edits": dict(enumerate(map(_unused_additions, self.edits))),
        }
        return short_id("d", self.model_dump_json(include=written, exclude=unused))


def _unused_additions(part: Claim | Edit) -> set[str]:
    """The fields newer than 0.1.0 that say nothing, so that its stored draft ids still hold."""
    first = _FIRST_CLAIM_FIELDS if isinstance(part, Claim) else _FIRST_EDIT_FIELDS
    unused = {name for name, value in part if name not in first and value in (None, [])}
    return unused | {"quotes"} if isinstance(part, Claim) and len(part.quotes) < 2 else unused


def manifest_schema() -> dict[str, Any]:
    """The JSON Schema of one line."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A line of a copydesk manifest, format {FORMAT}",
        **TypeAdapter(Header | Entry).json_schema(),
    }
