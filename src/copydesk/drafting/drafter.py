"""The seam between drafting and a model that finds claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from copydesk.drafting.blocks import Block
from copydesk.records.document import Document, Failure
from copydesk.records.edit import Claim, DroppedClaim

Genre = Literal["prose", "ticket", "decision"]


@dataclass(frozen=True, eq=False)
class Part:
    """A claim, with what is needed to set it on a topic page."""

    claim: Claim
    block: Block
    topic: str | None = None  # a chat model's choice; None leaves it to the document's title
    heading: str | None = None  # likewise; None leaves it under the source's headings
    is_lead: bool = False

    @classmethod
    def of(cls, source_id: str, block: Block) -> "Part":
        """A block word for word."""
        text = block.text or block.markdown.partition("\n")[2].rstrip("`")  # code alone
        claim = Claim.of(
            source_id,
            text=text,
            locator=block.locator,
            quote=block.quotes[0],
            more_quotes=block.quotes[1:],
            markdown=block.markdown if block.has_layout else None,
        )
        return cls(claim, block)


@dataclass(frozen=True)
class Row:
    """What stands for a whole document in a table on its topics' pages."""

    section: str
    cells: dict[str, str]  # Markdown, by header
    claim: Claim
    is_minor: bool = False  # it teaches nothing, so only a topic that the editor wants takes it
    is_fault: bool = False  # a ticket's, as against a request
    is_bare: bool = False  # a closed ticket's title and status, with no change to show for them


@dataclass(frozen=True)
class Draft:
    title: str  # the document's
    briefing: str  # plain text
    parts: list[Part] = field(default_factory=list)  # in the document's order
    # The groups of parts that a topic page may take, each whole or not at all; the best first.
    excerpts: list[list[Part]] = field(default_factory=list)
    size: int = 0  # of the document, in words
    # Of a short document: what each top heading opens with. Empty if it has words above them.
    openings: dict[str, Block] = field(default_factory=dict)
    genre: Genre = "prose"
    record: list[Claim] = field(default_factory=list)  # for the top of the source's own page
    row: Row | None = None
    # A chat model's choices, and whether this draft alone would fill each.
    topics: dict[str, bool] = field(default_factory=dict)
    categories: list[str] = field(default_factory=list)  # from its frontmatter
    components: list[str] = field(default_factory=list)  # a ticket's
    labels: list[str] = field(default_factory=list)  # a ticket's
    prose: str = ""  # a ticket's description and comments, without their code
    dropped: list[DroppedClaim] = field(default_factory=list)
    rewritten: list[Claim] = field(default_factory=list)  # in a model's own words
    warnings: list[str] = field(default_factory=list)

    @property
    def claims(self) -> list[Claim]:
        return [*self.record, *(part.claim for part in self.parts)]


class Drafter(Protocol):
    def draft(
        self, documents: Sequence[tuple[str, Document]], advance: Callable[[], None]
    ) -> list[Draft | Failure]:
        """One result per (source id, document), in order. Calls `advance` as each is done."""
