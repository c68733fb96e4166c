"""Which earlier documents triage looks back on: the latest, and those that share phrases."""

import json
from collections import defaultdict
from collections.abc import Iterable

from copydesk.ledger.database import Database

_HELD = "json_extract(standing, '$.held_version')"
_HOLDERS_PER_PHRASE = 8  # bounds the work on a phrase that every document has


class Precedents:
    def __init__(self, database: Database) -> None:
        self._db = database

    def latest(self, *, admitted: int, reviewed: int, others: int) -> set[str]:
        """The ids of that many admitted sources, of those that a person decided, and of any."""
        newest = "ORDER BY rowid DESC LIMIT ?"
        return {
            *self._db.column(f"SELECT id FROM sources WHERE state = 'admitted' {newest}", admitted),
            *self._db.column(f"SELECT id FROM sources {newest}", others),
            *self._db.column(
                "SELECT id FROM sources WHERE json_extract(standing, '$.by_person') ORDER BY"
                " (SELECT max(commit_id) FROM decisions WHERE source_id = sources.id) DESC LIMIT ?",
                reviewed,
            ),
        }

    def admits_more_than(self, count: int) -> bool:
        beyond = "SELECT 1 FROM sources WHERE state = 'admitted' LIMIT 1 OFFSET ?"
        return bool(self._db.value(beyond, count))

    def unsampled(self) -> list[int]:
        """The admitted versions whose phrases are not stored yet."""
        return self._db.column(
            f"SELECT {_HELD} FROM sources WHERE state = 'admitted'"
            f" AND {_HELD} NOT IN (SELECT version FROM sampled_versions)"
        )

    def profile(self, version: int, basis_pattern: str) -> bytes | None:
        select = "SELECT profile FROM versions WHERE id = ? AND profile_basis GLOB ?"
        stored: bytes | None = self._db.value(select, version, basis_pattern)
        return stored

    def add_sample(self, version: int, phrases: Iterable[int]) -> None:
        self._db.run("INSERT OR IGNORE INTO sampled_versions VALUES (?)", version)
        self._db.run(
            "INSERT OR IGNORE INTO phrases SELECT value, ?1 FROM json_each(?2)"
            " WHERE (SELECT document IS NOT NULL FROM versions WHERE id = ?1)",
            *(version, json.dumps(list(phrases))),
        )

    def sharing(self, phrases: Iterable[int], limit: int) -> list[str]:
        """The admitted sources with the most of these phrases. A rare phrase counts for more."""
        holders = (
            "SELECT s.id FROM phrases p JOIN versions v ON v.id = p.version"
            " JOIN sources s ON s.id = v.source_id"
            f" WHERE hash = ? AND +state = 'admitted' AND {_HELD} = p.version LIMIT ?"
        )
        known = self._db.column(
            "SELECT value FROM json_each(?)"
            " WHERE EXISTS (SELECT 1 FROM phrases WHERE hash = value)",
            json.dumps(list(phrases)),
        )
        shared: dict[str, float] = defaultdict(float)
        for phrase in known:
            source_ids = self._db.column(holders, phrase, _HOLDERS_PER_PHRASE)
            for source_id in source_ids:
                shared[source_id] += 1 / len(source_ids) ** 2
        return sorted(shared, key=shared.__getitem__, reverse=True)[:limit]

    def sources_of(self, passages: Iterable[int]) -> list[str]:
        """The sources on whose pages they stand, in their order."""
        return self._db.column(
            "SELECT source_id FROM json_each(?) j JOIN passages p ON p.id = j.value"
            " JOIN pages ON pages.id = p.page WHERE source_id IS NOT NULL"
            " GROUP BY source_id ORDER BY min(j.key)",
            json.dumps(list(passages)),
        )
