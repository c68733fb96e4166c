"""The seam between triage and a model that scores documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from copydesk.records.document import Document, Failure
from copydesk.records.verdict import Action
from copydesk.triage.profile import Profile


@dataclass(frozen=True)
class Case:
    """A document to judge, or one that the ledger knows from earlier runs."""

    source_id: str
    profile: Profile
    load: Callable[[], Document]  # the whole text; safe to call from any thread
    decided: Action | None = None
    by_person: bool = False  # an automatic decision teaches nothing
    note: str = ""  # the reason that the person gave
    checked: float | None = None  # the relevance that a strong chat model gave it


@dataclass(frozen=True)
class Assessment:
    """One judge's view of a document. Its numbers alone decide the route."""

    relevance: float  # each from 0 to 1; an excluded document has a low relevance
    density: float
    durability: float
    include_rule: str  # the id of the include rule that fits best
    exclude_rule: str | None = None  # the id of the exclude rule that applies, if one does
    why: str = ""
    sensitive: bool = False
    kind: str | None = None
    tags: tuple[str, ...] = ()
    doubts: tuple[Action, ...] = ()  # what this judge is not fit to decide unattended
    doubt: str = ""  # why not
    # Of the embedded judge under a strong chat model:
    has_last_word: bool = False  # that model's verdicts have shown that it may turn this away
    dissents: bool = False  # that model's verdict on this goes against its verdicts on the like


class Judge(Protocol):
    def assess(
        self, cases: Sequence[Case], history: Sequence[Case], advance: Callable[[], None]
    ) -> list[Assessment | Failure]:
        """One result per case, in order. Calls `advance` as each is done."""
