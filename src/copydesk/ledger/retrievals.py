"""Which pages were retrieved for which questions, from which projects, and what was promoted.

Every value is a digest, so no question and no name is kept.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from copydesk.ledger.database import Database

_ADD = """
INSERT OR IGNORE INTO retrievals
SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),
    json_extract(value, '$[2]'), json_extract(value, '$[3]')
FROM json_each(?)
"""


class Retrieval(NamedTuple):
    wiki: str  # empty for this one
    page: str
    question: str
    project: str  # empty where it is not known


class Retrievals:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, retrievals: Sequence[Retrieval]) -> None:
        """No read waits for a writer, so one that is made during a commit is not counted."""
        self._db.run_if_free(_ADD, json.dumps(retrievals))

    def of_wiki(self, wiki: str) -> list[Retrieval]:
        rows = self._db.rows("SELECT * FROM retrievals WHERE wiki = ?", wiki)
        return [Retrieval(*row) for row in rows]

    def forget_if_free(self) -> None:
        if self._db.value("SELECT 1 FROM retrievals LIMIT 1"):
            self._db.run_if_free("DELETE FROM retrievals")

    def forget(self) -> None:
        self._db.run("DELETE FROM retrievals")

    def note_promoted(self, mark: str) -> None:
        self._db.run("INSERT OR IGNORE INTO promotions VALUES (?)", mark)

    def was_promoted(self, mark: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM promotions WHERE mark = ?", mark))

    def has_promoted(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM promotions LIMIT 1"))
