"""The embedded drafter. It selects a document's own blocks, and writes no sentence."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from copydesk.drafting.blocks import Block, read_blocks
from copydesk.drafting.decisions import with_decision
from copydesk.drafting.drafter import Draft, Part
from copydesk.drafting.excerpts import choose_excerpts, is_claim
from copydesk.drafting.names import NameIndex
from copydesk.drafting.pieces import length
from copydesk.drafting.templates import openings
from copydesk.drafting.tickets import Ticket, is_ticket
from copydesk.prose.sentences import sentences
from copydesk.prose.words import shorten
from copydesk.records.document import Document, Failure

_KEPT_WHOLE = 30  # blocks; of those beyond, three times their square root are kept
_MOST_GATHERED = 20  # blocks of one document that name a wanted topic
_BRIEFING_WORDS = 60
_CATEGORY_KEYS = ("section", "category", "categories", "topic", "topics", "component", "service")


class ExtractiveDrafter:
    def __init__(self, wanted: Sequence[str] = ()) -> None:
        """A block that has one of the `wanted` names is kept, however long its document is."""
        self._wanted = NameIndex(wanted) if wanted else None

    def draft(
        self, documents: Sequence[tuple[str, Document]], advance: Callable[[], None]
    ) -> list[Draft | Failure]:
        drafts: list[Draft | Failure] = []
        for source_id, document in documents:
            drafts.append(self.draft_one(source_id, document))
            advance()
        return drafts

    def draft_one(self, source_id: str, document: Document) -> Draft:
        """A draft rests on its document alone, so that it is the same whatever the wiki holds."""
        document = document.standing()
        if is_ticket(document):
            return Ticket(source_id, document).selected()
        everything = read_blocks(document)
        once = {(b.headings[-1:], b.markdown): b for b in reversed(everything) if is_claim(b)}
        blocks = [b for b in everything if once.get((b.headings[-1:], b.markdown)) is b]
        blocks = [block for block in blocks if block.quotes]
        excerpts = choose_excerpts(document.title, blocks)
        kept = {*(block for group in excerpts for block in group), *self._others(blocks)}
        parts = {block: Part.of(source_id, block) for block in blocks if block in kept}
        draft = Draft(
            title=document.title,
            briefing=opening_sentences(blocks) or shorten(document.title, 300),
            parts=[*{part.claim.id: part for part in parts.values()}.values()],
            size=length(document.markdown),
            openings=openings(everything),
            categories=categories(document),
        )
        listed = set(map(id, draft.parts))
        groups = ([parts[b] for b in group if id(parts[b]) in listed] for group in excerpts)
        draft = replace(draft, excerpts=[group for group in groups if group])
        return with_decision(draft, source_id, document, everything)

    def _others(self, blocks: list[Block]) -> list[Block]:
        """Claims from every part, to check other sources against. An edit changes few of them."""
        most = _KEPT_WHOLE + int(3 * math.sqrt(max(len(blocks) - _KEPT_WHOLE, 0)))
        if len(blocks) <= most:
            return blocks
        wanted = self._wanted
        named = [block for block in blocks if wanted and any(wanted.mentions(block.text))]
        return [*blocks[:3], *named[:_MOST_GATHERED], *sorted(blocks, key=_lot)[:most]]


def _lot(block: Block) -> tuple[bool, int]:
    has_figure = any(map(str.isdigit, block.text))
    return not has_figure, zlib.crc32(block.text.encode(errors="replace"))


def opening_sentences(blocks: Sequence[Block]) -> str:
    """The opening sentences of its prose, or else of its lists and tables."""
    prose = [block.pieces[0].text for block in blocks[:12] if block.pieces[0].kind == "paragraph"]
    said = [s for text in prose or [b.text for b in blocks[:3]] for s in sentences(text)]
    chosen, room = list[str](), _BRIEFING_WORDS
    for sentence in [s for s in said if not s.endswith(":")][:3] or said[:1]:
        room -= length(sentence)
        if room < 0 and chosen:
            break
        chosen.append(sentence)
    return shorten(" ".join(chosen), 600)


def categories(document: Document) -> list[str]:
    """What its frontmatter files it under."""
    values = [document.fields.get(key, []) for key in _CATEGORY_KEYS]
    return [name for value in values for name in ([value] if isinstance(value, str) else value)]
