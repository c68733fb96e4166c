"""What chat calls have cost, and how much they may still cost."""

import threading
from collections import defaultdict

from copydesk.errors import DocumentError
from copydesk.records.verdict import Cost, Stage, Usage
from copydesk.settings import Price


def dollars(price: Price, input_tokens: int, output_tokens: int) -> float:
    return (price.input * input_tokens + price.output * output_tokens) / 1e6


class Meter:
    """Usage by source and stage."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._run: defaultdict[Stage, Usage] = defaultdict(Usage)
        self._sources: dict[str, dict[Stage, Usage]] = {}

    def add(self, source_id: str, stage: Stage, usage: Usage) -> None:
        with self._lock:
            self._run[stage] += usage
            self._sources.setdefault(source_id, defaultdict(Usage))[stage] += usage

    def cost(self, source_id: str | None = None) -> Cost:
        with self._lock:
            stages = dict(self._run if source_id is None else self._sources.get(source_id, {}))
        return Cost(**sum(stages.values(), Usage()).model_dump(), stages=stages)


class Budget:
    """Holds back the most that a call can cost until it is known what it did cost."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._spent = 0.0
        self._held: list[float] = []
        self._changed = threading.Condition()

    def reserve(self, most: float, least: float) -> float:
        """Hold `most`, or all that is left if that is at least `least`.

        While calls are in flight it waits for them: they usually cost less than was held.
        """
        with self._changed:
            while True:
                left = max(self._limit - self._spent, 0.0)
                if left < least:
                    raise self.exhausted()
                if not self._held or most == 0 or most <= left - sum(self._held):
                    self._held.append(min(most, left))
                    return self._held[-1]
                self._changed.wait()

    def settle(self, held: float, spent: float) -> None:
        with self._changed:
            self._held.remove(held)
            self._spent += spent
            self._changed.notify_all()

    def exhausted(self) -> DocumentError:
        return DocumentError(
            "over_budget",
            f"what is left of the budget of ${self._limit:g} does not cover the next call. "
            "Run again to go on (finished calls are not paid for twice), or raise --max-cost",
        )
