"""The seam between drafting and a model that finds claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from copydesk.records.document import Document, Failure
from copydesk.records.edit import Claim, Topic


@dataclass(frozen=True)
class Subject:
    """What a claim is about, and so which topic page it may go on."""

    name: str
    section: str
    is_central: bool = True  # false where the claim only names it on the way


@dataclass(frozen=True)
class Draft:
    title: str  # the document's
    briefing: str  # plain text
    claims: list[Claim]
    subjects: dict[str, list[Subject]] = field(default_factory=dict)  # by claim id, best first
    warnings: list[str] = field(default_factory=list)
    confined: frozenset[str] = frozenset()  # claims that go on their subjects' pages and no other


class Drafter(Protocol):
    def draft(
        self,
        documents: Sequence[tuple[str, Document]],
        topics: Sequence[Topic],
        advance: Callable[[], None],
    ) -> list[Draft | Failure]:
        """One result per (source id, document), in order. Calls `advance` as each is done."""
