"""Look pages up, and walk the edges between them."""

import difflib
import posixpath
from collections.abc import Iterator
from pathlib import Path

from copydesk.errors import NoSuchPage, UsageError
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import Link, PageRow, name_of
from copydesk.prose.words import estimate_tokens
from copydesk.records.page_id import is_archived
from copydesk.records.reports import (
    FailedSource,
    PageSummary,
    PageView,
    Relation,
    SourceCounts,
    Status,
)
from copydesk.wiki.pages.links import links_to, resolve
from copydesk.wiki.pages.page_bytes import page_text
from copydesk.wiki.store.folder import Folder


def find_page(
    ledger: Ledger, given: str, *, exactly: bool = False, archive: bool = True
) -> PageRow:
    """By its id or path; unless `exactly`, also by its name, title, alias or former id.

    Without `archive`, an archived page is refused just as a missing one is, and never suggested.
    """
    page_id = given.strip().removesuffix(".md")
    names = (given, page_id, page_id.removeprefix("wiki/"))
    row = next(filter(None, map(ledger.pages.get, names)), None)
    row = row or built_page(ledger, given.strip())
    if row is None and not exactly:
        page_id = ledger.pages.redirect_of(page_id) or page_id
        row = resolve(ledger, Link("", page_id, name_of(page_id), "links", is_wikilink=True))
    if row is None or (is_archived(row.id) and not archive):
        known = [name for name in ledger.pages.stamps() if archive or not is_archived(name)]
        near = difflib.get_close_matches(page_id, known, n=1)
        hint = f"did you mean {near[0]!r}?" if near else "`copydesk list` shows them all"
        raise NoSuchPage(f"there is no page {given!r}; {hint}")
    return row


def built_page(ledger: Ledger, given: str, root: str | None = None) -> PageRow | None:
    """By an id as wikitoolkit has them: file:PATH, dir:PATH, sym:PATH#NAME or tag:NAME."""
    kind, colon, name = given.partition(":")
    paths = {"file": name, "dir": name, "sym": name.rpartition("#")[0], "tag": f"/tags/{name}"}
    if not (colon and paths.get(kind)):
        return None
    path = posixpath.normpath(paths[kind].casefold() if kind == "tag" else paths[kind])
    rows = ledger.pages.built_at("" if path == "." else path)
    by_root = {row.built_from: row for row in reversed(rows)}  # a copy has the longer name
    if root is not None:
        return by_root.get(root)
    if len(by_root) > 1 and "." not in by_root:
        choices = ", ".join(row.id for row in by_root.values())
        raise UsageError(f"{given} is in several built folders; name one of {choices}")
    return by_root.get(".") or next(iter(rows), None)


def summary_of(row: PageRow) -> PageSummary:
    return PageSummary.model_validate(row, from_attributes=True)


def view_of(ledger: Ledger, folder: Folder, row: PageRow, max_tokens: int | None) -> PageView:
    coming = ledger.journal.coming(f"{row.id}.md")  # a commit may be moving it into place
    content = whole = page_text(coming) if coming else folder.text(f"{row.id}.md") or ""
    while max_tokens is not None and (size := estimate_tokens(content)) > max_tokens:
        content = content[: len(content) * max_tokens // size]
        content = content[: content.rfind("\n", len(content) // 2) + 1] or content
    fields = summary_of(row).model_dump()
    return PageView(**fields, hash=row.hash, content=content, truncated=content != whole)


def relations_of(ledger: Ledger, row: PageRow) -> list[Relation]:
    relations = {
        (other.id, rel, direction): Relation.model_validate(
            {"id": other.id, "title": other.title, "rel": rel, "direction": direction}
        )
        for other, rel, direction in _edges(ledger, row)
        if other and other.id != row.id
    }
    return list(relations.values())


def status_of(ledger: Ledger, path: Path) -> Status:
    failed = [
        FailedSource(
            source_uri=source.uri, kind=source.failure.kind, message=source.failure.message
        )
        for source in ledger.sources.failed()
        if source.failure
    ]
    return Status(
        path=path,
        pages=ledger.pages.count(),
        conflicts=ledger.conflicts.count_open(),
        sources=SourceCounts(**ledger.sources.count_by_state(), pending=ledger.proposals.count()),
        audit_samples=ledger.proposals.count(audit=True),
        failed=failed,
    )


def _edges(ledger: Ledger, row: PageRow) -> Iterator[tuple[PageRow | None, str, str]]:
    for link in ledger.pages.links(row.id):
        yield resolve(ledger, link), link.rel, "out"
    for link in links_to(ledger, row):
        yield ledger.pages.get(link.page), link.rel, "in"
    for older in ledger.successions.predecessors(row.source_id or ""):
        yield ledger.pages.of_source(older), "supersedes", "out"
    for newer in ledger.successions.successors(row.source_id or ""):
        yield ledger.pages.of_source(newer), "supersedes", "in"
    for case in ledger.conflicts.open(row.source_id) if row.source_id else []:
        old, new = case.conflict.existing_source or "", case.conflict.incoming_source or ""
        if new == row.source_id:
            yield ledger.pages.of_source(old), "contradicts", "out"
        elif old == row.source_id:
            yield ledger.pages.of_source(new), "contradicts", "in"
