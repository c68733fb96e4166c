"""Where on a topic page each block goes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import get_args

from copydesk.prose.escaping import escape_markdown
from copydesk.records.edit import Role
from copydesk.wiki.pages.citations import (
    NOTICE,
    PROSE_ROLES,
    TABLE_RULE,
    Citation,
    Line,
    add_citations,
    cited_block,
    lines_citing,
    lines_of,
    lines_saying,
    lines_within,
    without_citations,
)
from copydesk.wiki.pages.markup import fingerprint, is_one_paragraph, plain
from copydesk.wiki.pages.page import (
    HEADING,
    LIST_ITEM,
    Page,
    Section,
    closed,
    disarmed,
    outside_code,
    same_heading,
)
from copydesk.wiki.pages.removal import clear_up, header_mark

OVERVIEW = "Overview"
_CLOSING_SECTIONS = (
    "decisions",
    "known issues",
    "changes",
    "other reports",
    "other requests",
    "housekeeping",
    "see also",
)
_MORE = "More in the source"
_WORDS_THAT_STAND_ALONE = 6


@dataclass(frozen=True)
class Block:
    markdown: str
    role: Role
    section: str
    subsection: str | None
    citation: Citation


def as_block(markdown: str) -> str:
    """Markdown that a reviewer may have typed, kept from leaving its place or passing for ours."""
    lines = closed(disarmed(markdown).strip("\n").rstrip().split("\n"))
    for number, line in list(outside_code(enumerate(lines))):
        if heading := HEADING.fullmatch(line):
            line = f"{'#' * max(len(heading[1]), 4)} {heading[2]}"
        lines[number] = NOTICE.sub("", without_citations(line))
    return "\n".join(lines)


def place_block(page: Page, block: Block, order: Mapping[str, int]) -> None:
    """Set a block, or only its citation where the page says the same.

    `order` ranks its source's claims. Setting it again changes nothing.
    """
    block, head = _well_formed(block)
    if _is_set(page, block):
        return
    citation = replace(
        block.citation,
        checksum=fingerprint(block.markdown),
        role=block.role,
        basis=header_mark(head[0]) if head else None,
        passage=block.citation.passage if block.role in PROSE_ROLES else None,
    )
    if twin := _twin(page, block):
        add_citations(page, twin, [citation])
    else:
        _set(page, block, head, cited_block(block.markdown, [citation]), order)


def move_block(origin: Page, line: Line, target: Page) -> None:
    """Set a block of one page on another just as it stands, with any notes under it."""
    section, subsection, *_ = [*origin.headings_over(line.start), None, None]
    role: Role = next((role for role in get_args(Role) if role == line.role), "passage")
    block = Block(line.markdown, role, section or "Notes", subsection, line.citations[0])
    lines = origin.lines[line.start : line.end + origin.lines_under(line.start, line.end)]
    is_as_set = line.is_ours and len(lines) == line.end - line.start
    if is_as_set and _is_set(target, block):
        return
    if is_as_set and (twin := _twin(target, block)):
        add_citations(target, twin, line.citations)
        return
    head = head_over(origin, line.start) if role == "row" else []
    _set(target, block, head, lines, order={})


def head_over(page: Page, row: int) -> list[str]:
    above = takewhile(lambda number: "|" in page.lines[number], range(row - 1, 0, -1))
    rule = next((number for number in above if TABLE_RULE.fullmatch(page.lines[number])), None)
    return page.lines[rule - 1 : rule + 1] if rule else []


def _set(
    page: Page, block: Block, head: list[str], lines: list[str], order: Mapping[str, int]
) -> None:
    if block.role == "row" and head:
        _place_row(page, block, head, lines)
    elif block.role == "link":
        _place_link(page, block, lines)
    elif block.role == "lead" and lead_of(page) is None:
        _place_lead(page, lines)
    else:
        if block.role == "lead":
            block = replace(block, section=OVERVIEW, subsection=None)
        _place_passage(page, block, lines, order)


def lead_of(page: Page) -> Line | None:
    below = next(
        (section.start for section in page.sections() if section.level > 1), len(page.lines)
    )
    return next((line for line in lines_within(page, 0, below) if line.role == "lead"), None)


def promote_lead(page: Page) -> None:
    """Where the lead has left, one that waits under "Overview" takes its place."""
    waiting = (line for line in lines_of(page) if line.role == "lead" and line.is_ours)
    line = next((line for line in waiting if page.headings_over(line.start) == [OVERVIEW]), None)
    if line and lead_of(page) is None and not page.lines_under(line.start, line.end):
        lines = page.lines[line.start : line.end]
        page.delete(line.start, line.end)
        _place_lead(page, lines)
        clear_up(page, [OVERVIEW])


def _place_lead(page: Page, lines: list[str]) -> None:
    title = next(iter(page.sections()), None)
    page.insert(title.start + 1 if title and title.level == 1 else 0, lines)


def section_for(page: Page, heading: str) -> Section:
    """The section of that name, which is made in its place if the page has none."""
    named = (s for s in page.sections() if s.level == 2 and same_heading(s.heading, heading))
    if section := next(named, None):
        return section
    later = (s for s in page.sections() if s.level == 2 and _rank(s.heading) > _rank(heading))
    return page.add_section(heading, at=next((section.start for section in later), None))


def _rank(heading: str) -> int:
    name = heading.casefold()
    if name in _CLOSING_SECTIONS:
        return 1 + _CLOSING_SECTIONS.index(name)
    return -1 if name == OVERVIEW.casefold() else 0


def _well_formed(block: Block) -> tuple[Block, list[str]]:
    """With a row apart from its table's head. One that was reshaped is a passage."""
    lines = [line.strip() for line in block.markdown.split("\n")]
    if block.role == "row" and len(lines) == 3 and TABLE_RULE.fullmatch(lines[1]):
        header, rule, row = map(_between_pipes, lines)
        return replace(block, markdown=row), [header, rule]
    if block.role == "link" and len(lines) == 1:
        bullet = LIST_ITEM.match(lines[0])
        return replace(block, markdown=f"- {lines[0][bullet.end() if bullet else 0 :]}"), []
    return block if block.role in PROSE_ROLES else replace(block, role="passage"), []


def _between_pipes(row: str) -> str:
    opening = "" if row.startswith("|") else "| "
    closing = "" if re.search(r"(?<!\\)\|$", row) else " |"
    return f"{opening}{row}{closing}"


def _is_set(page: Page, block: Block) -> bool:
    """One claim may back a row or a link in each of several sections."""
    return any(
        block.role in PROSE_ROLES or _stands_under(page, line, block.section)
        for line in lines_citing(page, block.citation.claim_id or "")
        if line.role == block.role
    )


def _stands_under(page: Page, line: Line, section: str) -> bool:
    return same_heading(next(iter(page.headings_over(line.start)), ""), section)


def _twin(page: Page, block: Block) -> Line | None:
    """Another source's block that says all of this one, under a heading that limits it alike."""
    mark, text = fingerprint(block.markdown), plain(block.markdown)
    is_paragraph = block.role in PROSE_ROLES and is_one_paragraph(block.markdown)
    stands_alone = is_paragraph and len(text.split()) >= _WORDS_THAT_STAND_ALONE
    roles = (*PROSE_ROLES, None) if block.role == "passage" else (block.role,)
    marked = lines_of(page) if f" {mark} " in page.text else []
    same = [n for n in marked if n.role and n.citations[0].checksum == mark and n.is_ours]
    for line in chain(same, lines_saying(page, text) if stands_alone else []):
        if line.role not in roles:
            continue
        if any(citation.source_id == block.citation.source_id for citation in line.citations):
            continue
        subsection = "".join(page.headings_over(line.start)[1:2])
        if block.role == "lead" or (
            same_heading(subsection, block.subsection or "")
            and (stands_alone or _stands_under(page, line, block.section))
        ):
            return line
    return None


def _subsections(page: Page, section: Section) -> list[Section]:
    return [s for s in page.sections() if s.level == 3 and section.start < s.start < section.end]


def _subsection_for(page: Page, section: Section, heading: str | None) -> Section:
    if heading is None:
        return section
    named = (s for s in _subsections(page, section) if same_heading(s.heading, heading))
    return next(named, None) or page.add_section(heading, level=3, at=section.end)


def _own_end(page: Page, section: Section) -> int:
    """Where its first subsection starts. A deeper heading is part of a block."""
    return next((found.start for found in _subsections(page, section)), section.end)


def _place_row(page: Page, block: Block, head: list[str], row: list[str]) -> None:
    section = _subsection_for(page, section_for(page, block.section), block.subsection)
    end = _own_end(page, section)
    rules = (n for n in range(section.start + 1, end) if TABLE_RULE.fullmatch(page.lines[n]))
    passages = [line for line in lines_within(page, section.start, end) if line.role in PROSE_ROLES]
    for rule in rules:
        is_in_passage = any(line.start <= rule < line.end for line in passages)
        if not is_in_passage and header_mark(page.lines[rule - 1]) == header_mark(head[0]):
            at = rule + 1
            while at < end and "|" in page.lines[at]:
                at += 1
            page.lines[at:at] = row
            return
    page.insert(end, [*head, *row], apart=True)


def _place_link(page: Page, block: Block, bullet: list[str]) -> None:
    section = section_for(page, block.section)
    inside = lines_within(page, section.start, section.end)
    has_passages = any(line.role in PROSE_ROLES for line in inside)
    section = _subsection_for(page, section, block.subsection or (_MORE if has_passages else None))
    page.insert(_own_end(page, section), bullet)


def _place_passage(page: Page, block: Block, lines: list[str], order: Mapping[str, int]) -> None:
    section = section_for(page, block.section)
    subsections = _subsections(page, section)
    earlier, later = _neighbours(page, section, block.citation, order)

    def around(line: Line) -> Section | None:
        return next((found for found in subsections if found.start < line.start < found.end), None)

    def is_beside(line: Line) -> bool:
        found = around(line)
        return same_heading(found.heading if found else "", block.subsection or "")

    def end_of_passages(start: int, end: int) -> int:
        """Links come last."""
        links = (n.start for n in _from_first(page, " link-->", start, end) if n.role == "link")
        return next(links, end)

    namesakes = (s for s in subsections if same_heading(s.heading, block.subsection or ""))
    own = {around(line) for line in (*earlier, *later)}
    if earlier and is_beside(earlier[-1]):
        at = earlier[-1].end + page.lines_under(earlier[-1].start, earlier[-1].end)
    elif later and is_beside(later[0]):
        at = later[0].start
    elif block.subsection is None:
        at = end_of_passages(section.start, _own_end(page, section))
    elif shared := next((found for found in namesakes if found not in own), None):
        at = end_of_passages(shared.start, shared.end)
    else:
        lines = [f"### {escape_markdown(block.subsection)}", "", *lines]
        following = [found.start for found in map(around, later) if found]
        if earlier and (above := around(earlier[-1])):
            at = above.end
        else:
            of_links = (s.start for s in subsections if _holds_only_links(page, s))
            at = following[0] if following else next(of_links, section.end)
    page.insert(at, lines, apart=True)


def _neighbours(
    page: Page, section: Section, citation: Citation, order: Mapping[str, int]
) -> tuple[list[Line], list[Line]]:
    """The passages of the same source in the section: those that it has before, and after."""
    rank = order.get(citation.claim_id or "", len(order))
    earlier: list[Line] = []
    later: list[Line] = []
    for line in _from_first(page, f"[^{citation.source_id}]", section.start, section.end):
        if line.role in PROSE_ROLES and line.citations[0].source_id == citation.source_id:
            is_later = order.get(line.citations[0].claim_id or "", -1) > rank
            (later if is_later else earlier).append(line)
    return earlier, later


def _from_first(page: Page, mark: str, start: int, end: int) -> list[Line]:
    """A section's lines from the first block with this mark on. A long one is slow to read."""
    first = next((number for number in range(start, end) if mark in page.lines[number]), None)
    if first is None:
        return []
    cited = (
        number
        for number, line in reversed(page.prose())
        if start < number < first and "[^s-" in line
    )
    return lines_within(page, next(cited, start - 1) + 1, end)


def _holds_only_links(page: Page, section: Section) -> bool:
    return {line.role for line in lines_within(page, section.start, section.end)} == {"link"}
