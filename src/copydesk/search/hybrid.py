"""Search passages by BM25 and by embedding, and fuse the two."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from copydesk.errors import EmbeddingUnavailable
from copydesk.ledger.fulltext import BUILT, Passage
from copydesk.ledger.ledger import Ledger
from copydesk.prose.words import stem, terms, words
from copydesk.records.reports import Hit
from copydesk.search.hits import Found, packed
from copydesk.search.standing import Standings

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from copydesk.search.vectors import Vectors, WikiVectors

_CANDIDATES = 100
_MOST_TERMS = 64
_WORDS_WEIGHT = 0.35  # the rest goes to meaning
_PASSAGES_PER_PAGE = 3
_FEEDBACK_PAGES, _FEEDBACK_WEIGHT = 3, 0.5
_FIT_POWER, _SCALE_SETTERS = 0.25, 5  # see benchmarks/build_ranking.py
_USUAL_SCALE, _USUAL_WEIGHT = 0.65, 0.5  # for where few passages with vectors match


class Embeds(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]": ...

    def embed_once(self, text: str) -> "NDArray[np.float32]": ...


class Ranked(NamedTuple):
    """A page, with those of its passages that match, the best first."""

    score: float
    passages: list[Passage]


@dataclass
class _Candidates:
    """By the passages' numbers."""

    stems: list[str]
    passages: dict[int, Passage]
    words: dict[int, float]  # BM25, as a share of the best
    meanings: dict[int, float]
    asked: "NDArray[np.float32] | None"
    vectors: "Vectors | None"


def question_stems(question: str, language: str) -> list[str]:
    stems = terms(question, language) or [stem(word, language) for word in words(question)]
    return list(dict.fromkeys(stems))[:_MOST_TERMS]


def fused(share: float, meaning: float | None) -> float:
    """One score from a share of the best BM25 and a similarity, where the passage has a vector."""
    similarity = share / 2 if meaning is None else max(meaning, 0.0)
    return _WORDS_WEIGHT * share + (1 - _WORDS_WEIGHT) * similarity


def rarity_of(stems: Sequence[str], ledgers: Sequence[Ledger]) -> dict[str, float]:
    total = sum(ledger.fulltext.count() for ledger in ledgers)
    counts = {stem: sum(ledger.fulltext.count(stem) for ledger in ledgers) for stem in stems}
    return {stem: math.log(1 + (total - n + 0.5) / (n + 0.5)) for stem, n in counts.items()}


def guessed_meanings(
    matches: Sequence[tuple[Passage, float, float | None]],
    rarity: Mapping[str, float],
    language: str,
) -> dict[Passage, float]:
    """A similarity for each built passage, which has no vector.

    `matches` have their share of the best BM25 and their similarity. How similar a good match of
    words is differs widely between questions, so the best of those with vectors set the scale.
    """

    def fit(passage: Passage, share: float) -> float:
        covered = sum(rarity[stem] for stem in rarity.keys() & passage.stems(language))
        return math.pow(share * covered / (sum(rarity.values()) or 1), _FIT_POWER)

    measured = [(share, meaning, p) for p, share, meaning in matches if share and meaning]
    best = sorted(measured, reverse=True)[:_SCALE_SETTERS]
    similarity = sum(meaning for _, meaning, _ in best) + _USUAL_SCALE * _USUAL_WEIGHT
    scale = min(similarity / (sum(fit(p, share) for share, _, p in best) + _USUAL_WEIGHT), 1.0)
    return {p: scale * fit(p, share) for p, share, _ in matches if p.category in BUILT}


def embed_passages(
    ledger: Ledger,
    embedder: Embeds,
    numbers: Sequence[int],
    advance: Callable[[], None],
    at_once: int,
) -> None:
    for start in range(0, len(numbers), at_once):
        batch = ledger.fulltext.passages(numbers[start : start + at_once])
        vectors = embedder.embed([p.in_context for p in batch.values()]).astype("float16")
        ledger.fulltext.set_vectors(
            zip((vector.tobytes() for vector in vectors), batch, strict=True)
        )
        for _ in batch:
            advance()


class Search:
    """Keeps the wiki's vectors at hand between questions."""

    def __init__(
        self, ledger: Ledger, embedder: Callable[[], Embeds], warn: Callable[[str], None]
    ) -> None:
        """Where no passage has a vector, neither `embedder` is called nor NumPy imported."""
        self._ledger, self._embedder, self._warn = ledger, embedder, warn
        self._vectors: WikiVectors | None = None
        self._loaded_at: str | None = None  # the mark of the passages then
        self.keeps_vectors = False  # as they were loaded, even if the wiki has changed
        self._standings: tuple[str | None, Standings] | None = None

    def standings(self) -> Standings:
        mark = f"{self._ledger.fulltext.mark()} {self._ledger.history.last_commit_id()}"
        if self._standings is None or self._standings[0] != mark:
            self._standings = (mark, Standings(self._ledger))
        return self._standings[1]

    def passages(
        self, question: str, category: str | None, depth: int
    ) -> list[tuple[float, Passage]]:
        """The best passages first, with scores from 0 to 1."""
        found = self._candidates(question, category, depth)
        return self._ranked(found, found.meanings)

    def hits(
        self, question: str, top_k: int, category: str | None, budget: int, project: Path
    ) -> list[Hit]:
        standings = self.standings()
        found = []
        for score, passages in self.best_pages(question, top_k, category):
            page = passages[0].page
            source_uri = self._ledger.pages.source_uri(page, project)
            standing_of = partial(standings.of, page)
            found.append(
                Found(score, passages, source_uri, standing_of, standings.successors(page))
            )
        return packed(found, question, budget, self._ledger.fulltext.language())

    def best_pages(self, question: str, top_k: int, category: str | None) -> list[Ranked]:
        depth = _CANDIDATES
        while True:  # a long book can fill the candidates all by itself
            found = self._candidates(question, category, depth)
            pages = {passage.page for passage in found.passages.values()}
            if len(pages) >= top_k or len(found.passages) < depth or depth > 50 * top_k:
                break
            depth *= 8
        passages: dict[str, list[Passage]] = defaultdict(list)
        for _, passage in self._ranked(found, found.meanings):
            passages[passage.page].append(passage)
        best: dict[str, Ranked] = {}
        for score, passage in self._ranked(found, self._page_meanings(found)):
            best.setdefault(passage.page, Ranked(score, passages[passage.page]))
        return list(best.values())[:top_k]

    def _candidates(self, question: str, category: str | None, depth: int) -> _Candidates:
        fulltext, depth = self._ledger.fulltext, max(depth, _CANDIDATES)
        stems = question_stems(question, fulltext.language())
        by_words = fulltext.ranked(stems, category, depth)
        asked = self._embedded(question) if stems and category not in BUILT else None
        meanings = {}
        vectors = None
        if self._vectors and asked is not None:
            vectors = self._vectors.around(asked, category, depth, list(by_words))
            meanings = vectors.near(asked, category, depth, list(by_words)) if vectors else {}
        passages = fulltext.passages(by_words.keys() | meanings.keys())
        best = max(by_words.values(), default=1.0)
        shares = {number: by_words.get(number, 0.0) / best for number in passages}
        return _Candidates(stems, passages, shares, meanings, asked, vectors)

    def _ranked(
        self, found: _Candidates, meanings: Mapping[int, float]
    ) -> list[tuple[float, Passage]]:
        matches = [(p, found.words[n], meanings.get(n)) for n, p in found.passages.items()]
        guesses = {}
        if any(passage.category in BUILT for passage in found.passages.values()):
            rarity = rarity_of(found.stems, [self._ledger])
            guesses = guessed_meanings(matches, rarity, self._ledger.fulltext.language())
        standings = self.standings()
        scores = {
            p: fused(share, guesses.get(p, meaning)) * standings.weight(p, found.stems)
            for p, share, meaning in matches
        }
        ranked = ((score, p) for p, score in standings.with_successors(scores).items())
        return sorted(ranked, key=lambda pair: (-pair[0], pair[1]))

    def _page_meanings(self, found: _Candidates) -> dict[int, float]:
        """For each passage, how near its page is: one short passage says little about that.

        A page is its few best passages together. The question is first moved towards the best
        pages, which brings up those that treat the subject in other words.
        """
        own = {n: fused(found.words[n], m) for n, m in found.meanings.items() if n in found.words}
        if not (own and found.vectors and found.asked is not None):
            return {}
        by_page: dict[str, list[int]] = defaultdict(list)
        for number in sorted(own, key=own.__getitem__, reverse=True):
            by_page[found.passages[number].page].append(number)
        pages = list(by_page.values())
        vectors = found.vectors.of_pages([numbers[:_PASSAGES_PER_PAGE] for numbers in pages])
        first = [
            fused(max(found.words[n] for n in numbers), meaning)
            for numbers, meaning in zip(pages, (vectors @ found.asked).tolist(), strict=True)
        ]
        best = sorted(range(len(pages)), key=lambda place: -first[place])[:_FEEDBACK_PAGES]
        moved = found.asked + _FEEDBACK_WEIGHT * vectors[best].mean(axis=0)
        meanings = (vectors @ moved / math.sqrt(moved @ moved)).tolist()
        return {
            n: meaning for numbers, meaning in zip(pages, meanings, strict=True) for n in numbers
        }

    def _embedded(self, question: str) -> "NDArray[np.float32] | None":
        """The question's vector, where the wiki has any to compare it with."""
        mark = self._ledger.fulltext.mark()
        if self._loaded_at != mark and not (self.keeps_vectors and self._vectors):
            self._vectors, self._loaded_at = self._load_vectors(), mark
        if not self._vectors or self._ledger.database.meta("embedding") != self._embedder().name:
            return None
        try:
            return self._embedder().embed_once(question)
        except EmbeddingUnavailable as error:
            self._warn(f"{error}; searching by words alone")
            return None

    def _load_vectors(self) -> "WikiVectors | None":
        if not any(self._ledger.vectors.categories()):
            return None
        from copydesk.search.vectors import WikiVectors

        return WikiVectors(self._ledger)
