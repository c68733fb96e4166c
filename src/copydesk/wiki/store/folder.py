"""The files under wiki/."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from copydesk.errors import UsageError
from copydesk.ledger.journal import FileWrite
from copydesk.records.files import rename_over, sync_folder, write_durably
from copydesk.records.page_id import is_reserved
from copydesk.wiki.pages.line_merge import merge_lines
from copydesk.wiki.pages.page_bytes import encoded_like, page_text

Gathered = TypeVar("Gathered")


def content_hash(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def checksum(stamps: Iterable[tuple[str, str]]) -> int:
    """The same for the same stamps in any order, within one process."""
    return sum(hash(f"{page}/{stamp}") for page, stamp in stamps)


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


class Folder:
    def __init__(self, root: Path, *, reserves_names: bool = True) -> None:
        self.root, self._reserves_names = root, reserves_names
        # Inside wiki/, since a rename is atomic only within one file system.
        self._staging = root / ".staging"

    def read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None

    def text(self, path: str) -> str | None:
        data = self.read(path)
        return None if data is None else page_text(data)

    def stamp(self, path: str) -> str:
        return _stamp((self.root / path).stat())

    def stamps(self) -> dict[str, str]:
        """Every page's size and time. Hidden files and symbolic links are no pages."""
        return self.scan(dict)

    def scan(self, gather: Callable[[Iterator[tuple[str, str]]], Gathered]) -> Gathered:
        """What `gather` makes of the pages and their stamps, which it is given one by one."""
        while True:
            with suppress(FileNotFoundError):  # removed as we looked, so look again
                return gather(self._walk())

    def _walk(self) -> Iterator[tuple[str, str]]:
        folders = [""] if self.root.is_dir() else []
        while folders:
            prefix = folders.pop()
            with os.scandir(self.root / prefix) as entries:
                for entry in entries:
                    name = entry.name
                    if name[0] == "." or not name.isprintable():
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{prefix}{name}/")
                    elif name.endswith(".md") and entry.is_file(follow_symlinks=False):
                        page = prefix + name[:-3]
                        if not (self._reserves_names and is_reserved(page)):
                            yield page, _stamp(entry.stat())

    def check_writable(self, path: str) -> None:
        """Refuse now what could not be put in place once it is recorded."""
        target = self.root / path
        inside = [target, *target.parents[: path.count("/")]]
        if any(part.is_symlink() for part in inside):
            raise UsageError(f"wiki/{path} is behind a symbolic link, so it may lie outside wiki/")
        if target.is_dir() or any(part.is_file() for part in inside[1:]):
            raise UsageError(f"wiki/{path} cannot be written: a file or a folder is in its way")
        folder = next(part for part in target.parents if part.exists())
        if not os.access(folder, os.W_OK):
            raise PermissionError(13, "Permission denied", str(folder))

    def stage(self, writes: Sequence[FileWrite]) -> None:
        """Write the new files aside, so that a full disk shows before anything has changed."""
        self._staging.mkdir(parents=True, exist_ok=True)
        for number, write in enumerate(writes):
            if write.after is not None:
                write_durably(self._staging / str(number), write.after)

    def install(self, writes: Sequence[FileWrite]) -> dict[str, str]:
        """Put staged files in place. Returns the stamps of those that now hold just our text."""
        stamps = {}
        # Removals first: where case is ignored, the old and the new name may be one file.
        for number, write in sorted(enumerate(writes), key=lambda pair: pair[1].after is not None):
            target, staged = self.root / write.path, self._staging / str(number)
            current = self.read(write.path)
            if write.after is None:
                if current is not None and current == write.before:
                    self.remove(write.path)
                continue
            if current is None or current in (write.before, write.after):
                stamps[write.path] = _stamp(staged.stat())
            else:  # a person saved the file after we read it
                versions = (write.before or b"", write.after, current)
                merged = merge_lines(*(page_text(version).split("\n") for version in versions))
                write_durably(staged, encoded_like("\n".join(merged.lines), current))
            target.parent.mkdir(parents=True, exist_ok=True)
            if current is not None:
                shutil.copymode(target, staged)
            rename_over(staged, target)
        for folder in {(self.root / write.path).parent for write in writes}:
            sync_folder(folder)
        return stamps

    def clear_staging(self) -> None:
        if self._staging.exists():
            shutil.rmtree(self._staging)

    def remove(self, path: str) -> None:
        target = self.root / path
        target.unlink()
        if target.parent != self.root and next(target.parent.iterdir(), None) is None:
            target.parent.rmdir()
