"""The sign that a run is applying many documents, so that readers do not queue up behind it."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_PATIENCE_SECONDS = 0.5  # with those who only look at it


class SweepSign:
    """It is a file lock, so a kill takes it down. It guards nothing: commits have their own."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "sweep.lock"
        self._lock = FileLock(self._file)
        self._looking = threading.Lock()  # or two readers would take each other for a sweep

    @contextmanager
    def shown(self) -> Iterator[None]:
        with ExitStack() as held:
            # Another sweep shows it already; or the disk refuses, which the first commit reports.
            with suppress(Timeout, OSError):
                held.enter_context(self._lock.acquire(timeout=_PATIENCE_SECONDS))
            yield

    def is_up(self) -> bool:
        """Whether another thread or process shows it."""
        if not self._file.exists():
            return False
        try:
            with self._looking, self._lock.acquire(blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # a project that we may only read
            return False
