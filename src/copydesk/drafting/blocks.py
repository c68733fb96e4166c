"""A document as blocks that read whole: a paragraph, a list with its lead-in, a procedure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from copydesk.drafting.pieces import CONTINUES, LONGEST_PARAGRAPH, WORDY, Piece, length, read_pieces
from copydesk.records.document import Document

_REMARK = 25  # words; a paragraph so short adds to the one before it in its section


@dataclass(frozen=True, eq=False)
class Block:
    """Pieces that belong together."""

    pieces: tuple[Piece, ...]

    @property
    def locator(self) -> str:
        return self.pieces[0].locator

    @property
    def headings(self) -> tuple[str, ...]:
        return self.pieces[0].headings

    @cached_property
    def quotes(self) -> list[str]:
        """Each unbroken stretch of the document that it rests on."""
        runs = [""]
        for piece in self.pieces:
            runs += [] if piece.is_adjacent else [""]
            runs[-1] = f"{runs[-1]}\n\n{piece.source}".lstrip("\n")
        return [run for run in runs if WORDY.search(run)]

    @cached_property
    def markdown(self) -> str:
        return "\n\n".join(piece.markdown for piece in self.pieces if piece.markdown)

    @cached_property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces if piece.text)

    @cached_property
    def size(self) -> int:
        return length(self.markdown)

    @property
    def has_layout(self) -> bool:
        """Whether it is more than running text."""
        return any(piece.kind != "paragraph" for piece in self.pieces)

    @property
    def is_procedure(self) -> bool:
        return any(piece.kind == "steps" or piece.has_code for piece in self.pieces)


def read_blocks(document: Document) -> list[Block]:
    return bound(read_pieces(document))


def bound(pieces: Sequence[Piece]) -> list[Block]:
    """Join each piece to the one that it leans on."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        if groups and _belongs(piece, groups[-1]):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [Block(tuple(group)) for group in groups]


def _belongs(piece: Piece, group: list[Piece]) -> bool:
    last = group[-1]
    if (piece.locator, piece.headings) != (last.locator, last.headings):
        return False
    if "row" in (piece.kind, last.kind) or piece.is_prompt or last.is_prompt:
        return False
    if piece.kind != "paragraph" or last.markdown.endswith(":"):
        return True
    is_short = sum(length(member.text) for member in (*group, piece)) <= LONGEST_PARAGRAPH
    is_step = group[0].kind != "code" and last.has_code and piece.text.endswith(":")
    is_remark = bool(piece.headings) and length(piece.text) < _REMARK
    return is_step or (is_short and (is_remark or bool(CONTINUES.match(piece.markdown))))
