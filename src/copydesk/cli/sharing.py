"""The commands that show the wiki's shape, and hand it to others."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import counted, say, say_json, say_table, short_path, tell, warn

commands = typer.Typer()

_SHOWN_PAGES = 4


@commands.command()
def communities(path: ProjectPath = None, as_json: AsJson = False) -> None:
    """List the clusters of closely linked pages."""
    found = open_project(path).communities()
    if as_json:
        say_json(found)
    elif found:
        rows = (
            (
                c.label,
                len(c.pages),
                ", ".join(c.pages[:_SHOWN_PAGES]) + ", …" * (len(c.pages) > _SHOWN_PAGES),
            )
            for c in found
        )
        say_table(("Community", "Pages", "The best connected"), rows)
    else:
        tell("No page links to another yet.")


@commands.command()
def export(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="A new folder, or an Obsidian vault.")
    ],
    category: Annotated[
        list[str] | None,
        Option("--category", metavar="C", help="Only these; by default all but the archive."),
    ] = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Write the wiki as an OKF bundle, with a graph."""
    categories = [name.strip() for given in category or [] for name in given.split(",")]
    report = open_project(path).export(output, categories=categories)
    if as_json:
        say_json(report)
    else:
        say(
            f"{counted(report.pages, 'page')} in {short_path(report.path)}:"
            f" {counted(len(report.written), 'file')} written, {len(report.removed)} removed."
        )
        say(f"Open {short_path(report.path / 'graph.html')} in a browser to see how they connect.")
    for warning in report.warnings:
        warn(warning)
    for failure in report.failures:
        tell(f"Failed: {failure}", fg="red")
    raise typer.Exit(1 if report.failures else 0)
