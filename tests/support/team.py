"""A team's server on loopback, with a token for each role."""

from contextlib import contextmanager

import httpx
import httpx2
from mcp.client.streamable_http import streamable_http_client
from support.agent import connected
from support.browsing import served
from support.desk_user import visit
from typer.testing import CliRunner

from copydesk.api.app import create_server
from copydesk.cli.main import app
from copydesk.desk.desk import Desk
from copydesk.errors import CopydeskError, UsageError
from copydesk.records.layout import Layout
from copydesk.workspace import Workspace


class Team:
    def __init__(self, room, url, tokens):
        self.room = room
        self.url = url.rstrip("/")
        self.tokens = tokens
        self.reader, self.agent, self.editor = (self.client(tokens[role]) for role in ROLES)

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(
            base_url=f"{self.url}/api/v1", headers=headers, timeout=120, verify=False
        )

    def run(self, *words, role="editor", **options):
        return command("--server", self.url, *words, token=self.tokens[role], **options)

    @contextmanager
    def over_mcp(self, role):
        headers = {"Authorization": f"Bearer {self.tokens[role]}"}
        http = httpx2.AsyncClient(headers=headers, timeout=120, verify=False)
        with connected(streamable_http_client(f"{self.url}/api/v1/mcp", http_client=http)) as agent:
            yield agent

    def at_the_desk(self, role):
        browser = httpx.Client(base_url=self.url, follow_redirects=True, timeout=120, verify=False)
        return visit(browser).send("/sign-in", password=self.tokens[role])


ROLES = ("reader", "agent", "editor")


@contextmanager
def serving(room, access=None):
    tokens = {role: room.project.add_token(f"the-{role}", role=role).token for role in ROLES}
    with served(create_server(Desk(Workspace(Layout(room.root))), access)) as url:
        yield Team(room, url, tokens)


def command(*words, token=None, status=0, **env):
    """Run a command in this process. Returns what it printed, or the error that ended it."""
    result = CliRunner().invoke(app, [*map(str, words)], env={"COPYDESK_TOKEN": token, **env})
    if isinstance(result.exception, CopydeskError):
        assert status == (2 if isinstance(result.exception, UsageError) else 1), result.exception
        return str(result.exception)
    assert result.exit_code == status, result.exception or result.output
    return result.stdout if status == 0 else result.output
