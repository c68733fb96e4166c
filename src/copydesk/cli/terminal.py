"""Write to the terminal. Whatever came from a document or a file name is shown, never obeyed."""

import json
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from copydesk.cli.server_choice import choice
from copydesk.prose.escaping import printable

INTERRUPTED = 130  # the exit status after Ctrl-C

_FOLDER_PAGE = re.compile(r"(?:_?index|readme)(?:\.\w+)*", re.IGNORECASE)  # says nothing alone

_already_said: set[str] = set()


def say(text: str = "", **style: Any) -> None:
    typer.secho(printable(text), **style)


def tell(text: str, **style: Any) -> None:
    """For progress and warnings, which go to standard error."""
    say(text, err=True, **style)


def warn(message: str) -> None:
    if message not in _already_said:
        _already_said.add(message)
        tell(f"Warning: {message}", fg="yellow")


def tell_problems(warnings: Iterable[str], failures: Iterable[str]) -> None:
    for warning in warnings:
        warn(warning)
    for failure in failures:
        tell(f"Failed: {failure}", fg="red")


def say_json(value: Any) -> None:
    """On one line, with only ASCII in it, so that no terminal or code page can spoil it."""
    print(json.dumps(value, default=lambda record: record.model_dump(mode="json")), flush=True)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    if sys.stdout.isatty():
        Console().print(table)
    else:  # a script gets one line per row, however long
        console = Console(width=10_000)
        with console.capture() as captured:
            console.print(table)
        say("\n".join(line.rstrip() for line in captured.get().splitlines()))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def short_path(path: Path | str) -> str:
    """Relative where it lies below the current folder."""
    return str(path).removeprefix(f"{Path.cwd()}{os.sep}")


def telling_names(uris: Iterable[str]) -> dict[str, str]:
    """For each path or URL, its last part, with as many before it as set it apart."""
    parts = {uri: re.split(r"[/\\]", uri.rstrip("/")) for uri in uris}
    names: dict[str, str] = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        ends = {uri: "/".join(steps[-depth:]) for uri, steps in parts.items() if uri not in names}
        uses = Counter(ends.values())
        for uri, end in ends.items():
            if uses[end] == 1 and not _FOLDER_PAGE.fullmatch(end):
                names[uri] = end
    return {uri: names.get(uri, uri) for uri in parts}


def place(project: Path) -> str:
    """Where the wiki is: in this folder, or on a server."""
    return choice.in_use or str(project)


def command(project: Path, *words: object) -> str:
    """A command that can be pasted as it is, from where the user stands."""
    from subprocess import list2cmdline

    from copydesk.records.layout import nearest_folder

    join = list2cmdline if os.name == "nt" else shlex.join
    if choice.in_use:
        words = ("pending",) if "--interactive" in words else words
        server = [] if choice.flag is None else ["--server", choice.in_use]
        return join(["copydesk", *server, *map(str, words)])
    where = [] if nearest_folder(None) == project else ["--path", short_path(project)]
    return join(["copydesk", *map(str, words), *where])


class TerminalMonitor:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[Callable[[], None]]:
        if self._quiet or not total or not sys.stderr.isatty():
            if total >= 50:  # a log file gets a line where a terminal would get a bar
                self.note(f"{name}: {total}")
            yield lambda: None
            return
        from rich.console import Console
        from rich.progress import (
            BarColumn,
            MofNCompleteColumn,
            Progress,
            SpinnerColumn,
            TimeRemainingColumn,
        )

        columns = (
            SpinnerColumn(),
            "{task.description}",
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
        )
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as progress:
            task = progress.add_task(name, total=total)
            yield lambda: progress.advance(task)

    def note(self, message: str) -> None:
        if not self._quiet:
            tell(message)

    def warn(self, message: str) -> None:
        warn(message)
