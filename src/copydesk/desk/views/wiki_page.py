"""A wiki page as the desk shows it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from copydesk.desk.views.markdown import Mark, Target, render_page, render_source
from copydesk.desk.views.page_history import author_of, steps_of
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.prose.words import shorten, terms
from copydesk.records.page_id import is_archived
from copydesk.records.reports import Relation
from copydesk.wiki.pages.description import is_stock
from copydesk.wiki.pages.links import link_in, resolve
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import Page, same_heading
from copydesk.wiki.pages.source_page import evidence_on, source_parts
from copydesk.wiki.store.lookup import relations_of

PASSAGE = "passage"  # the id of the highlighted quote

_EDGE_NAMES = {
    ("cites", "in"): "Cited by",
    ("links", "out"): "Links to",
    ("links", "in"): "Linked from",
    ("embeds", "in"): "Embedded in",
    ("contradicts", "in"): "Contradicted by",
    ("supersedes", "in"): "Superseded by",
}


def page_url(page: str, view: str = "page") -> str:
    return f"/wiki/{view}/{quote(page)}"


@dataclass(frozen=True)
class Shown:
    body: Markup
    full_text: Markup
    quote: Mark | None  # the one that was asked for, if the page has its claim

    @property
    def is_highlighted(self) -> bool:
        return f'<mark id="{PASSAGE}"' in self.full_text


class _Places:
    def __init__(self, ledger: Ledger, origin: str) -> None:
        self._ledger, self._origin = ledger, origin

    def page(self, destination: str, *, is_wikilink: bool) -> Target | None:
        link = link_in(
            self._origin, f"[[{destination}]]" if is_wikilink else f"[](<{destination}>)"
        )
        if link is None:
            return None
        pages = self._ledger.pages
        if row := resolve(self._ledger, link) or pages.get(pages.redirect_of(link.target) or ""):
            return Target(page_url(row.id), row.title)
        return Target("/wiki", "All pages") if link.name == "index" else None

    def passage(self, source_id: str, claim_id: str | None) -> Target | None:
        row = self._ledger.pages.of_source(source_id)
        if row is None:
            return None
        said = self._ledger.fulltext.statements_of(claim_id)
        found = next((s for s in said if s.page == row.id and s.quote), None)
        if found is None:
            return Target(page_url(row.id), row.title)
        hint = f"{row.title}, {found.locator}: “{shorten(found.quote or '', 300)}”"
        return Target(f"{page_url(row.id)}?claim={claim_id}#{PASSAGE}", hint)


def shown(
    ledger: Ledger, page: Page, claim_id: str = "", words: Mark | None = None, question: str = ""
) -> Shown:
    """With the quote of a claim highlighted, or else the `words` that a `question` found."""
    evidence = evidence_on(page).get(claim_id) if claim_id else None
    mark = Mark(PASSAGE, *evidence) if evidence else words
    body = render_page(_own_text(page), _Places(ledger, page.id))
    parts = list(source_parts(page))
    found = Shown(body, render_source(parts, [mark] if mark else []), mark)
    if words and not evidence and (not found.is_highlighted or "|" in words.quote):
        closest = _closest_line(parts, words.quote, question)
        return Shown(body, render_source(parts, [closest]), closest) if closest else found
    return found


def _closest_line(parts: list[tuple[str, str]], snippet: str, question: str) -> Mark | None:
    """The line or table row that a hit stands for, as a snippet may reword it or hold several."""
    found = set(terms(snippet))
    asked = found.intersection(terms(question))

    def closeness(mark: Mark) -> tuple[int, int]:
        said = set(terms(mark.quote))
        return len(said & asked), len(said & found)

    lines = (Mark(PASSAGE, line, locator) for locator, text in parts for line in text.split("\n"))
    best = max(lines, key=closeness, default=None)
    return best if best and any(closeness(best)) else None


def _own_text(page: Page) -> str:
    """The title and a source's full text have places of their own in the template."""
    lines = list(page.lines)
    if region := page.region():
        before = [n for n in range(region.begin, region.source_text) if lines[n].strip()]
        start = before[-1] if before and lines[before[-1]] == "## Full text" else region.source_text
        lines[start : region.end] = [""] * (region.end - start)
    for number, line in page.prose(generated=True):
        if line.startswith("# ") and same_heading(plain(line[2:]), page.title):
            lines[number] = ""
            break
    return "\n".join(lines)


def blurb(ledger: Ledger, row: PageRow) -> str:
    """Where a description only repeats the title or the headings, the first statement says more."""
    if not is_stock(row.description, row.title):
        return row.description
    statements = ledger.fulltext.statements_on(row.id)
    opening = [found for found in statements if (found.section,) == row.sections[:1]]
    return next((shorten(found.text, 200) for found in opening or statements), "")


def edges(ledger: Ledger, row: PageRow, *, archive: bool) -> dict[str, list[Relation]]:
    """By a heading for each kind and direction."""
    grouped: dict[str, list[Relation]] = {}
    for found in sorted(relations_of(ledger, row), key=lambda r: (r.rel, r.title.casefold())):
        if is_archived(found.id) and not archive:
            continue
        typed = found.rel.capitalize() + (" this page" if found.direction == "in" else "")
        grouped.setdefault(_EDGE_NAMES.get((found.rel, found.direction), typed), []).append(found)
    return grouped


def provenance(ledger: Ledger, folder: Path, row: PageRow, page: Page) -> dict[str, Any]:
    records = ledger.history.audit(row.source_id, None) if row.source_id else []
    steps = steps_of(ledger, row.id)
    verified = (str(v.get("by")) for v in page.listed("verified") if isinstance(v, dict))
    return {
        "decision": next(
            (r for r in records if r.action in ("admit", "archive") and not r.undone), None
        ),
        "last_change": author_of(ledger, folder, steps[0]) if steps else None,
        "revision_count": len(steps),
        "verified_by": list(dict.fromkeys(verified)),
        "tags": [str(tag) for tag in page.listed("tags") if isinstance(tag, str | int)],
    }
