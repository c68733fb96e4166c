"""The commands that index a vault or a repository."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import command, counted, say, say_json, short_path, tell, warn

if TYPE_CHECKING:
    from copydesk.records.reports import BuildReport, BuiltFolder

commands = typer.Typer()

_SKIPPED = {
    "binary": "binary",
    "huge": "over 1 MB",
    "secret": "that may hold secrets",
    "symlink": "symlinked",
}


@commands.command()
def build(
    folder: Annotated[Path, Argument(metavar="DIR", help="A repository or an Obsidian vault.")],
    vault: Annotated[
        bool | None,
        Option("--vault/--no-vault", help="Read it as a vault; by default, if it has .obsidian/."),
    ] = None,
    git_hook: Annotated[
        bool, Option("--git-hook", help="Update the pages after each commit there.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Index a repository or a vault, offline."""
    from copydesk.building.freshness import pages_if_current
    from copydesk.records.layout import Layout

    if vault is None and not (git_hook or as_json):
        whole = folder.expanduser().resolve()
        if pages := pages_if_current(Layout.find(path), whole):
            say(f"{short_path(whole)}: {counted(pages, 'page')}, up to date.")
            return
    project = open_project(path)
    _finish(project.build(folder, vault=vault, git_hook=git_hook), project.path, as_json)


@commands.command()
def upsert(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Files or folders, also deleted ones."),
    ] = None,
    changed: Annotated[
        bool, Option("--changed", help="Whatever has changed, in every built folder.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Update the pages of built files."""
    project = open_project(path)
    _finish(project.upsert(*paths or (), changed=changed), project.path, as_json)


def _finish(report: "BuildReport", project: Path, as_json: bool) -> None:
    if as_json:
        say_json(report)
    else:
        for folder in report.folders:
            _describe(folder)
        if report.hook:
            say(f"Commits now update the pages, through {short_path(report.hook)}")
        if report.pages:
            say(f"To browse:       {command(project, 'related', report.folders[0].page)}")
            say(f"To take it back: {command(project, 'undo', report.run_id)}")
    for warning in report.warnings:
        warn(warning)
    for failure in report.failures:
        tell(f"Failed: {failure}", fg="red")
    raise typer.Exit(1 if report.failures else 0)


def _describe(folder: "BuiltFolder") -> None:
    counts = folder.model_dump(include={"added", "updated", "renamed", "removed", "kept"})
    changes = ", ".join(f"{number} {fate}" for fate, number in counts.items() if number)
    say(f"{short_path(folder.path)}: {counted(folder.pages, 'page')}, {changes or 'up to date'}.")
    if folder.skipped:
        kinds = (f"{number} {_SKIPPED[kind]}" for kind, number in folder.skipped.items())
        say(f"Files left out: {', '.join(kinds)}.")
