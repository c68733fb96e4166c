"""Whether the wiki stands behind some words of a page, or they are disputed or replaced."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from copydesk.ledger.conflicts import HeldClaim
from copydesk.ledger.fulltext import Passage
from copydesk.ledger.ledger import Ledger
from copydesk.prose.quotes import wording
from copydesk.prose.statements import FIELD_LABEL
from copydesk.prose.words import terms
from copydesk.records.edit import Conflict
from copydesk.records.reports import HitStanding

REPLACED_WEIGHT = 0.5  # of the score of what was overruled or superseded
SUCCESSOR_LEAD = 1.05  # the least that a successor scores, against what it replaced


OtherSide = tuple[str, str]  # a page, and a statement on it


class Doubt(NamedTuple):
    standing: HitStanding
    words: str
    stems: frozenset[str]
    other: OtherSide | None  # what won, or what disputes it


def as_a_row(statement: str) -> str:
    """The cells alone, of a statement such as "Vessel: Marigold; Cars: 40"."""
    # A row has labels in the wiki, and none in its table.
    return FIELD_LABEL.sub(" ", statement) if "; " in statement else statement


class Standings:
    """What the conflicts say, by page, as of one moment."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._language = ledger.fulltext.language()
        self._superseded = ledger.pages.superseded()
        self._has_successions = ledger.successions.are_declared()
        self._successors: dict[str, list[str]] = {}
        self._doubts: dict[str, list[Doubt]] = defaultdict(list)
        for case in ledger.conflicts.settled():
            current, incoming = self._sides(case.conflict)
            persons = (case.conflict.page, case.text) if case.text else None
            winner = {"current": current, "incoming": incoming}.get(case.status, persons)
            for held in case.losers:
                self._note("overruled", held, winner)
        for case in ledger.conflicts.open():
            conflict = case.conflict
            current, incoming = self._sides(conflict)
            for held in case.held:
                self._note("disputed", held, current)
            if case.kind == "claims":
                for page, text in {(conflict.page, conflict.existing), current}:
                    self._add("disputed", page, text, incoming)
                self._add("disputed", current[0], conflict.existing, incoming)

    def of(self, page: str, text: str) -> HitStanding | None:
        standings = [doubt.standing for doubt in self.within(page, text)]
        if "overruled" not in standings and self._is_superseded(page):
            return "superseded"
        return next(iter(standings), None)

    def weight(self, passage: Passage, question_stems: list[str]) -> float:
        """Less where the page was superseded, or what is asked about was overruled."""
        is_replaced = self._is_superseded(passage.page) or any(
            2 * len(doubt.stems.intersection(question_stems)) >= len(question_stems)
            for doubt in self.within(passage.page, passage.text)
            if doubt.standing == "overruled"
        )
        return REPLACED_WEIGHT if is_replaced else 1.0

    def successors(self, page: str) -> list[str]:
        """The pages of the current sources that replace this page's source."""
        if not self._has_successions:
            return []
        if page not in self._successors:
            pages = self._ledger.pages
            row = pages.get(page)
            latest = self._ledger.successions.latest(row.source_id) if row and row.source_id else []
            self._successors[page] = [r.id for r in map(pages.of_source, latest) if r]
        return self._successors[page]

    def with_successors(self, scores: Mapping[Passage, float]) -> dict[Passage, float]:
        """Lift each successor's best passage over what it replaced, in whatever words it is."""
        lifted = dict(scores)
        for passage, score in scores.items():
            for page in self.successors(passage.page):
                found = [p for p in lifted if p.page == page]
                found = found or self._ledger.fulltext.passages_of(page)[:1]
                if best := max(found, key=lambda p: lifted.get(p, 0.0), default=None):
                    lifted[best] = max(lifted.get(best, 0.0), score * SUCCESSOR_LEAD)
        return lifted

    def _is_superseded(self, page: str) -> bool:
        return page in self._superseded or bool(self.successors(page))

    def within(self, page: str, text: str) -> list[Doubt]:
        doubts = self._doubts.get(page, [])
        said = f" {wording(text)} " if doubts else ""
        return [doubt for doubt in doubts if f" {doubt.words} " in said]

    def _sides(self, conflict: Conflict) -> tuple[OtherSide, OtherSide]:
        """Each in its source's words where it has a source, and else as the page has it."""

        def side(source_id: str | None, statement: str, quote: str | None) -> OtherSide:
            source = self._ledger.pages.of_source(source_id or "")
            is_verbatim = not quote or wording(statement) in wording(quote) or "|" in quote
            said = statement if is_verbatim else quote or statement
            return (source.id, said) if source else (conflict.page, statement)

        return (
            side(conflict.existing_source, conflict.existing, conflict.existing_quote),
            side(conflict.incoming_source, conflict.incoming, conflict.incoming_quote),
        )

    def _note(self, standing: HitStanding, held: HeldClaim, other: OtherSide | None) -> None:
        if source := self._ledger.pages.of_source(held.source_id):
            for text in {held.text, held.statement or held.claim.quote}:
                self._add(standing, source.id, text, other)

    def _add(self, standing: HitStanding, page: str, text: str, other: OtherSide | None) -> None:
        stems = frozenset(terms(text, self._language))
        self._doubts[page] += (
            Doubt(standing, words, stems, other)
            for words in {wording(text), wording(as_a_row(text))}
        )
