"""What the embedded strong tier adds: passages from the rest of a long document."""

from collections.abc import Iterator, Sequence

import numpy as np

from copydesk.models.embedding import Embedder
from copydesk.triage.evidence import Meanings
from copydesk.triage.judge import Case
from copydesk.triage.passages import PASSAGE_TOKENS, spread_passages

# Embedding is what takes the time, so a document gets a passage per page or so, and few at most.
_PHRASES_PER_PASSAGE, _MOST_PASSAGES = 400, 3
_WEIGHT = 0.5
_BATCH = 16


def second_look(cases: Sequence[Case], meanings: Meanings, embedder: Embedder) -> Iterator[float]:
    """For each case, the log-odds by which the rest of it fits better than its opening."""
    for start in range(0, len(cases), _BATCH):
        batch = cases[start : start + _BATCH]
        passages = [_later_passages(case) for case in batch]
        vectors = embedder.embed([passage for own in passages for passage in own])
        ends = np.cumsum([len(own) for own in passages])
        for case, later in zip(batch, np.split(vectors, ends[:-1]), strict=True):
            if len(later) and case.profile.vector is not None:
                fits, opening = meanings.fit(later), meanings.fit(case.profile.vector[None])[0]
                yield _WEIGHT * float((fits.max() + fits.mean()) / 2 - opening)
            else:
                yield 0.0


def _later_passages(case: Case) -> list[str]:
    """The middles of a few equal parts: the very end is too often references or small print."""
    count = min(case.profile.phrases // _PHRASES_PER_PASSAGE, _MOST_PASSAGES)
    if not count:
        return []
    return spread_passages(case.load(), (2 * count + 1) * PASSAGE_TOKENS)[1::2][:count]
