"""Read a wiki's memories, notes and links. The archive has no part in it."""

from collections.abc import Iterable, Iterator

from copydesk.job import Job
from copydesk.ledger.history import Commit
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.operations.sanitize import scrubbed
from copydesk.records.edit import short_id
from copydesk.records.sync import Item, ServerSnapshot, Snapshot
from copydesk.wiki.edits import notes
from copydesk.wiki.edits.whole_memory import read_memory
from copydesk.wiki.pages.links import link_in, resolve
from copydesk.wiki.pages.page import Page


def snapshot_of(job: Job) -> Snapshot:
    """It is read from the ledger, where a page that is being edited is still whole."""
    job.wiki.sync(thorough=True)
    ledger = job.ledger
    rows = ledger.pages.annotated()
    latest = ledger.history.last_commit_id()
    snapshot = Snapshot(items=[], hashes={})
    for row in rows:
        if (text := ledger.history.page_at(row.id, latest)) is None:  # deleted just now
            continue
        page = Page(row.id, text)
        if row.category == "memory":
            snapshot.hashes[row.id] = row.hash
            snapshot.items.append(scrubbed(read_memory(page), job.warn))
        snapshot.items += (scrubbed(item, job.warn) for item, _ in annotations(ledger, page))
    return snapshot


def snapshot_for_client(job: Job, since: str, pages: Iterable[str]) -> ServerSnapshot:
    snapshot = snapshot_of(job)
    number = since.partition(" ")[0]
    earlier = job.ledger.history.commit_or_none(int(number)) if number.isdecimal() else None
    return ServerSnapshot(
        items=snapshot.items,
        hashes=snapshot.hashes,
        missing=[page for page in pages if not shared_row(job.ledger, page)],
        position=position_of(job.ledger),
        continues=since == _position(earlier),
        you=job.run.actor,
    )


def annotations(ledger: Ledger, page: Page) -> Iterator[tuple[Item, range]]:
    """The page's notes and links, each with its lines."""
    for note in notes.notes_on(page):
        yield Item(kind="note", page=page.id, text=note.text, by=note.by), note.lines
    for lines, markdown in notes.links_on(page):
        link = link_in(page.id, markdown)
        target = resolve(ledger, link) if link else None
        if link and target and target.category != "archive":
            yield Item(kind="link", page=page.id, text=link.rel, to=target.id), lines


def shared_row(ledger: Ledger, page_id: str) -> PageRow | None:
    row = ledger.pages.get(page_id)
    return row if row and row.category != "archive" else None


def position_of(ledger: Ledger) -> str:
    """The latest commit, named so that no other wiki's history holds it."""
    return _position(ledger.history.commit_or_none(ledger.history.last_commit_id()))


def _position(commit: Commit | None) -> str:
    return f"{commit.id} {short_id('h', commit.run_id, commit.at)}" if commit else ""
