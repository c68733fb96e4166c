"""What a document adds to the wiki, and to the documents before it in the same run."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from copydesk.triage.judge import Case
from copydesk.triage.versions import Difference, first_difference

_VERSION_OVERLAP = 0.5  # the share of its phrases from which a document is a version of another
_FEWEST_PROBES = 6
_HOLDERS_PER_PHRASE = 8  # bounds the work on a phrase that every document has
# Documents on one subject reach the first similarity; a rewording approaches the second.
_SAME_SUBJECT, _SAME_MEANING = 0.8, 1.0
_REWORDED_NOVELTY = 0.4
_UNVERIFIED_NOVELTY = 0.15
_BLOCK = 512


@dataclass(frozen=True)
class Novelty:
    score: float
    original: Case | None = None  # the document that this one is a version of
    difference: Difference | None = None  # what it says that the original does not

    @property
    def of_the_wiki(self) -> bool:
        return self.original is not None and self.original.decided == "admit"


def measure_novelty(cases: Sequence[Case], history: Sequence[Case]) -> list[Novelty]:
    """One result per case. Of two versions in one run, the older counts as the original."""
    wiki = [case for case in history if case.decided == "admit"]
    order = sorted(range(len(cases)), key=lambda at: cases[at].profile.date or datetime.date.max)
    index = _PhraseIndex([*wiki, *(cases[at] for at in order)])
    ceilings = _meaning_ceilings(cases, wiki)
    found = {at: index.novelty(len(wiki) + rank, ceilings[at]) for rank, at in enumerate(order)}
    return [found[at] for at in range(len(cases))]


class _PhraseIndex:
    """Which documents hold each phrase of their signatures, earliest first."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        signatures = [case.profile.signature for case in cases]
        phrases = np.concatenate([np.zeros(0, np.uint32), *signatures])
        holders = np.repeat(np.arange(len(cases), dtype=np.int32), list(map(len, signatures)))
        order = np.argsort(phrases, kind="stable")
        self._phrases, self._holders = phrases[order], holders[order]
        self._sources = np.unique([case.source_id for case in cases], return_inverse=True)[1]
        # Above its reach a signature is silent, so a phrase there may yet be in the document.
        self._reach = np.array(
            [
                signature[-1] if len(signature) < case.profile.phrases else 2**32 - 1
                for case, signature in zip(cases, signatures, strict=True)
            ],
            np.uint32,
        )

    def novelty(self, at: int, ceiling: float) -> Novelty:
        case = self._cases[at]
        signature = case.profile.signature
        probes, holders = self._earlier_holders(at)
        if not len(holders):
            return Novelty(ceiling)
        candidates, shared = np.unique(holders, return_counts=True)
        testable = np.searchsorted(signature, self._reach[candidates], side="right")
        overlaps = shared / np.maximum(testable, min(_FEWEST_PROBES, len(signature)))
        known = max(float(overlaps.max()), len(np.unique(probes)) / len(signature))
        score = round(min(ceiling, 1 - known), 3)
        if overlaps.max() < _VERSION_OVERLAP:
            # Pieced together from several documents, it may hide a change that no diff has seen.
            return Novelty(max(score, _UNVERIFIED_NOVELTY))
        original = self._cases[candidates[overlaps.argmax()]]
        difference = first_difference(case.load(), original.load())
        return Novelty(score if difference else 0.0, original, difference)

    def _earlier_holders(self, at: int) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Pairs of a phrase of this document and an earlier document of another source with it."""
        signature = self._cases[at].profile.signature
        slots = np.searchsorted(self._phrases, signature)[:, None] + np.arange(_HOLDERS_PER_PHRASE)
        holders = self._holders.take(slots, mode="clip")
        held = self._phrases.take(slots, mode="clip") == signature[:, None]
        held &= (slots < len(self._phrases)) & (holders < at)
        held &= self._sources[holders] != self._sources[at]
        return held.nonzero()[0], holders[held]


def _meaning_ceilings(cases: Sequence[Case], wiki: Sequence[Case]) -> list[float]:
    """The most novelty that each case can have, given how near its meaning is to the wiki's."""
    ceilings = [1.0] * len(cases)
    known = [(case.source_id, v) for case in wiki if (v := case.profile.vector) is not None]
    new = [(at, v) for at, case in enumerate(cases) if (v := case.profile.vector) is not None]
    if not known:
        return ceilings
    columns = {source_id: column for column, (source_id, _) in enumerate(known)}
    matrix = np.array([vector for _, vector in known]).T
    for start in range(0, len(new), _BLOCK):
        block = dict(new[start : start + _BLOCK])
        for at, row in zip(block, np.array(list(block.values())) @ matrix, strict=True):
            if (own := columns.get(cases[at].source_id)) is not None:
                row[own] = 0
            # To an English model, all text in another language is much alike.
            if cases[at].profile.english:
                limits = (_SAME_SUBJECT, _SAME_MEANING), (1, _REWORDED_NOVELTY)
                ceilings[at] = round(float(np.interp(row.max(), *limits)), 3)
    return ceilings
