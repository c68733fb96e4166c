"""Turn matching passages into excerpts that say what is current.

What was overruled gives way to what won. What is disputed comes with the other side, the newer
first. What was superseded comes after its successor.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from copydesk.ledger.fulltext import Passage
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.quotes import QuoteFinder, wording
from copydesk.prose.words import count_words, shorten
from copydesk.records.document import DETAILS, TICKET_PATH
from copydesk.records.reports import HitStanding
from copydesk.search.across_wikis import Match, Shelf
from copydesk.search.standing import Doubt, as_a_row
from copydesk.wiki.pages.detached import detached

_TICKET_FIELD = re.compile(r"^- (Status|Resolution|Fix versions): (.+)$", re.MULTILINE)
_TICKET_PARTS = ("Comment", "Description")
_FEWEST_WORDS = 4  # of what is left of a passage around an overruled statement


@dataclass(frozen=True)
class Excerpt:
    shelf: Shelf
    passage: Passage
    markdown: str  # the wiki's own, or a written sentence
    quotes: tuple[str, ...] = ()  # that a written sentence rests on; none where it is copied
    standing: HitStanding | None = None
    status: str | None = None  # of its ticket
    needs_title: bool = False  # it follows another page's heading, and has none of its own

    @property
    def page(self) -> str:
        return self.shelf.prefix + self.passage.page

    @property
    def date(self) -> str | None:
        row = self.shelf.ledger.pages.get(self.passage.page)
        return row.date if row else None

    @property
    def shown(self) -> str:
        return detached(self.markdown)

    @property
    def mark(self) -> str:
        """What a reader must know before relying on it."""
        key = self.passage.title.partition(": ")[0]
        ticket = self.status and f"Ticket {key}, {self.status}"
        standing = self.standing and self.standing.capitalize()
        if standing and self.date:
            standing += f", as of {self.date}"
        return "; ".join(filter(None, [standing, ticket]))

    @property
    def label(self) -> str:
        """Its mark, and the heading that a copied passage needs: "all pages" is not "one page"."""
        heading = "" if self.quotes else self.passage.heading.rpartition(" › ")[2].rstrip(":：")
        heading = shorten(self.passage.title, 40) if self.needs_title else heading
        is_telling = heading and not (self.status and heading.startswith(_TICKET_PARTS))
        said = "; ".join(filter(None, [self.mark, shorten(heading, 70) if is_telling else ""]))
        return f"({escape_markdown(said)})" if said else ""


Group = list[Excerpt]  # shown together or not at all


def groups_of(chosen: Sequence[Match], candidates: Sequence[Match]) -> list[Group]:
    """A group for each of the `chosen`, less what an earlier one says already."""
    groups, said = [], ""
    for match in chosen:
        group = []
        for excerpt in (*_of_successors(match, candidates), *_of_match(match)):
            if (words := f" {wording(excerpt.markdown)} ") not in said:
                group.append(excerpt)
                said += words
        if all(excerpt.standing == "disputed" and excerpt.date for excerpt in group):
            group.sort(key=lambda excerpt: excerpt.date or "", reverse=True)
        groups += [group] if group else []
    return groups


def _of_successors(match: Match, candidates: Sequence[Match]) -> Iterator[Excerpt]:
    for page in match.successors:
        found = (m for m in candidates if m.shelf is match.shelf and m.passage.page == page)
        if successor := next(found, None):
            yield from _of_match(successor)
        elif passages := match.shelf.ledger.fulltext.passages_of(page):
            yield _excerpt(match.shelf, max(passages[:5], key=lambda p: len(p.text)))


def _of_match(match: Match) -> Iterator[Excerpt]:
    shelf, passage = match.shelf, match.passage
    doubts = shelf.search.standings().within(passage.page, passage.text)
    parts = [passage.markdown or passage.text]
    for doubt in doubts:
        if doubt.standing == "overruled":
            yield from _other_side(shelf, doubt)
            parts = [rest for part in parts for rest in _without(part, doubt.words)]
    yield from (_excerpt(shelf, passage, part) for part in parts)
    if disputes := [doubt for doubt in doubts if doubt.standing == "disputed"]:
        asked_about = max(disputes, key=lambda doubt: len(doubt.stems & match.rarity.keys()))
        yield from _other_side(shelf, asked_about)


def _excerpt(shelf: Shelf, passage: Passage, markdown: str = "") -> Excerpt:
    shown = markdown or passage.markdown or passage.text
    standing = shelf.search.standings().of(passage.page, shown if markdown else passage.text)
    return Excerpt(shelf, passage, shown, standing=standing, status=_status(shelf, passage.page))


def _other_side(shelf: Shelf, doubt: Doubt) -> Iterator[Excerpt]:
    """The statement that won, or that disputes it, from the passage that has it."""
    if doubt.other is None:
        return
    page, statement = doubt.other
    for passage in shelf.ledger.fulltext.passages_of(page):
        finder = QuoteFinder([("", passage.markdown or passage.text)])
        if quote := finder.find(statement) or finder.find(as_a_row(statement)):
            excerpt = _excerpt(shelf, passage, "" if "|" in quote.text else quote.text)
            break
    else:  # it is a model's wording, or it spans two passages
        if (row := shelf.ledger.pages.get(page)) is None:
            return
        passage = Passage(page, row.category, row.title, "start", statement)
        excerpt = _excerpt(shelf, passage, escape_markdown(statement))
    if doubt.standing == "disputed":
        yield replace(excerpt, standing="disputed")
    elif excerpt.standing != "overruled":  # the winner may have lost since
        yield excerpt


def _without(markdown: str, words: str) -> list[str]:
    """What stands before and after these words. A table only loses the row."""
    span = QuoteFinder([("", markdown)]).span(words)
    if span is None:
        return [markdown]
    start, end = span
    before, after = markdown[:start], markdown[end:]
    if before.rpartition("\n")[2].startswith("|"):
        lines = [*before.split("\n")[:-1], *after.split("\n")[1:]]
        return ["\n".join(lines)] if sum(x.startswith("|") for x in lines) > 2 else []
    parts = (re.sub(r"(?:^|\n)[-*\d.\s]*$", "", before).strip(), after.lstrip("*_` \n"))
    return [part for part in parts if count_words(part) >= _FEWEST_WORDS]


def _status(shelf: Shelf, page: str) -> str | None:
    row = shelf.ledger.pages.get(page)
    if row is None or TICKET_PATH not in (row.resource or ""):
        return None
    passages = shelf.ledger.fulltext.passages_of(page)
    head = "\n".join(p.text for p in passages if p.locator in ("summary", DETAILS))
    fields = dict(_TICKET_FIELD.findall(head))
    status = ": ".join(dict.fromkeys(fields[k] for k in ("Status", "Resolution") if k in fields))
    if fields.get("Resolution") in ("Fixed", "Done") and "Fix versions" in fields:
        status += f" in {fields['Fix versions']}"
    return status or None
