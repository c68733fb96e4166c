"""What a push or a pull did, and how to settle its conflicts."""

import textwrap
from pathlib import Path

import typer

from copydesk.cli.terminal import command, counted, say, say_json, tell_problems
from copydesk.prose.words import shorten
from copydesk.records.sync import Item, SyncConflict, SyncReport

_SIGNS = {"add": "+", "update": "~", "remove": "-"}
_MOST_ROWS = 40


def finish_sync(report: SyncReport, project: Path, *, as_json: bool) -> None:
    if as_json:
        say_json(report)
    else:
        _say_changes(report, project)
        for conflict in report.conflicts:
            _say_conflict(conflict, project, report.environment)
    tell_problems(report.warnings, report.failures)
    raise typer.Exit(1 if report.failures or report.conflicts else 0)


def _say_changes(report: SyncReport, project: Path) -> None:
    is_push = report.direction == "push"
    verb = f"Would {report.direction}" if report.dry_run else f"{report.direction.title()}ed"
    place = f"{'to' if is_push else 'from'} {report.server}"
    say(f"{verb} {counted(len(report.changes), 'change')} {place}{':' if report.changes else '.'}")
    removals_first = sorted(report.changes, key=lambda change: change.action != "remove")
    for change in removals_first[:_MOST_ROWS]:
        say(f"  {_SIGNS[change.action]} {_described(change.item)}")
    if (more := len(report.changes) - _MOST_ROWS) > 0:
        say(f"  and {more} more, which --json lists")
    if report.own:
        say(f"Left out {len(report.own)} that you wrote; --all brings those too.")
    if report.without_page:
        lacking = "the server" if is_push else "this wiki"
        say(
            f"Left out {len(report.without_page)} for a page that {lacking} lacks, such as the"
            f" {_described(report.without_page[0])}"
        )
    if report.run_id:
        say(f"To take it back: {command(project, 'undo', report.run_id)}")


def _described(item: Item) -> str:
    if item.kind == "note":
        return f"note on {item.page}: {shorten(item.text, 60)}"
    return f"link {item.page} {item.text} {item.to}" if item.to else f"memory {item.page}"


def _say_conflict(conflict: SyncConflict, project: Path, environment: str | None) -> None:
    say(f"\nConflict: {conflict.page} has changed on both sides. Neither was touched.", fg="yellow")
    for side, memory in (("Here", conflict.local), ("On the server", conflict.server)):
        if memory is None:
            say(f"  {side}: deleted")
        else:
            say(f"  {side}, by {memory.by}: {memory.title} ({memory.category})")
            say(textwrap.indent(memory.text, "    "))
    flags = ["--force", conflict.page, *(["--env", environment] if environment else [])]
    say(f"  To keep this wiki's: {command(project, 'sync', 'push', *flags)}")
    say(f"  To keep the server's: {command(project, 'sync', 'pull', *flags)}")
