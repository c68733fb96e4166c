"""What this wiki and a server had in common when they were last synchronised."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from copydesk.ledger.database import Database


class Shared(NamedTuple):
    mark: str
    page: str | None  # a memory's id in this wiki


class Synced:
    def __init__(self, database: Database) -> None:
        self._db = database

    def shared(self, server: str) -> dict[str, Shared]:
        """By key. A pull that was undone does not count, or its items would look deleted."""
        rows = self._db.rows(
            "SELECT key, mark, page FROM synced WHERE server = ? AND (run_id IS NULL"
            " OR run_id NOT IN (SELECT run_id FROM commits WHERE undone)) ORDER BY id",
            server,
        )
        latest = {key: Shared(mark, page) for key, mark, page in rows}
        return {key: shared for key, shared in latest.items() if shared.mark}

    def position(self, server: str) -> str:
        return self._db.meta(f"synced with {server}") or ""

    def save(
        self, server: str, position: str, news: Mapping[str, Shared | None], run_id: str | None
    ) -> None:
        """None is for an item that is shared no longer. `run_id` is that of a pull."""
        with self._db.transaction():
            self._db.set_meta(f"synced with {server}", position)
            for key, shared in news.items():
                if run_id is None:
                    self._db.run("DELETE FROM synced WHERE server = ? AND key = ?", server, key)
                if shared or run_id:
                    values = (server, key, *(shared or (None, None)), run_id)
                    self._db.run("INSERT INTO synced VALUES (NULL, ?, ?, ?, ?, ?)", *values)

    def forget_deleted(self, tells: Callable[[str], bool]) -> None:
        """Drop the past of each memory that is shared no longer, if its id `tells` too much."""
        for server in self._db.column("SELECT DISTINCT server FROM synced"):
            shared = self.shared(server)
            for key, page in self._db.rows("SELECT key, page FROM synced WHERE server = ?", server):
                if key not in shared and (tells(key) or tells(page or "")):
                    self._db.run("DELETE FROM synced WHERE server = ? AND key = ?", server, key)

    def forget(self, server: str) -> None:
        self._db.run("DELETE FROM synced WHERE server = ?", server)
