"""Check a claim that a chat model proposes against its source, and make a block of it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from copydesk.drafting.blocks import Block
from copydesk.drafting.exhibits import LABEL, exhibits
from copydesk.drafting.markup import CODE_SPAN, LINK, plain
from copydesk.drafting.pieces import Piece
from copydesk.drafting.prompts import ProposedClaim
from copydesk.drafting.sections import Section
from copydesk.drafting.ticket_sections import shortened
from copydesk.drafting.tickets import is_ticket
from copydesk.prose.escaping import escape_markdown, printable
from copydesk.prose.quotes import wording
from copydesk.prose.sentences import sentences
from copydesk.prose.statements import disagreement, supports, unsupported_details
from copydesk.prose.words import terms, words
from copydesk.records.document import DETAILS, Document
from copydesk.records.edit import Claim

_FEWEST_QUOTED_WORDS, _LONGEST_QUOTE = 3, 1200
_PROPER_NAME = re.compile(r"\b[A-Z][\w.]*\w")
_LEAST_SHARED = 1 / 4  # of a claim's words, with its evidence


class Unfounded(Exception):
    """Says why the source does not bear a claim out."""


class Vetting:
    def __init__(
        self, source_id: str, document: Document, pieces: Sequence[Piece], scope: str
    ) -> None:
        """A name that both the charter's `scope` and the document have needs no quote."""
        self._source_id, self._document = source_id, document
        self._pieces = [(" ".join(piece.source.split()), piece) for piece in pieces]
        details = (segment.text for segment in document.segments if segment.locator == DETAILS)
        shared = (name for name in _PROPER_NAME.findall(scope) if name in document.markdown)
        self._about = ". ".join([document.title, *details, *shared])
        self._exhibits = exhibits(pieces)
        self._spelled = " ".join(document.markdown.replace("\\", "").split())

    def checked(
        self, proposal: ProposedClaim, section: Section, topic: str, *, translated: bool
    ) -> tuple[Claim, Block]:
        """The claim, and the block that shows it. Raises `Unfounded`."""
        # A weak model repeats a quote where labels are asked for, and so points at nothing more.
        labels = [label for label in proposal.exhibits if label not in proposal.quotes]
        proposal = proposal.model_copy(update={"exhibits": labels})
        written = " ".join(printable(LABEL.sub("", proposal.text)).split())
        text = CODE_SPAN.sub(r"\2", written)
        shown = [self._exhibit(label, proposal.role) for label in dict.fromkeys(proposal.exhibits)]
        found = self._quotes(proposal, text, section)
        quotes = [*dict.fromkeys([*(quote for quote, _ in found), *(p.source for p in shown)])]
        if not any(map(wording, quotes)):
            raise Unfounded("it quotes nothing")
        quoted = [*(piece for quote, _ in found if (piece := self._piece_of(quote))), *shown]
        headings = quoted[0].headings if quoted else ()
        headers = [
            piece.markdown.partition("\n")[0] for piece in quoted if "|" in piece.markdown[:1]
        ]
        around = [self._about, topic, *headers, *(h for p in quoted for h in p.headings)]
        is_lead_in = bool(shown) and len(sentences(text)) == 1  # to code, which has few words
        if text or not shown:
            check_words(text, quotes, ". ".join(around), any_words=translated or is_lead_in)
        if any(
            span[2].replace("\\", "") not in self._spelled for span in CODE_SPAN.finditer(written)
        ):
            raise Unfounded("its code is not in the source")
        locator = found[0][1] if found else shown[0].locator
        markdown = _relinked(escaped(written), quoted)
        opening = [Piece("paragraph", "", markdown, text, locator, headings)] if text else []
        block = Block((*opening, *(replace(piece, headings=headings) for piece in shown)))
        first, *more = filter(wording, quotes)
        said = block.text or plain(block.markdown)
        claim = Claim.of(
            self._source_id,
            text=said,
            locator=locator,
            quote=first,
            more_quotes=more,
            markdown=block.markdown if block.has_layout else None,
        )
        return claim, block

    def _exhibit(self, label: str, role: str) -> Piece:
        """A ticket's long log is cut short. Half of a workaround would not work."""
        piece = self._exhibits.get(label.strip("⟦⟧[] "))
        if piece is None:
            raise Unfounded("it points at a list, table or code that the source does not have")
        return shortened(piece) if is_ticket(self._document) and role != "workaround" else piece

    def _quotes(
        self, proposal: ProposedClaim, text: str, section: Section
    ) -> list[tuple[str, str]]:
        """Each quote in the source's own characters, with its locator."""
        found = []
        for quote in proposal.quotes:
            place = section.finder.find(LABEL.sub("", quote))
            if place is None:
                raise Unfounded("its quote is not in the source")
            found.append((place.text, place.locator))
        total = sum(len(words(quote)) for quote, _ in found)
        is_short = total < _FEWEST_QUOTED_WORDS and not proposal.exhibits
        if found and (is_short or max(len(quote) for quote, _ in found) > _LONGEST_QUOTE):
            raise Unfounded("its quote is too short or too long to check")
        whole = [section.sentences_around(quote) for quote, _ in found]
        missing = unsupported_details(text, " ".join(sentence for _, sentence in whole))
        # The sentence before may hold the name that the claim puts in place of "it".
        needs_name = bool(missing) and not any(map(_is_number, missing))
        widened = [f"{before * needs_name}{sentence}" for before, sentence in whole]
        return [
            (wide if len(wide) <= _LONGEST_QUOTE else quote, locator)
            for wide, (quote, locator) in zip(widened, found, strict=True)
        ]

    def _piece_of(self, quote: str) -> Piece | None:
        return next((piece for source, piece in self._pieces if quote[:60] in source), None)


def check_words(text: str, quotes: Sequence[str], around: str, *, any_words: bool) -> None:
    """`around` is the title, headings, table headers and fields, which vouch for names alone."""
    evidence = " ".join(quotes)
    quoted = [sentence for quote in quotes for sentence in sentences(plain(quote))]
    for sentence in sentences(text):
        for detail in unsupported_details(sentence, evidence):
            named = re.search(rf"(?:\S+ )?{re.escape(detail)}", sentence)
            phrase = named[0] if named and _is_number(detail) else detail
            if unsupported_details(f"the {phrase}", around) or not _has_terms(around, phrase):
                raise Unfounded(f"its quotes lack a number, date or name: {detail}")
        is_denied = any(disagreement(sentence, quote) for quote in quoted)
        if is_denied and not any(supports(quote, sentence) for quote in quoted):
            raise Unfounded("its quote says otherwise")
    said = set(terms(text))
    shared = len(said.intersection(terms(f"{evidence} {around}")))
    is_apart = shared < _LEAST_SHARED * len(said) or said.isdisjoint(terms(evidence))
    if not said or (is_apart and not any_words):
        raise Unfounded("its quotes are about something else")


def escaped(text: str) -> str:
    """A model's text as Markdown in which only its code spans act."""
    spans = iter(span[0] for span in CODE_SPAN.finditer(text))
    prose = escape_markdown(CODE_SPAN.sub("\ue000", text.replace("\ue000", "")))
    return re.sub("\ue000", lambda _: next(spans), prose)


def _has_terms(text: str, phrase: str) -> bool:
    return f" {' '.join(terms(phrase))} " in f" {' '.join(terms(text))} "


def _is_number(detail: str) -> bool:
    return detail[:1].isdigit()


def _relinked(markdown: str, quoted: Sequence[Piece]) -> str:
    """With the source's links, wherever a link's words are still there."""
    for link in (link for piece in quoted for link in LINK.finditer(piece.markdown)):
        label = " ".join(link["label"].split())
        if len(label) < 4 or label.lower() in ("here", "this") or f"({link['target']})" in markdown:
            continue
        taken = [
            found.span() for pattern in (LINK, CODE_SPAN) for found in pattern.finditer(markdown)
        ]
        for place in re.finditer(rf"(?<![\w/.-]){re.escape(label)}(?![\w/-])", markdown):
            start, end = place.span()
            if not any(a < end and start < b and not (start <= a and b <= end) for a, b in taken):
                markdown = f"{markdown[:start]}[{label}]({link['target']}){markdown[end:]}"
                break
    return markdown
