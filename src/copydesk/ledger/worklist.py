"""The queue as a person works through it: in order, filtered, and a few lines at a time."""

import re
from collections import Counter
from typing import NamedTuple

from copydesk.ledger.database import Database
from copydesk.records.manifest import Entry

_NEEDS = ("review", "audit", "confident")  # in the order of a manifest
_PRIORITY_RANGE = 100
_ORIGIN = re.compile(r"https?://[^/?#]*|.*(?=[/\\])|[^:]*", re.DOTALL)


class Facets(NamedTuple):
    """What a line is found by. As a filter, a blank matches everything."""

    run: str = ""
    need: str = ""
    proposal: str = ""
    source: str = ""  # a site, a folder, or whatever else the address begins with
    rule: str = ""

    @classmethod
    def of(cls, entry: Entry, run_id: str) -> "Facets":
        need = "audit" if entry.applied else "confident" if entry.is_confident else "review"
        origin, (rule, found, _) = _ORIGIN.match(entry.source_uri), entry.reason.partition(": ")
        proposal = entry.proposed_action or ""
        return cls(run_id, need, proposal, origin[0] if origin else "", rule if found else "")


def place_of(facets: Facets, priority: float) -> float:
    return _NEEDS.index(facets.need) * _PRIORITY_RANGE - priority


class Listed(NamedTuple):
    source_id: str
    proposal_id: str
    title: str
    proposal: str
    need: str
    change: str
    composite: float | None  # None where no model has scored it
    reason: str


_LISTED = (
    "SELECT source_id, proposal_id, json_extract(entry, '$.title'), proposal, need,"
    " json_extract(entry, '$.change'),"
    " iif(json_extract(entry, '$.tier') = 'rules', NULL, json_extract(entry, '$.composite')),"
    " json_extract(entry, '$.reason')"
)
_IN_ORDER = "FROM queue INDEXED BY queue_by_place WHERE"
_MATCHES = " AND ".join(f"?{n} IN ('', {name})" for n, name in enumerate(Facets._fields, 1))
_PLACE = "(SELECT place, source_id FROM queue WHERE source_id = ?6)"


class Worklist:
    def __init__(self, database: Database) -> None:
        self._db = database

    def entry(self, source_id: str) -> Entry | None:
        """The line that waits for this source, be it pending or an audit sample."""
        written = self._db.value("SELECT entry FROM queue WHERE source_id = ?", source_id)
        return Entry.model_validate_json(written) if written else None

    def first(self, wanted: Facets, limit: int) -> list[Listed]:
        query = f"{_LISTED} {_IN_ORDER} {_MATCHES} ORDER BY place, source_id LIMIT ?6"
        return [Listed(*row) for row in self._db.rows(query, *wanted, limit)]

    def around(self, source_id: str, wanted: Facets, before: int, after: int) -> list[Listed]:
        """A source's line between its neighbours. Only they have to match."""
        query = (
            f"{_LISTED} {_IN_ORDER} {_MATCHES} AND (place, source_id) {{0}} {_PLACE}"
            " ORDER BY place {1}, source_id {1} LIMIT ?7"
        )
        earlier = self._db.rows(query.format("<", "DESC"), *wanted, source_id, before)
        own = self._db.rows(f"{_LISTED} FROM queue WHERE source_id = ?", source_id)
        later = self._db.rows(query.format(">", "ASC"), *wanted, source_id, after)
        return [Listed(*row) for row in (*reversed(earlier), *own, *later)]

    def count_before(self, source_id: str, wanted: Facets) -> int:
        query = f"SELECT count(*) {_IN_ORDER} {_MATCHES} AND (place, source_id) < {_PLACE}"
        return int(self._db.value(query, *wanted, source_id))

    def census(self) -> Counter[Facets]:
        names = ", ".join(Facets._fields)
        rows = self._db.rows(f"SELECT {names}, count(*) FROM queue GROUP BY is_audit, {names}")
        return Counter({Facets(*row[:-1]): row[-1] for row in rows})
