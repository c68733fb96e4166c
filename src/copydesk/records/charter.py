"""The editorial charter: what belongs in the wiki."""

import datetime
import re
import unicodedata
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from copydesk.records.verdict import Action, Scores, Unit

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Destination = Literal["wiki", "archive", "discard"]
Text = Annotated[str, Field(min_length=1)]


def _compilable(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from error
    return pattern


def path_patterns(patterns: list[str]) -> "GitIgnoreSpec":
    """Raises `ValueError` for one that git would pass over, or that could match nothing here."""
    from pathspec import GitIgnoreSpec

    lines = [unicodedata.normalize("NFC", re.sub(r"^\./", "/", pattern)) for pattern in patterns]
    for line in lines:
        if "://" in line:
            raise ValueError(f"leave the scheme out of {line!r}, and begin with the host")
        if line.startswith("!"):
            raise ValueError(f"for the exception {line!r}, put a rule of its own before this one")
        if re.search(r"\\[\w]|\\\*+$", line):
            raise ValueError(f"write / between the folders of {line!r}")
        try:
            is_pattern = any(p.include for p in GitIgnoreSpec.from_lines([line]).patterns)
        except (ValueError, re.error):
            is_pattern = False
        if not is_pattern:
            raise ValueError(f"{line!r} is no gitignore-style pattern, such as 'drafts/**'")
    return GitIgnoreSpec.from_lines(lines)


def _as_words(given: Any) -> Any:
    """One value or several, each as the text that a document would have: YAML's `true` too."""
    values = given if isinstance(given, list) else [given]
    return [str(value) if isinstance(value, bool | datetime.date) else value for value in values]


def _check_ids(ids: list[str]) -> None:
    if repeated := sorted({name for name in ids if ids.count(name) > 1}):
        raise ValueError(f"two rules have the id {repeated[0]!r}; give each its own")


Alternatives = Annotated[list[Text], Field(min_length=1), BeforeValidator(_as_words)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}


class Rule(Section):
    id: Text
    description: Text


class Scope(Section):
    include: list[Rule] = Field(min_length=1)
    exclude: list[Rule] = []

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        _check_ids([rule.id for rule in self.include + self.exclude])
        return self


class ActionRule(Section):
    """One of `rules`. It decides, with no model, each document that meets all its conditions."""

    id: Text
    action: Literal["admit", "archive", "discard", "review"]
    path: Alternatives = []
    title: Annotated[Text, AfterValidator(_compilable)] | None = None
    fields: dict[Text, Alternatives] = {}

    @field_validator("path")
    @classmethod
    def _are_patterns(cls, patterns: list[str]) -> list[str]:
        path_patterns(patterns)
        return patterns

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.path or self.title or self.fields):
            remedy = "give it a path, a title or fields; path: '**' matches everything"
            raise ValueError(f"the rule {self.id!r} has no condition; {remedy}")
        return self


class Weights(Section):
    """A dimension that a charter's `weights` leave out counts for nothing."""

    relevance: float = Field(0, ge=0, allow_inf_nan=False)
    density: float = Field(0, ge=0, allow_inf_nan=False)
    novelty: float = Field(0, ge=0, allow_inf_nan=False)
    durability: float = Field(0, ge=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _something_counts(self) -> Self:
        if not any(weight for _, weight in self):
            raise ValueError("give at least one dimension a weight above 0")
        return self

    def composite(self, scores: Scores) -> float:
        weighted: float = sum(weight * getattr(scores, name) for name, weight in self)
        total: float = sum(weight for _, weight in self)
        return round(weighted / total, 4)


class Thresholds(Section):
    admit: Unit = 0.75
    reject: Unit = 0.35
    # The light tier decides alone at or beyond these; unset, they are the two above.
    light_admit: Unit | None = None
    light_reject: Unit | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.reject >= self.admit:
            raise ValueError(f"reject ({self.reject}) must be below admit ({self.admit})")
        low, high = self.light_reject, self.light_admit
        if low is not None and high is not None and low >= high:
            raise ValueError(f"light_reject ({low}) must be below light_admit ({high})")
        return self


class Calibration(Section):
    near_fraction: Unit = 0.6
    uniform_fraction: Unit = 0.4
    min_agreement: Unit = 0.9
    on_low_agreement: Literal["warn", "widen_gray_zone", "halt"] = "warn"
    gray_zone_step: Unit = 0.05
    autotune: Literal["off", "propose", "apply"] = "propose"
    target_precision: float = Field(0.9, gt=0, lt=1)
    target_recall: float = Field(0.9, gt=0, lt=1)
    confidence: float = Field(0.9, gt=0, lt=1)


class Example(Section):
    summary: Text
    why: str = ""
    destination: Destination = "wiki"

    @property
    def action(self) -> Action:
        return "admit" if self.destination == "wiki" else self.destination


class Amendment(Section):
    version: str
    date: datetime.date
    change: str
    source: str = ""


class Kind(Section):
    id: Text
    description: Text
    category: str = ""
    tag_hints: list[str] = []


class Taxonomy(Section):
    default_kind: Text = "source"
    max_tags: int = Field(6, ge=0)
    kinds: list[Kind] = []


class WantedTopic(Section):
    name: Text
    aliases: list[Text] = []
    description: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict | cls) else {"name": given}


class Topics(Section):
    wanted: list[WantedTopic] = []
    ignored: list[Text] = []


class Charter(Section):
    version: str = "1"
    language: str | None = None
    scope: Scope
    weights: Weights = Weights(relevance=0.7, density=0.1, novelty=0.1, durability=0.1)
    thresholds: Thresholds = Thresholds()
    destinations: list[Destination] = ["wiki", "archive", "discard"]
    rules: list[ActionRule] = []
    calibration: Calibration = Calibration()
    examples: list[Example] = []  # once loaded, with those of `examples_file`
    examples_file: str | None = None
    amendments: list[Amendment] = []
    taxonomy: Taxonomy = Taxonomy()
    topics: Topics = Topics()
    sensitive: list[Annotated[Text, AfterValidator(_compilable)]] = []

    @field_validator("destinations")
    @classmethod
    def _lead_somewhere(cls, destinations: list[Destination]) -> list[Destination]:
        if "wiki" not in destinations:
            raise ValueError("add wiki, or nothing could be admitted")
        return destinations

    @field_validator("rules")
    @classmethod
    def _can_be_followed(cls, rules: list[ActionRule], info: ValidationInfo) -> list[ActionRule]:
        _check_ids([rule.id for rule in rules])
        closed = {"archive", "discard"} - set(info.data.get("destinations", get_args(Destination)))
        for rule in rules:
            if rule.action in closed:
                raise ValueError(f"{rule.id!r} would {rule.action}; add that to `destinations`")
        return rules

    def sensitive_pattern_in(self, text: str) -> int | None:
        """The number of the first pattern that matches, ignoring case, line breaks and emphasis."""
        forms = (text, " ".join(re.sub(r"[\\*]", "", text).split())) if self.sensitive else ()
        numbered = enumerate(self.sensitive, 1)
        return next(
            (n for n, pattern in numbered for form in forms if re.search(pattern, form, re.I)), None
        )
