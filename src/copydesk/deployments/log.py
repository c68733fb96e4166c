"""The log of an unattended run. It goes to standard error, and not to Prefect: it names files."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from copydesk.deployments.result import Result
from copydesk.errors import CopydeskError
from copydesk.prose.escaping import printable

_MOST_FAILURES = 40


class Log:
    def __init__(self, name: str) -> None:
        self._name = name

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Callable[[], None]]:
        if total >= 50:
            self.note(f"{name}: {total}")
        yield lambda: None

    def note(self, message: str) -> None:
        line = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %Z} {self._name}: {message}"
        print(printable(line), file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.note(f"Warning: {message}")

    def conclude(self, result: Result) -> None:
        if result.overlapped:
            self.note("Skipped: its previous run is still under way.")
            return
        for failure in failures_of(result)[:_MOST_FAILURES]:
            self.note(f"Failed: {failure}")
        if isinstance(result.error, CopydeskError | OSError):
            self.note(f"Error: {result.error}")
        elif result.error:
            self.note("".join(traceback.format_exception(result.error)))
        if result.retry_in is not None:
            return
        verdict = "Interrupted" if result.interrupted else "Failed" if result.trouble else "Done"
        figures = ", ".join(f"{what} {value}" for what, value in result.figures.items())
        self.note(f"{verdict}: {figures}.")


def failures_of(result: Result) -> list[str]:
    """What was still wrong when the run ended, in full."""
    last = result.reports[-1] if result.reports else None
    lines = {entry.source_id for entry in last.entries} if last else set()
    return [
        *(f"{e.source_uri}: {e.reason}" for e in result.failed_lines if e.source_id not in lines),
        *(last.failures if last else []),
        *(result.promotion.failures if result.promotion else []),
        *(
            f"{found.page}: {found.message} [{found.rule}]"
            for found in result.findings or []
            if found.severity == "error"
        ),
    ]
