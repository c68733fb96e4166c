"""One commit in the making: working copies of pages, inside an open ledger transaction."""

from dataclasses import dataclass
from functools import cache, partial

from copydesk.errors import UsageError
from copydesk.ledger.conflicts import ConflictCase
from copydesk.ledger.history import Commit
from copydesk.ledger.journal import FileWrite
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import name_of
from copydesk.version import __version__
from copydesk.wiki.pages.attributions import write_attributions
from copydesk.wiki.pages.description import write_description
from copydesk.wiki.pages.footnotes import write_footnotes
from copydesk.wiki.pages.page import Page
from copydesk.wiki.pages.page_bytes import encoded_like, page_text
from copydesk.wiki.pages.rulings import write_rulings
from copydesk.wiki.pages.wiki_links import link_up
from copydesk.wiki.store.bans import Placed, ban_deleted, claims_on, lift_bans
from copydesk.wiki.store.block_links import mend, see_off, welcome
from copydesk.wiki.store.folder import Folder, content_hash
from copydesk.wiki.store.indexing import index_page, unindex_page
from copydesk.wiki.store.secrets import check_name, redact_additions
from copydesk.wiki.store.typed import typed_headings

PRODUCER = f"copydesk/{__version__}"


class OutOfDate(Exception):
    """A page is not as the ledger last saw it, so hand edits must be taken in first."""

    def __init__(self, page: str) -> None:
        self.page = page


@dataclass
class _Copy:
    on_disk: bytes | None
    original: str | None
    indexed: str | None
    page: Page | None
    verbatim: bool = False  # to be written just as it is


class Change:
    def __init__(self, ledger: Ledger, folder: Folder, commit: Commit) -> None:
        self.ledger, self.folder, self.commit = ledger, folder, commit
        self.warnings: list[str] = []
        self.failures: list[str] = []
        self.raised: list[str] = []
        self.is_event = False  # whether to record the commit even if no page changes
        self.deletes_for_good = False  # whether a person means the claims that vanish to stay away
        self.is_rehearsal = False  # then nobody will search it, and passages need not be cut
        self._copies: dict[str, _Copy] = {}
        self._other_files: list[FileWrite] = []
        self._claims_before: set[Placed] = set()
        self._reindexed: set[str] = set()
        self._ruled_on: set[str] = set()  # sources, since the last flush

    def page(self, page_id: str) -> Page | None:
        return self._copy(page_id).page

    def namesake(self, page_id: str) -> str | None:
        """The page whose id is the same but for case, which many file systems ignore."""
        if page_id in self._copies and self.page(page_id):
            return page_id
        known = [*self._copies, *(page.id for page in self.ledger.pages.named(name_of(page_id)))]
        alike = [name for name in (page_id, *known) if name.casefold() == page_id.casefold()]
        return next((name for name in alike if self.page(name)), None)

    def locate(self, page_id: str) -> str:
        """The page that an id means today, should it have been renamed or merged."""
        return self.namesake(page_id) or self.ledger.pages.redirect_of(page_id) or page_id

    def target(self, name: str) -> Page | None:
        """The page that a link names by its id, or by its source's."""
        made = (copy.page for copy in self._copies.values() if copy.indexed is None)
        if page := next((p for p in made if p and name in (p.id, p.source_id)), None):
            return page
        pages = self.ledger.pages
        row = pages.of_source(name) or pages.get(name) or pages.get(pages.redirect_of(name) or "")
        if row is None and (fate := self.ledger.topics.fate(name)) and fate.target:
            return self.page(fate.target)
        return self.page(row.id) if row else None

    def create(self, page_id: str, title: str | None, by: str = PRODUCER) -> Page:
        page = Page.new(page_id, title, "topic" if page_id.startswith("topics/") else "note")
        page.set_meta(generated={"by": by, "at": self.commit.at})
        write_description(page, is_new=True)
        return self.put(page)

    def put(self, page: Page, *, verbatim: bool = False) -> Page:
        if any(f"{other}.md/" in page.id or f"{page.id}.md/" in other for other in self._copies):
            raise UsageError(f"wiki/{page.id}.md cannot be both a page and a folder")
        copy = self._copy(page.id)
        if copy.page is None and not verbatim:
            check_name(page.id)
        if verbatim:
            page.typed_headings = cache(partial(typed_headings, self.ledger, page.id))
        copy.page, copy.verbatim = page, verbatim
        return page

    def remove(self, page_id: str) -> None:
        self._copy(page_id).page = None

    def write_file(self, path: str, text: str | None) -> None:
        """Write a file that is no page, such as index.md."""
        before = self.folder.read(path)
        after = None if text is None else encoded_like(text, before)
        if after != before:
            self._other_files.append(FileWrite(path, before, after))

    def save_conflict(self, case: ConflictCase) -> None:
        earlier = self.ledger.conflicts.get(case.conflict.id)
        overruled = [*case.overruled, *(earlier.overruled if earlier else [])]
        self._ruled_on.update(held.source_id for held in overruled)
        self.ledger.conflicts.save(case, self.commit.id)
        self.is_event = True
        self.raised = [raised for raised in self.raised if raised != case.conflict.id]
        if case.status == "open":
            self.raised.append(case.conflict.id)

    def record(self, page_id: str, page: Page | None, data: bytes | None) -> None:
        """Note in the index and in history what a page now holds."""
        if page_id not in self._reindexed:
            self._reindexed.add(page_id)
            self._claims_before |= claims_on(self.ledger, page_id)
        if page is None or data is None:
            unindex_page(self.ledger, page_id)
        else:
            index_page(self.ledger, page, content_hash(data), searched=not self.is_rehearsal)
        self.ledger.history.add_revision(page_id, self.commit.id, _text_of(page))
        self.is_event = True

    def flush(self) -> None:
        """Bring the index up to the working copies. Source pages first: footnotes name them."""
        self._follow_links()
        while self._ruled_on:
            if ruled := self.target(self._ruled_on.pop()):
                write_rulings(ruled, self.ledger)
        for page_id, copy in sorted(self._copies.items(), key=lambda item: _rank(item[1].page)):
            page = copy.page
            if _text_of(page) == copy.indexed:
                continue
            if page and not copy.verbatim:
                self._tidy(page, copy.original)
            copy.indexed = _text_of(page)
            self.record(page_id, page, self._bytes(copy))

    def finish(self) -> list[FileWrite]:
        self.flush()
        after = {claim for page_id in self._reindexed for claim in claims_on(self.ledger, page_id)}
        lift_bans(self.ledger, self._claims_before, after)
        self.ledger.topics.forget(filter(self.ledger.pages.get, self._reindexed))
        if self.deletes_for_good:
            ban_deleted(self.ledger, self.commit.id, self._claims_before, after)
        writes = [
            FileWrite(f"{page_id}.md", copy.on_disk, self._bytes(copy))
            for page_id, copy in self._copies.items()
            if copy.indexed != copy.original
        ]
        return writes + self._other_files

    def differences(self) -> list[tuple[str, str, str]]:
        """Each changed page with its text before and after; "" where there is none."""
        self.flush()
        texts = (
            (name, c.original or "", c.indexed or "") for name, c in sorted(self._copies.items())
        )
        return [(name, before, after) for name, before, after in texts if before != after]

    def _copy(self, page_id: str) -> _Copy:
        if page_id not in self._copies:
            self.folder.check_writable(f"{page_id}.md")
            data, row = self.folder.read(f"{page_id}.md"), self.ledger.pages.get(page_id)
            if data is not None and row is None:  # where case is ignored, another page's file
                alike = (p.id.casefold() for p in self.ledger.pages.named(name_of(page_id)))
                data = None if page_id.casefold() in alike else data
            if (None if data is None else content_hash(data)) != (row and row.hash):
                raise OutOfDate(page_id)
            page = None if data is None else Page(page_id, page_text(data))
            if page:
                page.typed_headings = cache(partial(typed_headings, self.ledger, page_id))
            text = _text_of(page)
            self._copies[page_id] = _Copy(data, text, text, page)
        return self._copies[page_id]

    def _follow_links(self) -> None:
        changed = {name: c for name, c in self._copies.items() if _text_of(c.page) != c.indexed}
        welcome(self, [c.page for c in changed.values() if c.page and c.indexed is None])
        for page_id, copy in changed.items():
            if copy.page and copy.verbatim:  # an earlier revision, whose targets may have gone
                mend(self, copy.page)
            if copy.page:
                link_up(copy.page, self.target)
            elif row := self.ledger.pages.get(page_id):
                see_off(self, row)

    def _tidy(self, page: Page, original: str | None) -> None:
        if page.source_id:
            write_rulings(page, self.ledger)
        write_attributions(page, self.ledger)
        write_footnotes(page, self.ledger)
        write_description(page)
        if page.text != original:
            redact_additions(page, Page(page.id, original or ""))
            generated = page.meta.get("generated")
            if isinstance(generated, dict):
                page.set_meta(generated=generated | {"at": self.commit.at})
            page.set_meta(type=page.meta.get("type") or "note")

    @staticmethod
    def _bytes(copy: _Copy) -> bytes | None:
        if copy.indexed == copy.original:
            return copy.on_disk
        return None if copy.indexed is None else encoded_like(copy.indexed, copy.on_disk)


def _text_of(page: Page | None) -> str | None:
    return page.text if page else None


def _rank(page: Page | None) -> int:
    return 0 if page is None else 1 if page.source_id else 2
