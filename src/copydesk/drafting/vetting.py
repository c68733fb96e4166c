"""Check what a chat model proposes against the source, and keep what the source bears out."""

import re
from collections import Counter
from collections.abc import Sequence

from copydesk.drafting.drafter import Draft, Subject
from copydesk.drafting.prompts import ProposedClaim
from copydesk.drafting.sections import Section
from copydesk.prose.escaping import printable, unescape_markdown
from copydesk.prose.quotes import Quote, QuoteFinder, wording
from copydesk.prose.statements import disagreement, supports, unsupported_details
from copydesk.prose.words import STOP_WORDS, shorten, terms, words
from copydesk.records.document import Document
from copydesk.records.edit import Claim, Topic

_FEWEST_QUOTED_WORDS, _LONGEST_QUOTE = 3, 1200
_LEAST_SHARED = 1 / 3
_LONGEST_BRIEFING, _LONGEST_OPENING, _LONGEST_NAME = 900, 320, 80
_NOT_PROSE = re.compile(r"^(?:#{1,6} .*|[-:| ]+|```.*)$|(?<=\])\([^()\s]*\)|[*`|]", re.MULTILINE)


class Vetting:
    """Gathers the draft of one document, a section at a time."""

    def __init__(self, source_id: str, document: Document, language: str | None) -> None:
        self._source_id, self._document, self._language = source_id, document, language
        self._claims: dict[str, Claim] = {}  # by wording
        self._subjects: dict[str, list[Subject]] = {}
        self._dropped: Counter[str] = Counter()

    def add(
        self, section: Section, topics: Sequence[Topic], proposals: Sequence[ProposedClaim]
    ) -> None:
        finder = QuoteFinder((part.locator, part.text) for part in section.parts)
        names = [self._document.title, *(topic.title for topic in topics)]
        vocabulary = set(terms("\n".join([section.text, *names])))
        for proposal in proposals:
            quote, text = finder.find(proposal.quote), printable(proposal.text)
            if quote is None:
                self._dropped["whose quote is not in the source"] += 1
            elif flaw := self._flaw(text, quote):
                self._dropped[flaw] += 1
            elif wording(text) not in self._claims:
                claim = Claim.of(
                    self._source_id, text=text, locator=quote.locator, quote=quote.text
                )
                self._claims[wording(text)] = claim
                if subject := self._subject(proposal, vocabulary):
                    self._subjects[claim.id] = [subject]

    def draft(self, summary: str) -> Draft:
        # The warnings repeat nothing that the model wrote, since that may be invented.
        warnings = [
            f"dropped {count} claim{'s' * (count > 1)} {flaw}"
            for flaw, count in self._dropped.items()
        ]
        briefing = shorten(printable(summary), _LONGEST_BRIEFING)
        if not briefing or self._invents_figures(briefing):
            fault = "gave figures that are not in the document" if briefing else "was empty"
            warnings.append(f"the model's briefing {fault}; the document's opening stands instead")
            briefing = _opening(self._document)
        claims = list(self._claims.values())
        return Draft(self._document.title, briefing, claims, self._subjects, warnings)

    def _flaw(self, text: str, quote: Quote) -> str | None:
        if len(words(quote.text)) < _FEWEST_QUOTED_WORDS or len(quote.text) > _LONGEST_QUOTE:
            return "whose quote is too short or too long to check"
        if unsupported_details(text, quote.text):
            return "whose quote lacks one of its numbers, dates or names"
        if disagreement(text, quote.text) and not supports(quote.text, text):
            return "whose quote says otherwise"
        said = set(terms(text))
        shared = len(said & set(terms(quote.text)))
        if not said or (shared < _LEAST_SHARED * len(said) and not self._translates(quote.text)):
            return "whose quote is about something else"
        return None

    def _subject(self, proposal: ProposedClaim, vocabulary: set[str]) -> Subject | None:
        """A subject that the document never names gets no page."""
        name = " ".join(printable(proposal.subject).split())
        stems = set(terms(name))
        if not stems or len(name) > _LONGEST_NAME:
            return None
        if not stems <= vocabulary and not self._translates(proposal.quote):
            return None
        heading = shorten(printable(proposal.section).strip("# "), _LONGEST_NAME)
        return Subject(name, heading or "Notes")

    def _translates(self, quote: str) -> bool:
        """Whether the wiki's language may differ from the quote's, so that words cannot match."""
        if self._language is None:
            return False
        in_english = len(STOP_WORDS.intersection(words(quote))) >= 2
        return not (in_english and self._language.lower().startswith("en"))

    def _invents_figures(self, briefing: str) -> bool:
        source = f"{self._document.title}\n\n{self._document.markdown}"
        return any(re.search(r"\d", detail) for detail in unsupported_details(briefing, source))


def _opening(document: Document) -> str:
    start = unescape_markdown(_NOT_PROSE.sub("", document.markdown[: _LONGEST_OPENING * 20]))
    return shorten(printable(start), _LONGEST_OPENING) or document.title
