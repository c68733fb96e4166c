"""The files that one token has sent: a copy of its owner's folders, swept as those would be."""

import hashlib
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from copydesk.errors import StoreError, UsageError
from copydesk.job import Job
from copydesk.operations.uploads import make_uploads_folder, public_url
from copydesk.pipeline.feeds.files import FileFeed
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.stages import IngestPlan
from copydesk.readers.registry import check_preferences
from copydesk.records.charter_file import CharterFile
from copydesk.records.files import replace_file
from copydesk.sources.discovery import discover
from copydesk.sources.source import Source
from copydesk.sources.urls import is_url, normalise_url

_LONGEST_NAME = 800  # bytes
_LONGEST_PART = 230  # which leaves room for the name of its draft
# What some system would hide, refuse or take for a device; and % itself, so that none collide.
_UNPORTABLE = re.compile(
    r'[%<>:"|?*\\\x00-\x1f\x7f]|^\.|[. ]\Z|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).',
    re.IGNORECASE,
)
_BOTH = "cannot be kept, as one name would be both a file and a folder on the server"

_lock = threading.Lock()  # a repeated upload may arrive while the first is being written


class SentFiles:
    """A name is a relative path with slashes. It never leads out of uploads/@OWNER."""

    def __init__(self, job: Job, owner: str) -> None:
        self._job = job
        self._folder = job.layout.uploads / f"@{owner}"

    def store(self, name: str, content: bytes) -> None:
        path = self._path(name)
        if path.is_dir() or any(folder.is_file() for folder in path.parents):
            raise UsageError(_BOTH, name)
        with self._writing():
            replace_file(path, content)

    def has(self, name: str, sha256: str) -> bool:
        path = self._path(name)
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256

    def keep_only(self, names: Sequence[str], folders: Sequence[str], *, recursive: bool) -> None:
        """Delete the other files in `folders`, so that the next run finds them gone."""
        kept = set(map(self._path, names))
        for name, folder in {name: self._path(name) for name in folders}.items():
            if any(path.is_file() for path in (folder, *folder.parents)):
                raise UsageError(_BOTH, name)
            with self._writing():
                folder.mkdir(parents=True, exist_ok=True)
                for path in sorted(folder.glob("**/*" if recursive else "*"), reverse=True):
                    if path.is_file() and path not in kept:
                        path.unlink()
                    elif path.is_dir() and not any(path.iterdir()):
                        path.rmdir()

    def sources(self, specs: Sequence[str], *, recursive: bool) -> list[Source]:
        """The documents behind names and public URLs."""
        settings = self._job.settings
        check_preferences(settings.readers)
        return discover(
            [public_url(spec) if is_url(spec) else str(self._existing(spec)) for spec in specs],
            recursive=recursive,
            fetch=settings.fetch,
            max_file_mb=settings.readers.max_file_mb,
            allow_private=False,
        )

    def plan(self, specs: Sequence[str], charter: CharterFile, options: Options) -> IngestPlan:
        sources = self.sources(specs, recursive=options.recursive)
        paths = (self._path(spec).resolve() for spec in specs if not is_url(spec))
        feed = FileFeed(sources, [path for path in paths if path.is_dir()], options.recursive)
        chat = options.chat(self._job.layout, self._job.settings)
        return IngestPlan(feed, charter, chat, options.force, options.limit)

    def source_id(self, given: str) -> str:
        """By its id, page, address or name. Only the ledger is asked, never the disk."""
        ledger = self._job.ledger
        page = ledger.pages.get(given.removesuffix(".md"))
        uris = [given]
        with suppress(UsageError):  # it need not be a name
            uris.append(normalise_url(given) if is_url(given) else str(self._path(given)))
        found = [
            ledger.sources.get(given),
            *(ledger.sources.at(self._job.layout.key_of(uri), uri) for uri in uris if uri),
            ledger.sources.get((page and page.source_id) or ""),
        ]
        if source := next(filter(None, found), None):
            return source.id
        raise UsageError(f"{given} is no source of this project; give its page, URL or source_id")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with _lock:
                make_uploads_folder(self._job.layout)
                yield
        except OSError as error:
            raise StoreError(f"uploads/ cannot be written ({error.strerror})") from error

    def _existing(self, name: str) -> Path:
        path = self._path(name)
        if not path.exists():
            raise UsageError("is nothing that you have sent, and no https:// address", name)
        return path

    def _path(self, name: str) -> Path:
        given = name.split("/")
        if {"", ".", ".."} & {*given}:
            raise UsageError(f"{name!r} is no name for a file; give one such as runbooks/ramp.pdf")
        parts = [_UNPORTABLE.sub(lambda found: f"%{ord(found[0]):02X}", part) for part in given]
        sizes = [len(os.fsencode(part)) for part in parts]
        if max(sizes) > _LONGEST_PART or sum(sizes) + len(parts) > _LONGEST_NAME:
            raise UsageError("has too long a name; shorten it", name)
        return self._folder.joinpath(*parts)
