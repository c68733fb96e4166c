"""The list of claims on a source's page, written and read back.

A claim in the source's own words only points at them:

    - [§ Hoses](#hoses): “The hoses are inspected every … by the bosun.”[^s-5d0e7a]<!--c-91f2 …-->

Any other gives its text, and its evidence on the line below.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from copydesk.prose.escaping import escape_markdown, unescape_markdown
from copydesk.prose.quotes import wording
from copydesk.prose.sentences import sentences
from copydesk.prose.withdrawn import standing_text
from copydesk.records.edit import Claim
from copydesk.wiki.pages.anchors import anchor_of, fragment_of
from copydesk.wiki.pages.assertions import assertions_in
from copydesk.wiki.pages.citations import (
    POINTER_ROLES,
    Citation,
    Line,
    cited,
    cited_block,
    lines_of,
)
from copydesk.wiki.pages.markup import fingerprint, plain
from copydesk.wiki.pages.page import Page, checksum
from copydesk.wiki.pages.pointers import ELISION, Excerpt, Passage, passage_of, shown

Passages = Sequence[tuple[str, Passage]]  # by locator

_EVIDENCE = re.compile(r"\s+[-*+] ([^“]*?)(?:, word for word|: “(.*)”)\s*")
_POINTER = re.compile(r"“([^“”]*)”")
_STEP_NUMBER = re.compile(r"(?:^(?!1\D)| )\d+[.)] \W{0,2}[^\W\d]")  # a list keeps its first 1
_LONGEST_SHOWN = 200  # characters of a quote


class Said(NamedTuple):
    """One sentence or row of a claim, with the words that bear it out."""

    text: str
    quote: str


class ListedClaim(NamedTuple):
    line: Line
    locator: str
    quote: str
    said: list[Said]


def is_block(claim: Claim) -> bool:
    """As opposed to a single statement."""
    return bool(claim.markdown or claim.section is not None or len(sentences(claim.text)) > 1)


def claim_lines(
    source_id: str, claim: Claim, passages: Passages, roles: Collection[str | None]
) -> list[str]:
    """`roles` are those that it has on topic pages; None is that of a bare line."""
    where = escape_markdown(claim.locator.replace("“", '"')) or "in the text"
    near_first = sorted(passages, key=lambda passage: passage[0] != claim.locator)
    is_tabular = claim.section == "" or {*roles} - {"link"} == {"row"}
    is_quoted = (is_block(claim) or None not in roles) and _is_verbatim(claim)
    if is_tabular or is_quoted or claim.section is not None or {*roles} == {"link"}:
        pointers = [_pointer_to(quote, near_first) for quote in claim.quotes]
        if all(pointers):
            fragment = fragment_of(claim.locator)
            place = f"[{where}]({fragment})" if fragment else where
            quoted = ", ".join(f"“{escape_markdown(pointer or '')}”" for pointer in pointers)
            role = "fields" if is_tabular else "quote"
            found = (_excerpt(pointer or "", claim.locator, passages) for pointer in pointers)
            basis = _basis([excerpt for _, excerpt in filter(None, found)])
            return _listed(
                f"- {place}: {quoted}", Citation(source_id, claim.id, role=role, basis=basis)
            )
    bullet = f"- {escape_markdown(claim.text)}"
    quote = claim.quote
    if is_block(claim):
        lines = _listed(bullet, Citation(source_id, claim.id, role="claim"))
        if len(quote) > _LONGEST_SHOWN or _STEP_NUMBER.search(quote):  # which formatters change
            quote = _pointer_to(quote, near_first) or quote
    else:
        lines = cited(bullet, source_id, claim.id)
    evidence = ", word for word" if claim.quote == claim.text else f": “{escape_markdown(quote)}”"
    return [*lines, f"  - {where}{evidence}"]


def _listed(bullet: str, citation: Citation) -> list[str]:
    mark = checksum(plain(bullet)) if citation.role in POINTER_ROLES else fingerprint(bullet)
    return cited_block(bullet, [replace(citation, checksum=mark)])


def _basis(excerpts: Sequence[Excerpt]) -> str:
    return checksum(" ".join(excerpt.words for excerpt in excerpts))[:6]


def _pointer_to(quote: str, passages: Passages) -> str | None:
    return next(filter(None, (passage.pointer_to(quote) for _, passage in passages)), None)


def _is_verbatim(claim: Claim) -> bool:
    """Whether its words are its quotes', in their order. A table's text repeats its header."""
    quoted = wording(" ".join(claim.quotes)).split()
    said = wording(claim.text).split()
    if "|" in claim.quote:
        return set(said) <= set(quoted)
    remaining = iter(quoted)
    return all(word in remaining for word in said)


def is_evidence(line: str) -> bool:
    return _EVIDENCE.fullmatch(line) is not None


def listed_claims(page: Page, parts: Sequence[tuple[str, str]]) -> Iterator[ListedClaim]:
    """The claims on a source's page, whose full text is `parts`."""
    passages = [(locator, passage_of(text)) for locator, text in parts]
    for line in lines_of(page, generated=True):
        if not (line.citations and line.citations[0].claim_id):
            continue
        if line.role in POINTER_ROLES:
            yield _pointed_at(line, passages)
        elif below := _evidence_below(page, line):
            locator = unescape_markdown(below[1])
            quote = line.text if below[2] is None else unescape_markdown(below[2])
            found = _excerpt(quote, locator, passages) if line.role else None
            if found and (ELISION in quote or wording(found[1].markdown) != wording(quote)):
                quote = _as_quoted(found[1])
            texts = sentences(line.text) if line.role else [line.text]
            yield ListedClaim(line, locator, quote, [Said(text, quote) for text in texts])


def _evidence_below(page: Page, line: Line) -> re.Match[str] | None:
    """A formatter may have wrapped it."""
    below = page.lines[line.end : line.end + max(page.lines_under(line.start, line.end), 1)]
    joined = (" ".join([below[0], *map(str.strip, below[1:n])]) for n in range(1, len(below) + 1))
    return next(filter(None, map(_EVIDENCE.fullmatch, joined)), None)


def _pointed_at(line: Line, passages: Passages) -> ListedClaim:
    locator = line.text.partition(": “")[0]
    pointers = _POINTER.findall(line.text) or [line.text]
    found = list(filter(None, (_excerpt(pointer, locator, passages) for pointer in pointers)))
    if not found or _basis([excerpt for _, excerpt in found]) != line.citations[0].basis:
        quote = ELISION.join(pointers)  # the full text has been changed, which `lint` reports
        return ListedClaim(line, locator, quote, [Said(quote, quote)])
    quote = _as_quoted(found[0][1])
    said = [each for passage, excerpt in found for each in _said_in(passage, excerpt)]
    return ListedClaim(line, locator, quote, said or [Said(quote, quote)])


def _excerpt(pointer: str, locator: str, passages: Passages) -> tuple[Passage, Excerpt] | None:
    anchor = anchor_of(locator)
    for _, passage in sorted(passages, key=lambda passage: anchor_of(passage[0]) != anchor):
        if excerpt := passage.excerpt(pointer):
            return passage, excerpt
    return None


def _as_quoted(excerpt: Excerpt) -> str:
    return " ".join(unescape_markdown(standing_text(excerpt.markdown)).split())


def _said_in(passage: Passage, excerpt: Excerpt) -> list[Said]:
    quoted = f" {wording(shown(excerpt))} "
    near = [
        found
        for found in assertions_in(passage.markdown)
        if found.lines.start < excerpt.lines.stop and excerpt.lines.start < found.lines.stop
    ]
    inside = [found for found in near if found.is_row or f" {wording(found.text)} " in quoted]
    if near and not inside:  # part of a sentence
        return [Said(shown(excerpt), _as_quoted(excerpt))]
    return [
        Said(found.text, " ".join(unescape_markdown(found.markdown).split())) for found in inside
    ]
