"""The documents that are judged together, and how alike they are."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from copydesk.models.embedding import Vectors
from copydesk.triage.profile import Hashes, Profile

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

# BM25's usual constants, and a fixed length so that a score needs no other document.
_SATURATION, _LENGTH_EFFECT, _USUAL_LENGTH = 1.2, 0.75, 200
_MEANING_SHARE = 0.1  # of likeness; within one field, shared words tell more than embeddings
_SMALL_POOL = 20


class Pool:
    """A sparse table of terms by document. Every operation is linear in its size."""

    def __init__(self, profiles: Sequence[Profile], vectors: Vectors | None) -> None:
        self.size = len(profiles)
        self.vectors = vectors
        widths = [len(profile.terms) for profile in profiles]
        self._rows = np.repeat(np.arange(self.size, dtype=np.int32), widths)
        self._counts = np.concatenate([profile.counts for profile in profiles])
        hashes = np.concatenate([profile.terms for profile in profiles])
        self._terms, self._holders = np.unique(hashes, return_counts=True)
        self._columns = np.searchsorted(self._terms, hashes).astype(np.int32)
        self.lengths = self._by_row(self._counts)

    def matches(self, terms: Hashes) -> Floats:
        """For each document and each of `terms`, BM25's measure of its use: from 0 to 1."""
        counts = np.zeros((self.size, len(terms)))
        places = np.full(len(self._terms), -1, np.int32)
        _, ours, asked = np.intersect1d(self._terms, terms, assume_unique=True, return_indices=True)
        places[ours] = asked
        hits = np.flatnonzero(places[self._columns] >= 0)
        counts[self._rows[hits], places[self._columns[hits]]] = self._counts[hits]
        length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * self.lengths / _USUAL_LENGTH
        return counts / (counts + _SATURATION * length[:, None])

    def likeness_to(self, weights: Floats) -> Floats:
        """Each document's likeness to all the others, summed with these weights."""
        total = self._tfidf_by_column(weights) - weights.sum() * self._centre
        by_words = self._by_row(self._tfidf * total[self._columns]) - self._centre @ total
        by_meaning = self._meanings @ (weights @ self._meanings)
        both: Floats = (1 - _MEANING_SHARE) * by_words + _MEANING_SHARE * by_meaning
        return both

    @cached_property
    def likeness_to_self(self) -> Floats:
        by_words = self._by_row(self._tfidf**2) - 2 * self._pull + self._centre @ self._centre
        by_meaning = (self._meanings**2).sum(axis=1)
        both: Floats = (1 - _MEANING_SHARE) * by_words + _MEANING_SHARE * by_meaning
        return both

    def likeness_among(self, rows: Rows) -> Floats:
        """The square table of likenesses between a bounded number of documents."""
        places = np.full(self.size, -1)
        places[rows] = np.arange(len(rows))
        cells = np.flatnonzero(places[self._rows] >= 0)
        columns = self._columns[cells]
        # A term that only one of them has adds to the diagonal alone.
        cells = cells[np.bincount(columns)[columns] > 1]
        shared, narrowed = np.unique(self._columns[cells], return_inverse=True)
        table = np.zeros((len(rows), len(shared)), np.float32)
        table[places[self._rows[cells]], narrowed] = self._tfidf[cells]
        pull = self._pull[rows]
        by_words = table @ table.T - pull - pull[:, None] + self._centre @ self._centre
        meanings = self._meanings[rows]
        both: Floats = (1 - _MEANING_SHARE) * by_words + _MEANING_SHARE * meanings @ meanings.T
        np.fill_diagonal(both, self.likeness_to_self[rows])
        return both

    @cached_property
    def _tfidf(self) -> Floats:
        rarity = np.log((self.size + 1) / self._holders) * (self._holders > 1)
        weights = (1 + np.log(self._counts, dtype=np.float64)) * rarity[self._columns]
        norms = np.sqrt(self._by_row(weights**2))
        scaled: Floats = weights / np.maximum(norms, 1e-9)[self._rows]
        return scaled

    @cached_property
    def _centre(self) -> Floats:
        """What all the documents share tells none apart. A few documents show little of it."""
        return self._tfidf_by_column(np.ones(self.size)) / (self.size + _SMALL_POOL)

    @cached_property
    def _pull(self) -> Floats:
        return self._by_row(self._tfidf * self._centre[self._columns])

    @cached_property
    def _meanings(self) -> Floats:
        if self.vectors is None:
            return np.zeros((self.size, 0))
        centred = self.vectors - self.vectors.sum(axis=0, dtype=float) / (self.size + _SMALL_POOL)
        scaled: Floats = centred / np.linalg.norm(centred, axis=1, keepdims=True)
        return scaled

    def _by_row(self, cells: Floats | NDArray[np.uint16]) -> Floats:
        return np.bincount(self._rows, cells, self.size).astype(float)

    def _tfidf_by_column(self, weights: Floats) -> Floats:
        cells = self._tfidf * weights[self._rows]
        return np.bincount(self._columns, cells, len(self._terms)).astype(float)
