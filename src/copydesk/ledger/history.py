"""What happened: commits, the decisions behind them, and the pages as each left them."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from copydesk.ledger.database import Database, pack, unpack
from copydesk.ledger.proposals import Judgement
from copydesk.ledger.sources import DIFF_PREFIX, Standing
from copydesk.records.manifest import DecisionSource, Entry
from copydesk.records.reports import AuditRecord
from copydesk.records.verdict import Action

HAND_EDIT, UNDO, MOVE, PURGE = "hand-edit", "undo", "move", "purge"


@dataclass(frozen=True)
class Commit:
    id: int
    run_id: str
    at: str
    actor: str
    action: str
    summary: str
    source_id: str | None
    undone: bool


@dataclass(frozen=True)
class Decision:
    commit_id: int
    source_id: str
    proposal_id: str | None
    action: Action
    decision_source: DecisionSource
    note: str | None
    entry: Entry | None
    standing_before: Standing
    undone: bool = False


def _decision(row: Any) -> Decision:
    entry = Entry.model_validate_json(row["entry"]) if row["entry"] else None
    before = Standing.model_validate_json(row["standing_before"])
    return Decision(**{**row, "entry": entry, "standing_before": before})


_DECISIONS = "SELECT d.*, c.undone FROM decisions d JOIN commits c ON c.id = d.commit_id"
_AUDIT = """
SELECT c.*, s.uri, d.decision_source, d.note, p.judgement FROM commits c
LEFT JOIN sources s ON s.id = c.source_id
LEFT JOIN decisions d ON d.commit_id = c.id
LEFT JOIN proposals p ON p.id = d.proposal_id
WHERE ?1 IS NULL OR c.source_id = ?1 ORDER BY c.id DESC LIMIT ?2
"""


class History:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add_commit(
        self, run_id: str, at: str, actor: str, action: str, summary: str, source_id: str | None
    ) -> Commit:
        values = (run_id, at, actor, action, summary, source_id)
        number = self._db.run("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", *values)
        return Commit(number, *values, undone=False)

    def drop_commit(self, commit_id: int) -> None:
        self._db.run("DELETE FROM commits WHERE id = ?", commit_id)

    def mark_undone(self, commit_id: int) -> None:
        self._db.run("UPDATE commits SET undone = 1 WHERE id = ?", commit_id)

    def last_commit_id(self) -> int:
        return int(self._db.value("SELECT coalesce(max(id), 0) FROM commits"))

    def _commits(self, condition: str, *values: Any) -> list[Commit]:
        rows = self._db.rows(f"SELECT * FROM commits WHERE {condition} ORDER BY id", *values)
        return [Commit(*row) for row in rows]

    def commit(self, commit_id: int) -> Commit:
        return self._commits("id = ?", commit_id)[0]

    def commit_or_none(self, commit_id: int) -> Commit | None:
        return next(iter(self._commits("id = ?", commit_id)), None)

    def commits_after(self, commit_id: int) -> list[Commit]:
        return self._commits("id > ?", commit_id)

    def commits_of_run(self, run_id: str) -> list[Commit]:
        """Those that the run made, or else those made from its manifest."""
        return self._commits("run_id = ?", run_id) or self._commits(
            "id IN (SELECT commit_id FROM decisions d JOIN proposals p ON p.id = d.proposal_id"
            " WHERE p.run_id = ?)",
            run_id,
        )

    def commits_since(self, moment: datetime.datetime) -> list[Commit]:
        return self._commits("at >= ?", moment.isoformat(timespec="seconds").replace("+00:00", "Z"))

    def runs_on_pages(self, limit: int) -> list[str]:
        """The latest runs that changed a page, other than by hand or to follow a moved file."""
        return self._db.column(
            "SELECT run_id FROM commits c WHERE action NOT IN (?, ?, 'catalog')"
            " AND EXISTS (SELECT 1 FROM revisions WHERE commit_id = c.id)"
            " GROUP BY run_id ORDER BY max(id) DESC LIMIT ?",
            *(HAND_EDIT, MOVE, limit),
        )

    def last_run_to_undo(self) -> str | None:
        run_id: str | None = self._db.value(
            "SELECT run_id FROM commits c WHERE NOT undone AND action NOT IN (?, ?, ?)"
            " AND (action = ? OR EXISTS (SELECT 1 FROM revisions WHERE commit_id = c.id)"
            " OR id IN (SELECT commit_id FROM topic_rulings)"
            " OR EXISTS (SELECT 1 FROM conflict_revisions WHERE commit_id = c.id))"
            " ORDER BY id DESC LIMIT 1",
            *(HAND_EDIT, UNDO, MOVE, PURGE),
        )
        return run_id

    def add_decision(self, decision: Decision) -> None:
        self._db.run(
            "INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(decision.commit_id, decision.source_id, decision.proposal_id, decision.action),
            *(decision.decision_source, decision.note),
            decision.entry and decision.entry.model_dump_json(exclude_defaults=True),
            decision.standing_before.model_dump_json(exclude_defaults=True),
        )

    def decisions_on(self, source_id: str) -> list[Decision]:
        rows = self._db.rows(f"{_DECISIONS} WHERE d.source_id = ? ORDER BY commit_id", source_id)
        return [_decision(row) for row in rows]

    def reviews(self) -> Iterator[tuple[str, Action, Judgement]]:
        """Each source's latest decision by a person on a line that a model had judged."""
        rows = self._db.stream(
            "SELECT d.source_id, d.action, p.judgement, max(d.commit_id) AS latest FROM decisions d"
            " JOIN commits c ON c.id = d.commit_id JOIN proposals p ON p.id = d.proposal_id"
            " WHERE d.decision_source = 'human' AND NOT c.undone"
            " AND json_extract(p.judgement, '$.tier') IN ('light', 'strong')"
            " GROUP BY d.source_id ORDER BY latest"
        )
        return ((row[0], row[1], Judgement.model_validate_json(row[2])) for row in rows)

    def review_mark(self) -> str:
        """Changes whenever what people have decided does."""
        counted = self._db.row(
            "SELECT count(*), max(d.commit_id) FROM decisions d"
            " JOIN commits c ON c.id = d.commit_id"
            " WHERE d.decision_source = 'human' AND NOT c.undone"
            f" AND d.source_id NOT GLOB '{DIFF_PREFIX}-*'"
        )
        return str(tuple(counted))

    def audit(self, source_id: str | None, limit: int | None) -> list[AuditRecord]:
        records = []
        for row in self._db.rows(_AUDIT, source_id, limit or -1):
            judged = Judgement.model_validate_json(row["judgement"] or "{}")
            under = judged.model_dump(
                include={"charter_sha256", "charter_version", "model", "proposed_by"}
            )
            more = {"by": row["actor"], "source_uri": row["uri"], "pages": self.pages_of(row["id"])}
            records.append(AuditRecord.model_validate({**row, **under, **more}))
        return records

    def add_revision(self, page: str, commit_id: int, content: str | None) -> None:
        stored = None if content is None else pack(content)
        self._db.run("INSERT OR REPLACE INTO revisions VALUES (?, ?, ?)", page, commit_id, stored)

    def pages_of(self, commit_id: int) -> list[str]:
        return self._db.column(
            "SELECT page FROM revisions WHERE commit_id = ? ORDER BY page", commit_id
        )

    def page_at(self, page: str, commit_id: int) -> str | None:
        """The page as it stood after that commit."""
        stored = self._db.value(
            "SELECT content FROM revisions WHERE page = ? AND commit_id <= ?"
            " ORDER BY commit_id DESC LIMIT 1",
            *(page, commit_id),
        )
        return None if stored is None else unpack(stored)

    def revisions_of(self, page: str) -> Iterator[tuple[int, str]]:
        """Each text that the page has had, with its commit; oldest first."""
        select = "SELECT commit_id FROM revisions WHERE page = ? ORDER BY commit_id"
        for commit_id in self._db.column(select, page):
            if (text := self.page_at(page, commit_id)) is not None:
                yield commit_id, text

    def edits_by_hand(self, page: str) -> list[int]:
        """The commits in which a person changed the page, with an editor or a diff."""
        return self._db.column(
            "SELECT commit_id FROM revisions JOIN commits ON id = commit_id"
            " WHERE page = ? AND action IN (?, 'diff') AND NOT undone",
            *(page, HAND_EDIT),
        )

    def commits_on_page(self, page: str, after: int) -> list[Commit]:
        touching = "SELECT commit_id FROM revisions WHERE page = ? AND commit_id > ?"
        return self._commits(f"id IN ({touching})", page, after)

    def add_rendering(self, source_id: str, checksum: str, content: str) -> None:
        values = (source_id, checksum, pack(content))
        self._db.run("INSERT OR REPLACE INTO renderings VALUES (?, ?, ?)", *values)

    def rendering(self, source_id: str, checksum: str) -> str | None:
        stored = self._db.value(
            "SELECT content FROM renderings WHERE source_id = ? AND checksum = ?",
            *(source_id, checksum),
        )
        return None if stored is None else unpack(stored)

    def last_rendering(self, source_id: str) -> str | None:
        latest = "SELECT checksum FROM renderings WHERE source_id = ? ORDER BY rowid DESC"
        return self.rendering(source_id, self._db.value(latest, source_id))

    def add_leftover(self, source_id: str, checksum: str) -> None:
        self._db.run("INSERT OR IGNORE INTO leftovers VALUES (?, ?)", source_id, checksum)

    def leftovers(self, source_id: str) -> set[str]:
        return set(self._db.column("SELECT checksum FROM leftovers WHERE source_id = ?", source_id))

    def note_diff(self, digest: str, commit_id: int) -> None:
        self._db.run("INSERT OR REPLACE INTO applied_diffs VALUES (?, ?)", digest, commit_id)

    def forget_diffs(self, commit_id: int) -> None:
        self._db.run("DELETE FROM applied_diffs WHERE commit_id = ?", commit_id)

    def commit_of_diff(self, digest: str) -> int | None:
        commit_id: int | None = self._db.value(
            "SELECT c.id FROM applied_diffs a JOIN commits c ON c.id = a.commit_id"
            " WHERE hash = ? AND NOT undone",
            digest,
        )
        return commit_id

    def rewrite_entries(self, rewrite: Callable[[Entry], Entry]) -> None:
        """Change the lines kept with decisions and in the queue."""
        for table in ("decisions", "queue"):
            stored = self._db.rows(f"SELECT rowid, entry FROM {table} WHERE entry IS NOT NULL")
            for rowid, written in stored:
                entry = Entry.model_validate_json(written)
                if (changed := rewrite(entry)) != entry:
                    update = f"UPDATE {table} SET entry = ? WHERE rowid = ?"
                    self._db.run(update, changed.model_dump_json(), rowid)
