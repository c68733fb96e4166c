"""From evidence to the odds that a document is in scope.

How much evidence is a lot differs between charters, and a batch may be wholly in or out of scope.
So the evidence is taken to come from two bell curves, one for each side, whose places, width and
shares are unknown. Every plausible layout gets a vote, weighted by how well it explains the pool.
One document leaves the layout open and gets cautious odds; hundreds pin it down.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from copydesk.triage.pool import Floats

# Across charters: the mean and deviation of where each curve lies, and of the log of its width.
_OUT, _IN, _LOG_WIDTH = (-0.6, 1.0), (2.8, 1.3), (0.1, 0.3)
_LEAST_GAP = 2.0  # in widths
_SHARES_IN_SCOPE = {0.01: 0.15, 0.07: 0.15, 0.15: 0.15, 0.3: 0.15, 0.5: 0.1, 0.75: 0.1, 0.99: 0.2}
# The curves are only roughly bells, so no pool counts as more than this many documents.
_MOST_WITNESSES = 30
_LEVELS = np.arange(-8, 12.1, 0.25)


@dataclass(frozen=True)
class _Layouts:
    log_prior: Floats
    log_density: Floats  # by layout and level
    in_scope: Floats  # by layout and level
    out_of_scope: Floats


def log_odds(evidence: Floats) -> Floats:
    """The log-odds of each document of a pool. More evidence never gives lower odds."""
    layouts = _layouts()
    nearest = np.rint(np.interp(evidence, _LEVELS, np.arange(len(_LEVELS)))).astype(int)
    witnesses = np.bincount(nearest, minlength=len(_LEVELS)) * min(
        1, _MOST_WITNESSES / len(nearest)
    )
    log_votes = layouts.log_prior + layouts.log_density @ witnesses
    votes = np.exp(log_votes - log_votes.max())
    by_level = np.log(votes @ layouts.in_scope) - np.log(votes @ layouts.out_of_scope)
    return np.asarray(np.interp(evidence, _LEVELS, by_level), float)


@cache
def _layouts() -> _Layouts:
    steps = np.linspace(-2.5, 2.5, 15)
    grid = np.meshgrid(steps, steps, steps[1::3], list(_SHARES_IN_SCOPE), indexing="ij")
    out_step, in_step, width_step, share = (axis.reshape(-1, 1) for axis in grid)
    low, high = _OUT[0] + _OUT[1] * out_step, _IN[0] + _IN[1] * in_step
    width = np.exp(_LOG_WIDTH[0] + _LOG_WIDTH[1] * width_step)
    log_prior = np.log(np.vectorize(_SHARES_IN_SCOPE.get)(share))
    log_prior -= (out_step**2 + in_step**2 + width_step**2) / 2
    kept = (high - low >= _LEAST_GAP * width)[:, 0]
    inside = (np.log(share / width) - ((_LEVELS - high) / width) ** 2 / 2)[kept]
    outside = (np.log((1 - share) / width) - ((_LEVELS - low) / width) ** 2 / 2)[kept]
    density = np.logaddexp(inside, outside)
    return _Layouts(
        log_prior[kept, 0], density, np.exp(inside - density), np.exp(outside - density)
    )
