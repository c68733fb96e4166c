"""The embedded drafter. It ranks a document's own sentences, and writes none."""

import math
import zlib
from collections.abc import Callable, Sequence

from copydesk.drafting.drafter import Draft
from copydesk.drafting.glossary import Glossary
from copydesk.drafting.passages import Passage, passages
from copydesk.drafting.subjects import find_subjects, is_confined
from copydesk.drafting.wording import labels, length
from copydesk.drafting.worth import is_claim, theme_of, worth
from copydesk.prose.sentences import is_finished
from copydesk.prose.words import shorten
from copydesk.records.charter import Charter
from copydesk.records.document import Document, Failure
from copydesk.records.edit import Claim, Topic

_KEPT_WHOLE = 30  # statements; of those beyond, three times their square root are kept
_BRIEFING_WORDS = 60
_OPENING = 12  # statements among which the briefing is chosen


class ExtractiveDrafter:
    def __init__(self, charter: Charter) -> None:
        self._scope = theme_of(*(rule.description for rule in charter.scope.include))

    def draft(
        self,
        documents: Sequence[tuple[str, Document]],
        topics: Sequence[Topic],
        advance: Callable[[], None],
    ) -> list[Draft | Failure]:
        """A draft rests on its document alone, so that it is the same whatever the wiki holds."""
        drafts: list[Draft | Failure] = []
        for source_id, document in documents:
            drafts.append(self._draft(source_id, document))
            advance()
        return drafts

    def _draft(self, source_id: str, document: Document) -> Draft:
        statements = _statements(document)
        theme = theme_of(document.title)
        scores = [worth(statement, theme) for statement in statements]
        ranks = [
            score + 0.2 * min(len(theme_of(statement.text) & self._scope), 3) + _lot(statement)
            for statement, score in zip(statements, scores, strict=True)
        ]
        chosen = [statements[place] for place in _best_nearby(ranks)]
        claims = [
            Claim.of(source_id, text=_closed(found.text), locator=found.locator, quote=found.quote)
            for found in chosen
        ]
        glossary = Glossary(document.title, [found.text for found in statements])
        subjects = find_subjects(glossary, chosen)
        return Draft(
            title=document.title,
            briefing=_briefing(statements, scores) or _outline(document.title, statements),
            claims=claims,
            subjects={
                claim.id: named for claim, named in zip(claims, subjects, strict=True) if named
            },
            confined=frozenset(
                claim.id for claim, found in zip(claims, chosen, strict=True) if is_confined(found)
            ),
        )


def _statements(document: Document) -> list[Passage]:
    """The passages that state something, each the first time that it is said."""
    first: dict[str, Passage] = {}
    for passage in passages(document.without_details()):
        if passage.text != document.title and is_claim(passage):
            first.setdefault(passage.text.casefold(), passage)
    return list(first.values())


def _lot(statement: Passage) -> float:
    """Decides between equals, such as the rows of a table, wherever they stand."""
    return zlib.crc32(statement.text.encode(errors="replace")) / 2**40


def _best_nearby(scores: list[float]) -> list[int]:
    """The places that score well among their neighbours.

    Ranking locally takes claims from every part, and keeps the effect of an edit near the edit.
    """
    total = len(scores)
    if total <= _KEPT_WHOLE:
        return list(range(total))
    share = (_KEPT_WHOLE + 3 * math.sqrt(total - _KEPT_WHOLE)) / total
    width = 16 if share > 1 / 8 else 64
    kept = []
    for place, score in enumerate(scores):
        start = max(0, min(place - width // 2, total - width))
        ahead = sum(other > score for other in scores[start : start + width])
        if ahead < share * width:
            kept.append(place)
    return kept


def _briefing(statements: list[Passage], scores: list[float]) -> str:
    """The best sentences of the opening, in their order."""
    prose = [place for place, found in enumerate(statements) if found.form == "sentence"]
    if len(prose) < 2:
        prose = [place for place, found in enumerate(statements) if found.form != "row"]
    opening = prose[:_OPENING]
    ranked = sorted(
        enumerate(opening), key=lambda pair: 0.2 * pair[0] - scores[pair[1]] - (pair[0] == 0)
    )
    chosen, room = list[int](), _BRIEFING_WORDS
    for _, place in ranked[:3]:
        room -= length(statements[place].text)
        if room >= 0 or not chosen:
            chosen.append(place)
    return " ".join(_closed(statements[place].text) for place in sorted(chosen))


def _outline(title: str, rows: list[Passage]) -> str:
    """For a document without prose: its title, and the columns of its first table."""
    columns = ", ".join(labels(rows[0].text)) if rows else ""
    return shorten(f"{title}: {columns}." if columns else title, 300)


def _closed(text: str) -> str:
    """A bullet's text with a full stop."""
    return text if is_finished(text) or not text[-1].isascii() else f"{text.rstrip(';')}."
