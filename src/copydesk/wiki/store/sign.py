"""A sign by which one process or thread tells the others what it is doing."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_PATIENCE_SECONDS = 0.5  # with those who only look at it


class Sign:
    """It is a file lock, so a kill takes it down. It guards nothing: commits have their own."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = FileLock(self._file)
        self._looking = threading.Lock()  # or two who look would see each other

    @contextmanager
    def shown(self) -> Iterator[None]:
        with ExitStack() as held:
            # Another shows it already; or the disk refuses, which the first commit reports.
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
