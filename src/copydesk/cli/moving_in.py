"""The command that moves a wikitoolkit project in."""

from pathlib import Path
from typing import Annotated

import typer

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import command, counted, say, say_json, tell_problems

commands = typer.Typer()


@commands.command("import-wiki")
def import_wiki(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that holds .parrot/.")],
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Bring in what was written in wikitoolkit. Safe to repeat."""
    project = open_project(path)
    report = project.import_wiki(folder)
    if as_json:
        say_json(report)
    else:
        brought = {
            "Memories": report.memories,
            "Notes": report.notes,
            "Links": report.links,
            "Built pages": report.built,
            "Namespaces": ", ".join(report.namespaces),
            "Settings": ", ".join(f"[{table}]" for table in report.settings),
        }
        for name, what in brought.items():
            if what:
                say(f"{name + ':':13}{what}")
        if report.already or not any(brought.values()):
            nothing = "" if any(brought.values()) else "Nothing new. "
            say(f"{nothing}Brought earlier: {counted(report.already, 'item')}.")
        for left in report.left:
            say(f"Left {left.what}: {left.why}", fg="yellow")
        if report.pages:
            say(f"To take the pages back: {command(project.path, 'undo', report.run_id)}")
    tell_problems(report.warnings, report.failures)
    raise typer.Exit(1 if report.failures else 0)
