"""The command that runs the schedules of copydesk.toml."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from copydesk.cli.options import ProjectPath
from copydesk.cli.promoting import describe
from copydesk.cli.terminal import (
    TerminalMonitor,
    counted,
    say,
    say_table,
    short_path,
    tell,
)
from copydesk.errors import UsageError

if TYPE_CHECKING:
    from copydesk.deployments.serving import Served

commands = typer.Typer()


@commands.command()
def schedule(
    run: Annotated[
        str | None, Option(metavar="NAME", help="Run this schedule once, now, and serve nothing.")
    ] = None,
    port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="For the local server; by default, its last."),
    ] = None,
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="With --run, print only warnings and failures.")
    ] = False,
    path: ProjectPath = None,
) -> None:
    """Serve the schedules of copydesk.toml on Prefect."""
    from copydesk.deployments.serving import serve
    from copydesk.records.layout import Layout

    if run is not None and port:
        raise UsageError("--run starts no lasting server, so it takes no --port")
    if run is not None:
        _run_once(path, run, quiet=quiet)
    elif quiet:
        raise UsageError("--quiet goes with --run NAME")
    else:
        serve(Layout.find(path), port, _show)


def _show(served: "Served") -> None:
    from copydesk.deployments.webhook import VARIABLE, webhook_url
    from copydesk.records.cron import coming_ticks

    rows = []
    for name, entry in served.schedules.items():
        ticks = islice(coming_ticks(entry.cron, entry.timezone), 2)
        job = next(key for key in ("jira", "sources", "lint", "promote") if getattr(entry, key))
        times = ", ".join(f"{tick:%a %Y-%m-%d %H:%M}" for tick in ticks)
        rows.append((name, job, entry.cron, entry.timezone, times))
    say_table(("Schedule", "Job", "Cron", "Time zone", "Next runs"), rows)
    say(f"\nPrefect UI: {served.ui}")
    if served.password_file:
        say(f"Its password is in {short_path(served.password_file)}")
    say("The webhook is on." if webhook_url() else f"No webhook: {VARIABLE} is not set.")
    say(f"Serving {counted(len(rows), 'schedule')}. Ctrl-C stops.")


def _run_once(path: Path | None, name: str, *, quiet: bool) -> None:
    from copydesk.cli.summary import finish_run
    from copydesk.deployments.log import failures_of
    from copydesk.deployments.run_now import run_now
    from copydesk.records.layout import Layout

    layout, monitor = Layout.find(path), TerminalMonitor(quiet)
    result = run_now(layout, name, monitor)
    if result.error:
        raise result.error
    if result.overlapped:
        monitor.warn(f"{name} is still running from an earlier start, so this run is skipped")
    elif result.reports:
        *earlier, last = result.reports
        for report in earlier:
            applied = counted(report.header.counts.applied, "line")
            monitor.note(f"An earlier attempt applied {applied}, as run {report.run_id}.")
        last.failures = failures_of(result)
        finish_run(last, layout.root, as_json=False, quiet=quiet)
    else:
        for failure in failures_of(result):
            tell(f"Failed: {failure}", fg="red")
        if result.promotion and not quiet:
            describe(result.promotion)
        elif not quiet:
            say("Lint errors: {errors}. Warnings: {warnings}.".format_map(result.figures))
        raise typer.Exit(1 if result.trouble else 0)
