"""The project as an agent acts on it, and the thread on which it does so."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from mcp.server.mcpserver.exceptions import ToolError

from copydesk.agents.paging import clipped
from copydesk.errors import CopydeskError, Forbidden, UsageError
from copydesk.job import LoggingMonitor
from copydesk.ledger.conflicts import Side
from copydesk.operations.agent_diffs import submit_diff
from copydesk.prose.words import shorten
from copydesk.records.actors import agent
from copydesk.records.layout import Layout
from copydesk.records.manifest import Entry
from copydesk.records.promotion import asking_project
from copydesk.records.reports import Finding, Outcome
from copydesk.records.tokens import Token
from copydesk.records.wiki_diff import parse_diff
from copydesk.visitor import ARCHIVE_IS_CLOSED, Visitor
from copydesk.wiki.pages.frontmatter import split
from copydesk.wiki.store.catalog import template
from copydesk.workspace import Workspace

if TYPE_CHECKING:
    from copydesk.operations.agent_documents import Offered

_MOST_WARNINGS = 3
_SHARED_THREADS = 8


class _Warnings(LoggingMonitor, threading.local):
    def __init__(self) -> None:
        self.said: list[str] = []

    def warn(self, message: str) -> None:
        self.said.append(message)


class AgentThread:
    """Does one call at a time on a thread of its own, which holds its connection and its lock.

    The settings are read once, so an agent that can edit them does not change its own rights.
    On the open workspace of a team's server, it does several at a time.
    """

    def __init__(self, project: Path | Workspace | None) -> None:
        self._warnings = _Warnings()
        self.is_shared = isinstance(project, Workspace)
        if not isinstance(project, Workspace):
            project = Workspace(Layout.find(project), monitor=self._warnings)
        self._workspace = project
        self._thread = ThreadPoolExecutor(_SHARED_THREADS if self.is_shared else 1, "copydesk-mcp")
        self.rights = self._workspace.settings.agents

    async def answer(self, client: str | Token, work: Callable[["AgentProject"], str]) -> str:
        return await asyncio.wrap_future(self._thread.submit(self._answer, client, work))

    def _answer(self, client: str | Token, work: Callable[["AgentProject"], str]) -> str:
        said = self._warnings.said
        said.clear()
        try:
            text = work(AgentProject(self._workspace, client, self._warnings.warn))
        except (CopydeskError, OSError) as error:
            raise ToolError(clipped(str(error), self.rights.answer_tokens // 2)) from error
        warnings = [f"Warning: {shorten(w, 160)}" for w in dict.fromkeys(said)][:_MOST_WARNINGS]
        return clipped("\n".join([*warnings, text]), self.rights.answer_tokens)


class AgentProject(Visitor):
    """The project's verbs in an agent's name, and those that only agents have.

    `client` is what the agent calls itself or, at a team's server, its token. Even with an
    editor's token it is an agent, whose proposals wait for a person.
    """

    def __init__(
        self, workspace: Workspace, client: str | Token, warn: Callable[[str], None]
    ) -> None:
        self._token = client if isinstance(client, Token) else None
        self.name = agent(client.name if isinstance(client, Token) else client)
        super().__init__(
            workspace,
            self.name,
            sees_all=self._token is None or self._token.role == "editor",
            asker="" if self._token else asking_project(),
        )
        self._warn = warn
        self.rights = workspace.settings.agents
        if self._token:
            self.rights = self.rights.model_copy(update={"folders": []})

    def lint(self, *, fix: bool = False, relate: bool = False) -> list[Finding]:
        if self._token:  # its findings name archived pages, and sources that wait
            self._token.check_is_editor()
        return super().lint(fix=fix, relate=relate)

    def resolve(self, conflict_id: str, side: Side, *, text: str | None = None) -> Outcome:
        if self._token:
            self._token.check_is_editor()
        return super().resolve(conflict_id, side, text=text)

    def accept(self, outcome: Outcome) -> Outcome:
        """Pass its warnings on to the agent, and its failures as an error."""
        for warning in outcome.warnings:
            self._warn(warning)
        if outcome.failures:
            raise UsageError("; ".join(outcome.failures))
        return outcome

    def conventions(self) -> str:
        return split(self._workspace.wiki().folder.text("SCHEMA.md") or template("SCHEMA.md"))[
            1
        ].strip()

    def submit_diff(self, diff: str, reason: str) -> tuple[Entry | None, Outcome]:
        job = self._job()
        # A block also reaches a page by its former id, and in any case of letters.
        pages = (job.ledger.pages.redirect_of(page) or page for page in parse_diff(diff).pages)
        if not all(self.may_see(page.casefold()) for page in pages):
            raise Forbidden(ARCHIVE_IS_CLOSED)
        return submit_diff(job, diff, reason), self.accept(job.run.outcome)

    def offer(self, source: str | None, text: str | None, title: str | None) -> "Offered":
        from copydesk.operations.agent_documents import offer_document, text_source
        from copydesk.sources.agent_sources import permitted_source
        from copydesk.sources.urls import is_url

        if bool(source) == bool(text):
            raise UsageError("give either a source (a path or a URL) or a text")
        if source and self._token and not is_url(source):
            raise UsageError("this server reads no file by name; send the text, or a public URL")
        workspace = self._workspace
        origin = permitted_source(source, workspace.layout, workspace.settings) if source else None
        job = self._job()
        offered = offer_document(job, origin or text_source(job, text or "", title))
        self.accept(job.run.outcome)
        return offered
