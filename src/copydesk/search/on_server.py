"""A namespace on a team's server, which searches itself and sends its best passages."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from copydesk.errors import CopydeskError
from copydesk.ledger.fulltext import Passage
from copydesk.ledger.ledger import Ledger
from copydesk.records.namespaces import LOCAL, SEPARATOR, Namespace
from copydesk.records.reports import Hit, HitStanding
from copydesk.remote.client import client_for
from copydesk.search.across_wikis import Shelf
from copydesk.search.hybrid import Embeds, Ranked, Search
from copydesk.search.standing import REPLACED_WEIGHT, Standings
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.store.folder import Folder

_LONGEST_QUESTION = 800  # characters, so that any proxy takes the address
_PAGES_FOR_AN_ANSWER = 6
_MOST_PAGES = 1000
_NO_BUDGET = 1_000_000


class _Reported(Standings):
    """What the server said of its hits, since the conflicts behind that are not here."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self.hits: dict[str, Hit] = {}

    def of(self, page: str, text: str) -> HitStanding | None:
        words = " ".join(text.strip("…").split())
        holding = (p for p in self.hits[page].passages if words in " ".join(_text(p.text).split()))
        return next(holding, self.hits[page]).standing

    def weight(self, passage: Passage, question_stems: list[str]) -> float:
        is_replaced = self.of(passage.page, passage.text) in ("overruled", "superseded")
        return REPLACED_WEIGHT if is_replaced else 1.0

    def successors(self, page: str) -> list[str]:
        return self.hits[page].superseded_by


class _ServerSearch(Search):
    def __init__(
        self,
        namespace: Namespace,
        reported: _Reported,
        ledger: Ledger,
        embedder: Callable[[], Embeds],
        warn: Callable[[str], None],
    ) -> None:
        super().__init__(ledger, embedder, warn)
        self._namespace = namespace
        self._reported = reported

    def standings(self) -> Standings:
        return self._reported

    def passages(
        self, question: str, category: str | None, depth: int
    ) -> list[tuple[float, Passage]]:
        """Without what was overruled: only the server could put what won in its place."""
        return [
            (score, passage)
            for score, passages in self.best_pages(question, _PAGES_FOR_AN_ANSWER, category)
            for passage in passages
            if self._reported.of(passage.page, passage.text) != "overruled"
        ]

    def best_pages(self, question: str, top_k: int, category: str | None) -> list[Ranked]:
        try:
            with client_for(self._namespace) as client:
                hits = client.get(
                    "/search",
                    list[Hit],
                    text=question[:_LONGEST_QUESTION],
                    top_k=min(top_k, _MOST_PAGES),
                    category=category,
                    budget=_NO_BUDGET,
                    ns=LOCAL,  # or two servers that name each other would ask without end
                )
        except CopydeskError as error:
            self._warn(f"the namespace {self._namespace.name} is not searched: {error}")
            return []
        self._reported.hits |= {hit.id: hit for hit in hits}
        return [Ranked(hit.score, _passages(hit)) for hit in hits if hit.passages]


@dataclass(frozen=True, eq=False, kw_only=True)
class ServerShelf(Shelf):
    """Its ledger and its folder are empty."""

    reported: _Reported

    def source_uri(self, page: str) -> str | None:
        return self.reported.hits[page].source_uri


def server_shelf(
    namespace: Namespace, embedder: Callable[[], Embeds], warn: Callable[[str], None]
) -> ServerShelf:
    ledger = Ledger(None)
    reported = _Reported(ledger)
    return ServerShelf(
        prefix=namespace.name + SEPARATOR,
        ledger=ledger,
        folder=Folder(Path(os.devnull, "wiki")),
        search=_ServerSearch(namespace, reported, ledger, embedder, warn),
        weight=namespace.weight,
        is_remote=True,
        reported=reported,
    )


def _passages(hit: Hit) -> list[Passage]:
    return [
        Passage(hit.id, hit.category, hit.title, p.locator, _text(p.text), p.heading, p.text)
        for p in hit.passages
    ]


def _text(markdown: str) -> str:
    return "\n".join(map(plain, markdown.split("\n")))
