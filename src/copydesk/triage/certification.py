"""Search for the boldest threshold that a sample can vouch for.

Trying many thresholds and keeping the best would break the bound. So they are tried in an order
fixed before any outcome is seen, stopping at the first failure (fixed-sequence testing).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from copydesk.triage.bounds import lower_bound, shows, trials_to_show
from copydesk.triage.pool import Floats

# Where the first sequence fails at once, a more cautious one may pass. They share the risk.
STARTS = 2


@dataclass(frozen=True)
class Trial:
    """What the sample says of one threshold. Weighted lines make the counts fractional."""

    threshold: float
    successes: float
    failures: float

    @property
    def size(self) -> float:
        return self.successes + self.failures

    @property
    def rate(self) -> float:
        return self.successes / self.size if self.size else 1.0

    def passes(self, target: float, risk: float) -> bool:
        return shows(self.successes, self.failures, target, risk)

    def bound(self, risk: float) -> float:
        return lower_bound(self.successes, self.failures, risk)


def tally(
    threshold: float, weights: Floats, successes: NDArray[np.bool_], failures: NDArray[np.bool_]
) -> Trial:
    return Trial(threshold, float(weights[successes].sum()), float(weights[failures].sum()))


def last_passing(trials: Sequence[Trial], target: float, risk: float) -> Trial | None:
    """The last of an unbroken run of passes from the start."""
    passed = None
    for trial in trials:
        if not trial.passes(target, risk):
            break
        passed = trial
    return passed


def boldest(trials: Sequence[Trial], anchor: float, target: float, risk: float) -> Trial | None:
    """The furthest of `trials`, whose samples grow, to pass from one of two starts.

    One start is the trial nearest to `anchor`, and the other has half its sample. `risk` is that
    of each start.
    """
    fewest = trials_to_show(1.0, target, risk)
    usable = [trial for trial in trials if fewest is not None and trial.size >= fewest]
    if not usable:
        return None
    anchored = min(range(len(usable)), key=lambda at: abs(usable[at].threshold - anchor))
    halfway = next(at for at, trial in enumerate(usable) if trial.size >= usable[anchored].size / 2)
    found = (last_passing(usable[start:], target, risk) for start in (anchored, halfway))
    return next(filter(None, found), None)
