"""Search one usearch file without loading it.

usearch trusts a file's bytes, and a damaged file ends the process with a segmentation fault. So
a file is opened only if its checksum is right, and searched only while it is unchanged.
"""

import mmap
import sys
import zlib
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def checksum_of(path: Path) -> int:
    """Its CRC-32. A process reads the file again only when that has changed."""
    return _checksum(path, _stamp(path))


@lru_cache(maxsize=1024)
def _checksum(path: Path, stamp: tuple[int, ...]) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**18):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns


class VectorFile:
    """Mapped into memory, so a search that is under way survives the file's deletion."""

    def __init__(self, path: Path) -> None:
        from usearch.index import Index

        self._path = path
        self._stamp = _stamp(path)
        with path.open("rb") as file:
            self._mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._index = cast(
            Index, Index.restore(memoryview(self._mapped), view=True, enable_key_lookups=False)
        )
        self._let_go()

    def has_changed(self) -> bool:
        """Whether it was deleted or written over, as by a copy of the project's folder."""
        try:
            return _stamp(self._path) != self._stamp
        except FileNotFoundError:
            return True

    def search(self, asked: "NDArray[np.float32]", count: int) -> list[tuple[float, int]]:
        """The distances and numbers of about the nearest passages."""
        found = self._index.search(asked, count, threads=1)
        self._let_go()
        return list(zip(found.distances.tolist(), found.keys.tolist(), strict=True))

    def _let_go(self) -> None:
        """Leave what was read to the system's file cache, or each file would add to our memory."""
        if sys.platform != "win32":
            self._mapped.madvise(mmap.MADV_DONTNEED)
