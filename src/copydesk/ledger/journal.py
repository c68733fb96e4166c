"""File writes that a commit has recorded and not yet put in place."""

from collections.abc import Iterable
from typing import NamedTuple

from copydesk.ledger.database import Database


class FileWrite(NamedTuple):
    path: str  # under wiki/
    before: bytes | None  # None: no such file
    after: bytes | None


class Journal:
    def __init__(self, database: Database) -> None:
        self._db = database

    def record(self, writes: Iterable[FileWrite]) -> None:
        self._db.run_each("INSERT OR REPLACE INTO journal VALUES (?, ?, ?)", writes)

    def is_empty(self) -> bool:
        return not self._db.value("SELECT 1 FROM journal LIMIT 1")

    def coming(self, path: str) -> bytes | None:
        after: bytes | None = self._db.value("SELECT after FROM journal WHERE path = ?", path)
        return after

    def unfinished(self) -> list[FileWrite]:
        return [FileWrite(*row) for row in self._db.rows("SELECT * FROM journal ORDER BY rowid")]

    def clear(self) -> None:
        self._db.run("DELETE FROM journal")
