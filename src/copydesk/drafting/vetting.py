"""Check what a chat model proposes against the source, and keep what the source bears out."""

import re
from collections import Counter
from collections.abc import Sequence

from copydesk.drafting.drafter import Draft, Subject
from copydesk.drafting.prompts import ProposedClaim
from copydesk.drafting.rubrics import DETAILS
from copydesk.drafting.sections import Section
from copydesk.prose.escaping import printable, unescape_markdown
from copydesk.prose.quotes import QuoteFinder, wording
from copydesk.prose.statements import disagreement, supports, unsupported_details
from copydesk.prose.words import STOP_WORDS, shorten, terms, words
from copydesk.records.document import Document
from copydesk.records.edit import Claim, Topic

_FEWEST_QUOTED_WORDS, _LONGEST_QUOTE = 3, 1200
_LEAST_SHARED = 1 / 3  # of a claim's words, with its quote
_ENGLISH_SHARE = 0.2  # of stop words, in a text
_LONGEST_BRIEFING, _LONGEST_OPENING = 900, 320
_LONGEST_NAME, _NAME_WORDS = 80, 6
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
        translated = self._is_translation(section, proposals, vocabulary)
        for proposal in proposals:
            text, found = printable(proposal.text), finder.find(proposal.quote)
            if found is None:
                self._dropped["whose quote is not in the source"] += 1
                continue
            quote = _widened(found.text, text, section)
            if flaw := _flaw(text, found.text, quote, translated):
                self._dropped[flaw] += 1
            elif wording(text) not in self._claims:
                claim = Claim.of(self._source_id, text=text, locator=found.locator, quote=quote)
                self._claims[wording(text)] = claim
                subject = _subject(proposal)
                # A subject that the document never names gets no page.
                if subject and (translated or vocabulary.issuperset(terms(subject.name))):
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

    def _is_translation(
        self, section: Section, proposals: Sequence[ProposedClaim], vocabulary: set[str]
    ) -> bool:
        """Whether the claims are in another language than the section, so that no words match."""
        if self._language is None:
            return False
        if self._language.lower().startswith("en"):
            written = words(section.text)
            if sum(word in STOP_WORDS for word in written) > _ENGLISH_SHARE * len(written):
                return False
        said = [term for proposal in proposals for term in terms(proposal.text)]
        return 2 * sum(term in vocabulary for term in said) < len(said)

    def _invents_figures(self, briefing: str) -> bool:
        source = f"{self._document.title}\n\n{self._document.markdown}"
        return _has_figure(unsupported_details(briefing, source))


def _widened(quote: str, text: str, section: Section) -> str:
    """The quote's whole sentences, which may hold a "not" or a date that the model left out.

    The sentence before is added where it holds a name that the claim puts in place of "it".
    """
    before, whole = section.sentences_around(quote)
    if len(whole) > _LONGEST_QUOTE:
        return quote
    missing, longer = unsupported_details(text, whole), f"{before}{whole}"
    needs_name = missing and not _has_figure(missing) and len(longer) <= _LONGEST_QUOTE
    return longer if needs_name else whole


def _flaw(text: str, proposed: str, quote: str, translated: bool) -> str | None:
    if len(words(proposed)) < _FEWEST_QUOTED_WORDS or len(proposed) > _LONGEST_QUOTE:
        return "whose quote is too short or too long to check"
    if unsupported_details(text, quote):
        return "whose quote lacks one of its numbers, dates or names"
    if disagreement(text, quote) and not supports(quote, text):
        return "whose quote says otherwise"
    said = set(terms(text))
    shared = len(said.intersection(terms(quote)))
    if not said or (shared < _LEAST_SHARED * len(said) and not translated):
        return "whose quote is about something else"
    return None


def _subject(proposal: ProposedClaim) -> Subject | None:
    name, heading = (
        " ".join(printable(given).strip("# ").split())
        for given in (proposal.subject, proposal.section)
    )
    return Subject(name, heading if _is_name(heading) else DETAILS) if _is_name(name) else None


def _is_name(text: str) -> bool:
    """A weak model puts a whole sentence where a name is asked for."""
    return bool(terms(text)) and len(text) <= _LONGEST_NAME and len(text.split()) <= _NAME_WORDS


def _has_figure(details: Sequence[str]) -> bool:
    return any(character.isdigit() for detail in details for character in detail)


def _opening(document: Document) -> str:
    start = unescape_markdown(_NOT_PROSE.sub("", document.markdown[: _LONGEST_OPENING * 20]))
    return shorten(printable(start), _LONGEST_OPENING) or document.title
