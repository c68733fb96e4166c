"""A worker that begins as a copy of this process, and so need not import everything again."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def is_safe_to_fork() -> bool:
    """A copy would wait for ever on a lock that another thread holds, even a native library's."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


class Fork:
    """Starts the worker, and has as much of `subprocess.Popen` as the pool needs."""

    def __init__(self, lifeline: int, environment: dict[str, str]) -> None:
        requests, to_worker = os.pipe()
        from_worker, answers = os.pipe()
        self.returncode: int | None = None
        self.pid = os.fork()
        if not self.pid:
            try:
                os.environ.update(environment)
                _work(requests, answers, lifeline)
            finally:
                os._exit(1)  # never back into the command
        os.close(requests)
        os.close(answers)
        self.stdin = os.fdopen(to_worker, "wb")
        self.stdout = os.fdopen(from_worker, "rb")

    def poll(self) -> int | None:
        if self.returncode is None:
            try:
                pid, status = os.waitpid(self.pid, os.WNOHANG)
            except ChildProcessError:  # where SIGCHLD is ignored, the system keeps no status
                pid, status = self.pid, 0
            if pid:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode

    def wait(self, timeout: float | None = None) -> None:
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired("the reader", timeout)
            time.sleep(0.002)

    def kill(self) -> None:
        if self.returncode is None:
            with suppress(ProcessLookupError):  # another thread has just seen it end
                os.kill(self.pid, signal.SIGKILL)


def _work(requests: int, answers: int, lifeline: int) -> None:
    os.setsid()  # out of reach of the terminal's Ctrl-C
    os.dup2(requests, 0)
    os.dup2(answers, 1)
    os.closerange(3, lifeline)
    os.closerange(lifeline + 1, 1 + max(map(int, os.listdir("/proc/self/fd"))))  # noqa: PTH208

    from copydesk.readers.worker import serve

    serve(lifeline)
