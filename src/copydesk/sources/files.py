"""A document in a local file."""

import os
import re
import stat
import time
from dataclasses import dataclass
from pathlib import Path

from copydesk.errors import DocumentError
from copydesk.records.document import Payload
from copydesk.sources.source import Fetched

# Some file systems keep times to two seconds, so a second write could leave them the same.
_SETTLED_NS = 2_000_000_000


@dataclass(frozen=True)
class FileSource:
    path: Path
    named: bool
    max_file_mb: float
    within: str = ""  # its path in the folder that is swept, with slashes

    @property
    def uri(self) -> str:
        return path_text(self.path)

    def fetch(self, validators: dict[str, str]) -> Fetched | None:
        try:
            return self._fetch(validators)
        except OSError as error:
            raise _unreadable("file", error) from error

    def _fetch(self, validators: dict[str, str]) -> Fetched | None:
        status = self.path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DocumentError("unsupported", "This is a pipe, socket or device, not a file.")
        if status.st_size > self.max_file_mb * 1e6:
            raise DocumentError(
                "too_large",
                f"The file has {status.st_size / 1e6:.1f} MB and the limit is "
                f"{self.max_file_mb:g} MB. Raise readers.max_file_mb to read it.",
            )
        current = {
            "size": str(status.st_size),
            "mtime_ns": str(status.st_mtime_ns),
            "ctime_ns": str(status.st_ctime_ns),
        }
        if validators == current:
            return None
        settled = time.time_ns() - status.st_mtime_ns > _SETTLED_NS
        payload = Payload(self.path.read_bytes(), path_text(Path(self.path.name)))
        return Fetched(payload, current if settled else {})


@dataclass(frozen=True)
class UnreadableFolder:
    """Stands for the documents that a folder may hold, so that their absence is reported."""

    path: Path
    named: bool
    error: OSError

    @property
    def uri(self) -> str:
        return path_text(self.path)

    def fetch(self, validators: dict[str, str]) -> Fetched | None:
        raise _unreadable("folder", self.error)


def path_text(path: Path) -> str:
    r"""A path as valid Unicode: a byte that is not UTF-8 is spelled `\xe9`."""
    return os.fsencode(path).decode(errors="backslashreplace")


def text_path(text: str) -> Path:
    """The path that `path_text` spelled so."""
    if os.path.lexists(text):
        return Path(text)
    return Path(re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), text))


def _unreadable(what: str, error: OSError) -> DocumentError:
    return DocumentError("fetch_failed", f"The {what} cannot be read: {error.strerror or error}.")
