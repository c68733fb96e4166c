"""From evidence to the odds that a document is in scope.

How much evidence is a lot differs between charters, so no fixed line is safe. Neither is a line
drawn from the batch alone, which may be wholly in or out of scope. The pool therefore moves two
lines, within fixed limits: one below which a document is unlikely, one above which it is likely.
"""

import numpy as np

from copydesk.triage.pool import Floats

UNLIKELY, LIKELY = -2.2, 1.7  # the log-odds at the two lines: chances of 10% and 85%

# The lower line starts at what is hopeless, and rises only as far as the best documents show
# what belongs, staying near or below the pool's average.
_HOPELESS, _HIGHEST_LOWER_LINE = -2.0, 0.8
_BEST, _BELOW_BEST = 0.97, 3.6
_ABOVE_AVERAGE = 0.15  # standard deviations
# The upper line rises by up to 1 with the share of the pool that is unlikely.
_LOWEST_UPPER_LINE = 2.5
_HALF_TRUSTED = 10  # documents


def log_odds(evidence: Floats) -> Floats:
    """The log-odds of each document of a pool. More evidence always gives higher odds."""
    trust = len(evidence) / (len(evidence) + _HALF_TRUSTED)
    shown = min(
        float(np.quantile(evidence, _BEST)) - _BELOW_BEST,
        float(evidence.mean() + _ABOVE_AVERAGE * evidence.std()),
        _HIGHEST_LOWER_LINE,
    )
    lower = _HOPELESS + trust * max(shown - _HOPELESS, 0)
    upper = _LOWEST_UPPER_LINE + trust * float((evidence < lower).mean())
    return UNLIKELY + (LIKELY - UNLIKELY) * (evidence - lower) / (upper - lower)
