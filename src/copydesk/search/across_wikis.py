"""Rank passages from several wikis as if they stood in one.

A wiki's own scores are relative to its best passage and to how rare words are in it, so the best
of a small wiki would always look strong. Here rarity is counted over all of them together.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from copydesk.errors import EmbeddingUnavailable
from copydesk.ledger.fulltext import BUILT, Passage
from copydesk.ledger.ledger import Ledger
from copydesk.prose.words import ENGLISH
from copydesk.search.hybrid import (
    Embeds,
    Search,
    fused,
    guessed_meanings,
    question_stems,
    rarity_of,
)
from copydesk.search.standing import SUCCESSOR_LEAD
from copydesk.wiki.store.folder import Folder

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b, as FTS5 has them
_MOST_EMBEDDED = 16  # passages with no vector, per question


@dataclass(frozen=True, eq=False)
class Shelf:
    prefix: str  # of its pages' ids
    ledger: Ledger
    folder: Folder
    search: Search
    weight: float = 1.0
    is_copy: Callable[[str], bool] | None = None  # of a page that another shelf has, by its id
    is_remote: bool = False

    def source_uri(self, page: str) -> str | None:
        return self.ledger.pages.source_uri(page, self.folder.root.parent)


@dataclass
class Match:
    shelf: Shelf
    passages: Sequence[Passage]  # of one page, the best first
    language: str  # that the question was stemmed by
    rarity: Mapping[str, float]  # of each stem of the question, over all the wikis
    words: float = 0.0  # its BM25, as a share of the best
    meaning: float | None = None
    weight: float = 1.0  # less for what was overruled or superseded
    guess: float | None = None  # at the meaning of a built passage
    replaced: "Match | None" = None  # the best of those that it supersedes

    @property
    def passage(self) -> Passage:
        return self.passages[0]

    @property
    def score(self) -> float:
        meaning = self.guess if self.meaning is None else self.meaning
        own = self.shelf.weight * self.weight * fused(self.words, meaning)
        return max(own, SUCCESSOR_LEAD * self.replaced.score) if self.replaced else own

    @property
    def coverage(self) -> float:
        """The share of the question's words that it has, where a rare word counts for more."""
        shared = self.rarity.keys() & self.passage.stems(self.language)
        return sum(self.rarity[stem] for stem in shared) / (sum(self.rarity.values()) or 1)

    @property
    def successors(self) -> list[str]:
        return self.shelf.search.standings().successors(self.passage.page)


def pooled_pages(
    shelves: Sequence[Shelf],
    question: str,
    top_k: int,
    category: str | None,
    embedder: Embeds,
    warn: Callable[[str], None],
) -> list[Match]:
    found = [
        (shelf, passages)
        for shelf in shelves
        for _, passages in shelf.search.best_pages(question, 2 * top_k, category)
    ]
    return _pooled(shelves, found, question, embedder, warn)[:top_k]


def pooled_passages(
    shelves: Sequence[Shelf],
    question: str,
    top_k: int,
    embedder: Embeds,
    warn: Callable[[str], None],
) -> list[Match]:
    """Those that an answer may quote. Several may be of one page."""
    found = []
    for shelf in shelves:
        ranked = shelf.search.passages(question, None, 0)
        found += [(shelf, [p]) for _, p in ranked if p.quotable][: 2 * top_k]
    return _pooled(shelves, found, question, embedder, warn)[:top_k]


def _pooled(
    shelves: Sequence[Shelf],
    found: Sequence[tuple[Shelf, Sequence[Passage]]],
    question: str,
    embedder: Embeds,
    warn: Callable[[str], None],
) -> list[Match]:
    """Words are stemmed by the first wiki's language."""
    language = shelves[0].ledger.fulltext.language() if shelves else ENGLISH
    rarity = rarity_of(question_stems(question, language), [shelf.ledger for shelf in shelves])
    matches = [
        Match(shelf, passages, language, rarity)
        for shelf, passages in found
        if not (shelf.is_copy and shelf.is_copy(passages[0].page))
    ]
    if not matches:
        return []
    _score_words(matches, rarity)
    matches.sort(key=lambda match: -match.words)
    try:
        if embedded := [match for match in matches if match.passage.category not in BUILT]:
            _score_meaning(embedded, question, embedder)
    except EmbeddingUnavailable as error:
        warn(f"{error}; searching by words alone")
    guesses = guessed_meanings([(m.passage, m.words, m.meaning) for m in matches], rarity, language)
    for match in matches:
        match.guess = guesses.get(match.passage)
        match.weight = match.shelf.search.standings().weight(match.passage, list(rarity))
    by_page = {
        (match.shelf.prefix, match.passage.page): match
        for match in sorted(matches, key=lambda match: match.score)
    }
    for match in sorted(matches, key=lambda match: match.score):
        for page in match.successors:
            if successor := by_page.get((match.shelf.prefix, page)):
                successor.replaced = match
    return sorted(matches, key=lambda match: -match.score)


def _score_words(matches: Sequence[Match], rarity: dict[str, float]) -> None:
    bags = [Counter(match.passage.stems(match.language)) for match in matches]
    usual = sum(bag.total() for bag in bags) / len(bags) or 1
    for match, bag in zip(matches, bags, strict=True):
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * bag.total() / usual)
        shared = [stem for stem in rarity if stem in bag]
        match.words = sum(rarity[stem] * bag[stem] / (bag[stem] + damping) for stem in shared)
    best = max(match.words for match in matches) or 1
    for match in matches:
        match.words /= best


def _score_meaning(matches: Sequence[Match], question: str, embedder: Embeds) -> None:
    asked, lacking = embedder.embed_once(question), []
    for match in matches:
        stored = match.shelf.ledger.fulltext.vector_of(match.passage, embedder.name)
        if stored is None:
            lacking.append(match)
        else:
            match.meaning = float(np.frombuffer(stored, np.float16).astype(np.float32) @ asked)
    for match in lacking[:_MOST_EMBEDDED]:
        match.meaning = float(embedder.embed_once(match.passage.in_context) @ asked)
    # One that went unmeasured is not to pass those with better words that were measured.
    lowest = min((match.meaning or 0.0 for match in lacking[:_MOST_EMBEDDED]), default=0.0)
    for match in lacking[_MOST_EMBEDDED:]:
        match.meaning = min(lowest, match.words / 2)
