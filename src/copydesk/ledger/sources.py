"""Sources, and the versions of them that were read."""

import itertools
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from copydesk.ledger.database import Database, pack, unpack, vanished
from copydesk.records.document import TICKET_PATH, Document, Failure
from copydesk.records.edit import short_id
from copydesk.records.verdict import Action

State = Literal["admitted", "archived", "discarded"]
STATE_AFTER: dict[Action, State] = {
    "admit": "admitted",
    "archive": "archived",
    "discard": "discarded",
}
DIFF_PREFIX = "d"  # of the id of an agent's diff, which has a row here but is no document


def is_diff(source_id: str) -> bool:
    return source_id.startswith(f"{DIFF_PREFIX}-")


class Standing(BaseModel):
    """Where the decisions so far have left a source."""

    model_config = ConfigDict(frozen=True)

    state: State | None = None
    decided_version: int | None = None  # the latest that was decided, either way
    held_version: int | None = None  # the one whose text is in the wiki
    by_person: bool = False
    rule: str | None = None  # which of the charter's `rules` proposed it
    note: str | None = None
    drafted: bool = False
    sensitive: bool = False
    duplicate: bool = False
    kept_missing: bool = False  # its file is gone, and a person chose to keep it
    taken_back: bool = False  # by `undo` or by deleting its page, so only a person decides again
    renamed_from: str | None = None  # its key, until the edit that came with the rename is decided
    rename_is_guess: bool = False
    reworded: dict[str, str] = {}  # a title or briefing that a reviewer wrote

    def covers(self, version: int | None) -> bool:
        """Whether that version needs no further decision."""
        return version is not None and version in (self.decided_version, self.held_version)


@dataclass(frozen=True)
class SourceRow:
    id: str
    key: str
    uri: str
    title: str
    version: int | None
    validators: dict[str, str]
    failure: Failure | None
    failure_basis: str | None
    standing: Standing

    @property
    def reports_events(self) -> bool:
        """Whether it tells of one occurrence, as a ticket does, and not of how things are."""
        return TICKET_PATH in self.key


@dataclass(frozen=True)
class Version:
    id: int
    source_id: str
    file_hash: str
    text_hash: str


def _source(row: Any) -> SourceRow:
    return SourceRow(
        id=row["id"],
        key=row["key"],
        uri=row["uri"],
        title=row["title"],
        version=row["version"],
        validators=json.loads(row["validators"]),
        failure=Failure.model_validate_json(row["failure"]) if row["failure"] else None,
        failure_basis=row["failure_basis"],
        standing=Standing.model_validate_json(row["standing"]),
    )


def hidden_key(key: str) -> str:
    """What stands for the key of a purged source."""
    return short_id("purged", key)


class Sources:
    def __init__(self, database: Database) -> None:
        self._db = database

    def _where(self, condition: str, *values: Any) -> list[SourceRow]:
        rows = self._db.rows(f"SELECT * FROM sources WHERE {condition}", *values)
        return [_source(row) for row in rows]

    def get(self, source_id: str) -> SourceRow | None:
        return next(iter(self._where("id = ?", source_id)), None)

    def __getitem__(self, source_id: str) -> SourceRow:
        if (source := self.get(source_id)) is None:
            raise vanished(f"the source {source_id}")
        return source

    def all(self) -> list[SourceRow]:
        return self._where("1 ORDER BY rowid")

    def at(self, key: str, uri: str | None) -> SourceRow | None:
        found = self._where("key IN (?, ?)", key, hidden_key(key)) or self._where("uri = ?", uri)
        return next(iter(found), None)

    def with_content(self, digest: str) -> list[SourceRow]:
        """Those whose latest version has this file hash or text hash."""
        matching = "FROM versions WHERE file_hash = ?1 OR text_hash = ?1"
        return self._where(
            f"id IN (SELECT source_id {matching}) AND version IN (SELECT id {matching})"
            " ORDER BY rowid",
            digest,
        )

    def under(self, uri_prefix: str, key_prefix: str) -> list[SourceRow]:
        return self._where(
            "uri != '' AND (uri > ?1 AND uri < ?1 || char(1114111)"
            " OR key > ?2 AND key < ?2 || char(1114111)) ORDER BY uri",
            *(uri_prefix, key_prefix),
        )

    def starting_with(self, uri: str) -> list[SourceRow]:
        """The first few that are at this address, have an ending after it, or index it."""
        ranges = " OR ".join(
            f"uri BETWEEN ?1 || '{start}' AND ?1 || '{start}' || char(1114111)"
            for start in (".", "/index", "/_index", "/README")
        )
        return self._where(f"uri != '' AND (uri IN (?1, ?1 || '/') OR {ranges}) LIMIT 20", uri)

    def common_address(self) -> str:
        """What the addresses of all sources begin with."""
        ends = ("SELECT min(uri) FROM sources WHERE uri > ''", "SELECT max(uri) FROM sources")
        addresses = [self._db.value(end) or "" for end in ends]
        return os.path.commonprefix(addresses)  # noqa: RUF071  some are URLs

    def admitted_like(self, words: list[str], folders: list[str], limit: int) -> list[SourceRow]:
        """Those with the most of these words in their titles, and then those in these folders."""
        likeness = (
            "(SELECT count(*) FROM json_each(?1) WHERE instr(lower(title), value))"
            " + EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(uri, value) = 1)"
        )
        recent = "SELECT rowid FROM sources WHERE state = 'admitted' ORDER BY rowid DESC LIMIT 5000"
        return self._where(
            f"rowid IN ({recent}) AND uri != '' AND id NOT GLOB '{DIFF_PREFIX}-*'"
            f" AND {likeness} > 0 ORDER BY {likeness} DESC, uri LIMIT ?3",
            *(json.dumps(words), json.dumps(folders), limit),
        )

    def unsettled(self, sweep_id: str, *, turned_away: bool = False) -> list[SourceRow]:
        """A sweep's members that failed, are undecided, or were admitted with no draft.

        With `turned_away`, also those that were kept out with no person's word.
        """
        return self._where(
            "uri != '' AND (failure IS NOT NULL"
            " OR version IS NOT json_extract(standing, '$.decided_version')"
            " AND version IS NOT json_extract(standing, '$.held_version')"
            " OR ? AND state != 'admitted' AND json_extract(standing, '$.by_person') IS NOT 1"
            " OR state = 'admitted' AND json_extract(standing, '$.drafted') IS NOT 1)"
            " AND (id, ?) IN (SELECT source_id, sweep_id FROM sweep_members) ORDER BY rowid",
            *(turned_away, sweep_id),
        )

    def members(self, sweep_id: str) -> list[SourceRow]:
        members = "SELECT source_id FROM sweep_members WHERE sweep_id = ?"
        return self._where(f"uri != '' AND id IN ({members}) ORDER BY rowid", sweep_id)

    def failed(self) -> list[SourceRow]:
        return self._where("failure IS NOT NULL ORDER BY uri")

    def count_failed(self) -> int:
        return int(self._db.value("SELECT count(*) FROM sources WHERE failure IS NOT NULL"))

    def is_swept(self, source_id: str) -> bool:
        """Whether a sweep of Jira has passed it."""
        member = "SELECT 1 FROM sweep_members WHERE source_id = ? AND sweep_id GLOB 'w-*'"
        return bool(self._db.value(member, source_id))

    def held(self) -> list[SourceRow]:
        return self._where("state IN ('admitted', 'archived')")

    def precedents(self, source_ids: Iterable[str]) -> list[SourceRow]:
        """Those of them that are documents with a text; the oldest decision first."""
        return self._where(
            f"version IS NOT NULL AND uri != '' AND id NOT GLOB '{DIFF_PREFIX}-*'"
            " AND id IN (SELECT value FROM json_each(?))"
            " ORDER BY (SELECT max(commit_id) FROM decisions WHERE source_id = sources.id), rowid",
            json.dumps(list(source_ids)),
        )

    def count_by_state(self) -> dict[str, int]:
        counted = "SELECT state, count(*) FROM sources WHERE state IS NOT NULL GROUP BY state"
        return dict(map(tuple, self._db.rows(counted)))

    def add(self, key: str, uri: str, source_id: str | None = None) -> SourceRow:
        # The first choice is taken where an earlier file at this path has moved away.
        choices = (short_id("s", key, str(attempt)) for attempt in itertools.count())
        source_id = source_id or next(name for name in choices if self.get(name) is None)
        self._db.run("INSERT INTO sources (id, key, uri) VALUES (?, ?, ?)", source_id, key, uri)
        return self[source_id]

    def move(self, source_id: str, key: str, uri: str) -> None:
        self._db.run("UPDATE sources SET key = ?, uri = ? WHERE id = ?", key, uri, source_id)
        to_rename = "INSERT OR IGNORE INTO changed_pages SELECT id FROM pages WHERE source_id = ?"
        self._db.run(to_rename, source_id)

    def replace_by(self, source_id: str, file: SourceRow) -> None:
        """Give a source the place and text of a file that was never proposed, whose row goes."""
        version = self.version(file.version)
        if version is None:
            raise vanished("the text of a document")
        document = self.document(version.id)
        self._db.run("DELETE FROM sources WHERE id = ?", file.id)
        self._db.run("DELETE FROM versions WHERE source_id = ?", file.id)
        self.move(source_id, file.key, file.uri)
        self.set_validators(source_id, file.validators)
        self.set_failure(source_id, None, None)
        self.add_version(source_id, version.file_hash, version.text_hash, document)

    def set_standing(self, source_id: str, standing: Standing) -> None:
        written = standing.model_dump_json(exclude_defaults=True)
        self._db.run("UPDATE sources SET standing = ? WHERE id = ?", written, source_id)

    def set_validators(self, source_id: str, validators: dict[str, str]) -> None:
        written = json.dumps(validators)
        self._db.run("UPDATE sources SET validators = ? WHERE id = ?", written, source_id)

    def set_failure(self, source_id: str, failure: Failure | None, basis: str | None) -> None:
        self._db.run(
            "UPDATE sources SET failure = ?, failure_basis = ? WHERE id = ?",
            *(failure and failure.model_dump_json(), basis, source_id),
        )

    def add_version(
        self, source_id: str, file_hash: str, text_hash: str, document: Document
    ) -> int:
        """Make this the latest version. Text that the source had before keeps its version."""
        known = "SELECT id FROM versions WHERE source_id = ? AND text_hash = ?"
        version: int = self._db.value(known, source_id, text_hash) or self._db.run(
            "INSERT INTO versions (source_id, file_hash, text_hash) VALUES (?, ?, ?)",
            *(source_id, file_hash, text_hash),
        )
        self._db.run(
            "UPDATE versions SET file_hash = ?, document = ? WHERE id = ?",
            *(file_hash, pack(document.model_dump_json()), version),
        )
        self._db.run(
            "UPDATE sources SET version = ?, title = ? WHERE id = ?",
            *(version, document.title, source_id),
        )
        return version

    def version(self, version: int | None) -> Version | None:
        columns = "id, source_id, file_hash, text_hash"
        row = self._db.row(f"SELECT {columns} FROM versions WHERE id = ?", version)
        return Version(*row) if row else None

    def is_purged(self, digest: str) -> bool:
        purged = (
            "SELECT 1 FROM versions WHERE (file_hash = ?1 OR text_hash = ?1) AND document IS NULL"
        )
        return bool(self._db.value(purged, digest))

    def has_text(self, version: int | None) -> bool:
        return bool(
            self._db.value("SELECT document IS NOT NULL FROM versions WHERE id = ?", version)
        )

    def document(self, version: int | None) -> Document:
        stored = self._db.value("SELECT document FROM versions WHERE id = ?", version)
        if stored is None:
            raise vanished("the text of a document")
        return Document.model_validate_json(unpack(stored))

    def documents(self, source_id: str) -> Iterator[Document]:
        """Every version of the source whose text is stored."""
        select = "SELECT id FROM versions WHERE source_id = ? AND document IS NOT NULL"
        return map(self.document, self._db.column(select, source_id))

    def profiles(self, versions: list[int], basis: str) -> Iterator[tuple[int, bytes]]:
        yield from self._db.stream(
            "SELECT id, profile FROM versions"
            " WHERE id IN (SELECT value FROM json_each(?)) AND profile_basis = ?",
            *(json.dumps(versions), basis),
        )

    def set_profile(self, version: int, basis: str, profile: bytes) -> None:
        self._db.run(
            "UPDATE versions SET profile_basis = ?, profile = ? WHERE id = ?",
            *(basis, profile, version),
        )
