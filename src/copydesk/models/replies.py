"""The replies that chat models gave, kept so that none is paid for twice. Prompts are not kept."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from copydesk.errors import StoreError

_FILE = "replies.db"
_TABLE = """
CREATE TABLE IF NOT EXISTS replies (
    key BLOB NOT NULL, source_id TEXT NOT NULL, reply TEXT NOT NULL, PRIMARY KEY (key, source_id)
)
"""


def reply_key(model: str, system: str, user: str, schema: object) -> bytes:
    return hashlib.sha256(json.dumps([model, system, user, schema]).encode()).digest()


class Replies:
    """Safe to share between threads and processes. With no folder, it keeps nothing."""

    def __init__(self, cache_dir: Path | None) -> None:
        self._path = cache_dir and cache_dir / _FILE

    def get(self, key: bytes) -> str | None:
        if not (self._path and self._path.exists()):
            return None
        with _opened(self._path) as cache:
            row = cache.execute("SELECT reply FROM replies WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else None

    def put(self, key: bytes, source_id: str, reply: str) -> None:
        """Two sources with the same text get a row each, so that purging either finds it."""
        if self._path is None:
            return
        with _opened(self._path) as cache:
            cache.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", (key, source_id, reply))

    def drop(self, key: bytes) -> None:
        if self._path is None:
            return
        with _opened(self._path) as cache:
            cache.execute("DELETE FROM replies WHERE key = ?", (key,))


def forget_replies(cache_dir: Path, source_ids: list[str], tells: Callable[[str], bool]) -> None:
    """Erase every reply about these sources or that `tells` of them, down to the file's bytes."""
    path = cache_dir / _FILE
    if not path.exists():
        return
    with _opened(path) as cache:
        keys = [
            (key,)
            for key, source_id, reply in cache.execute("SELECT key, source_id, reply FROM replies")
            if source_id in source_ids or tells(reply.replace("\\n", " "))
        ]
        cache.executemany("DELETE FROM replies WHERE key = ?", keys)
        cache.execute("VACUUM")


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    # The default rollback journal is deleted at each commit; a WAL would keep erased replies.
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as cache:
            cache.execute("PRAGMA secure_delete = ON")
            cache.execute("PRAGMA synchronous = NORMAL")
            cache.execute(_TABLE)
            yield cache
    except (OSError, sqlite3.Error) as error:
        raise StoreError(
            f"the reply cache {path} cannot be used ({error}). If the file is damaged, delete it: "
            "the only cost is that its calls are made again"
        ) from error
