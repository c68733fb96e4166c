"""The MCP server as a route of the API. It keeps no sessions, so each call shows its token."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send

from copydesk.agents.server import create_server
from copydesk.api.errors import show_errors_as_json
from copydesk.records.servers import API
from copydesk.workspace import Workspace

MCP = f"{API}/mcp"


class McpRoute:
    """A reader is offered only the tools that look."""

    def __init__(self, workspace: Workspace) -> None:
        self._for_readers = _app(workspace, read_only=True)
        self._for_writers = _app(workspace, read_only=False)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for app in (self._for_readers, self._for_writers):
                await stack.enter_async_context(app.router.lifespan_context(app))
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_reader = scope["state"]["token"].role == "reader"
        await (self._for_readers if is_reader else self._for_writers)(scope, receive, send)


def _app(workspace: Workspace, *, read_only: bool) -> Starlette:
    app = create_server(workspace, read_only=read_only).streamable_http_app(
        streamable_http_path=MCP,
        json_response=True,
        stateless_http=True,
        max_request_body_size=int(workspace.settings.api.body_mb * 1e6),
        # A web page can point a name of its own at us, but has no token.
        transport_security=TransportSecuritySettings(validate_host=False),
    )
    show_errors_as_json(app)
    return app
