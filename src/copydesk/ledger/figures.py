"""Counts over the runs, for judging how the pipeline does."""

from copydesk.ledger.database import Database
from copydesk.records.manifest import Header

# A review, or a walk through the queue, only repeats the lines of earlier runs.
_SWEEPS = """
SELECT header FROM runs
WHERE json_extract(header, '$.mode') != 'review'
AND json_extract(header, '$.charter_sha256') IS NOT NULL
AND json_extract(header, '$.counts.documents') > 0
ORDER BY json_extract(header, '$.created_at') DESC, rowid DESC
"""
_ADMITTED = """
SELECT count(DISTINCT s.id) FROM proposals p JOIN sources s ON s.id = p.source_id
WHERE p.run_id = ? AND s.state = 'admitted'
AND p.version = json_extract(s.standing, '$.held_version')
"""
_YARDSTICK = """
SELECT json_extract(judgement, '$.yardstick') FROM proposals p JOIN runs r ON r.id = p.run_id
WHERE json_extract(header, '$.charter_sha256') IS NOT NULL ORDER BY p.rowid DESC LIMIT 1
"""


class Figures:
    def __init__(self, database: Database) -> None:
        self._db = database

    def sweeps(self) -> list[Header]:
        """The runs that found something new, latest first."""
        return [Header.model_validate_json(header) for header in self._db.column(_SWEEPS)]

    def admitted_from(self, run_id: str) -> int:
        """How many of the versions that a run proposed anything for are in the wiki now."""
        return int(self._db.value(_ADMITTED, run_id))

    def latest_yardstick(self) -> str | None:
        yardstick: str | None = self._db.value(_YARDSTICK)
        return yardstick

    def note_charter(self, key: str) -> None:
        self._db.set_meta("charter", key)

    def last_charter(self) -> str | None:
        """The path of the latest run's charter, from the project's folder."""
        return self._db.meta("charter")
