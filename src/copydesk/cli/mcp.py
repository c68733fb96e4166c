"""The command that serves the wiki to agents."""

from typing import Annotated

import typer
from typer import Option

from copydesk.cli.options import ProjectPath
from copydesk.cli.terminal import tell
from copydesk.errors import UsageError

commands = typer.Typer()


@commands.command()
def mcp(
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="Serve HTTP, not stdio; 0 takes a free port."),
    ] = None,
    host: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="With --port. All but loopback need COPYDESK_MCP_TOKEN."),
    ] = None,
    read_only: Annotated[bool, Option("--read-only", help="Offer no tool that writes.")] = False,
    path: ProjectPath = None,
) -> None:
    """Serve the wiki to agents over the Model Context Protocol."""
    if host is not None and port is None:
        raise UsageError("--host goes with --port")
    from copydesk.agents.server import create_server

    server = create_server(path, read_only=read_only)
    if port is None:
        server.run("stdio")
        return
    from copydesk.agents.http import http_app
    from copydesk.desk.server import address_of, listen, server_for

    host = host or "127.0.0.1"
    app = http_app(server, host)
    with listen(host, port) as listener:
        tell(f"The MCP server is at {address_of(listener)}mcp. Ctrl-C stops.")
        server_for(app).run([listener])
