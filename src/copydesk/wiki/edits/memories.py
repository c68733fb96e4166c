"""Memories: a page each, whose text sits between markers with a checksum.

The checksum tells whether a person has changed the text since, with no need for the ledger.
"""

import itertools
import re
from dataclasses import dataclass
from typing import NamedTuple

from copydesk.ledger.pages import PageRow
from copydesk.prose.escaping import escape_markdown, unescape_markdown
from copydesk.prose.sentences import sentences
from copydesk.prose.words import shorten, slug
from copydesk.records.page_id import is_writable
from copydesk.records.reports import Memory
from copydesk.wiki.pages.inert import inert
from copydesk.wiki.pages.links import link_in
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import Page, checksum, closed, outside_code, same_heading
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.folder import Folder
from copydesk.wiki.store.lookup import summary_of

DEFAULT_KIND = "note"

_BEGIN = re.compile(r"<!-- copydesk:memory ([0-9a-f]{8}) -->\s*")
_END = "<!-- copydesk:memory-end -->"
_COPIED = "copied"  # a key of the frontmatter: the checksum of the text that came from elsewhere


@dataclass(frozen=True)
class NewMemory:
    text: str
    title: str | None
    kind: str
    source: str | None


class MarkedText(NamedTuple):
    begin: int
    end: int
    lines: list[str]
    is_intact: bool


def write_memory(change: Change, given: NewMemory) -> Page:
    """With no title it updates nothing, since two texts can begin alike."""
    lines = as_text(given.text)
    title = given.title or title_for(lines)
    namesakes = _namesakes(change, title, given.kind)
    page = next((page for page in namesakes if _says(page, lines)), None)
    if page is None:
        if given.title and namesakes:
            page = namesakes[0]
            actor, writer = change.commit.actor, signature(page)[0] or ""
            may_replace = actor.startswith("human:") or not writer.startswith("human:")
            _update(change, page, lines, by=actor, may_replace=may_replace)
        else:
            page = _create(change, title, given.kind, lines)
        page.set_meta(generated={"by": change.commit.actor, "at": change.commit.at})
    _add_source(page, given.source)
    return page


def copy_memory(change: Change, given: NewMemory, copy: Page | None, *, by: str, at: str) -> Page:
    """Write a memory from another system under its own signature, or renew its earlier `copy`.

    A namesake is never touched, and a text that was changed here stays above the new one.
    """
    lines = as_text(given.text)
    page = copy or _create(change, given.title or title_for(lines), given.kind, lines)
    if not _says(page, lines):
        old = marked_text(page)
        is_as_copied = bool(old and checksum("\n".join(old.lines)) == page.meta.get(_COPIED))
        _update(change, page, lines, by=by, may_replace=is_as_copied)
    page.set_meta(generated={"by": by, "at": at}, **{_COPIED: checksum("\n".join(lines))})
    _add_source(page, given.source)
    return change.put(page, verbatim=True)  # or it would be dated today


def _create(change: Change, title: str, kind: str, lines: list[str]) -> Page:
    page = change.put(Page.new(_free_id(change, title), title, "memory"))
    page.set_meta(description=description(lines), category=kind)
    page.append(None, between_markers(lines))
    return page


def _add_source(page: Page, source: str | None) -> None:
    listed = page.listed("sources")
    known = [entry.get("resource") for entry in listed if isinstance(entry, dict)]
    if source and source not in known:
        added = {"id": f"origin-{len(listed) + 1}", "resource": source}
        page.set_meta(sources=[*listed, added])


def memory_of(folder: Folder, row: PageRow) -> Memory:
    page = Page(row.id, folder.text(f"{row.id}.md") or "")
    by, at = signature(page)
    return Memory(**summary_of(row).model_dump(), kind=kind_of(page), by=by, at=at)


def text_of(folder: Folder, page_id: str) -> str:
    """What a memory says, on one line, without its title, notes and links."""
    page = Page(page_id, folder.text(f"{page_id}.md") or "")
    ends = [section.start for name in ("Notes", "Links") if (section := page.section(name))]
    body = re.sub(r"(?s)<!--.*?-->", "", "\n".join(page.lines[: min(ends, default=None)]))
    return " ".join(unescape_markdown(re.sub(r"\A\s*# .*", "", body)).split())


def _update(change: Change, page: Page, lines: list[str], *, by: str, may_replace: bool) -> None:
    old = marked_text(page)
    if old and old.is_intact and may_replace:
        if page.meta.get("description") == description(old.lines):
            page.set_meta(description=description(lines))
        page.lines[old.begin : old.end + 1] = between_markers(lines)
        return
    first_section = next((found.start for found in page.sections() if found.level == 2), None)
    added = [f"*Update by {escape_markdown(by)}:*", "", *between_markers(lines)]
    if old:
        page.lines[old.end : old.end + 1] = added
        page.delete(old.begin, old.begin + 1)
    elif first_section:
        page.insert(first_section, added)
    else:
        page.append(None, added)
    change.warnings.append(f"the text of {page.id} is a person's, so it stays above the new text")


def as_text(text: str) -> list[str]:
    """Markdown that shows as it is, and that the wiki takes for no link and no citation."""
    lines = closed(inert(text.strip()))
    for number, line in outside_code(enumerate(lines)):
        if link_in("", line):  # indented code, which `inert` leaves alone
            line = re.sub(r"\\.|(\[)", lambda found: "\\[" if found[1] else found[0], line)
        lines[number] = line.replace("[^s-", "[^s\\-")
    return lines


def between_markers(lines: list[str]) -> list[str]:
    mark = checksum("\n".join(lines))
    return [f"<!-- copydesk:memory {mark} -->", "", *lines, "", _END]


def marked_text(page: Page) -> MarkedText | None:
    rest = [line.rstrip() for line in page.lines]
    for begin, line in enumerate(rest):
        if (found := _BEGIN.fullmatch(line)) and _END in rest[begin:]:
            end = rest.index(_END, begin)
            lines = page.lines[begin + 1 : end]
            return MarkedText(begin, end, lines, checksum("\n".join(lines)) == found[1])
    return None


def _says(page: Page, lines: list[str]) -> bool:
    old = marked_text(page)
    return old is not None and "\n".join(old.lines).strip() == "\n".join(lines).strip()


def _namesakes(change: Change, title: str, kind: str) -> list[Page]:
    listed = change.ledger.pages.listing("memory")
    pages = (change.page(page_id) for page_id, name, _ in listed if same_heading(name, title))
    return [page for page in pages if page and kind_of(page) == kind]


def _free_id(change: Change, title: str) -> str:
    stem = f"memories/{slug(title, 50) or 'memory'}"
    choices = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in choices if is_writable(name) and not change.namesake(name))


def _shown(lines: list[str]) -> list[str]:
    shown = (plain(line.lstrip("# ")) for line in lines if not line.startswith(("```", "~~~")))
    return list(filter(None, shown))


def title_for(lines: list[str]) -> str:
    opening = next(iter(_shown(lines)), "")
    return shorten(next(iter(sentences(opening)), "").rstrip("."), 70) or "Memory"


def description(lines: list[str]) -> str:
    return shorten(" ".join(_shown(lines)), 200)


def kind_of(page: Page) -> str:
    return slug(str(page.meta.get("category") or "")) or DEFAULT_KIND


def signature(page: Page) -> tuple[str | None, str | None]:
    """Who last wrote it, and when."""
    generated = page.meta.get("generated")
    by, at = map((generated if isinstance(generated, dict) else {}).get, ("by", "at"))
    return str(by) if by else None, str(at) if at else None
