"""The SQLite file: a connection per thread, transactions, and errors that name their cause."""

import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from copydesk.errors import StoreError
from copydesk.ledger.migrations import MIGRATIONS, migrate, schema_version

_BUSY_SECONDS = 600
_REMEDIES = {
    "SQLITE_FULL": "the disk is full; free some space and run the command again",
    "SQLITE_BUSY": "another copydesk command holds it; run this one again when that is done",
    "SQLITE_READONLY": "check that you may write to it",
    "SQLITE_CANTOPEN": "check that you may write to its folder",
    "SQLITE_IOERR": "check the disk's free space, then run the command again",
}
_DAMAGED = "move it aside, then run `copydesk restore FILE` or `copydesk reindex`"


def pack(text: str) -> bytes:
    return zlib.compress(text.encode(), 3)


def unpack(data: bytes) -> str:
    return zlib.decompress(data).decode()


def vanished(what: str) -> StoreError:
    """The error for a row that a command had seen, and that is gone."""
    return StoreError(
        f"the ledger no longer has {what}: a backup was restored, or a source purged, while this"
        " command ran; run it again"
    )


def _code(error: sqlite3.DatabaseError) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


class Database:
    """With no path, an empty ledger in memory, for looking at a project that has none."""

    def __init__(self, path: Path | None, *, read_only: bool = False) -> None:
        self.path, self._read_only = path, read_only
        self._local = threading.local()
        if self.value("PRAGMA user_version") != len(MIGRATIONS):
            if read_only:
                self.close()
                raise StoreError(f"the ledger {path} is another release's")
            self._migrate()

    def rows(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        try:
            yield from self._connection.execute(sql, values)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def row(self, sql: str, *values: Any) -> Any:
        return next(iter(self.rows(sql, *values)), None)

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        return next(iter(self.column(sql, *values)), None)

    def run(self, sql: str, *values: Any) -> int:
        """Run a statement, and return the id of the row that it inserted."""
        try:
            return self._connection.execute(sql, values).lastrowid or 0
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        for values in rows:
            self.run(sql, *values)

    def run_if_free(self, sql: str, *values: Any) -> bool:
        """A write that is not worth waiting for. False where the file is busy or takes no more."""
        if self._connection.in_transaction:
            return False
        self.run("PRAGMA busy_timeout = 0")
        self.run("PRAGMA synchronous = NORMAL")
        try:
            self._connection.execute(sql, values)
        except sqlite3.DatabaseError as error:
            if _code(error) not in _REMEDIES:
                raise self._explained(error) from error
            return False
        finally:
            self.run("PRAGMA synchronous = FULL")
            self.run(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        return True

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        try:
            self.run("BEGIN IMMEDIATE")
            yield
            if keep:
                self.run("COMMIT")
        finally:
            self._connection.rollback()  # does nothing after a COMMIT

    def meta(self, key: str) -> str | None:
        value: str | None = self.value("SELECT value FROM meta WHERE key = ?", key)
        return value

    def set_meta(self, key: str, value: str) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def copy_to(self, path: Path) -> None:
        """A consistent copy, also while others write. Readers of `path` may stay connected."""
        try:
            with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as target:
                self._connection.backup(target)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def scrub(self) -> bool:
        """Rewrite the file so that no free page and no log is left. False if one is, even so."""
        for index in ("passage_terms", "statement_terms"):
            self.run(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
        self.run("VACUUM")
        is_log_in_use = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        return not is_log_in_use and self.value("PRAGMA freelist_count") == 0

    def close(self) -> None:
        if (connection := self._local.__dict__.pop("connection", None)) is not None:
            connection.close()

    @property
    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = sqlite3.connect(
                self._address(), uri=self._read_only, timeout=_BUSY_SECONDS, isolation_level=None
            )
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA synchronous = FULL")
        return connection

    def _address(self) -> str | Path:
        if self.path is None or not self._read_only:
            return self.path or ":memory:"
        # Where nobody has it open, even reading would leave SQLite's side files behind.
        is_in_use = self.path.with_name(f"{self.path.name}-wal").exists()
        return f"{self.path.as_uri()}?mode=ro&immutable={int(not is_in_use)}"

    def _migrate(self) -> None:
        if self.path is None:
            migrate(self._connection)
            return
        schema_version(self._connection)
        # SQLite does not wait for a rival when it changes the journal mode.
        with FileLock(self.path.with_name("migration.lock")):
            self.run("PRAGMA journal_mode = WAL")
            try:
                migrate(self._connection)
            except sqlite3.DatabaseError as error:
                self._connection.rollback()
                raise self._explained(error) from error

    def _explained(self, error: sqlite3.DatabaseError) -> StoreError:
        code = _code(error)
        damaged = code in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        remedy = _DAMAGED if damaged else _REMEDIES.get(code, "the last change was not made")
        return StoreError(f"the ledger {self.path} cannot be used ({error}): {remedy}")
