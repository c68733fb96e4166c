"""Search results that lead to the very passage."""

import re
from typing import NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from copydesk.desk.views.markdown import anchor
from copydesk.desk.views.wiki_page import PASSAGE, page_url
from copydesk.prose.words import terms
from copydesk.records.reports import Hit
from copydesk.workspace import Workspace

_HITS, _HIT_TOKENS = 20, 80
_EMBEDDED_PER_SEARCH = 100  # passages, so that a search after a large pull is not kept waiting


class Result(NamedTuple):
    hit: Hit
    url: str
    snippet: Markup


def search_results(
    workspace: Workspace, question: str, category: str | None
) -> tuple[list[Result], list[str]]:
    """The results, and any warnings."""
    with workspace.searching(_EMBEDDED_PER_SEARCH) as (job, search):
        hits = search.hits(question, _HITS, category, _HITS * _HIT_TOKENS, job.layout.root)
        warnings = job.run.outcome.warnings
    return [Result(hit, _url(hit, question), _emphasised(hit, question)) for hit in hits], warnings


def passage_url(page: str, locator: str, words: str, question: str) -> str:
    """With `words`, the address highlights them in a source's full text."""
    if words:
        query = urlencode({"words": words, "at": locator, "q": question})
        return f"{page_url(page)}?{query}#{PASSAGE}"
    return page_url(page) + (f"#{anchor(locator)}" if locator.startswith("§") else "")


def _url(hit: Hit, question: str) -> str:
    # A word beside an ellipsis may be half of one.
    words = " ".join(word for word in hit.snippet.split() if "…" not in word)
    return passage_url(hit.id, hit.locator, words if hit.source_uri else "", question)


def _emphasised(hit: Hit, question: str) -> Markup:
    asked = set(terms(question))
    tidy = re.sub(r"(?:^| )- |(?: ?\|)+ ?", " · ", hit.snippet).strip(" ·")  # bullets and cells
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if asked.intersection(terms(piece)) else piece
        for piece in re.split(r"(\w{1,40})", tidy)
    )
