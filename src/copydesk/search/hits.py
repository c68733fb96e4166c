"""Fit the best pages, and their matching passages, into a budget of tokens."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from copydesk.ledger.fulltext import Passage
from copydesk.prose.sentences import sentences
from copydesk.prose.words import camel_parts, estimate_tokens, shorten, terms
from copydesk.records.reports import Hit, HitPassage, HitStanding
from copydesk.wiki.pages.detached import detached

_LEAST_SNIPPET_TOKENS = 20
_PASSAGES_PER_HIT = 3


class Found(NamedTuple):
    score: float
    passages: Sequence[Passage]  # of one page, the best first
    source_uri: str | None
    standing_of: Callable[[str], HitStanding | None]  # a part of a passage
    superseded_by: list[str]


def packed(found: Sequence[Found], question: str, budget: int, language: str) -> list[Hit]:
    """Each with the part of its best passage that matches, all within `budget` tokens."""
    chosen = list(found)
    while len(chosen) > 1 and _room(chosen, budget) < _LEAST_SNIPPET_TOKENS:
        chosen.pop()
    room = max(_room(chosen, budget), 1) if chosen else 0
    return [_hit(page, snippet(page.passages[0].text, question, room, language)) for page in chosen]


def _hit(found: Found, shown: str) -> Hit:
    best = found.passages[0]
    return Hit(
        id=best.page,
        title=best.title,
        category=best.category,
        score=round(found.score, 4),
        snippet=shown,
        source_uri=found.source_uri,
        locator=best.locator,
        standing=found.standing_of(shown),
        superseded_by=found.superseded_by,
        passages=[
            HitPassage(
                text=detached(passage.markdown or passage.text),
                locator=passage.locator,
                heading=passage.heading,
                standing=found.standing_of(passage.text),
            )
            for passage in found.passages[:_PASSAGES_PER_HIT]
        ],
    )


def _room(chosen: list[Found], budget: int) -> int:
    """The tokens that each snippet may have, once ids, titles and locators are paid for."""
    best = (found.passages[0] for found in chosen)
    labels = sum(estimate_tokens(f"{p.page} {p.title} {p.locator}") + 4 for p in best)
    return (budget - labels) // len(chosen)


def snippet(text: str, question: str, room: int, language: str) -> str:
    """The text on one line, or its best part. A table's rows keep their header."""
    if estimate_tokens(text) <= room:
        return " ".join(text.split())
    header, _, rows = text.partition("\n")
    if header.startswith("|") and rows and 2 * (size := estimate_tokens(header) + 1) < room:
        return f"{header} {_best_part(rows, question, room - size, language)}"
    return _best_part(text, question, room, language)


def _best_part(text: str, question: str, room: int, language: str) -> str:
    """The sentence that shares most with the question, and as many neighbours as fit."""
    parts = [sentence for line in text.split("\n") for sentence in sentences(line)]
    asked = set(terms(question, language))
    shared = [asked.intersection(terms(f"{part} {camel_parts(part)}", language)) for part in parts]
    start = max(range(len(parts)), key=lambda n: len(shared[n]))
    end = start + 1
    while end < len(parts) and estimate_tokens(" ".join(parts[start : end + 1])) <= room:
        end += 1
    while start and estimate_tokens(" ".join(parts[start - 1 : end])) <= room:
        start -= 1
    chosen = " ".join(parts[start:end])
    if (size := estimate_tokens(chosen)) <= room:
        return chosen
    length = len(chosen) * room // size
    places = (chosen.casefold().find(term) for term in asked)
    at = max(min((place for place in places if place >= 0), default=0) - length // 4, 0)
    return shorten(f"…{chosen[at:]}" if at else chosen, length)
