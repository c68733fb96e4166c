"""The passages' vectors, and the list of the files that index them.

The list is in the ledger so that it changes in one transaction with the vectors, and goes back
with them in a restore. A file that it does not name is never read.
"""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from copydesk.ledger.database import Database
from copydesk.ledger.fulltext import BUILT

VectorRow = tuple[int, str, bytes]  # a passage's number, category and vector
LAST = 2**63 - 1  # no passage has a higher number
_IN_SPAN = "FROM passages WHERE vector IS NOT NULL AND category = ? AND id > ? AND id <= ?"


class Span(NamedTuple):
    """The passages of a category between two numbers. A number is never used twice."""

    category: str
    after: int
    last: int


class Part(NamedTuple):
    """A file that indexes the vectors of a span."""

    name: str
    span: Span
    checksum: int
    size: int  # in vectors
    gone: int = 0  # how many of their passages were deleted since


class StoredVectors:
    def __init__(self, database: Database) -> None:
        self._db = database

    def categories(self) -> Iterator[str]:
        following = "SELECT min(category) FROM passages WHERE vector IS NOT NULL AND category > ?"
        category = ""
        while category := self._db.value(following, category):
            yield category

    def count(self, span: Span) -> int:
        return int(self._db.value(f"SELECT count(*) {_IN_SPAN}", *span))

    def within(self, span: Span, limit: int = -1) -> Iterator[VectorRow]:
        select = f"SELECT id, category, vector {_IN_SPAN} ORDER BY id LIMIT ?"
        return self._db.stream(select, *span, limit)

    def of_page(self, page: str) -> list[bytes]:
        return self._db.column(
            "SELECT vector FROM passages WHERE page = ? AND +vector IS NOT NULL", page
        )

    def pages_waiting(self) -> set[str]:
        """Those with a passage that has yet to be embedded."""
        waiting = f"SELECT page FROM passages WHERE vector IS NULL AND category NOT IN {BUILT}"
        return set(self._db.column(waiting))

    def of(self, numbers: Iterable[int]) -> list[VectorRow]:
        """Of those passages that are still there, and have a vector."""
        return self._db.rows(
            "SELECT id, category, vector FROM passages"
            " WHERE id IN (SELECT value FROM json_each(?)) AND +vector IS NOT NULL",
            json.dumps(list(numbers)),
        )

    def parts(self) -> list[Part]:
        rows = self._db.rows(
            "SELECT name, category, after, last, checksum, size, gone FROM vector_parts"
            " ORDER BY after"
        )
        return [Part(row[0], Span(*row[1:4]), *row[4:]) for row in rows]

    def add_part(self, part: Part) -> None:
        """List it, in the place of any that it overlaps."""
        overlapped = "DELETE FROM vector_parts WHERE category = ? AND last > ? AND after < ?"
        self._db.run(overlapped, *part.span)
        self._db.run(
            "INSERT INTO vector_parts VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(part.name, *part.span, part.checksum, part.size, part.gone),
        )

    def drop_parts(self, parts: Iterable[Part]) -> None:
        self._db.run_each("DELETE FROM vector_parts WHERE name = ?", ([p.name] for p in parts))
