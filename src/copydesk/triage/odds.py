"""From evidence to the odds that a document is in scope, before anyone has decided anything.

How much evidence is a lot differs between charters, so no fixed line is safe. Neither is a line
drawn from the batch alone, which may be wholly in or out of scope. The pool therefore moves two
lines, within fixed limits: one below which a document is unlikely, one above which it is likely.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from copydesk.prose.words import terms
from copydesk.records.charter import Charter
from copydesk.triage.pool import Floats

UNLIKELY, LIKELY = -2.2, 1.7  # the log-odds at the two lines: chances of 10% and 85%

_HOPELESS, _PROMISING, _LIKELY_ALONE = -2.0, 1.0, 2.5
_TERSE, _FULL = 2, 4  # terms of a rule
_MISSED_BY_TERSE = 2.0  # how much less evidence a terse rule may give what it is meant to cover
_UNOPPOSED = 1.3  # how much more a full rule gives all of its field where nothing is excluded
_GOOD_COMPANY = 3.0  # how far the lower line falls in a pool that all leans towards the scope
_BEST, _BELOW_BEST = 0.97, 3.6
# How many times further the best stand above the median than the worst below it. Documents of one
# kind spread evenly, at about 1.3.
_ONE_KIND, _TWO_KINDS = 1.5, 2.5
# The least and most that the upper line rises among many documents, of which some fit by chance.
_BY_CHANCE = 0.9, 2.0
_TAIL = 2.5  # times the spread below the median; one in 1,500 of a normal mass lies further above
_HALF_TRUSTED = 10  # documents


@dataclass(frozen=True)
class Marks:
    """What evidence means under one charter, for a document by itself."""

    hopeless: float  # the lower line
    promising: float  # from here no company makes it unlikely
    likely: float  # the upper line

    @classmethod
    def of(cls, charter: Charter) -> "Marks":
        sizes = [len(set(terms(rule.description))) for rule in charter.scope.include]
        least, most = np.interp([min(sizes), max(sizes)], [_TERSE, _FULL], [0, 1]).tolist()
        has_rivals = charter.scope.exclude or any(e.action == "discard" for e in charter.examples)
        lift = 0 if has_rivals else _UNOPPOSED * most
        hopeless = _HOPELESS - _MISSED_BY_TERSE * (1 - least)
        return cls(hopeless, _PROMISING + lift / 2, _LIKELY_ALONE + lift)


def log_odds(evidence: Floats, excluded: NDArray[np.bool_], marks: Marks) -> Floats:
    """The log-odds of each document of a pool.

    Good company spares a poor document from being turned away unseen, unless it is `excluded` by
    a rule. It does not make that document likely.
    """
    trust = len(evidence) / (len(evidence) + _HALF_TRUSTED)
    lower = _lower_line(evidence, trust, marks)
    upper = marks.likely + trust**2 * _by_chance(evidence, marks)
    usual_lower = max(lower, _HOPELESS)
    middle = (usual_lower + upper) / 2
    half_way = (LIKELY - UNLIKELY) / 2
    usual = UNLIKELY + half_way * (evidence - usual_lower) / (middle - usual_lower)
    spared = UNLIKELY + half_way * (evidence - lower) / (middle - lower)
    return np.where(excluded, usual, np.maximum(usual, spared))


def _by_chance(evidence: Floats, marks: Marks) -> float:
    """How far the upper line must rise to clear the tail of a pool that is mostly not wanted."""
    low, median = np.quantile(evidence, [0.1, 0.5]).tolist()
    tail = median + _TAIL * (median - low)
    is_mostly_wanted = median >= marks.likely
    return _BY_CHANCE[0] if is_mostly_wanted else float(np.clip(tail - marks.likely, *_BY_CHANCE))


def _lower_line(evidence: Floats, trust: float, marks: Marks) -> float:
    """It rises only in a pool where a few documents stand out from a mass of poor ones.

    Any batch has a worse half. That is no sign that the half is out of scope.
    """
    floor = marks.hopeless - trust * _GOOD_COMPANY * float((evidence > 0).mean())
    far_below_best = float(np.quantile(evidence, _BEST)) - _BELOW_BEST
    ceiling = min(far_below_best, float(evidence.mean()), marks.promising - _PROMISING)
    return floor + trust * _contrast(evidence) * max(ceiling - floor, 0)


def _contrast(evidence: Floats) -> float:
    """From 0 for a pool of one kind of document, to 1 for one whose best are a kind apart."""
    worst, median, best = np.quantile(evidence, [0.1, 0.5, 0.95])
    skew = (best - median) / max(median - worst, 1e-9)
    return float(np.interp(skew, [_ONE_KIND, _TWO_KINDS], [0, 1]))
