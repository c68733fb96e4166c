"""The commands that keep the wiki in step with another place."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from copydesk.cli.environment import Environment
from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.sharing import Categories, finish_exports, say_exported, split_categories
from copydesk.cli.terminal import say, say_json

commands = typer.Typer(name="sync", help="Keep in step with another place.", no_args_is_help=True)


DryRun = Annotated[bool, Option("--dry-run", help="Only say what would change.")]
Force = Annotated[
    list[str] | None,
    Option(metavar="ID", help="A memory whose version is to replace the other side's in any case."),
]


@commands.command()
def push(
    env: Environment = None,
    dry_run: DryRun = False,
    force: Force = None,
    everything: Annotated[bool, Option("--all", hidden=True)] = False,  # a push always sends all
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Send memories, notes and links to the team's server."""
    from copydesk.cli.sync_summary import finish_sync

    project = open_project(path)
    report = project.sync_push(dry_run=dry_run, force=force or ())
    finish_sync(report, project.path, as_json=as_json)


@commands.command()
def pull(
    env: Environment = None,
    dry_run: DryRun = False,
    force: Force = None,
    everything: Annotated[bool, Option("--all", help="Also what your own token wrote.")] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Fetch memories, notes and links from the team's server."""
    from copydesk.cli.sync_summary import finish_sync

    project = open_project(path)
    report = project.sync_pull(dry_run=dry_run, include_own=everything, force=force or ())
    finish_sync(report, project.path, as_json=as_json)


@commands.command()
def obsidian(
    vault: Annotated[
        Path | None, Option(metavar="DIR", help="By default, the setting obsidian.vault.")
    ] = None,
    ns: Annotated[
        str | None,
        Option(
            "--ns", metavar="NS", help="These wikis, with commas, or 'all'; this one is 'local'."
        ),
    ] = None,
    category: Categories = None,
    prune: Annotated[
        bool, Option("--prune/--no-prune", help="Remove the notes of pages that have gone.")
    ] = True,
    dry_run: DryRun = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Name each file.")] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Mirror the pages into a folder of an Obsidian vault."""
    reports = open_project(path).sync_obsidian(
        vault, ns=ns, categories=split_categories(category), prune=prune, dry_run=dry_run
    )
    if as_json:
        say_json(reports)
    else:
        for report in (each for each in reports if each.pages or each.removed):
            say_exported(report, dry_run=dry_run)
            for line in [*(f"+ {x}" for x in report.written), *(f"- {x}" for x in report.removed)]:
                if verbose:
                    say(f"  {line}")
    finish_exports(reports)
