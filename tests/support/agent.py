"""An agent: the MCP SDK's own client, with calls that wait for their answer."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.types import Implementation

from copydesk.agents.server import create_server


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def __call__(self, tool, *, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, f"wiki_{tool}", arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        return content.text


@contextmanager
def connected(target, name="scout", **options):
    client = Client(target, client_info=Implementation(name=name, version="1"), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


def agent_in(room, settings="", **options):
    """On a server in this process. `settings` go under [agents]."""
    (room.root / "copydesk.toml").write_text(f"[agents]\n{settings}\n")
    return connected(create_server(room.root), **options)
