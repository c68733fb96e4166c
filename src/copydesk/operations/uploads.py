"""Propose what reaches us through a browser, from somebody who may not own this machine."""

import filecmp
import itertools
import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from urllib.parse import urlsplit

from copydesk.errors import DocumentError, UsageError
from copydesk.job import Job
from copydesk.operations.failures import dismiss_failure
from copydesk.pipeline import modes
from copydesk.pipeline.feeds.files import FileFeed
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.stages import IngestPlan
from copydesk.readers.registry import check_preferences
from copydesk.records.charter_file import CharterFile
from copydesk.records.layout import Layout
from copydesk.records.reports import RunReport
from copydesk.sources.discovery import discover
from copydesk.sources.private_networks import AddressGuard
from copydesk.sources.urls import is_url, normalise_url

_LONGEST_STEM = 120  # bytes
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows


def public_url(typed: str) -> str:
    """Refuses before anything is recorded. The download checks each connection again."""
    if not is_url(typed):
        raise UsageError("only an address that begins with https:// or http:// can be fetched")
    try:
        AddressGuard(allow_private=False).check_host(urlsplit(normalise_url(typed)).hostname or "")
    except DocumentError as refusal:
        raise UsageError(refusal.message) from refusal
    return typed.strip()


def safe_name(given: str) -> tuple[str, str]:
    """A stem and a suffix that are one plain, visible file name on any system."""
    name = unicodedata.normalize("NFC", given).replace("\\", "/").rpartition("/")[2]
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " .,()+_" else "-" for c in name)
    path = PurePosixPath("".join(kept).strip(" .-") or "document")
    stem, suffix = (path.stem, path.suffix) if len(path.suffix) <= 12 else (path.name, "")
    stem = stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"_{stem}" if _DEVICE.fullmatch(stem) else stem, suffix


def make_uploads_folder(layout: Layout) -> None:
    if not layout.uploads.is_dir():
        layout.uploads.mkdir(exist_ok=True)
        notice = "# Originals, with any secrets still in them.\n*\n"
        (layout.uploads / ".gitignore").write_text(notice)


def store_upload(job: Job, name: str, content: BinaryIO) -> Path:
    """Keep a file in uploads/.

    Other bytes under a known name get a number, unless they repair a file that could never be read.
    """
    folder = job.layout.uploads
    stem, suffix = safe_name(name)
    make_uploads_folder(job.layout)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        draft = Path(scratch, "upload")
        with draft.open("wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        namesakes = []
        for number in itertools.count(1):
            path = folder / (f"{stem}-{number}{suffix}" if number > 1 else f"{stem}{suffix}")
            if not os.path.lexists(path):
                break
            if filecmp.cmp(path, draft, shallow=False):
                return path
            namesakes.append(path)
        for namesake in namesakes:
            source = job.ledger.sources.at(job.layout.key_of(str(namesake)), str(namesake))
            if source and source.version is None and dismiss_failure(job.ledger, source.id):
                return draft.replace(namesake)
        return draft.rename(path)


def offer(job: Job, charter: CharterFile, files: Sequence[Path], urls: Sequence[str]) -> RunReport:
    """A dry run, so that what it finds waits in the queue."""
    settings = job.settings
    check_preferences(settings.readers)
    sources = discover(
        [*map(str, files), *map(public_url, urls)],
        recursive=False,
        fetch=settings.fetch,
        max_file_mb=settings.readers.max_file_mb,
        allow_private=False,
    )
    sweep = IngestPlan(FileFeed(sources, [], False), charter, Options().chat(job.layout, settings))
    return modes.dry_run(job, sweep, None)
