"""Keep a page's footnotes and its `sources` in step with its citations."""

import re
from typing import Any

from copydesk.ledger.ledger import Ledger
from copydesk.prose.escaping import escape_markdown
from copydesk.wiki.pages.anchors import fragment_of
from copydesk.wiki.pages.citations import lines_of
from copydesk.wiki.pages.headings import drop_headings_of
from copydesk.wiki.pages.links import href, relative_path
from copydesk.wiki.pages.page import FOOTNOTE, Page, checksum

OUR_FOOTNOTE = re.compile(r"\[\^(s-[0-9a-f]+)\]: ?(.*?)(?:<!--([0-9a-f]{8})-->)?\s*")
_CHECKSUM = re.compile(r"<!--[0-9a-f]{8}-->")
_LINK_TO_PAGE = re.compile(r"\[((?:\\.|[^\[\]\\])*)\]\((?!https?:)([^()#]*\.md)[^()]*\)")
IN_FULL = "in full below."  # ends the footnote of a source's own page
_MOST_LOCATORS = 4


def footnoted_sources(page: Page) -> set[str]:
    return {found[1] for _, line in page.prose() if (found := OUR_FOOTNOTE.fullmatch(line))}


def take_footnotes(page: Page) -> dict[str, str]:
    """Remove the footnotes that copydesk writes, and return them by source."""
    taken = {}
    for number, line in reversed(page.prose()):
        if found := OUR_FOOTNOTE.fullmatch(line):
            taken[found[1]] = line
            page.delete(number, number + 1)
    return taken


def write_footnotes(page: Page, ledger: Ledger | None) -> None:
    """With no ledger, only drop those that nothing cites any more."""
    claims: dict[str, list[str | None]] = {}
    for line in lines_of(page):
        for citation in line.citations:
            # A block links to its own passage.
            claims.setdefault(citation.source_id, []).append(
                None if line.role else citation.claim_id
            )
    own = page.source_id
    claims.pop(own or "", None)
    written = take_footnotes(page)
    listed = {_our_id(entry): entry for entry in page.listed("sources")}
    sources = [entry for entry in page.listed("sources") if _our_id(entry) in (None, own)]
    footnotes = []
    for source_id, claim_ids in claims.items():
        footnote, entry = written.get(source_id), listed.get(source_id)
        if ledger and (cited := ledger.pages.of_source(source_id)):
            resource = relative_path(page.id, cited.id)
            entry = (entry or {}) | {"id": source_id, "resource": resource, "title": cited.title}
            if not _is_edited(footnote):
                link = f"[{escape_markdown(cited.title)}]({href(page.id, cited.id)})"
                where = ledger.fulltext.locators(claim_ids)[:_MOST_LOCATORS]
                places = (_link_to_passage(page, cited.id, locator) for locator in where if locator)
                note = ", ".join([link, *map(escape_markdown, filter(None, [cited.date])), *places])
                footnote = f"[^{source_id}]: {note}<!--{checksum(note)}-->"
        footnotes += [footnote] if footnote else []
        sources += [entry] if entry else []
    if ledger:
        for source_id in sorted({*written, *filter(None, listed)} - claims.keys()):
            drop_headings_of(page, ledger, source_id)
        keep_remarks(page, ledger, {s: text for s, text in written.items() if s not in claims})
    if footnotes:
        follows_footnote = page.lines and FOOTNOTE.match(page.lines[-1])
        page.lines += footnotes if follows_footnote else ["", *footnotes]
    if sources != page.listed("sources"):
        page.set_meta(sources=sources or None)


def keep_remarks(page: Page, ledger: Ledger, leaving: dict[str, str]) -> None:
    """Put under "Notes" what a person typed into these footnotes, given by source."""
    listed = {_our_id(entry): entry for entry in page.listed("sources")}
    for source_id, footnote in leaving.items():
        if _is_edited(footnote):
            title = listed[source_id].get("title") if source_id in listed else None
            if remark := _remark_in(footnote, [str(title or ""), *_told_of(ledger, source_id)]):
                page.append("Notes", [remark])


def _link_to_passage(page: Page, source_page: str, locator: str) -> str:
    label, fragment = escape_markdown(locator), fragment_of(locator)
    return f"[{label}]({href(page.id, source_page)}{fragment})" if fragment else label


def _our_id(entry: Any) -> str | None:
    named = str(entry.get("id")) if isinstance(entry, dict) else ""
    return named if re.fullmatch(r"s-[0-9a-f]+", named) else None


def _told_of(ledger: Ledger, source_id: str) -> list[str]:
    """All that a footnote of ours can say of a source."""
    source = ledger.pages.of_source(source_id)
    locators = [found.locator for found in ledger.fulltext.statements_from(source_id)]
    named = [source.title, source.date] if source else []
    return [words for words in (*named, *locators, IN_FULL) if words]


def _remark_in(footnote: str, ours: list[str]) -> str:
    """What a person typed into a footnote of ours, before its checksum or after it."""
    text = _CHECKSUM.sub(" ", footnote.partition(":")[2])
    if to_source := _LINK_TO_PAGE.search(text):
        text = _LINK_TO_PAGE.sub(lambda m: m[1] if m[2] == to_source[2] else m[0], text)
    for words in sorted(filter(None, ours), key=len, reverse=True):
        however_escaped = "".join(rf"\\?{re.escape(character)}" for character in words)
        text = re.sub(rf"(?:, *)?(?<!\w){however_escaped}(?!\w)", "", text, count=1)
    remark = " ".join(text.split()).lstrip(",;:-#> ")
    return remark if any(map(str.isalnum, remark)) else ""


def _is_edited(footnote: str | None) -> bool:
    found = OUR_FOOTNOTE.fullmatch(footnote or "")
    return found is not None and found[3] != checksum(found[2])
