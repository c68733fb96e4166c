"""The layout of a source's page: briefing, record, claims, then the full text."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import groupby

from copydesk.prose.escaping import escape_markdown, printable, unescape_markdown
from copydesk.records.document import Document, Segment
from copydesk.records.edit import Claim
from copydesk.wiki.pages.anchors import anchor_of, fragment_of, heading_for
from copydesk.wiki.pages.footnotes import IN_FULL
from copydesk.wiki.pages.inert import inert
from copydesk.wiki.pages.markup import ends_in_paragraph, plain
from copydesk.wiki.pages.page import HEADING, SOURCE_TEXT, Page
from copydesk.wiki.pages.pointers import passage_of
from copydesk.wiki.pages.source_claims import ListedClaim, claim_lines, listed_claims

_LOCATOR = re.compile(r'<!-- at: (.*) -->(?:<a id="[^"]*"></a>)?\s*')
_RECORD_ORDER = ("", "symptom", "cause", "workaround", "fix")


def render_source(
    source_id: str,
    title: str,
    briefing: str,
    claims: Sequence[Claim],
    document: Document,
    *,
    roles: Mapping[str, Collection[str | None]] | None = None,
    set_links: Callable[[str], str] = str,
) -> list[str]:
    """The lines between the page's begin and end markers.

    `roles` are those of each claim on topic pages, and `set_links` is for a record's links.
    """
    texts = [(segment.locator, inert(segment.text)) for segment in document.segments]
    lines = ["", f"# {escape_markdown(title)}", ""]
    record = list(_record(claims, set_links))
    if briefing.strip() and record[:1] != [escape_markdown(briefing)]:  # a ticket's opens with it
        lines += [escape_markdown(briefing), ""]
    lines += record
    if claims:
        lines += ["## Claims", ""]
        passages = [(locator, passage_of("\n".join(text).strip())) for locator, text in texts]
        for claim in claims:
            lines += claim_lines(source_id, claim, passages, roles[claim.id] if roles else [None])
        lines += ["", f"[^{source_id}]: {escape_markdown(title)}, {IN_FULL}", ""]
    lines += ["## Full text", "", SOURCE_TEXT]
    for locator, text in texts:
        lines += ["", *_signpost(locator, text), "", *text]
    return [*lines, ""]


def _record(claims: Sequence[Claim], set_links: Callable[[str], str]) -> Iterator[str]:
    """What a ticket or a decision record comes to, under its headings."""
    recorded = [claim for claim in claims if claim.section is not None]
    names = [*_RECORD_ORDER, *((claim.section or "").casefold() for claim in recorded)]
    recorded.sort(key=lambda claim: names.index((claim.section or "").casefold()))
    for heading, group in groupby(recorded, key=lambda claim: claim.section):
        yield from [f"## {escape_markdown(heading)}", ""] if heading else []
        for claim in group:
            written = (claim.markdown or escape_markdown(claim.text)).strip("\n").rstrip()
            markdown = set_links("\n".join(inert(written, keep_wiki_links=True)))
            if heading and (fragment := fragment_of(claim.locator)):
                markdown += (" " if ends_in_paragraph(markdown) else "\n\n") + f"[§]({fragment})"
            yield from [*markdown.split("\n"), ""]


def _signpost(locator: str, text: list[str]) -> list[str]:
    """What names a passage, and what links to it land on."""
    anchor = anchor_of(locator)
    element = f'<a id="{anchor}"></a>' if anchor else ""
    marker = f"<!-- at: {_as_marked(locator)} -->{element}"
    own = HEADING.fullmatch(text[0])
    if not anchor or (own and anchor_of(plain(own[2])) == anchor):
        return [marker]
    return [f"###### {escape_markdown(heading_for(locator))}", "", marker]


def _as_marked(locator: str) -> str:
    return printable(" ".join(locator.split())).replace(">", "›").replace("<", "‹")


def claims_on(page: Page) -> list[ListedClaim]:
    return page.derived("claims", lambda: list(listed_claims(page, source_parts(page))))


def evidence_on(page: Page) -> dict[str, tuple[str, str]]:
    """The quote and the locator of each claim on a source's page, by the claim's id."""
    return {c.line.citations[0].claim_id or "": (c.quote, c.locator) for c in claims_on(page)}


def full_text(page: Page) -> list[Segment]:
    return [Segment(locator=at, text=unescape_markdown(text)) for at, text in source_parts(page)]


def source_parts(page: Page) -> list[tuple[str, str]]:
    """The full text by locator, as the Markdown that stands on the page."""
    region = page.region()
    parts: list[tuple[str, list[str]]] = [("start", [])]
    for line in page.lines[region.source_text + 1 : region.end] if region else []:
        if located := _LOCATOR.fullmatch(line):
            above = parts[-1][1]
            if len(above) > 1 and _is_signpost(above[-2], located[1]):
                del above[-2:]
            parts.append((located[1], []))
        else:
            parts[-1][1].append(line)
    texts = ((locator, "\n".join(lines).strip()) for locator, lines in parts)
    return [(locator, text) for locator, text in texts if text]


def _is_signpost(line: str, locator: str) -> bool:
    return line.startswith("###### ") and anchor_of(line[7:]) == anchor_of(locator)
