"""A page's signed notes and typed links: add them, read them and remove them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.errors import UsageError
from copydesk.ledger.pages import PageRow
from copydesk.prose.escaping import escape_markdown, printable, unescape_markdown
from copydesk.wiki.edits.memories import marked_text
from copydesk.wiki.pages.citations import lines_of
from copydesk.wiki.pages.links import href, links_of, resolve
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.change import Change

DEFAULT_RELATION = "references"
NOTES = "Notes"
LINKS = "Links"
HEADINGS = NOTES, LINKS

_RELATION = re.compile(r"[a-z][a-z0-9_-]{0,29}")
_NOTE = re.compile(r"[-*+] Note by (\w+:.+?): (.+)")
_LISTED_LINK = re.compile(rf"[-*+] {_RELATION.pattern}:: ")


class Note(NamedTuple):
    lines: range
    by: str
    text: str


def check_relation(rel: str) -> None:
    if not _RELATION.fullmatch(rel):
        raise UsageError(f"{rel!r} is no relation; give one lower-case word, such as depends-on")
    if rel == "cites":
        raise UsageError(
            f"only a checked quote cites; use another word, such as {DEFAULT_RELATION}"
        )


def as_relation(word: str) -> str:
    """The nearest relation that `check_relation` lets pass."""
    rel = "-".join(word.lower().split())
    return rel if _RELATION.fullmatch(rel) and rel != "cites" else DEFAULT_RELATION


def add_note(change: Change, page: Page, text: str, *, by: str | None = None) -> None:
    """The signature comes first, so that the text cannot pass for somebody else's."""
    note = f"- {escape_markdown(f'Note by {by or change.commit.actor}: {text}')}"
    if all(line.markdown != note for line in lines_of(page)):
        append_under(page, NOTES, [note])


def add_link(change: Change, page: Page, target: PageRow, rel: str, *, remark: str = "") -> None:
    known = (resolve(change.ledger, link) for link in links_of(page) if link.rel == rel)
    if all(row is None or row.id != target.id for row in known):
        list_link(page, target, rel, remark=remark)


def list_link(page: Page, target: PageRow, rel: str, *, remark: str = "") -> None:
    if page.id == target.id:
        raise UsageError(f"{page.id} cannot be linked to itself")
    link = f"[{escape_markdown(target.title)}]({href(page.id, target.id)})"
    append_under(page, LINKS, [f"- {rel}:: {link} {escape_markdown(remark)}".rstrip()])


def append_under(page: Page, heading: str, lines: list[str]) -> None:
    """A heading of that name within a memory's text is passed over."""
    section = page.section(heading)
    if section and section.level != 2 and marked_text(page):
        page.add_section(heading)
    page.append(heading, lines)


def notes_on(page: Page) -> Iterator[Note]:
    for lines, markdown in _entries(page, NOTES):
        if found := _NOTE.fullmatch(printable(unescape_markdown(markdown))):
            yield Note(lines, found[1], found[2])


def links_on(page: Page) -> Iterator[tuple[range, str]]:
    """The lines of each listed link with their Markdown, even if its target is gone."""
    return (entry for entry in _entries(page, LINKS) if _LISTED_LINK.match(entry[1]))


def remove_lines(page: Page, lines: range) -> None:
    """Remove a note or a link, and its heading if that was the last."""
    heading = page.heading_over(lines.start)
    page.delete(lines.start, lines.stop)
    page.drop_if_empty(heading)


def _entries(page: Page, heading: str) -> Iterator[tuple[range, str]]:
    """What is listed under a heading, but for a source's claims and a memory's own text."""
    marked = marked_text(page)
    for line in lines_of(page):
        is_text = line.citations or (marked and marked.begin < line.start < marked.end)
        if not is_text and page.heading_over(line.start) == heading:
            end = line.end + page.lines_under(line.start, line.end)  # a formatter may wrap it
            yield range(line.start, end), " ".join(" ".join(page.lines[line.start : end]).split())
