"""Exact (Clopper-Pearson) confidence bounds on a rate, for counts that may be fractional."""

import math

_MOST_TRIALS = 100_000


def shows(successes: float, failures: float, rate: float, risk: float) -> bool:
    """Whether the true rate is above `rate`, with at most a chance of `risk` of being wrong."""
    return successes > 0 and _beta_cdf(rate, successes, failures + 1) <= risk


def lower_bound(successes: float, failures: float, risk: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if shows(successes, failures, middle, risk) else (low, middle)
    return low


def upper_bound(successes: float, failures: float, risk: float) -> float:
    return 1 - lower_bound(failures, successes, risk)


def trials_to_show(observed: float, rate: float, risk: float) -> int | None:
    """How many trials, if they succeed at `observed`, show `rate`. None if no number would."""
    if not shows(_MOST_TRIALS * observed, _MOST_TRIALS * (1 - observed), rate, risk):
        return None
    too_few, enough = 0, _MOST_TRIALS
    while enough - too_few > 1:
        trials = (too_few + enough) // 2
        if shows(trials * observed, trials * (1 - observed), rate, risk):
            enough = trials
        else:
            too_few = trials
    return enough


def _beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its hypergeometric series."""
    if x * (a + b + 2) > a + 1:  # the series converges fast only below the mean
        return 1 - _series(1 - x, b, a)
    return _series(x, a, b)


def _series(x: float, a: float, b: float) -> float:
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    total = term = 1.0
    step = 0
    while term > 1e-12 * total:
        term *= x * (a + b + step) / (a + 1 + step)
        total += term
        step += 1
    return total * math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a
