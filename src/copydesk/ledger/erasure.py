"""What a purge asks of the ledger: where a source's words are, and that they go."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from copydesk.errors import StoreError
from copydesk.ledger.database import Database, pack, unpack
from copydesk.ledger.pages import PageRow, Pages
from copydesk.ledger.sources import DIFF_PREFIX, SourceRow, Version, hidden_key
from copydesk.records.manifest import Entry
from copydesk.records.strings import strings_in, with_strings

PURGED = "[purged]"
_SOUGHT = "purge "  # then a source's id; a key of `meta`
# The past of other sources, which may quote this one. Nothing is written to a page from there.
_RECORDS = (
    ("decisions", "note"),
    ("decisions", "entry"),
    ("decisions", "standing_before"),
    ("sources", "standing"),
    ("sources", "failure"),
    ("conflicts", "record"),
    ("conflict_revisions", "before"),
    ("topic_rulings", "record"),
    ("declined_questions", "question"),
)


class Erasure:
    def __init__(self, database: Database) -> None:
        self._db = database

    def purged_sources(self) -> set[str]:
        """Those that have not been admitted again since."""
        return set(
            self._db.column(
                "SELECT s.id FROM versions v JOIN sources s ON s.id = v.source_id"
                " WHERE v.document IS NULL AND json_extract(s.standing, '$.held_version') IS NULL"
            )
        )

    def sought(self, source_id: str) -> str | None:
        """What a purge that is not finished has yet to see gone."""
        return self._db.meta(_SOUGHT + source_id)

    def seek(self, source_id: str, traces: str | None) -> None:
        self._db.run("DELETE FROM meta WHERE key = ?", _SOUGHT + source_id)
        if traces:
            self._db.set_meta(_SOUGHT + source_id, traces)

    def lines_about(self, source_id: str) -> list[Entry]:
        """Those that were decided, and the one that waits."""
        stored = self._db.column(
            "SELECT entry FROM decisions WHERE source_id = ?1 AND entry IS NOT NULL"
            " UNION ALL SELECT entry FROM queue WHERE source_id = ?1",
            source_id,
        )
        return [Entry.model_validate_json(entry) for entry in stored]

    def same_versions(self, source_id: str) -> list[Version]:
        """The versions of other sources that have the text of any version of this one."""
        rows = self._db.rows(
            "SELECT id, source_id, file_hash, text_hash FROM versions"
            " WHERE source_id != ?1"
            " AND text_hash IN (SELECT text_hash FROM versions WHERE source_id = ?1)",
            source_id,
        )
        return [Version(*row) for row in rows]

    def file_hashes(self, source_ids: Iterable[str]) -> set[str]:
        select = (
            "SELECT file_hash FROM versions WHERE source_id IN (SELECT value FROM json_each(?))"
        )
        return set(self._db.column(select, json.dumps(list(source_ids))))

    def was_admitted(self, version: int) -> bool:
        """And has not been purged since."""
        admitted = (
            "SELECT 1 FROM decisions d JOIN proposals p ON p.id = d.proposal_id"
            " WHERE p.version = ? AND d.action != 'discard' AND d.entry IS NOT NULL"
        )
        return bool(self._db.value(admitted, version))

    def proposals_of(self, versions: Iterable[int]) -> list[str]:
        select = "SELECT id FROM proposals WHERE version IN (SELECT value FROM json_each(?))"
        return self._db.column(select, json.dumps(list(versions)))

    def written_to(self, source_ids: Iterable[str]) -> set[str]:
        """The pages that a decision on these sources ever changed, by their ids then and now."""
        then = self._db.column(
            "SELECT page FROM revisions JOIN decisions USING (commit_id)"
            " WHERE source_id IN (SELECT value FROM json_each(?))",
            json.dumps(list(source_ids)),
        )
        return {*then, *filter(None, map(Pages(self._db).redirect_of, set(then)))}

    def topics_written_to(self, source_ids: Iterable[str]) -> list[PageRow]:
        rows = map(Pages(self._db).get, sorted(self.written_to(source_ids)))
        return [row for row in rows if row and not row.source_id]

    def pages_in_history(self) -> list[str]:
        return self._db.column("SELECT DISTINCT page FROM revisions")

    def rename_in_history(self, page: str, name: str) -> None:
        self._db.run("UPDATE OR REPLACE revisions SET page = ? WHERE page = ?", name, page)
        self._db.run("DELETE FROM redirects WHERE page = ?", page)

    def drop_emptied_pages(self) -> list[str]:
        """Forget the pages of which no revision is left, as a name can give a source away."""
        emptied = self._db.column(
            "SELECT page FROM revisions WHERE page NOT IN (SELECT id FROM pages)"
            " GROUP BY page HAVING count(content) = 0"
        )
        for page in emptied:
            self._db.run("DELETE FROM revisions WHERE page = ?", page)
            self._db.run("DELETE FROM redirects WHERE page = ?", page)
        self._db.run("DELETE FROM redirects WHERE target NOT IN (SELECT page FROM revisions)")
        return emptied

    def erase_versions(self, versions: Iterable[int]) -> None:
        """Keep only their hashes, by which a later sweep knows to leave the text alone."""
        numbers = list(versions)
        for table in ("phrases", "sampled_versions"):
            erased = f"DELETE FROM {table} WHERE version IN (SELECT value FROM json_each(?))"
            self._db.run(erased, json.dumps(numbers))
        self._db.run_each(
            "UPDATE versions SET document = NULL, profile = NULL, profile_basis = NULL"
            " WHERE id = ?",
            ([number] for number in numbers),
        )
        self._db.run_each(
            "UPDATE decisions SET entry = NULL, note = NULL WHERE proposal_id = ?",
            ([proposal] for proposal in self.proposals_of(numbers)),
        )

    def erase_source(self, source: SourceRow) -> None:
        run = self._db.run
        self.erase_versions(
            self._db.column("SELECT id FROM versions WHERE source_id = ?", source.id)
        )
        run(
            "UPDATE sources SET key = ?, uri = '', title = '', validators = '{}', failure = NULL"
            " WHERE id = ?",
            *(hidden_key(source.key) if source.uri else source.key, source.id),
        )
        run("UPDATE commits SET summary = source_id WHERE source_id = ?", source.id)
        run(
            "UPDATE decisions SET entry = NULL, note = NULL, standing_before = '{}'"
            " WHERE source_id = ?",
            source.id,
        )
        for table in ("renderings", "dismissals"):
            run(f"DELETE FROM {table} WHERE source_id = ?", source.id)

    def blank_summaries(self, tells: Callable[[str], bool]) -> None:
        select = "SELECT id, summary FROM commits WHERE summary IS NOT source_id"
        for commit_id, summary in self._db.rows(select):
            if tells(summary):
                self._db.run("UPDATE commits SET summary = '' WHERE id = ?", commit_id)

    def blank_out(self, tells: Callable[[str], bool]) -> None:
        """Replace each string that `tells` of the source in notes, rulings and agents' diffs."""

        def blanked(stored: str) -> str:
            value = _parsed(stored)
            clean = with_strings(value, lambda text: PURGED if tells(text) else text)
            return stored if clean is value else PURGED if clean == PURGED else json.dumps(clean)

        for table, column in _RECORDS:
            select = f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL"
            for rowid, stored in self._db.rows(select):
                if (clean := blanked(stored)) != stored:
                    self._db.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", clean, rowid)
        for source_id, title in self._db.rows(
            f"SELECT id, title FROM sources WHERE id GLOB '{DIFF_PREFIX}-*'"
        ):
            if tells(title):  # it names the pages of the diff
                self._db.run("UPDATE sources SET title = ? WHERE id = ?", PURGED, source_id)
        for version, packed in self._db.rows(
            f"SELECT id, document FROM versions WHERE source_id GLOB '{DIFF_PREFIX}-*'"
        ):
            if (clean := blanked(unpack(packed))) != unpack(packed):
                self._db.run("UPDATE versions SET document = ? WHERE id = ?", pack(clean), version)


def texts_in_database(path: Path) -> Iterator[tuple[str, str]]:
    """Every text in any SQLite file, also in JSON or compressed, with its table.

    Full-text indexes are left out: they hold stems, and `Database.scrub` rebuilds them.
    """
    try:
        with closing(sqlite3.connect(path)) as database:
            tables = database.execute("SELECT name FROM pragma_table_list WHERE type = 'table'")
            for (table,) in tables.fetchall():
                for row in database.execute(f'SELECT * FROM "{table}"'):
                    if not (table == "meta" and row[0].startswith(_SOUGHT)):
                        yield from ((table, text) for text in strings_in([*map(_content, row)]))
    except sqlite3.DatabaseError as error:
        raise StoreError(f"{path} cannot be searched ({error}); the purge is not proved") from error


def _content(value: object) -> object:
    if not isinstance(value, bytes):
        return _parsed(value) if isinstance(value, str) else None
    try:
        return _parsed(unpack(value))
    except (zlib.error, UnicodeDecodeError):  # a vector or a hash
        return None


def _parsed(stored: str) -> object:
    try:
        return json.loads(stored) if stored.startswith(("{", "[")) else stored
    except json.JSONDecodeError:  # plain text that starts with a bracket
        return stored
