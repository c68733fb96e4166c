"""The project as a server's caller uses it: in their name, and within what they may see."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from copydesk.errors import Forbidden
from copydesk.operations.query import Library
from copydesk.project import Project
from copydesk.records import reports
from copydesk.records.answers import Answer
from copydesk.records.edit import Conflict
from copydesk.records.page_id import is_archived
from copydesk.workspace import Workspace

ARCHIVE_IS_CLOSED = "the archive holds what was turned away, so it is for editors"

_INTO_ARCHIVE = re.compile(r"(?<=\])\(<?(?:\.\./)*archive/[^)\n]*\)?")


def without_archive_links(markdown: str) -> str:
    """A link follows its document into the archive, where its address would tell the title."""
    return _INTO_ARCHIVE.sub("", markdown)


class Visitor(Project):
    """The verbs of `Project` on a workspace that is open already.

    Unless it `sees_all`, it shows nothing that was not admitted. The archive is the only part of
    the wiki that holds such text, and the rest is in the queue, which no verb here shows.
    """

    _limits_agents = True

    def __init__(
        self, workspace: Workspace, actor: str, *, sees_all: bool, asker: str = ""
    ) -> None:
        """`asker` stands for the project that the caller works in, if that is known."""
        self._workspace = workspace
        self._actor = actor
        self._sees_all = sees_all
        self._asking_project = asker

    def _asker(self) -> str:
        return self._asking_project

    def query(
        self,
        text: str,
        top_k: int = 12,
        *,
        category: str | None = None,
        budget: int = 1200,
        ns: str | None = None,
    ) -> list[reports.Hit]:
        self._check_category(category)
        return super().query(text, top_k, category=category, budget=budget, ns=ns)

    def pages(self, category: str | None = None) -> list[reports.PageSummary]:
        self._check_category(category)
        return [page for page in super().pages(category) if self.may_see(page.id)]

    def page(self, page_id: str, *, max_tokens: int | None = None) -> reports.PageView:
        self._check_page(page_id)
        view = super().page(page_id, max_tokens=max_tokens)
        view.content = self._shown(view.content)
        return view

    def ask(self, question: str, **options: Any) -> Answer:
        answer = super().ask(question, **options)
        for citation in answer.citations:
            citation.quote = self._shown(citation.quote)
            citation.quotes = [*map(self._shown, citation.quotes)]
        return answer

    def related(
        self,
        page_id: str,
        *,
        rel: str | None = None,
        direction: Literal["out", "in", "both"] = "both",
    ) -> list[reports.Relation]:
        self._check_page(page_id)
        found = super().related(page_id, rel=rel, direction=direction)
        return [relation for relation in found if self.may_see(relation.id)]

    def status(self) -> reports.Status:
        status = super().status()
        return status if self._sees_all else status.model_copy(update={"failed": []})

    def conflicts(self, *, settled: bool = False) -> list[Conflict]:
        return [found for found in super().conflicts(settled=settled) if self.may_see(found.page)]

    def remember(
        self,
        text: str,
        *,
        title: str | None = None,
        category: str = "note",
        links: Sequence[str] = (),
        source: str | None = None,
        rel: str = "references",
    ) -> reports.Remembered:
        for page_id in links:
            self._check_page(page_id)
        return super().remember(
            text, title=title, category=category, links=links, source=source, rel=rel
        )

    def note(self, page_id: str, text: str) -> reports.Outcome:
        self._check_page(page_id)
        return super().note(page_id, text)

    def link(self, page_id: str, to: str, *, rel: str = "references") -> reports.Outcome:
        self._check_page(page_id)
        self._check_page(to)
        return super().link(page_id, to, rel=rel)

    def _shown(self, markdown: str) -> str:
        return markdown if self._sees_all else without_archive_links(markdown)

    def may_see(self, page_id: str) -> bool:
        return self._sees_all or not is_archived(page_id)

    def _check_category(self, category: str | None) -> None:
        if category == "archive" and not self._sees_all:
            raise Forbidden(ARCHIVE_IS_CLOSED)

    def _check_page(self, name: str) -> None:
        if not self._sees_all:
            Library(self._job(writing=False)).check_not_archived(name)
