"""Write wikitoolkit's memories, notes and links, each once, under their own signatures.

The ledger keeps a digest of each, so what a person has deleted since does not come back.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.prose.words import shorten, slug
from copydesk.records.actors import agent, is_agent
from copydesk.records.edit import short_id
from copydesk.records.wikitoolkit import (
    ImportReport,
    OldLink,
    OldMemory,
    OldNote,
    Signature,
    Written,
)
from copydesk.wiki.edits import notes
from copydesk.wiki.edits.memories import DEFAULT_KIND, NewMemory, copy_memory
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.lookup import built_page
from copydesk.wiki.store.wiki import person

Item = TypeVar("Item", OldMemory, OldNote, OldLink)


def new_items(ledger: Ledger, root: str, items: Sequence[Item]) -> Iterator[Item]:
    """Those that no import from the folder `root` has brought, or only one that was undone."""
    return (item for item in items if not ledger.history.commit_of_diff(_digest(root, item)))


def _digest(root: str, item: OldMemory | OldNote | OldLink) -> str:
    # A note is the same note only by the same hand. A signature from the log can come and go.
    said = item.model_dump_json(exclude=set() if isinstance(item, OldNote) else {"signed"})
    return short_id("import", root, said)


def carry_in(change: Change, root: str, written: Written, report: ImportReport) -> ImportReport:
    """Returns `report` with what was brought and left. A commit may call this more than once."""
    carrier = _Carrier(change, root, report.model_copy(deep=True))
    for memory in new_items(change.ledger, root, written.memories):
        carrier.add_memory(memory)
    for note in new_items(change.ledger, root, written.notes):
        carrier.add_note(note)
    change.flush()  # a link needs its target's title
    for link in new_items(change.ledger, root, written.links):
        carrier.add_link(link)
    return carrier.report


class _Carrier:
    def __init__(self, change: Change, root: str, report: ImportReport) -> None:
        self.report = report
        self._change = change
        self._root = root
        rows = change.ledger.pages.all()
        self._by_alias = {alias: row.id for row in rows for alias in row.aliases}

    def add_memory(self, memory: OldMemory) -> None:
        self._write(memory)
        self._mark(memory)
        self.report.memories += 1

    def add_note(self, note: OldNote) -> None:
        page = self._page(note.page) or self._stand_in(note)
        symbol = f"{note.page.rpartition('#')[2]}: " if note.page.startswith("sym:") else ""
        text = f"{symbol}{note.text.strip()} ({note.signed.at})"
        notes.add_note(self._change, page, text, by=_actor(note.signed))
        self._change.put(page, verbatim=True)
        self._mark(note)
        self.report.notes += 1

    def add_link(self, link: OldLink) -> None:
        what = f"the link {link.page} {link.rel} {link.to}"
        page, target = self._page(link.page), self._row(link.to)
        if page is None or target is None:
            self.report.leave(what, f"{link.to if page else link.page} has no page here")
            return
        if page.id == target.id:
            self.report.leave(what, f"both of its ends are the page {page.id} here")
            return
        rel = notes.as_relation(link.rel)
        remarks = [f"“{link.rel}”"] if rel != link.rel else []
        remarks += [_actor(link.signed), link.signed.at[:10]] if link.signed else []
        remark = f"({', '.join(remarks)})" if remarks else ""
        notes.add_link(self._change, page, target, rel, remark=remark)
        self._change.put(page, verbatim=True)
        self._mark(link)
        self.report.links += 1

    def _write(self, memory: OldMemory) -> Page:
        given = NewMemory(
            text=memory.text.strip() or memory.title,
            title=shorten(" ".join(memory.title.split()), 200),
            kind=slug(memory.kind) or DEFAULT_KIND,
            source=memory.source,
        )
        copy, signed = self._page(memory.id), memory.signed
        page = copy_memory(self._change, given, copy, by=_actor(signed), at=signed.at)
        page.set_meta(aliases=list(dict.fromkeys([*page.listed("aliases"), memory.id])))
        if memory.attributes:
            page.set_meta(attributes=memory.attributes)
        self._by_alias[memory.id] = page.id
        return page

    def _stand_in(self, note: OldNote) -> Page:
        """A memory to hold the notes of a page that has no counterpart here."""
        text = f"These notes were on wikitoolkit's page {note.page}."
        title = f"Notes on {note.page}"
        page = self._write(
            OldMemory(id=note.page, title=title, kind=DEFAULT_KIND, text=text, signed=note.signed)
        )
        self.report.leave(f"the page {note.page}", f"it is not here; its notes are on {page.id}")
        return page

    def _row(self, old_id: str) -> PageRow | None:
        ledger = self._change.ledger
        built = built_page(ledger, old_id, self._root)
        return built or ledger.pages.get(self._by_alias.get(old_id, ""))

    def _page(self, old_id: str) -> Page | None:
        built = built_page(self._change.ledger, old_id, self._root)
        page_id = built.id if built else self._by_alias.get(old_id)
        return self._change.page(page_id) if page_id else None

    def _mark(self, item: OldMemory | OldNote | OldLink) -> None:
        self._change.ledger.history.note_diff(_digest(self._root, item), self._change.commit.id)
        self._change.is_event = True


def _actor(signed: Signature) -> str:
    return agent(signed.by.partition(":")[2]) if is_agent(signed.by) else person(signed.by)
