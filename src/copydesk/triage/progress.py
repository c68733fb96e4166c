"""The progress of a run through the tiers."""

import threading
from collections.abc import Callable


class Progress:
    """Turns the steps of two tiers into one call of `advance` per case."""

    def __init__(self, advance: Callable[[], None], total: int) -> None:
        self._advance, self._left = advance, total
        self._halves = 0
        self._lock = threading.RLock()

    def step(self) -> None:
        with self._lock:
            if self._left:
                self._left -= 1
                self._advance()

    def half_step(self) -> None:
        with self._lock:
            self._halves += 1
            if self._halves % 2 == 0:
                self.step()

    def leave(self, steps: int) -> None:
        """Catch up until no more than `steps` are left."""
        while self._left > steps:
            self.step()
