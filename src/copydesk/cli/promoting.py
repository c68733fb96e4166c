"""The command that proposes much-read pages to a shared wiki."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import counted, say, say_json, say_table, tell_problems

if TYPE_CHECKING:
    from copydesk.records.promotion import Promotion

commands = typer.Typer()

_STATES = {"due": "would be proposed", "sent": "sent earlier"}


@commands.command()
def promote(
    to: Annotated[
        str | None, Option(metavar="NAMESPACE", help="By default promotion.to, or else server.url.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list the pages.")] = False,
    force: Annotated[bool, Option("--force", help="Also send those sent earlier.")] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Propose much-read pages to a shared wiki."""
    report = open_project(path).promote(to, dry_run=dry_run, force=force)
    if as_json:
        say_json(report)
    else:
        describe(report)
    tell_problems(report.warnings, report.failures)
    raise typer.Exit(1 if report.failures else 0)


def describe(report: "Promotion") -> None:
    if not report.pages:
        say("No page has been retrieved for enough different questions and projects yet.")
        return
    rows = []
    for page in report.pages:
        state = ": ".join(filter(None, [_STATES.get(page.state, page.state), page.reason]))
        rows.append((page.id, page.questions, page.projects, state))
    say_table(("Page", "Questions", "Projects", "State"), rows)
    if proposed := sum(page.state == "proposed" for page in report.pages):
        say(f"\n{counted(proposed, 'page')} went to the review queue of {report.to}.")
