"""index.md and log.md, brought up to date once per run rather than once per document."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import NamedTuple

from copydesk.ledger.history import HAND_EDIT, Commit
from copydesk.ledger.pages import PageRow
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.words import estimate_tokens, shorten
from copydesk.records.edit import short_id
from copydesk.records.page_id import is_reserved
from copydesk.wiki.change import Change
from copydesk.wiki.folder import Folder
from copydesk.wiki.links import href, links_of
from copydesk.wiki.page import Page

_HEADINGS = {
    "topic": "Topics",
    "page": "Pages",
    "memory": "Memories",
    "source": "Sources",
    "vault": "Vaults",
    "code": "Repositories",
    "archive": "Archive",
}
_BEGIN, _END = "<!-- copydesk:index -->", "<!-- /copydesk:index -->"
_OURS = re.compile(rf"{_BEGIN}.*?{_END}\n?", re.DOTALL)
_OKF_HEADER = '---\nokf_version: "0.2"\n---\n'
_LINE_OVERHEAD = 8  # tokens of link syntax and escapes


class _Item(NamedTuple):
    page: str
    title: str
    note: str
    tokens: int
    first: str  # the pages that it covers
    last: str
    covered: int = 1


def template(name: str) -> str:
    return (resources.files("copydesk") / "templates" / name).read_text("utf-8")


def update_catalog(change: Change, index_tokens: int) -> None:
    if change.folder.read("SCHEMA.md") is None:
        change.write_file("SCHEMA.md", template("SCHEMA.md"))
    _write_index(change, index_tokens)
    _write_log(change)


def whole_index(pages: Sequence[PageRow]) -> str:
    """An index.md for these pages alone, in one piece."""
    groups = {
        heading: [_page_item(p.id, p.title, p.description) for p in pages if p.category == category]
        for category, heading in _HEADINGS.items()
    }
    return _OKF_HEADER + "\n".join([*_lists("index", groups), ""])


def forget_in_log(change: Change, names: list[str]) -> None:
    lines = (change.folder.text("log.md") or "").splitlines(keepends=True)
    kept = [line for line in lines if not any(name in line for name in names)]
    if kept != lines:
        change.write_file("log.md", "".join(kept))


def unlisted_pages(folder: Folder, pages: set[str]) -> set[str]:
    """The pages that the index files lack, or still list although they are gone."""
    listed: set[str] = set()
    for part in ("index", *_parts_on_disk(folder)):
        ours = _OURS.search(folder.text(f"{part}.md") or "")
        listed |= {link.target for link in links_of(Page(part, ours[0] if ours else ""))}
    return {page for page in listed ^ pages if not is_reserved(page)}


def _parts_on_disk(folder: Folder) -> set[str]:
    return {f"index/{path.parent.name}/index" for path in folder.root.glob("index/*/index.md")}


def _write_index(change: Change, budget: int) -> None:
    """Lists that outgrow the budget move into parts under index/, the longest first."""
    groups = {
        heading: [_page_item(*row) for row in change.ledger.pages.listing(category)]
        for category, heading in _HEADINGS.items()
    }
    room = budget - 100  # for the headings and markers
    parts: dict[str, tuple[str, list[_Item]]] = {}
    while sum(map(_size, groups.values())) > room:
        heading = max(groups, key=lambda name: (len(groups[name]) > 1, _size(groups[name])))
        if len(groups[heading]) == 1:
            break
        chunks, groups[heading] = list(_chunks(groups[heading], room)), []
        for chunk in chunks:
            part = f"index/{short_id(heading.lower(), chunk[0].page)}/index"
            parts[part] = (heading, chunk)
            groups[heading].append(_part_item(part, chunk))

    meta = change.ledger.database
    written: dict[str, int] = json.loads(meta.meta("index_parts") or "{}")
    marks = {part: zlib.crc32(repr(chunk).encode()) for part, (_, chunk) in parts.items()}
    present = _parts_on_disk(change.folder)
    for part in present - parts.keys():
        if _BEGIN in (change.folder.text(f"{part}.md") or ""):
            change.write_file(f"{part}.md", None)
    for part, (heading, chunk) in parts.items():
        if part not in present or written.get(part) != marks[part]:
            change.write_file(f"{part}.md", _listing(part, {heading: chunk}))
    meta.set_meta("index_parts", json.dumps(marks))

    current = change.folder.text("index.md") or _OKF_HEADER
    listing = _listing("index", groups)
    text, found = _OURS.subn(lambda _: listing, current, count=1)
    change.write_file("index.md", text if found else f"{current.rstrip()}\n\n{listing}")


def _page_item(page: str, title: str, description: str) -> _Item:
    title, note = title[:100], description if len(description) < 120 else shorten(description, 120)
    return _Item(
        page, title, note, estimate_tokens(page + title + note) + _LINE_OVERHEAD, page, page
    )


def _part_item(part: str, chunk: list[_Item]) -> _Item:
    first, last, covered = chunk[0].first, chunk[-1].last, sum(item.covered for item in chunk)
    title = " to ".join(shorten(page.rpartition("/")[2], 24) for page in (first, last))
    tokens = estimate_tokens(part + title) + 2 * _LINE_OVERHEAD
    return _Item(part, title, f"{covered} pages", tokens, first, last, covered)


def _size(items: list[_Item]) -> int:
    return sum(item.tokens for item in items)


def _chunks(items: list[_Item], room: int) -> Iterator[list[_Item]]:
    """Cut where a page's own hash says so, so that one more page changes only one part."""
    chunk, size = list[_Item](), 0
    for item in items:
        is_boundary = zlib.crc32(item.page.encode()) % room < 2 * item.tokens
        if len(chunk) > 1 and (is_boundary or size + item.tokens > room):
            yield chunk
            chunk, size = [], 0
        chunk.append(item)
        size += item.tokens
    yield chunk


def _listing(origin: str, groups: dict[str, list[_Item]]) -> str:
    note = "*copydesk rewrites these lists. Your own text is safe above or below them.*"
    return "\n".join([_BEGIN, "", note, *_lists(origin, groups), "", _END, ""])


def _lists(origin: str, groups: dict[str, list[_Item]]) -> Iterator[str]:
    for heading, items in groups.items():
        if items:
            yield from ("", f"# {heading}", "")
        for item in items:
            link = f"[{escape_markdown(item.title)}]({href(origin, item.page)})"
            yield f"* {link} - {escape_markdown(item.note)}".removesuffix(" - ")


def _write_log(change: Change) -> None:
    """New entries go on top of the file as it is, since a clone has no ledger to remake it from."""
    ledger = change.ledger
    commits = ledger.history.commits_after(int(ledger.database.meta("logged") or 0))
    lines = (change.folder.text("log.md") or "# Log\n").rstrip("\n").split("\n")
    for commit in commits:
        if commit.action == HAND_EDIT or not ledger.history.pages_of(commit.id):
            continue
        day = f"## {commit.at[:10]}"
        top = next((n for n, line in enumerate(lines) if line.startswith("## ")), len(lines))
        if lines[top : top + 1] != [day]:
            lines[top:top] = [day, "", ""] if top < len(lines) else ["", day, ""]
        lines.insert(min(lines.index(day) + 2, len(lines)), _log_entry(commit))
    change.write_file("log.md", "\n".join([*lines, ""]))
    ledger.database.set_meta("logged", str(change.commit.id))


def _log_entry(commit: Commit) -> str:
    what = escape_markdown(f"{commit.summary} ({commit.actor}, {commit.run_id})")
    owner = f" <!--{commit.source_id}-->" if commit.source_id else ""
    return f"* **{commit.action.capitalize()}**: {what}{owner}"
