"""The commands that index a vault or a repository."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.run_options import Quiet
from copydesk.cli.terminal import command, counted, say, say_json, short_path, tell_problems
from copydesk.errors import UsageError

if TYPE_CHECKING:
    from copydesk.records.reports import BuildReport, BuiltFolder

commands = typer.Typer()


_SKIPPED = {
    "binary": "binary",
    "exported": "exported from this wiki",
    "huge": "over build.max_file_kb",
    "secret": "that may hold secrets",
    "symlink": "symlinked",
}


@commands.command()
def build(
    folder: Annotated[
        Path | None,
        Argument(
            metavar="DIR",
            help="A repository or a vault; by default those built before, or the project's folder.",
        ),
    ] = None,
    vault: Annotated[
        bool | None,
        Option("--vault/--no-vault", help="Read it as a vault; by default, if it has .obsidian/."),
    ] = None,
    git_hook: Annotated[
        bool, Option("--git-hook", help="Update the pages after each commit there.")
    ] = False,
    remove: Annotated[
        bool, Option("--remove", help="Take DIR's pages out of the wiki. People's notes stay.")
    ] = False,
    quiet: Quiet = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Index a repository or a vault, offline."""
    from copydesk.building.freshness import pages_if_current
    from copydesk.records.layout import LINK, Layout, nearest_folder

    if folder is None and not remove and (nearest_folder(path) / LINK).is_file():
        folder = nearest_folder(path)  # it is wired to a wiki elsewhere, which gets its pages
    if folder and vault is None and not (git_hook or remove or as_json):
        whole = folder.expanduser().resolve()
        if pages := pages_if_current(Layout.find(path), whole):
            if not quiet:
                say(f"{short_path(whole)}: {counted(pages, 'page')}, up to date.")
            return
    project = open_project(path if folder or remove else path or _place_to_build(), quiet=quiet)
    report = project.build(folder, vault=vault, git_hook=git_hook, remove=remove)
    _finish(report, project.path, as_json=as_json, quiet=quiet, browse=not remove)


def _place_to_build() -> Path:
    """The project, or else the repository, vault or folder that the user stands in."""
    here = Path.cwd()
    for marks in (["copydesk.toml"], [".git", ".obsidian"]):
        for folder in (here, *here.parents):
            if any((folder / mark).exists() for mark in marks):
                return folder
    if here in (Path.home(), here.parent):
        raise UsageError("is no project, repository or vault; name the folder to build", here)
    return here


@commands.command()
def upsert(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Files or folders, also deleted ones."),
    ] = None,
    changed: Annotated[
        bool, Option("--changed", help="Whatever has changed, in every built folder.")
    ] = False,
    quiet: Quiet = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Update the pages of built files."""
    project = open_project(path, quiet=quiet)
    report = project.upsert(*paths or (), changed=changed)
    _finish(report, project.path, as_json=as_json, quiet=quiet)


def _finish(
    report: "BuildReport", project: Path, *, as_json: bool, quiet: bool, browse: bool = True
) -> None:
    if as_json:
        say_json(report)
    elif not quiet:
        for folder in report.folders:
            _describe(folder)
        if report.hook:
            say(f"Commits now update the pages, through {short_path(report.hook)}")
        if report.pages and browse:
            say(f"To browse:       {command(project, 'related', report.folders[0].page)}")
        if report.pages:
            say(f"To take it back: {command(project, 'undo', report.run_id)}")
    tell_problems(report.warnings, report.failures)
    raise typer.Exit(1 if report.failures else 0)


def _describe(folder: "BuiltFolder") -> None:
    counts = folder.model_dump(include={"added", "updated", "renamed", "removed", "kept"})
    changes = ", ".join(f"{number} {fate}" for fate, number in counts.items() if number)
    say(f"{short_path(folder.path)}: {counted(folder.pages, 'page')}, {changes or 'up to date'}.")
    if folder.skipped:
        kinds = (f"{number} {_SKIPPED[kind]}" for kind, number in folder.skipped.items())
        say(f"Files left out: {', '.join(kinds)}.")
