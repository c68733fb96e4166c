"""Open another project's wiki, or a vault, without writing to it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from copydesk.errors import StoreError
from copydesk.ledger.ledger import Ledger
from copydesk.records.edit import short_id
from copydesk.records.layout import Layout
from copydesk.records.namespaces import Namespace
from copydesk.redaction.gate import redacted
from copydesk.version import __version__
from copydesk.wiki.pages.page import Page
from copydesk.wiki.pages.page_bytes import encoded_like, page_text
from copydesk.wiki.store.folder import Folder, content_hash
from copydesk.wiki.store.hand_edits import place_source
from copydesk.wiki.store.indexing import index_page, unindex_page


class _Vault(Folder):
    """Its notes never passed ingestion, and what is found in them goes to agents."""

    def __init__(self, root: Path) -> None:
        super().__init__(root, reserves_names=False)

    def read(self, path: str) -> bytes | None:
        data = super().read(path)
        return data and encoded_like(redacted(page_text(data)), None)


def open_foreign(namespace: Namespace, cache: Path | None) -> tuple[Ledger, Folder]:
    """A project's own index where that is up to date, and otherwise one that we keep."""
    folder = _Vault(namespace.pages) if namespace.kind == "vault" else Folder(namespace.pages)
    stamps, mirror = folder.stamps(), _mirror_of(namespace, cache) if cache else None
    if namespace.kind == "project" and (own := _current_ledger(namespace.folder, stamps)):
        return own, folder
    if mirror:
        mirror.parent.mkdir(parents=True, exist_ok=True)
    ledger = Ledger(mirror)
    _catch_up(ledger, folder, stamps, Layout(namespace.folder))
    return ledger, folder


def drop_mirrors(cache: Path, keep: Sequence[Namespace]) -> None:
    kept = {_mirror_of(namespace, cache) for namespace in keep if namespace.path}
    for mirror in set(cache.glob("namespaces/*/index.db")) - kept:
        shutil.rmtree(mirror.parent)


def _mirror_of(namespace: Namespace, cache: Path) -> Path:
    name = short_id("n", str(namespace.pages), namespace.kind, __version__)
    return cache / "namespaces" / name / "index.db"


def _current_ledger(project: Path, stamps: dict[str, str]) -> Ledger | None:
    try:
        ledger = Ledger(Layout(project).ledger, read_only=True)
        if ledger.pages.stamps() == stamps:
            return ledger
    except StoreError:  # none, or another release's: the Markdown is the truth in any case
        return None
    ledger.database.close()
    return None


def _catch_up(ledger: Ledger, folder: Folder, stamps: dict[str, str], layout: Layout) -> None:
    known = ledger.pages.stamps()
    changed = [name for name in sorted({*known, *stamps}) if known.get(name) != stamps.get(name)]
    # In steps, so that a prompt hook that runs out of time has still got further.
    for start in range(0, len(changed), 100):
        with ledger.transaction():
            for page_id in changed[start : start + 100]:
                data = folder.read(f"{page_id}.md") if page_id in stamps else None
                if data is None:
                    unindex_page(ledger, page_id)
                    continue
                page = Page(page_id, page_text(data))
                index_page(ledger, page, content_hash(data))
                ledger.pages.set_stamp(page_id, stamps[page_id])
                if page.source_id and page.meta.get("resource"):
                    place_source(ledger, layout, page, page.source_id)
