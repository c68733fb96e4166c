"""Whether a command runs on this machine or on a team's server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from copydesk.errors import UsageError

REMOTE_VARIABLE = "COPYDESK_REMOTE"

# These are about this machine, so the variable leaves them alone.
_OF_THIS_MACHINE = {
    *("init", "read", "check-models", "serve", "schedule", "mcp"),
    *("build", "upsert", "ns", "sync", "import-wiki", "promote"),
}


@dataclass
class _Choice:
    command: str = ""
    flag: str | None = None
    in_use: str | None = None  # the address, once a project has been opened there


choice = _Choice()


@contextmanager
def choosing(command: str, flag: str | None) -> Iterator[None]:
    """While one command runs. `flag` is the value of --server."""
    choice.command = command
    choice.flag = flag
    try:
        if flag is not None and command in _OF_THIS_MACHINE:
            raise cannot_run(f"`copydesk {command}`")
        yield
    finally:
        vars(choice).update(vars(_Choice()))


def chosen_server(path: Path | None) -> str | None:
    """--server outranks --path, which outranks the variable."""
    if choice.flag is not None or path is not None or choice.command in _OF_THIS_MACHINE:
        return choice.flag
    return os.environ.get(REMOTE_VARIABLE, "").strip() or None


def cannot_run(what: str) -> UsageError:
    here = "leave out --server" if choice.flag is not None else "give --path DIR"
    because = "" if choice.flag is not None else f", which {REMOTE_VARIABLE} asks for"
    return UsageError(
        f"{what} cannot run remotely{because}; run it on the server's own machine,"
        f" or {here} to use a project here"
    )
