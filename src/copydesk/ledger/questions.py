"""The questions that the wiki could not answer. Who asked is not kept."""

from typing import NamedTuple

from copydesk.ledger.database import Database
from copydesk.ledger.erasure import PURGED
from copydesk.prose.quotes import wording
from copydesk.records.edit import short_id

_KEPT = 1000
_ADD = """
INSERT INTO declined_questions VALUES (?, ?, 1, ?)
ON CONFLICT (mark) DO UPDATE SET count = count + 1, at = excluded.at
"""
_DROP_OLD = """
DELETE FROM declined_questions
WHERE mark IN (SELECT mark FROM declined_questions ORDER BY at DESC LIMIT -1 OFFSET ?)
"""


class Declined(NamedTuple):
    question: str
    times: int
    at: str  # when it was last asked


class Questions:
    """No answer waits for a writer, so a question that is asked during a commit is not noted."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def note_declined(self, question: str, at: str) -> None:
        self._db.run_if_free(_ADD, _mark(question), question, at)
        self._db.run_if_free(_DROP_OLD, _KEPT)

    def note_answered(self, question: str) -> None:
        if self._db.value("SELECT 1 FROM declined_questions WHERE mark = ?", _mark(question)):
            self._db.run_if_free("DELETE FROM declined_questions WHERE mark = ?", _mark(question))

    def forget_all(self) -> None:
        if self._db.value("SELECT 1 FROM declined_questions"):
            self._db.run_if_free("DELETE FROM declined_questions")

    def declined(self, limit: int) -> list[Declined]:
        """The most asked first."""
        rows = self._db.rows(
            "SELECT question, count, at FROM declined_questions WHERE question != ?"
            " ORDER BY count DESC, at DESC LIMIT ?",
            *(PURGED, limit),
        )
        return [Declined(*row) for row in rows]


def _mark(question: str) -> str:
    return short_id("q", wording(question))
