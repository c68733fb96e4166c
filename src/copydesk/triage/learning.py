"""Correct the odds by people's decisions: kernel logistic regression on what the charter missed."""

from collections.abc import Mapping

import numpy as np

from copydesk.records.verdict import Action
from copydesk.triage.pool import Floats, Pool

# An archived document is in scope and yet unwanted, so its like should go to a person.
_TARGETS: dict[Action, float] = {"admit": 1.0, "archive": 0.5, "discard": 0.0}
# How far decisions may move the odds (prior variances): of like documents, of all, and the slope.
_LIKENESS, _LEVEL, _SLOPE = 15.0, 1.0, 0.03
_SURE = 4.0  # log-odds; beyond this the charter's view must not drown a person's
_MOST_LESSONS = 1000
_NEWTON_STEPS = 30


def corrected(log_odds: Floats, pool: Pool, decisions: Mapping[int, Action]) -> Floats:
    """`decisions` are by row of the pool, oldest first. The latest thousand count."""
    if not decisions:
        return log_odds
    rows = np.array(list(decisions))[-_MOST_LESSONS:]
    targets = np.array([_TARGETS[decisions[row]] for row in rows])
    prior = _SURE * np.arcsinh(log_odds / _SURE)
    kernel = _LIKENESS * pool.likeness_among(rows) + _LEVEL
    kernel += _SLOPE * np.outer(prior[rows], prior[rows])
    weights = np.zeros(pool.size)
    weights[rows] = _fit(kernel, prior[rows], targets)
    shift = _LIKENESS * pool.likeness_to(weights) + _LEVEL * weights.sum()
    learnt: Floats = prior + shift + _SLOPE * prior * (prior @ weights)
    return learnt


def sigmoid(values: Floats) -> Floats:
    squashed: Floats = (1 + np.tanh(values / 2)) / 2
    return squashed


def _fit(kernel: Floats, prior: Floats, targets: Floats) -> Floats:
    weights = np.zeros(len(targets))
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(prior + kernel @ weights)
        curvature = (chances * (1 - chances))[:, None] * kernel + np.eye(len(targets))
        step = np.linalg.solve(curvature, targets - chances - weights)
        # A full step from a confident, wrong start overshoots.
        change = float(np.abs(kernel @ step).max())
        weights += step * min(1, _SURE / 2 / max(change, 1e-9))
        if change < 1e-3:
            break
    return weights
