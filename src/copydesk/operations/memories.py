"""Memories, notes and links. Each is written at once, in the name of the run's actor."""

from collections.abc import Sequence

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.operations.sanitize import scrubbed
from copydesk.prose.words import shorten, slug
from copydesk.records.reports import Memory, Outcome, Remembered
from copydesk.wiki.edits import notes
from copydesk.wiki.edits.memories import NewMemory, memory_of, write_memory
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.lookup import find_page
from copydesk.wiki.store.wiki import Wiki

_LONGEST = {"memory": 20_000, "note": 2000, "title": 200, "category": 40, "source": 2000}


def checked_memory(text: str, title: str | None, kind: str, source: str | None) -> NewMemory:
    """Check what is to be remembered, before a project is made for it."""
    for name, given in {"memory": text, "title": title, "category": kind, "source": source}.items():
        if given is not None:
            check_length(name, given)
    if not slug(kind):
        raise UsageError(f"{kind!r} is no category; give a word, such as decision")
    return NewMemory(text, title, kind, source)


def remember(
    job: Job, given: NewMemory, links: Sequence[str], rel: str = notes.DEFAULT_RELATION
) -> Remembered:
    notes.check_relation(scrubbed(rel, job.warn))
    safe = scrubbed(given, job.warn)
    text, kind = safe.text, slug(safe.kind)
    title, source = (" ".join(line.split()) if line else None for line in (safe.title, safe.source))

    def work(change: Change) -> str:
        page = write_memory(change, NewMemory(text, title, kind, source))
        for target in (find_page(job.ledger, name) for name in links):
            notes.add_link(change, page, target, rel)
        return page.id

    job.wiki.sync(thorough=True)
    page_id = job.wiki.commit(job.run, "remember", title or shorten(text, 70), work)
    job.publish(embed=False)
    return Remembered(**job.run.outcome.model_dump(), id=page_id)


def note(job: Job, page_id: str, text: str) -> Outcome:
    check_length("note", text)
    found, text = find_page(job.ledger, page_id).id, scrubbed(text, job.warn)
    job.wiki.commit(job.run, "note", found, lambda c: notes.add_note(c, _page(c, found), text))
    job.publish(embed=False)
    return job.run.outcome


def link(job: Job, page_id: str, to: str, rel: str) -> Outcome:
    notes.check_relation(scrubbed(rel, job.warn))
    origin, target = find_page(job.ledger, page_id).id, find_page(job.ledger, to)

    def work(change: Change) -> None:
        notes.add_link(change, _page(change, origin), target, rel)

    job.wiki.commit(job.run, "link", f"{origin} {rel} {target.id}", work)
    job.publish(embed=False)
    return job.run.outcome


def _page(change: Change, page_id: str) -> Page:
    if (page := change.page(page_id)) is None:
        raise UsageError(f"the page {page_id} has just been removed")
    return page


def check_length(name: str, text: str) -> None:
    if not text.strip():
        raise UsageError(f"the {name} is blank")
    if len(text) > _LONGEST[name]:
        raise UsageError(
            f"the {name} has {len(text):,} characters; shorten it to {_LONGEST[name]:,}"
        )


def listed(wiki: Wiki, kind: str | None = None, limit: int | None = None) -> list[Memory]:
    """The memories, or those of one kind, newest first."""
    if limit is not None and limit < 1:
        raise UsageError("the limit must be 1 or more")
    found = (memory_of(wiki.folder, row) for row in wiki.ledger.pages.all("memory"))
    wanted = (memory for memory in found if kind is None or memory.kind == slug(kind))
    return sorted(wanted, key=lambda memory: memory.at or "", reverse=True)[:limit]
