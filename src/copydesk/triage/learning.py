"""Correct the odds by verdicts: kernel logistic regression on what the charter missed."""

from collections.abc import Mapping

import numpy as np

from copydesk.triage.pool import Floats, Pool

# How far lessons may move the odds (prior variances): of like documents, of all, and the slope.
_LIKENESS, _LEVEL, _SLOPE = 15.0, 1.0, 0.03
_SURE = 4.0  # log-odds; beyond this the earlier view must not drown a lesson
MOST_LESSONS = 1000
_NEWTON_STEPS = 30


def corrected(log_odds: Floats, pool: Pool, lessons: Mapping[int, float]) -> Floats:
    """The odds in the light of `lessons`: how far each of these rows is wanted, from 0 to 1.

    They come oldest first, and the latest thousand count. A row's own lesson is left out of its
    odds, so that those show how well a document is judged unseen.
    """
    if not lessons:
        return log_odds
    rows = np.array(list(lessons))[-MOST_LESSONS:]
    targets = np.array([lessons[row] for row in rows])
    prior = _SURE * np.arcsinh(log_odds / _SURE)
    kernel = _LIKENESS * pool.likeness_among(rows) + _LEVEL
    kernel += _SLOPE * np.outer(prior[rows], prior[rows])
    weights = np.zeros(pool.size)
    weights[rows] = _fit(kernel, prior[rows], targets)
    shift = _LIKENESS * pool.likeness_to(weights) + _LEVEL * weights.sum()
    learnt: Floats = prior + shift + _SLOPE * prior * (prior @ weights)
    learnt[rows] -= _own_pull(kernel, learnt[rows]) * weights[rows]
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


def _own_pull(kernel: Floats, fitted: Floats) -> Floats:
    """How far each lesson moves its own odds, per unit of weight (Laplace's leave-one-out)."""
    chances = sigmoid(fitted)
    noise = 1 / np.maximum(chances * (1 - chances), 1e-4)
    pull: Floats = 1 / np.diag(np.linalg.inv(kernel + np.diag(noise))) - noise
    return pull
