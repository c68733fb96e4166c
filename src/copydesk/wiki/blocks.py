"""Apply one WIKI_DIFF block to a page, so that applying it again changes nothing."""

from collections.abc import Iterator
from itertools import pairwise

from copydesk.prose.escaping import unescape_markdown
from copydesk.records.wiki_diff import Block
from copydesk.wiki.citations import lines_of, plain, without_citations
from copydesk.wiki.footnotes import take_footnotes
from copydesk.wiki.page import (
    HEADING,
    LIST_ITEM,
    Page,
    Section,
    closed,
    disarmed,
    outside_code,
    same_heading,
)

_SOURCE_KEYS = ("source_id", "file_hash", "text_hash", "verified", "generated", "sources")


def apply_block(page: Page, block: Block) -> None:
    given = Page(page.id, disarmed(block.body))
    if given.has_bad_frontmatter or not given.meta:  # then a leading "---" is just a rule
        given = Page(page.id, "\n" + disarmed(block.body))
    page.set_meta(**{str(k): v for k, v in given.meta.items() if k not in _SOURCE_KEYS})
    take_footnotes(given)
    lines = _trimmed(closed(given.lines))
    title = lines[0][2:] if lines and lines[0].startswith("# ") else None
    if title and (not block.section or same_heading(title, page.title)):
        lines = _trimmed(lines[1:])  # the page has its title already
    heading = (block.section or "").strip().lstrip("#").strip()
    if block.mode == "retire":
        for line in reversed(lines_of(page)):
            if line.text in map(plain, lines):
                page.delete(line.start, line.end)
    elif block.mode == "replace" and block.action != "append":
        _replace(page, heading, lines)
    else:
        _append(page, heading, lines)


def _trimmed(lines: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _pieces(lines: list[str], deepest: int) -> Iterator[tuple[str, int, list[str]]]:
    """The text under each heading down to a level; first what stands before any heading."""
    found = {
        number: match
        for number, line in outside_code(enumerate(lines))
        if (match := HEADING.fullmatch(line)) and len(match[1]) <= deepest and match[2]
    }
    for start, end in pairwise([-1, *found, len(lines)]):
        match = found.get(start)
        heading, level = (unescape_markdown(match[2]), len(match[1])) if match else ("", 0)
        yield heading, level, _trimmed(lines[start + 1 : end])


def _replace(page: Page, heading: str, lines: list[str]) -> None:
    if not heading and not page.region():
        title = [line for line in page.lines[:1] if line.startswith("# ")]
        _put(page, len(title), len(page.lines), lines)
        return
    target = page.section(heading)
    for name, level, text in _pieces(lines, max(target.level, 2) if target else 2):
        if name or heading:
            section = page.section(name or heading) or page.add_section(name or heading, level or 2)
            _put(
                page,
                section.start + 1,
                section.own_end if section.level == 1 else section.end,
                text,
            )
        elif text:
            _add_missing(page, None, text)


def _put(page: Page, start: int, end: int, lines: list[str]) -> None:
    if _comparable(page.lines[start:end]) != _comparable(lines):
        # A line that comes back unchanged keeps its citations.
        cited = {
            line.markdown: page.lines[line.start]
            for line in lines_of(page)
            if line.end - line.start == 1
        }
        after = [""] if end < len(page.lines) and page.lines[end].strip() else []
        kept = [cited.get(line, line) for line in lines]
        page.lines[start:end] = [*([""] if lines and start else []), *kept, *after]


def _append(page: Page, heading: str, lines: list[str]) -> None:
    trail: list[tuple[str, int]] = [(heading, 2)] if heading else []
    for name, level, text in _pieces(lines, 6):
        if name and heading and same_heading(name, heading):
            trail = [(heading, 2)]
        elif name:
            trail = [*(step for step in trail if step[1] < level), (name, max(level, 2))]
        if text or name or heading:
            _add_missing(page, _section_at(page, trail), text)


def _section_at(page: Page, trail: list[tuple[str, int]]) -> Section | None:
    """The section at the end of a trail of headings, made where it is missing."""
    section = None
    for name, level in trail:
        if section is None:
            section = page.section(name) or page.add_section(name, level)
            continue
        inside = (s for s in page.sections() if section.start < s.start < section.end)
        found = next((s for s in inside if same_heading(s.heading, name)), None)
        section = found or page.add_section(
            name, min(max(level, section.level + 1), 6), section.end
        )
    return section


def _add_missing(page: Page, section: Section | None, lines: list[str]) -> None:
    present = _comparable(page.lines[section.start : section.own_end] if section else page.lines)
    missing = [line for unit in _units(lines) if _comparable(unit) not in present for line in unit]
    if (missing := _trimmed(missing)) and section:
        page.insert(section.own_end, missing)
    elif missing:
        page.append(None, missing)


def _units(lines: list[str]) -> Iterator[list[str]]:
    """List items, table rows, paragraphs and code blocks, each with the blank lines after it."""
    prose = dict(outside_code(enumerate(lines)))
    starts = [
        number
        for number, line in enumerate(lines)
        if number == 0
        or (line[:1].strip() and prose.get(number - 1) == "")
        or (number in prose and line[:1].strip() and LIST_ITEM.match(line))
    ]
    for start, end in pairwise([*starts, len(lines)]):
        yield lines[start:end]


def _comparable(lines: list[str]) -> str:
    filled = (without_citations(line).rstrip() for line in lines if line.strip())
    return "\n" + "".join(f"{line}\n" for line in filled)
