"""Rank passages from several wikis as if they stood in one.

A wiki's own scores are relative to its best passage and to how rare words are in it, so the best
of a small wiki would always look strong. Here rarity is counted over all of them together.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from copydesk.errors import EmbeddingUnavailable
from copydesk.ledger.fulltext import Passage
from copydesk.ledger.ledger import Ledger
from copydesk.prose.words import terms
from copydesk.wiki.folder import Folder
from copydesk.wiki.search import Embeds, Search, embedding_text, fused, question_stems

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b, as FTS5 has them
_MOST_EMBEDDED = 16  # passages with no vector, per question


@dataclass(frozen=True)
class Shelf:
    prefix: str  # of its pages' ids
    ledger: Ledger
    folder: Folder
    search: Search
    weight: float = 1.0


@dataclass
class Match:
    shelf: Shelf
    passage: Passage
    rarity: Mapping[str, float]  # of each stem of the question, over all the wikis
    words: float = 0.0  # its BM25, as a share of the best
    meaning: float | None = None

    @property
    def score(self) -> float:
        return self.shelf.weight * fused(self.words, self.meaning)


def pooled(
    shelves: Sequence[Shelf],
    question: str,
    top_k: int,
    category: str | None,
    embedder: Embeds,
    warn: Callable[[str], None],
) -> list[Match]:
    """The best passage of each of the best pages."""
    rarity = _rarity(shelves, question_stems(question))
    matches = [
        Match(shelf, passage, rarity)
        for shelf in shelves
        for _, passage in shelf.search.best_pages(question, 2 * top_k, category)
    ]
    if not matches:
        return []
    _score_words(matches, rarity)
    matches.sort(key=lambda match: -match.words)
    try:
        _score_meaning(matches, question, embedder)
    except EmbeddingUnavailable as error:
        warn(f"{error}; searching by words alone")
    return sorted(matches, key=lambda match: -match.score)[:top_k]


def _rarity(shelves: Sequence[Shelf], stems: Sequence[str]) -> dict[str, float]:
    indexes = [shelf.ledger.fulltext for shelf in shelves]
    total = sum(index.count() for index in indexes)
    counts = {stem: sum(index.count(stem) for index in indexes) for stem in stems}
    return {stem: math.log(1 + (total - n + 0.5) / (n + 0.5)) for stem, n in counts.items()}


def _score_words(matches: Sequence[Match], rarity: dict[str, float]) -> None:
    bags = [Counter(terms(f"{match.passage.title} {match.passage.text}")) for match in matches]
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
        match.meaning = float(embedder.embed_once(embedding_text(match.passage)) @ asked)
    # One that went unmeasured is not to pass those with better words that were measured.
    lowest = min((match.meaning or 0.0 for match in lacking[:_MOST_EMBEDDED]), default=0.0)
    for match in lacking[_MOST_EMBEDDED:]:
        match.meaning = min(lowest, match.words / 2)
