"""The command that serves the review desk."""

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
        Option(metavar="ADDRESS", help="Any but loopback needs COPYDESK_DESK_PASSWORD to be set."),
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
    """Serve the review desk, for a browser."""
    from copydesk.api.app import create_server
    from copydesk.desk.access import Access
    from copydesk.desk.desk import Desk
    from copydesk.desk.server import address_of, listen, server_for
    from copydesk.records.layout import Layout
    from copydesk.workspace import Workspace

    access, monitor = Access.from_environment(host, allow_host or []), TerminalMonitor(quiet=True)
    with listen(host, port) as listener:
        desk = Desk(Workspace(Layout.find(path), monitor=monitor), by=by, charter=charter)
        if access.is_shared:
            monitor.warn("the desk speaks plain HTTP; put it behind HTTPS on an untrusted network")
        say(f"The desk is at {address_of(listener)} (Ctrl-C stops it).")
        server_for(create_server(desk, access)).run([listener])
