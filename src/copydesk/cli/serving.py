"""The command that serves the review desk and the API."""

from typing import Annotated

import typer
from typer import Option

from copydesk.cli.options import By, CharterPath, ProjectPath
from copydesk.cli.terminal import TerminalMonitor, say

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[
        str,
        Option(metavar="ADDRESS", help="Any but loopback needs tokens, or COPYDESK_DESK_PASSWORD."),
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8470,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Another name by which browsers reach it. May be repeated."),
    ] = None,
    charter: CharterPath = None,
    by: By = None,
    path: ProjectPath = None,
) -> None:
    """Serve the review desk, and the API for a team."""
    from copydesk.api.app import create_server
    from copydesk.desk.access import Access
    from copydesk.desk.desk import Desk
    from copydesk.desk.server import address_of, listen, server_for
    from copydesk.records.layout import Layout
    from copydesk.sources.private_networks import is_loopback
    from copydesk.workspace import Workspace

    monitor = TerminalMonitor(quiet=True)
    workspace = Workspace(Layout.find(path), monitor=monitor)
    has_tokens = workspace.wiki(scan=False).ledger.tokens.were_issued()
    access = Access.from_environment(host, allow_host or [], has_tokens=has_tokens)
    with listen(host, port) as listener:
        desk = Desk(workspace, by=by, charter=charter)
        if not is_loopback(host):
            monitor.warn("the desk speaks plain HTTP; put it behind HTTPS on an untrusted network")
        say(f"The desk is at {address_of(listener)} (Ctrl-C stops it).")
        server_for(create_server(desk, access)).run([listener])
