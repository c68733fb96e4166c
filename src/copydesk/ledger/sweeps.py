"""How far each Jira sweep has come, and which tickets or pages belong to a sweep."""

from copydesk.ledger.database import Database


class Sweeps:
    def __init__(self, database: Database) -> None:
        self._db = database

    def watermark(self, sweep_id: str) -> int | None:
        """In epoch milliseconds."""
        mark: int | None = self._db.value("SELECT watermark FROM sweeps WHERE id = ?", sweep_id)
        return mark

    def advance(self, sweep_id: str, watermark: int) -> None:
        self._db.run(
            "INSERT INTO sweeps VALUES (?1, ?2)"
            " ON CONFLICT DO UPDATE SET watermark = max(watermark, ?2)",
            *(sweep_id, watermark),
        )

    def rules_met(self, sweep_id: str) -> str | None:
        """The mark of the charter's rules that all of its members were last found to obey."""
        return self._db.meta(f"rules {sweep_id}")

    def note_rules_met(self, sweep_id: str, mark: str) -> None:
        self._db.set_meta(f"rules {sweep_id}", mark)

    def has_member(self, sweep_id: str, source_id: str) -> bool:
        member = "SELECT 1 FROM sweep_members WHERE source_id = ? AND sweep_id = ?"
        return bool(self._db.value(member, source_id, sweep_id))

    def add_member(self, sweep_id: str, source_id: str) -> None:
        self._db.run("INSERT OR IGNORE INTO sweep_members VALUES (?, ?)", source_id, sweep_id)

    def hand_over(self, sweep_id: str, source_id: str) -> bool:
        """Take a source out of a sweep if another sweep has it too. Returns whether one does."""
        elsewhere = "SELECT 1 FROM sweep_members WHERE source_id = ? AND sweep_id != ?"
        if not self._db.value(elsewhere, source_id, sweep_id):
            return False
        leave = "DELETE FROM sweep_members WHERE source_id = ? AND sweep_id = ?"
        self._db.run(leave, source_id, sweep_id)
        return True

    def forget(self, source_id: str) -> None:
        self._db.run("DELETE FROM sweep_members WHERE source_id = ?", source_id)
