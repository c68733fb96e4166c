"""Manifest lines as they were handed out, and the queue of those that wait for a person."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from copydesk.ledger.database import Database, vanished
from copydesk.ledger.worklist import Facets, place_of
from copydesk.records.manifest import ChangeKind, Entry, Header, Stratum
from copydesk.records.verdict import Action, Scores, Tier


class Judgement(BaseModel):
    """What was proposed, and under what. Editing the manifest does not change it."""

    change: ChangeKind = "new"
    proposed_action: Action | None = None
    needs_review: bool = False
    sensitive: bool = False
    duplicate: bool = False
    drafted: bool = False
    redraft: bool = False
    tier: Tier | None = None
    rule: str | None = None  # which of the charter's `rules` decided
    scores: Scores | None = None
    composite: float | None = None
    light_composite: float | None = None
    audit_stratum: Stratum | None = None
    charter_sha256: str | None = None
    charter_version: str | None = None
    model: str | None = None
    proposed_by: str | None = None
    # Ids alone, by which to tell what a reviewer deleted or reworded.
    claim_ids: list[str] = []
    wording: list[str] = []
    draft_id: str | None = None
    yardstick: str | None = None  # the same for lines whose scores can be compared
    audits: str | None = None  # the line that --auto applied, where this is its copy for a person
    brought_back: bool = False  # it was turned away unattended, and a person has objected


@dataclass(frozen=True)
class Proposal:
    id: str
    source_id: str
    run_id: str
    version: int | None
    seen_commit: int  # the last commit before the line was written
    judgement: Judgement


@dataclass(frozen=True)
class QueueItem:
    entry: Entry
    basis: str = ""
    priority: float = 0.0


def _waiting(row: Any) -> QueueItem:
    return QueueItem(Entry.model_validate_json(row["entry"]), row["basis"], row["priority"])


class Proposals:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, proposal_id: str) -> Proposal | None:
        row = self._db.row("SELECT * FROM proposals WHERE id = ?", proposal_id)
        if row is None:
            return None
        return Proposal(**{**row, "judgement": Judgement.model_validate_json(row["judgement"])})

    def __getitem__(self, proposal_id: str) -> Proposal:
        if (proposal := self.get(proposal_id)) is None:
            raise vanished(f"the proposal {proposal_id}")
        return proposal

    def save(self, proposal: Proposal) -> None:
        self._db.run(
            "INSERT OR REPLACE INTO proposals VALUES (?, ?, ?, ?, ?, ?)",
            *(proposal.id, proposal.source_id, proposal.run_id, proposal.version),
            *(proposal.seen_commit, proposal.judgement.model_dump_json(exclude_defaults=True)),
        )

    def last_issued(self, source_id: str) -> int:
        """Larger for a source whose latest line is more recent."""
        return int(
            self._db.value(
                "SELECT coalesce(max(rowid), 0) FROM proposals WHERE source_id = ?", source_id
            )
        )

    def was_offered(self, source_id: str) -> bool:
        """Whether an agent ever brought it."""
        offered = "source_id = ? AND json_extract(judgement, '$.proposed_by') IS NOT NULL"
        return bool(self._db.value(f"SELECT 1 FROM proposals WHERE {offered}", source_id))

    def latest_judgements(self) -> Iterator[tuple[str, Judgement]]:
        """Each source that a model has judged, with its judgement; oldest first."""
        rows = self._db.stream(
            "SELECT source_id, judgement, max(rowid) AS latest FROM proposals"
            " WHERE json_extract(judgement, '$.tier') IN ('light', 'strong')"
            " GROUP BY source_id ORDER BY latest"
        )
        return ((row[0], Judgement.model_validate_json(row[1])) for row in rows)

    def brought_back(self) -> dict[str, Judgement]:
        """By source, the judgements that a person has objected to."""
        rows = self._db.rows(
            "SELECT source_id, judgement FROM proposals"
            " WHERE json_extract(judgement, '$.brought_back') ORDER BY rowid"
        )
        return {row[0]: Judgement.model_validate_json(row[1]) for row in rows}

    def strong_verdicts(self, yardstick: str) -> dict[int, float]:
        """By version, the relevance that the strong tier last gave it under this yardstick."""
        rows = self._db.rows(
            "SELECT version, json_extract(judgement, '$.scores.relevance') FROM proposals"
            " WHERE json_extract(judgement, '$.tier') = 'strong'"
            " AND json_extract(judgement, '$.yardstick') = ? ORDER BY rowid",
            yardstick,
        )
        return dict(map(tuple, rows))

    def awaits_audit(self, source_id: str, version: int | None) -> bool:
        """Whether an audit sample of this version is in the queue."""
        return bool(
            self._db.value(
                "SELECT 1 FROM queue q JOIN proposals p ON p.id = q.proposal_id"
                " WHERE q.source_id = ? AND q.is_audit AND p.version = ?",
                *(source_id, version),
            )
        )

    def save_run(self, header: Header) -> None:
        written = header.model_dump_json()
        self._db.run("INSERT OR REPLACE INTO runs VALUES (?, ?)", header.run_id, written)

    def enqueue(self, waiting: QueueItem, run_id: str | None = None) -> None:
        """It is listed under `run_id`; by default, under the run that wrote its line."""
        entry, writer = waiting.entry, "SELECT run_id FROM proposals WHERE id = ?"
        facets = Facets.of(entry, run_id or self._db.value(writer, entry.proposal_id) or "")
        self._db.run(
            "INSERT OR REPLACE INTO queue VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(entry.source_id, entry.proposal_id, waiting.basis, waiting.priority),
            *(entry.applied is not None, place_of(facets, waiting.priority), *facets),
            entry.model_dump_json(),
        )

    def dequeue(self, source_id: str, *, keep_audit: bool = False) -> None:
        unless_audit = " AND NOT is_audit" if keep_audit else ""
        self._db.run(f"DELETE FROM queue WHERE source_id = ?{unless_audit}", source_id)

    def waiting(self, source_id: str) -> QueueItem | None:
        row = self._db.row("SELECT * FROM queue WHERE source_id = ? AND NOT is_audit", source_id)
        return _waiting(row) if row else None

    def queue(self) -> list[QueueItem]:
        rows = self._db.rows("SELECT * FROM queue ORDER BY priority DESC, source_id")
        return [_waiting(row) for row in rows]

    def count(self, *, audit: bool = False) -> int:
        return int(self._db.value("SELECT count(*) FROM queue WHERE is_audit = ?", audit))
