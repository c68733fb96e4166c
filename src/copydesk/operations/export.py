"""Write the wiki to a folder as an OKF bundle, beside whatever else is there."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout
from copydesk.records.reports import Export
from copydesk.records.validation import read_text
from copydesk.wiki.graph.drawing import standalone_page
from copydesk.wiki.graph.graph import graph_of
from copydesk.wiki.pages.exported_page import portable
from copydesk.wiki.pages.page import Page, checksum
from copydesk.wiki.pages.page_bytes import encoded_like
from copydesk.wiki.store.folder import Folder
from copydesk.wiki.store.index_md import whole_index

_MARKER = "copydesk_export"  # the project's id, then a checksum of the note as it was written
_ID_FILE = ".copydesk-id"


class NothingToExport(UsageError):
    """No page is of the categories asked for."""


def export(
    job: Job,
    destination: Path,
    categories: Sequence[str],
    *,
    other: tuple[Ledger, Folder] | None = None,
    prune: bool = True,
    dry_run: bool = False,
) -> Export:
    """Export this wiki, or an `other` project's. With `dry_run`, only report what would change."""
    destination = destination.expanduser().resolve()
    _check(destination, job.layout)
    ledger, folder = other or (job.ledger, job.wiki.folder)
    layout = Layout(folder.root.parent) if other else job.layout
    with job.wiki.locked():  # so that the bundle shows the wiki between two commits
        job.wiki.sync(thorough=True)
        wanted = (row for row in ledger.pages.all() if _is_wanted(row, categories))
        rows = {row.id: row for row in wanted}
        if not rows and not destination.exists():
            raise NothingToExport(
                "there is no page to export; `copydesk list` shows the categories"
            )
        project_id = id_of(job.layout, keep=not dry_run)
        bundle = _Bundle(Folder(destination), project_id, Export(path=destination), dry_run)
        if prune:
            bundle.prune(rows)
        with job.monitor.stage("Exporting", len(rows)) as advance:
            for row in rows.values():
                page = Page(row.id, folder.text(f"{row.id}.md") or "")
                resource_of = partial(layout.resource_of, folder=(destination / row.id).parent)
                bundle.put_page(portable(page, row, ledger, rows, resource_of))
                advance()
        graph = graph_of(ledger).among(rows)
    bundle.put_file("index.md", whole_index(list(rows.values())))
    bundle.put_file("graph.html", standalone_page(graph))
    return bundle.report


def is_own_copy(layout: Layout, folder: Folder, page_id: str) -> bool:
    """Whether a note is one that this project exported, and that nobody has edited."""
    if not (project_id := _project_id(layout)):
        return False
    page = Page(page_id, folder.text(f"{page_id}.md") or "")
    return page.meta.get(_MARKER) == f"{project_id} {_checksum(page)}"


def export_mark(layout: Layout) -> str | None:
    """A pattern that is found in each file that this project has exported."""
    project_id = _project_id(layout)
    return project_id and rf"""{_MARKER}: ["']?{re.escape(project_id)} """


def _is_wanted(row: PageRow, categories: Sequence[str]) -> bool:
    return row.category in categories if categories else row.category != "archive"


def _check(destination: Path, layout: Layout) -> None:
    if destination.exists() and not destination.is_dir():
        raise UsageError("is a file; name a folder for the bundle", destination)
    is_ours = any(destination.is_relative_to(own.resolve()) for own in (layout.wiki, layout.state))
    if is_ours or destination == layout.root:
        raise UsageError("belongs to the project itself; name another folder", destination)


def _project_id(layout: Layout) -> str | None:
    """In a file of its own, so that a clone of the project can renew the same export."""
    path = layout.root / _ID_FILE
    return next(iter(read_text(path).split()), None) if path.is_file() else None


def id_of(layout: Layout, *, keep: bool) -> str:
    """The project's id. If it has none, a new one, which is stored if it is to `keep` it."""
    if known := _project_id(layout):
        return known
    project_id = secrets.token_hex(6)
    if keep:
        replace_file(layout.root / _ID_FILE, f"{project_id}\n".encode())
    return project_id


@dataclass
class _Bundle:
    folder: Folder
    project_id: str
    report: Export
    dry_run: bool

    def put_page(self, page: Page) -> None:
        page.set_meta(**{_MARKER: f"{self.project_id} {_checksum(page)}"})
        path = f"{page.id}.md"
        there = self.folder.text(path)
        if there is not None and (obstacle := self._obstacle(Page(page.id, there))):
            self.report.failures.append(f"{path} {obstacle}, so it stays; move it and export again")
        elif self._write(path, page.text):
            self.report.pages += 1

    def put_file(self, path: str, text: str) -> None:
        """For a file that has no frontmatter to hold the marker."""
        there = self.folder.text(path)
        if there is None or self._marker in there:
            self._write(path, f"{text}\n{self._marker}\n")
        else:
            self.report.warnings.append(f"{path} is not this project's, so it stays as it is")

    def prune(self, kept: dict[str, PageRow]) -> None:
        others = self.folder.stamps().keys() - kept.keys()
        # A folder with an index of ours is another bundle, which its own export looks after.
        indexes = {
            f"{folder}/index.md" for name in others for folder in PurePosixPath(name).parents[:-1]
        }
        inner = tuple(
            i.removesuffix("index.md")
            for i in indexes
            if self._marker in (self.folder.text(i) or "")
        )
        for page_id in sorted(name for name in others if not name.startswith(inner)):
            path = f"{page_id}.md"
            page = Page(page_id, self.folder.text(path) or "")
            if self._is_ours(page) and (obstacle := self._obstacle(page)):
                remedy = f"delete it, or its {_MARKER} line to keep it"
                self.report.failures.append(f"{path} has left the wiki but {obstacle}; {remedy}")
            elif self._is_ours(page):
                if not self.dry_run:
                    self.folder.remove(path)
                self.report.removed.append(path)

    @property
    def _marker(self) -> str:
        return f"<!-- {_MARKER}: {self.project_id} -->"

    def _is_ours(self, page: Page) -> bool:
        return str(page.meta.get(_MARKER)).startswith(f"{self.project_id} ")

    def _obstacle(self, page: Page) -> str | None:
        if not self._is_ours(page):
            return "is not this project's"
        is_as_written = page.meta[_MARKER] == f"{self.project_id} {_checksum(page)}"
        return None if is_as_written else "was edited there"

    def _write(self, path: str, text: str) -> bool:
        try:
            self.folder.check_writable(path)
        except UsageError:
            self.report.failures.append(f"{path}: a symbolic link, file or folder is in its way")
            return False
        if self.folder.text(path) != text:  # or every export would wake the vault's sync
            if not self.dry_run:
                replace_file(self.folder.root / path, encoded_like(text, None))
            self.report.written.append(path)
        return True


def _checksum(page: Page) -> str:
    """Blind to how an editor lays out the frontmatter."""
    meta = sorted((str(key), str(value)) for key, value in page.meta.items() if key != _MARKER)
    return checksum("\n".join([json.dumps(meta), *page.lines]))
