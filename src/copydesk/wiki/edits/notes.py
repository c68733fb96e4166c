"""Add a signed note, or a typed link, to a page."""

import re

from copydesk.errors import UsageError
from copydesk.ledger.pages import PageRow
from copydesk.prose.escaping import escape_markdown
from copydesk.wiki.pages.citations import lines_of
from copydesk.wiki.pages.links import href, links_of, resolve
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.change import Change

DEFAULT_RELATION = "references"

_RELATION = re.compile(r"[a-z][a-z0-9_-]{0,29}")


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
        page.append("Notes", [note])


def add_link(change: Change, page: Page, target: PageRow, rel: str, *, remark: str = "") -> None:
    if page.id == target.id:
        raise UsageError(f"{page.id} cannot be linked to itself")
    known = (resolve(change.ledger, link) for link in links_of(page) if link.rel == rel)
    if all(row is None or row.id != target.id for row in known):
        link = f"[{escape_markdown(target.title)}]({href(page.id, target.id)})"
        page.append("Links", [f"- {rel}:: {link} {escape_markdown(remark)}".rstrip()])
