"""From what the user named to the documents that it stands for."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk.errors import DocumentError, UsageError
from copydesk.settings import FetchSettings
from copydesk.sources.files import FileSource, UnreadableFolder, path_text, text_path
from copydesk.sources.source import Source
from copydesk.sources.urls import has_scheme, is_url, normalise_url, without_credentials
from copydesk.sources.web import UnreadableSite, WebSource

if TYPE_CHECKING:
    from copydesk.sources.site import Page, Site

# Hidden files, Office's lock files, and what Windows and macOS leave in folders and archives.
_PASSED_OVER = re.compile(r"\..*|~\$.*|~WRL\d+\.tmp|thumbs\.db|desktop\.ini|__MACOSX", re.I | re.S)


def discover(
    specs: Sequence[str],
    *,
    recursive: bool,
    fetch: FetchSettings,
    max_file_mb: float,
    skip: Sequence[Path] = (),
    allow_private: bool = True,
) -> list[Source]:
    """The documents behind files, folders and URLs: in the order given, then by name, each once.

    A walk passes over the paths in `skip`, unless it starts at or below one.
    """
    walk = _Walk(recursive, max_file_mb, {_real(path) for path in skip})
    found: dict[str | Path, Source] = {}
    for spec in specs:
        if is_url(spec):
            page = WebSource(normalise_url(spec), spec.strip(), fetch, allow_private)
            found.setdefault(page.uri, page)
            continue
        for source in walk.sources(_existing_path(spec)):
            real = _real(source.path)
            earlier = found.setdefault(real, source)
            if (source.named, source.path == real) > (earlier.named, False):
                found[real] = source  # a name beats a folder's entry, and a file its link
    return list(found.values())


@contextmanager
def with_sites(
    sources: Sequence[Source], rank: "Callable[[Page], tuple[bool, ...]]" = lambda _: ()
) -> "Iterator[tuple[list[Source], list[Site]]]":
    """Yields the sources with each sitemap replaced by its pages, and the sites. It fetches."""
    named = {source.uri for source in sources}
    found: list[Source] = []
    sites = []
    for source in sources:
        try:
            site = _site_at(source)
        except DocumentError as error:
            found.append(UnreadableSite(source.uri, error))
            continue
        if site is None:
            found.append(source)
            continue
        pages = [page for page in site.pages(rank) if page.uri not in named]
        named.update(page.uri for page in pages)
        found += pages
        sites.append(site)
    try:
        yield found, sites
    finally:
        for site in sites:
            site.visit.end()


def _site_at(source: Source) -> "Site | None":
    if not (isinstance(source, WebSource) and source.may_be_sitemap):
        return None
    from copydesk.sources.site import open_site

    return open_site(source)


class _Walk:
    def __init__(self, recursive: bool, max_file_mb: float, skipped: set[Path]) -> None:
        self._recursive, self._max_file_mb, self._skipped = recursive, max_file_mb, skipped
        self._visited: set[Path] = set()

    def sources(self, path: Path) -> Iterator[FileSource | UnreadableFolder]:
        if _is_folder(path):
            yield from self._folder(_real(path), start=_real(path), within="")
        else:
            yield FileSource(_real(path.parent) / path.name, True, self._max_file_mb)

    def _folder(
        self, folder: Path, start: Path, within: str
    ) -> Iterator[FileSource | UnreadableFolder]:
        if folder in self._visited:
            return
        self._visited.add(folder)
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            yield UnreadableFolder(folder, folder == start, error)
            return
        for path in paths:
            is_link = os.path.islink(path)  # noqa: PTH114 - pathlib raises where access is denied
            real = _real(path) if is_link else path
            if _PASSED_OVER.fullmatch(path.name) or self._is_skipped(real, start):
                continue
            place = within + path_text(Path(path.name))
            if not _is_folder(real):
                yield FileSource(path, False, self._max_file_mb, place)
            elif self._recursive and not (is_link and start.is_relative_to(real)):
                yield from self._folder(real, start, f"{place}/")

    def _is_skipped(self, path: Path, start: Path) -> bool:
        return any(
            path.parts[: len(skipped.parts)] == skipped.parts and not start.is_relative_to(skipped)
            for skipped in self._skipped
        )


def _existing_path(spec: str) -> Path:
    if has_scheme(spec):
        raise UsageError(
            f"{without_credentials(spec)}: only http and https addresses can be fetched. "
            "Name a local file by its path."
        )
    if not spec:
        raise UsageError("An empty argument names no file, folder or URL.")
    path = text_path(spec)
    if not os.path.lexists(path):
        path = Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib raises on "~$lock.docx"
    try:
        path.lstat()
    except PermissionError:
        return path  # its fetch reports that
    except (OSError, ValueError):
        hint = " For a web page, begin with https://." if spec.startswith("www.") else ""
        raise UsageError(f"no such file or folder.{hint}", path_text(path)) from None
    return path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it does not raise on a loop of links


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 - pathlib raises where access is denied
