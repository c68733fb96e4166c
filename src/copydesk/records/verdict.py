"""What triage concludes about a document, and what that cost."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Action = Literal["admit", "archive", "discard"]
Tier = Literal["rules", "light", "strong"]
Stage = Literal["light", "strong", "draft", "second_reading", "relating", "answer"]
# How a statement stands to a line of another source, as a chat model finds.
Relation = Literal["new", "same", "supersedes", "contradicts"]
Unit = Annotated[float, Field(ge=0, le=1)]


class Scores(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    relevance: Unit
    density: Unit
    novelty: Unit
    durability: Unit


class Verdict(BaseModel):
    action: Action
    needs_review: bool
    tier: Tier
    reason: str  # "<rule id>: <why>"
    scores: Scores
    composite: Unit
    light_composite: Unit | None = None  # what the light tier gave, where the strong one decided
    priority: float = 0.0  # the higher, the more a person's decision on it would teach
    sensitive: bool = False
    kind: str | None = None  # an id from the charter's taxonomy
    tags: list[str] = []
    warnings: list[str] = []


class Usage(BaseModel):
    """What chat calls consumed. Replies from the cache are free."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = Field(0.0, description="Null where a model's price is unknown.")

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            cached_calls=self.cached_calls + other.cached_calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            usd=None if self.usd is None or other.usd is None else round(self.usd + other.usd, 8),
        )


class Cost(Usage):
    """A total, and its parts by stage."""

    stages: dict[Stage, Usage] = {}
