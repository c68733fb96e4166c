"""The odds below which the embedded judge has earned the right to turn documents away.

A strong model reads from the likeliest document down. The line lies where that has stopped paying:
below a long stretch of checked documents that held next to nothing wanted.
"""

import math

import numpy as np
from numpy.typing import NDArray

from copydesk.triage.pool import Floats

FEWEST_CHECKS = 30
# The stretch grows with what has been found, and with the pool.
_STRETCH_PER_FOUND, _STRETCH_PER_DOCUMENT = 0.5, 0.1
_TOLERATED = 0.03  # of the wanted documents found: those in the stretch, and expected below it


def earned_line(odds: Floats, checked: NDArray[np.bool_], wanted: NDArray[np.bool_]) -> float:
    """The highest such line in a pool, or minus infinity while the checks show none.

    The odds of a checked document must not have learnt from its own verdict.
    """
    order = np.argsort(-odds, kind="stable")
    places = np.flatnonzero(checked[order])
    found = np.concatenate([[0], np.cumsum(wanted[order][places])])
    total = int(found[-1])
    stretch = math.ceil(
        max(FEWEST_CHECKS, _STRETCH_PER_FOUND * total, _STRETCH_PER_DOCUMENT * len(odds))
    )
    for above in range(stretch, len(places) + 1):
        last = places[above - 1]
        # A wanted document below the line stands for its share of those that nobody checked.
        stands_for = (len(odds) - last - 1) / max(len(places) - above, 1)
        missed = found[above] - found[above - stretch] + (total - found[above]) * stands_for
        if missed <= _TOLERATED * total:
            return float(odds[order[last]])
    return -math.inf
