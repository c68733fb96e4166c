"""Write a file so that a crash leaves either the old one or the new one."""

import os
import shutil
import time
from pathlib import Path

# Windows refuses a rename while a virus scanner, an indexer or a reader has either file open.
_WAITS = (0.01, 0.05, 0.2, 0.5, 1, 2) if os.name == "nt" else ()  # seconds


def write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def rename_over(draft: Path, target: Path) -> None:
    for seconds in _WAITS:
        try:
            draft.replace(target)
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    draft.replace(target)


def replace_file(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # such as /dev/null, which a rename would destroy
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        write_durably(draft, data)
        if path.exists():
            shutil.copymode(path, draft)
        rename_over(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder survive a power cut. Windows cannot open a folder."""
    if os.name == "posix" and folder.is_dir():
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
