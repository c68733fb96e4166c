"""What people and a strong chat model have said of a pool's documents, and what that shows."""

import math
from collections.abc import Sequence

import numpy as np

from copydesk.records.verdict import Action
from copydesk.triage.earned_line import FEWEST_CHECKS, earned_line
from copydesk.triage.judge import Case
from copydesk.triage.learning import MOST_LESSONS
from copydesk.triage.pool import Floats

# An archived document is in scope and yet unwanted, so its like should go to a person.
_WANTED: dict[Action, float] = {"admit": 1.0, "archive": 0.5, "discard": 0.0}
_IN_SCOPE = 0.5
_UNEXPECTED = -1.4  # log-odds: one chance in five


class Lessons:
    """How far each row is wanted, from 0 to 1. A person's decision replaces a model's verdict."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.decisions = {
            row: _WANTED[case.decided]
            for row, case in enumerate(cases)
            if case.by_person and case.decided
        }
        self._verdicts = {
            row: case.checked
            for row, case in enumerate(cases)
            if case.checked is not None and row not in self.decisions
        }

    def of_the_strong_model(self) -> dict[int, float]:
        """As many of its verdicts as can be learnt from, spread over all of them."""
        step = len(self._verdicts) // MOST_LESSONS + 1
        return dict(list(self._verdicts.items())[::step])

    def line(self, odds: Floats) -> float:
        """The log-odds below which the strong model need not read. Never above even odds."""
        if not self._verdicts:
            return -math.inf
        known = self._verdicts | self.decisions
        checked = np.zeros(len(odds), bool)
        checked[list(known)] = True
        wanted = np.zeros(len(odds), bool)
        wanted[list(known)] = np.array(list(known.values())) >= _IN_SCOPE
        return min(earned_line(odds, checked, wanted), 0.0)

    def is_surprise(self, row: int, odds: float) -> bool:
        """Whether the verdict on a row goes against the odds that all the other lessons give it."""
        if row not in self._verdicts or len(self._verdicts) < FEWEST_CHECKS:
            return False
        return bool(odds < _UNEXPECTED if self._verdicts[row] >= _IN_SCOPE else odds > 0)
