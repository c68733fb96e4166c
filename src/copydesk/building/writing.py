"""Write, move and prune built pages within a commit, around what people have written on them."""

from typing import Any, NamedTuple

from copydesk.ledger.pages import PageRow
from copydesk.prose.escaping import escape_markdown
from copydesk.wiki.edits.delete_page import relink
from copydesk.wiki.pages.built_page import (
    REMOVED,
    has_additions,
    is_intact,
    origin_of,
    was_written_as,
    write_built,
)
from copydesk.wiki.pages.links import rebase_links
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.change import PRODUCER, Change


class Draft(NamedTuple):
    page: str
    meta: dict[str, Any]
    lines: list[str]
    former: PageRow | None  # the page that it had under its file's old name


def write(change: Change, draft: Draft) -> str:
    """Returns what became of it: added, updated, renamed, unchanged or kept."""
    page, fate = change.page(draft.page), "updated"
    if page and not is_intact(page):
        return "unchanged" if was_written_as(page, draft.lines) else "kept"
    if page is None:
        page, fate = Page(draft.page, ""), "added"
        if draft.former and (old := change.page(draft.former.id)) and is_intact(old):
            page, fate = Page(draft.page, old.text), "renamed"
            rebase_links(page, old.id)
            change.remove(old.id)
            relink(change, draft.former, draft.page)
    before = page.text
    write_built(page, draft.meta, draft.lines)
    if page.text == before:
        return "unchanged"
    _put(change, page)
    return fate


def prune(change: Change, page_id: str) -> str:
    """Returns removed, kept, or unchanged where only a person's words were left before."""
    page = change.page(page_id)
    if page is None or (origin := origin_of(page)) is None:
        return "unchanged"
    if not is_intact(page):
        return "kept"
    if not has_additions(page):
        change.remove(page_id)
        return "removed"
    # It stays a built page, so that the notes are there when another branch brings the file back.
    before, name = page.text, origin.path or origin.root
    built = {"kind": origin.kind, "root": origin.root, "path": origin.path}
    meta = {"type": "gone", "title": name, "resource": page.meta.get("resource"), "built": built}
    write_built(page, meta, ["", f"# {escape_markdown(name)}", "", "It is no longer built.", ""])
    if page.text == before:
        return "unchanged"
    _put(change, page)
    change.warnings.append(f"{name} is gone; only what a person added stays on {page_id}")
    return "removed"


def unbuild(change: Change, rows: list[PageRow]) -> None:
    """Remove a folder's pages, and the links to them. What people wrote on them stays."""
    for row in rows:
        prune(change, row.id)
    change.warnings.clear()  # they say that files are gone
    for row in rows:
        if page := change.page(row.id):
            page.set_meta(built={**page.meta["built"], REMOVED: True})
            change.put(page, verbatim=True)
            change.warnings.append(f"{row.id} stays, with what a person wrote on it")
        else:
            relink(change, row, None)


def _put(change: Change, page: Page) -> None:
    page.set_meta(generated={"by": PRODUCER, "at": change.commit.at})
    change.put(page, verbatim=True)
