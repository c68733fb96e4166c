"""The commands that show the wiki's shape, and hand it to others."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import counted, say, say_json, say_table, short_path, tell, tell_problems

if TYPE_CHECKING:
    from copydesk.records.reports import Export

commands = typer.Typer()

Categories = Annotated[
    list[str] | None,
    Option("--category", metavar="C", help="Only these; by default all but the archive."),
]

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
        Path | None,
        Option("--output", "-o", metavar="DIR", help="By default, docs/wiki in the project."),
    ] = None,
    category: Categories = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Write the wiki as an OKF bundle, with a graph."""
    report = open_project(path).export(output, categories=split_categories(category))
    if as_json:
        say_json(report)
    else:
        say_exported(report)
        say(f"Open {short_path(report.path / 'graph.html')} in a browser to see how they connect.")
    finish_exports([report])


def split_categories(given: list[str] | None) -> list[str]:
    return [name.strip() for names in given or [] for name in names.split(",")]


def say_exported(report: "Export", *, dry_run: bool = False) -> None:
    would = "would be " if dry_run else ""
    say(
        f"{counted(report.pages, 'page')} in {short_path(report.path)}:"
        f" {counted(len(report.written), 'file')} {would}written, {len(report.removed)} removed."
    )


def finish_exports(reports: "list[Export]") -> None:
    for report in reports:
        tell_problems(report.warnings, report.failures)
    raise typer.Exit(1 if any(report.failures for report in reports) else 0)
