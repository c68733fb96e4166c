"""Readers in worker processes, so that a crash or a hang costs one document."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from typing import IO, Self, cast

from copydesk.errors import DocumentError
from copydesk.readers.fork import Fork, is_safe_to_fork
from copydesk.records.document import Document, Payload
from copydesk.records.processes import OWN_GROUP
from copydesk.settings import ReaderSettings

_POSIX = os.name == "posix"
_WATCH_INTERVAL = 0.05
# Starting a worker costs as much as reading a dozen documents, so a short queue is left to one.
_SLOW_DOCUMENT, _LONG_QUEUE = 1.0, 5.0  # seconds
_START_TIMEOUT = 120
_OPENING = "opening the file"
# A worker reads one document at a time; a thread per core in each would only contend.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


class ReaderPool:
    """Reads with one process, and with up to `settings.workers` once that is not enough.

    The processes are kept until the pool is closed.
    """

    def __init__(self, settings: ReaderSettings, *, may_fork: bool = False) -> None:
        """`may_fork` saves the first worker's start. It is for a process that has nothing open."""
        self._settings = settings
        self._slots = threading.Semaphore(1)
        self._spare_slots = settings.workers - 1
        self._waited = 0.0  # seconds for which any document has waited for a worker
        self._counted_until = 0.0
        self._last_begun = 0.0
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False
        if may_fork and is_safe_to_fork():
            with contextlib.suppress(OSError):  # the first read tries again, and reports it
                self._idle.append(_Worker(settings, is_fork=True))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the workers. A read that is under way fails as one that the next run repeats."""
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for worker in self._busy:
                worker.kill()
        for worker in idle:
            worker.dispose()

    def read(self, payload: Payload) -> Document:
        """Blocks until a worker has read the document. Safe to call from several threads."""
        if len(payload.data) > self._settings.max_file_mb * 1e6:
            raise DocumentError(
                "too_large",
                f"The file has {len(payload.data) / 1e6:.1f} MB and the limit is "
                f"{self._settings.max_file_mb:g} MB. Raise readers.max_file_mb to read it.",
            )
        fatal: dict[str, DocumentError] = {}
        with self._slot():
            while True:
                try:
                    return self._read_once(payload, fatal)
                except _Death as death:
                    # Opening gets one more try, as the worker may have died while it was idle.
                    if death.step in fatal and not self._closed:
                        raise death.error from None
                    fatal[death.step] = death.error

    @contextlib.contextmanager
    def _slot(self) -> Iterator[None]:
        began = time.monotonic()
        is_taken = self._slots.acquire(blocking=False)
        while not is_taken:
            is_taken = self._slots.acquire(timeout=0.25 if self._spare_slots else None)
            self._note_waiting(since=began, is_over=is_taken)
        self._last_begun = time.monotonic()
        try:
            yield
        finally:
            self._slots.release()

    def _note_waiting(self, since: float, is_over: bool) -> None:
        """Let the other workers start, if one is plainly too few."""
        with self._lock:
            now = time.monotonic()
            self._waited += now - max(since, self._counted_until)
            self._counted_until = now
            is_held_up = not is_over and now - max(since, self._last_begun) > _SLOW_DOCUMENT
            if self._spare_slots and (is_held_up or self._waited > _LONG_QUEUE):
                self._slots.release(self._spare_slots)
                self._spare_slots = 0

    def _read_once(self, payload: Payload, fatal: dict[str, DocumentError]) -> Document:
        worker = self._take()
        answer = None
        try:
            answer = worker.ask(payload, fatal)
        finally:
            with self._lock:
                self._busy.remove(worker)
                reusable = answer is not None and not self._closed and worker.is_fit()
                if reusable:
                    self._idle.append(worker)
            if not reusable:
                worker.dispose()
        if isinstance(answer, DocumentError):
            raise answer
        return answer

    def _take(self) -> "_Worker":
        with self._lock:
            if self._closed:
                raise DocumentError("fetch_failed", "Reading was interrupted.")
            while self._idle and not self._idle[-1].is_fit():
                self._idle.pop().dispose()
            try:
                worker = self._idle.pop() if self._idle else _Worker(self._settings)
            except OSError as error:
                raise _not_started(str(error)) from error
            self._busy.add(worker)
            return worker


class _Death(Exception):
    """A worker died, or was killed for passing a limit."""

    def __init__(self, step: str, error: DocumentError) -> None:
        super().__init__(step, error)
        self.step, self.error = step, error


class _Worker:
    def __init__(self, settings: ReaderSettings, *, is_fork: bool = False) -> None:
        import psutil

        self._settings = settings
        self._step, self._step_began = "", 0.0
        self._passed_limit: DocumentError | None = None
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        try:
            self._process = Fork(lifeline, _environment()) if is_fork else _started(lifeline)
        finally:
            os.close(lifeline)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self._usage = psutil.Process(self._process.pid)
        self._greeted = False

    def ask(self, payload: Payload, fatal: dict[str, DocumentError]) -> Document | DocumentError:
        self._begin(_OPENING)
        done = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(done,), daemon=True)
        watcher.start()
        try:
            if not self._greeted:
                pickle.load(self._answers)
                self._begin(_OPENING)
                self._greeted = True
            pickle.dump((payload, self._settings, fatal), self._requests)
            self._requests.flush()
            while isinstance(answer := pickle.load(self._answers), str):
                self._begin(answer)
            return cast(Document | DocumentError, answer)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise _Death(self._step, self._passed_limit or self._crash()) from None
        finally:
            done.set()
            watcher.join()

    def is_fit(self) -> bool:
        """Alive, and not so swollen by one document that the next would be blamed for it."""
        alive = self._passed_limit is None and self._process.poll() is None
        return alive and self._megabytes() < self._settings.memory_mb / 2

    def kill(self) -> None:
        if _POSIX and self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):  # it has just ended
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def dispose(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._requests, self._answers, self._lifeline):
            with contextlib.suppress(OSError):  # half a request may be left to flush
                pipe.close()

    def _begin(self, step: str) -> None:
        self._step, self._step_began = step, time.monotonic()

    def _watch(self, done: threading.Event) -> None:
        """Watch resident memory: a limit on address space breaks onnxruntime long before."""
        settings = self._settings
        while not done.wait(_WATCH_INTERVAL):
            allowed = settings.timeout if self._greeted else max(settings.timeout, _START_TIMEOUT)
            if time.monotonic() - self._step_began > allowed:
                excess, setting = f"took longer than {settings.timeout:g} s", "timeout"
            elif self._megabytes() > settings.memory_mb:
                excess, setting = f"needed more than {settings.memory_mb} MB of memory", "memory_mb"
            else:
                continue
            message = f"Reading {excess} ({self._step}). Raise readers.{setting} to allow more."
            self._passed_limit = DocumentError("too_large", message)
            self.kill()
            return

    def _megabytes(self) -> float:
        import psutil

        try:
            # In a virtual environment on Windows, the process is only the reader's launcher.
            launched = [] if _POSIX else self._usage.children()
            return float(sum(p.memory_info().rss for p in (self._usage, *launched))) / 2**20
        except psutil.Error:  # it has ended, which its pipe reports
            return 0

    def _crash(self) -> DocumentError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        if not self._greeted:
            return _not_started(str(cause))
        return DocumentError(
            "corrupt", f"The reader crashed ({self._step}: {cause}). The file may be damaged."
        )


def _started(lifeline: int) -> "subprocess.Popen[bytes]":
    handed = [lifeline] if _POSIX else []
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "copydesk.readers.worker", *map(str, handed)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=_environment(),
        pass_fds=handed,
        start_new_session=True,  # out of reach of the terminal's Ctrl-C
        creationflags=OWN_GROUP,
    )


def _not_started(cause: str) -> DocumentError:
    return DocumentError("fetch_failed", f"A process to read the file did not start: {cause}.")


def _environment() -> dict[str, str]:
    """The worker imports from wherever this process does."""
    return {**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
