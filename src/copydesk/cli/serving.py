"""The command that serves the review desk."""

from typing import Annotated

import typer
from typer import Option

from copydesk.cli.options import By, ProjectPath
from copydesk.cli.terminal import TerminalMonitor, say

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8470,
    by: By = None,
    path: ProjectPath = None,
) -> None:
    """Serve the review desk: the queue, conflicts and wiki, in a browser."""
    from copydesk.desk.app import create_app
    from copydesk.desk.desk import Desk
    from copydesk.desk.server import listen, server_for
    from copydesk.records.layout import Layout

    with listen("127.0.0.1", port) as listener:
        app = create_app(Desk(Layout.find(path), by=by, monitor=TerminalMonitor(quiet=True)))
        say(f"The desk is at http://127.0.0.1:{listener.getsockname()[1]}/. Ctrl-C stops.")
        server_for(app).run([listener])
