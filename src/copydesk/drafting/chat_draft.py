"""Put a chat model's notes on one document together as a draft."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from copydesk.drafting.blocks import bound
from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.decisions import with_decision
from copydesk.drafting.drafter import Draft, Part
from copydesk.drafting.excerpts import LONGEST_EXCERPT
from copydesk.drafting.exhibits import label_of
from copydesk.drafting.extractive import categories, opening_sentences
from copydesk.drafting.markup import plain
from copydesk.drafting.names import key_of
from copydesk.drafting.pieces import Piece, length
from copydesk.drafting.prompts import Filing, ProposedClaim
from copydesk.drafting.rows import cell_of, make_row, source_link
from copydesk.drafting.sections import Section
from copydesk.drafting.templates import AT_A_GLANCE
from copydesk.drafting.ticket_sections import SECTIONS
from copydesk.drafting.tickets import Ticket, is_ticket
from copydesk.drafting.vetting import Unfounded, Vetting
from copydesk.prose.escaping import printable
from copydesk.prose.quotes import wording
from copydesk.prose.statements import unsupported_details
from copydesk.prose.words import STOP_WORDS, shorten, terms, words
from copydesk.records.charter import Charter
from copydesk.records.document import Document
from copydesk.records.edit import Claim, DroppedClaim, Topic

_ENGLISH_SHARE = 0.2  # of stop words, in a text
_LONGEST_BRIEFING, _LONGEST_DROPPED = 900, 600
_LONGEST_NAME, _TOPIC_WORDS, _HEADING_WORDS = 90, 6, 12


class ChatDraft:
    """Gathers what the source bears out, a section at a time."""

    def __init__(
        self,
        source_id: str,
        document: Document,
        pieces: Sequence[Piece],
        charter: Charter,
        catalogue: Catalogue,
    ) -> None:
        self._source_id, self._document, self._pieces = source_id, document, pieces
        self._language, self._catalogue = charter.language, catalogue
        self._text = f"{document.title}\n\n{document.markdown}"
        scope = " ".join(rule.description for rule in charter.scope.include)
        self._vetting = Vetting(source_id, document, pieces, scope)
        self._vocabulary = set(terms(self._text))
        self._nameable = self._vocabulary.union(terms(scope))
        self._parts: dict[str, tuple[str, Part]] = {}  # each with its role, by wording
        self._unplaced: set[Part] = set()
        self._dropped: list[DroppedClaim] = []

    def add(self, section: Section, proposals: Sequence[ProposedClaim]) -> None:
        translated = self._is_translation(section, proposals)
        for proposal in proposals:
            topic = self._topic(proposal.topic, translated=translated)
            evidence = topic if topic and self._vocabulary.issuperset(terms(topic)) else ""
            try:
                claim, block = self._vetting.checked(
                    proposal, section, evidence, translated=translated
                )
            except Unfounded as flaw:
                said = shorten(printable(proposal.text), _LONGEST_DROPPED)
                self._dropped.append(DroppedClaim(text=said, cause=str(flaw)))
                # A procedure must not lose a step, so the source's own words stand in.
                if not (own := self._own_words(proposal)):
                    continue
                claim, block = own.claim, own.block
            heading = self._heading(proposal.heading, self._catalogue.find(key_of(topic or "")))
            part = Part(
                claim, block, topic, heading, is_lead=proposal.role == "lead" and bool(topic)
            )
            self._parts.setdefault(wording(block.markdown), (proposal.role, part))
            if not proposal.topic.strip():
                self._unplaced.add(part)

    def draft(self, summary: str, filing: Filing | None = None) -> Draft:
        draft = self._ticket(filing) if is_ticket(self._document) else self._prose()
        warnings = []
        if count := len(self._dropped):
            warnings.append(
                f"dropped {count} claim{'s' * (count > 1)} that the source does not bear out"
            )
        briefing = shorten(printable(summary), _LONGEST_BRIEFING)
        if not briefing or self._invents_figures(briefing):
            fault = "gave figures that are not in the document" if briefing else "was empty"
            warnings.append(f"the model's briefing {fault}; the document's opening stands instead")
            briefing = draft.briefing
        return replace(
            draft,
            briefing=briefing,
            dropped=self._dropped,
            rewritten=[part.claim for _, part in self._parts.values() if _is_rewritten(part)],
            warnings=warnings,
        )

    def _own_words(self, proposal: ProposedClaim) -> Part | None:
        labels = proposal.exhibits if proposal.role == "step" else []
        blocks = bound(self._pieces) if labels else []
        found = (b for b in blocks if b.quotes and any(label_of(p) in labels for p in b.pieces))
        return next((Part.of(self._source_id, block) for block in found), None)

    def _with_role(self, role: str) -> list[Part]:
        return [part for given, part in self._parts.values() if given == role]

    def _ticket(self, filing: Filing | None) -> Draft:
        sections = [
            self._in_section(part, section)
            for section in SECTIONS
            for part in self._with_role(section.lower())
        ]
        problem = next(iter(self._with_role("row")), None)
        return Ticket(self._source_id, self._document, filing).written(sections, problem)

    def _in_section(self, part: Part, section: str) -> Claim:
        claim = part.claim
        return Claim.of(
            self._source_id,
            text=claim.text,
            locator=claim.locator,
            quote=claim.quote,
            more_quotes=claim.quotes[1:],
            markdown=part.block.markdown,
            section=section,
        )

    def _prose(self) -> Draft:
        parts = [part for _, part in self._parts.values()]
        rows = [part for part in self._with_role("row")[:1] if len(part.block.pieces) == 1]
        placed = [part for part in parts if part not in self._unplaced and part not in rows]
        weights: Counter[str] = Counter()
        for part in parts:
            weights[part.topic or ""] += 1 + part.is_lead + part.block.is_procedure
        blocks = bound(self._pieces)
        draft = Draft(
            title=self._document.title,
            briefing=opening_sentences(blocks) or self._document.title,
            parts=[part for part in parts if part not in rows],
            excerpts=_excerpts(placed),
            size=length(self._document.markdown),
            topics={name: weight > 1 for name, weight in weights.most_common() if name},
            categories=categories(self._document),
        )
        for part in rows:
            title = source_link(self._document.title, self._source_id)
            cells = {"Source": title, "In short": cell_of(part.block, words=80)}
            section, claim = part.heading or AT_A_GLANCE, part.claim
            draft = replace(
                draft, row=make_row(self._source_id, section, cells, claim.locator, claim.quotes)
            )
        verdict = next(iter(self._with_role("decision")), None)
        return with_decision(draft, self._source_id, self._document, blocks, verdict)

    def _topic(self, given: str, *, translated: bool) -> str | None:
        """The name, if the source, the charter or the wiki has it."""
        name = _name(given, _TOPIC_WORDS)
        is_known = name and (
            self._catalogue.find(key_of(name)) or self._nameable.issuperset(terms(name))
        )
        return name if is_known or translated else None

    def _heading(self, given: str, topic: Topic | None) -> str | None:
        """The heading, if its page has it, or if it brings no name or figure of its own."""
        heading = _name(given, _HEADING_WORDS)
        if heading is None:
            return None
        own = [h for h in (topic.sections if topic else ()) if key_of(h) == key_of(heading)]
        marked = re.findall(
            r"\S*\d\S*" if heading.istitle() else r"\S*\d\S*|(?<= )[A-Z]\S*", heading
        )
        if own or self._nameable.issuperset(terms(" ".join(marked))):
            return own[0] if own else heading
        return None

    def _is_translation(self, section: Section, proposals: Sequence[ProposedClaim]) -> bool:
        """Whether the claims are in another language than the section, so that no words match."""
        if self._language is None:
            return False
        if self._language.lower().startswith("en"):
            written = words(section.text)
            if sum(word in STOP_WORDS for word in written) > _ENGLISH_SHARE * len(written):
                return False
        said = [term for proposal in proposals for term in terms(proposal.text)]
        return 2 * sum(term in self._vocabulary for term in said) < len(said)

    def _invents_figures(self, briefing: str) -> bool:
        return any(map(str.isdigit, "".join(unsupported_details(briefing, self._text))))


def _is_rewritten(part: Part) -> bool:
    """A part of a quote counts as rewritten, since the rest may hold its condition."""
    quoted = [wording(plain(quote)) for quote in part.claim.quotes]
    return wording(part.claim.text) != " ".join(quoted)


def _excerpts(parts: Sequence[Part]) -> list[list[Part]]:
    """The claims under each heading, in the model's order, as far as a page has room."""
    chosen, room = [], LONGEST_EXCERPT
    for _, members in groupby(parts, key=lambda part: (part.topic, part.heading)):
        group = [*members]
        if (size := sum(part.block.size for part in group)) <= room:
            chosen.append(group)
            room -= size
    return chosen


def _name(given: str, most_words: int) -> str | None:
    """A weak model puts a whole sentence where a name is asked for."""
    name = " ".join(printable(given).strip("# ").replace("`", "").split())
    is_name = terms(name) and len(name) <= _LONGEST_NAME and len(name.split()) <= most_words
    return name if is_name else None
