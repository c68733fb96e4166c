"""How often each page has been read."""

import json
import threading
from collections import Counter
from typing import NamedTuple

from copydesk.ledger.database import Database

# Only a page that still exists is counted, so that no read brings back a purged name.
_ADD = """
INSERT INTO reads SELECT key, value FROM json_each(?) WHERE key IN (SELECT id FROM pages)
ON CONFLICT (page) DO UPDATE SET count = count + excluded.count
"""
_MOST = """
SELECT p.id, p.title, sum(r.count) AS total FROM reads r
LEFT JOIN redirects moved ON moved.page = r.page
JOIN pages p ON p.id = coalesce(moved.target, r.page)
GROUP BY p.id ORDER BY total DESC, p.id LIMIT ?
"""


class ReadCount(NamedTuple):
    page: str
    title: str
    reads: int


class Reads:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._unsaved: Counter[str] = Counter()
        self._lock = threading.Lock()

    def add(self, page: str) -> None:
        """Never waits for a writer: what cannot be saved now is saved with the next read."""
        with self._lock:
            self._unsaved[page] += 1
            if self._db.run_if_free(_ADD, json.dumps(self._unsaved)):
                self._unsaved.clear()

    def most(self, limit: int) -> list[ReadCount]:
        """A page keeps its reads when it is renamed or merged."""
        return [ReadCount(*row) for row in self._db.rows(_MOST, limit)]

    def forget_gone(self) -> None:
        self._db.run(
            "DELETE FROM reads"
            " WHERE page NOT IN (SELECT id FROM pages UNION SELECT page FROM redirects)"
        )
