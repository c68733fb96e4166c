"""What the schedules keep in .copydesk/schedules/: the project's id, locks and unfinished runs."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout

from copydesk.errors import UsageError
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout


def project_id(layout: Layout) -> str:
    """Tells projects apart on one server. A project that moves keeps it; a copy gets its own."""
    with FileLock(layout.schedules / "id.lock"):
        found, made_in = _identity(layout)
        if made_in != layout.root:
            if not found or _identity(Layout(made_in))[0] == found:
                found = secrets.token_hex(4)
            replace_file(layout.schedules / "id", found.encode() + b"\n" + bytes(layout.root))
        return found


def _identity(layout: Layout) -> tuple[str, Path]:
    try:
        written = (layout.schedules / "id").read_text("utf-8", "surrogateescape")
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        written = ""
    found, _, root = written.partition("\n")
    return found, Path(root)


def label(layout: Layout, name: str) -> str:
    """A schedule's name on a Prefect server, such as ops-wiki-3fa9c210-nightly."""
    folder = re.sub(r"[^a-z0-9]+", "-", layout.root.name.lower())[:40].strip("-")
    return f"{folder or 'project'}-{project_id(layout)}-{name}"


@contextmanager
def sole_server(layout: Layout) -> Iterator[None]:
    with ExitStack() as stack:
        if not _take(layout.schedules / "serving.lock", stack):
            raise UsageError("`copydesk schedule` already serves this project", layout.root)
        yield


@contextmanager
def turn(layout: Layout, name: str, note: Callable[[str], None]) -> Iterator[bool]:
    """Wait for other schedules' runs. Yields False where this schedule is already under way."""
    with ExitStack() as stack:
        if not _take(_run_file(layout, name, "lock"), stack):
            yield False
            return
        if not _take(layout.schedules / "running.lock", stack):
            note("Waiting for another schedule's run to end.")
            stack.enter_context(FileLock(layout.schedules / "running.lock"))
        yield True


def is_under_way(layout: Layout, name: str) -> bool:
    with ExitStack() as stack:
        return not _take(_run_file(layout, name, "lock"), stack)


def unfinished_runs(layout: Layout, name: str) -> int:
    """How many runs in a row began and never ended."""
    path = _run_file(layout, name, "unfinished")
    return path.stat().st_size if path.exists() else 0


def mark_begun(layout: Layout, name: str) -> None:
    replace_file(_run_file(layout, name, "unfinished"), b"." * (unfinished_runs(layout, name) + 1))


def mark_ended(layout: Layout, name: str) -> None:
    _run_file(layout, name, "unfinished").unlink(missing_ok=True)


def totals_file(layout: Layout, name: str, flow_run_id: UUID) -> Path:
    """Where a run that awaits its retry keeps what its attempts have come to."""
    return _run_file(layout, name, f"{flow_run_id}.json")


def _run_file(layout: Layout, name: str, suffix: str) -> Path:
    return layout.schedules / "runs" / f"{name}.{suffix}"


def _take(path: Path, stack: ExitStack) -> bool:
    try:
        stack.enter_context(FileLock(path).acquire(timeout=0))
    except Timeout:
        return False
    return True
