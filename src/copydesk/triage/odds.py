"""From evidence to the odds that a document is in scope, before anyone has decided anything.

How much evidence is a lot differs between charters, so no fixed line is safe. Neither is a line
drawn from the batch alone, which may be wholly in or out of scope. The pool therefore moves two
lines, within fixed limits: one below which a document is unlikely, one above which it is likely.
"""

import numpy as np
from numpy.typing import NDArray

from copydesk.triage.pool import Floats

UNLIKELY, LIKELY = -2.2, 1.7  # the log-odds at the two lines: chances of 10% and 85%
# The evidence, of a document by itself, from which no company makes it unlikely.
PROMISING = 1.0
LIKELY_ALONE = 2.5

_HOPELESS = -2.0  # the evidence at the lower line, for a document with no company
_GOOD_COMPANY = 3.0  # how far that falls in a pool of which all lean towards the scope
_BEST, _BELOW_BEST = 0.97, 3.6
# How many times further the best stand above the median than the worst below it. Documents of one
# kind spread evenly, at about 1.3.
_ONE_KIND, _TWO_KINDS = 1.5, 2.5
_BY_CHANCE = 0.5  # how far the upper line rises among many documents, of which some fit by chance
_HALF_TRUSTED = 10  # documents


def log_odds(evidence: Floats, excluded: NDArray[np.bool_]) -> Floats:
    """The log-odds of each document of a pool.

    Good company spares a poor document from being turned away unseen, unless it is `excluded` by
    a rule. It does not make that document likely.
    """
    trust = len(evidence) / (len(evidence) + _HALF_TRUSTED)
    lower = _lower_line(evidence, trust)
    upper = LIKELY_ALONE + trust**2 * _BY_CHANCE
    usual_lower = max(lower, _HOPELESS)
    middle = (usual_lower + upper) / 2
    half_way = (LIKELY - UNLIKELY) / 2
    usual = UNLIKELY + half_way * (evidence - usual_lower) / (middle - usual_lower)
    spared = UNLIKELY + half_way * (evidence - lower) / (middle - lower)
    return np.where(excluded, usual, np.maximum(usual, spared))


def _lower_line(evidence: Floats, trust: float) -> float:
    """It rises only in a pool where a few documents stand out from a mass of poor ones.

    Any batch has a worse half. That is no sign that the half is out of scope.
    """
    floor = _HOPELESS - trust * _GOOD_COMPANY * float((evidence > 0).mean())
    far_below_best = float(np.quantile(evidence, _BEST)) - _BELOW_BEST
    ceiling = min(far_below_best, float(evidence.mean()), 0)
    return floor + trust * _contrast(evidence) * max(ceiling - floor, 0)


def _contrast(evidence: Floats) -> float:
    """From 0 for a pool of one kind of document, to 1 for one whose best are a kind apart."""
    worst, median, best = np.quantile(evidence, [0.1, 0.5, 0.95])
    skew = (best - median) / max(median - worst, 1e-9)
    return float(np.interp(skew, [_ONE_KIND, _TWO_KINDS], [0, 1]))
