"""Find the memories, notes and links in a wikitoolkit store.

A note is text at the end of a page's body, and its writer then stands as the page's author. A
link has no author at all. So both a memory's author and a link's are looked up in log.md.
"""

import datetime
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from copydesk.errors import UsageError
from copydesk.records.wikitoolkit import OldLink, OldMemory, OldNote, Signature, Written
from copydesk.sources.wikitoolkit.config import Config

BUILT_IDS = ("file:", "dir:", "sym:", "tag:")

_NOTE = re.compile(r"\n\n> \*\*Note \((\d{4}-\d\d-\d\d), (.+?)\):\*\* ")
_SOURCE = re.compile(r"\n\n> Source: (.+)\s*\Z")
_LOGGED = re.compile(
    r"\[(?P<at>[^\]]+)\] \[(?:REMEMBER\] page_id: (?P<memory>[^,]+), .*|LINK\] (?P<link>.*))"
    r", by: (?P<by>.*?)(?:, run: .*)?"
)


def read_store(root: Path, config: Config) -> Written:
    folder = root / config.storage_dir
    file = folder / "wiki.db"
    if config.backend != "sqlite":
        raise UsageError(
            f"keeps its pages in the back end {config.backend!r}, and only sqlite can be read;"
            " from ArangoDB, `wikitoolkit sync pull` copies memories to a local sqlite wiki",
            root,
        )
    if not file.is_file():
        raise UsageError(f"is no wikitoolkit project: there is no {file}", root)
    # Where nobody has it open, even reading would leave SQLite's side files behind.
    is_in_use = file.with_name("wiki.db-wal").exists()
    address = f"{file.as_uri()}?mode=ro&immutable={int(not is_in_use)}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.row_factory = sqlite3.Row
            return _written(database, root, _signatures(folder / "log.md"))
    except (sqlite3.DatabaseError, KeyError) as error:
        raise UsageError(f"cannot be read as wikitoolkit's store ({error})", file) from error


def _written(database: sqlite3.Connection, root: Path, logged: dict[str, Signature]) -> Written:
    written = Written()
    others: Counter[str] = Counter()
    attributes = _attributes(database)
    for row in map(dict, database.execute("SELECT * FROM pages ORDER BY created_at, rowid")):
        page = row["concept_id"]
        text, *parts = _NOTE.split(row["body"].replace("\r\n", "\n"))
        if row.get("asserted_by"):  # or nobody has added to it
            written.notes += _notes(page, parts, root)
        if row.get("origin") in ("memory", "authored"):
            signed = _signature(row.get("asserted_by"), row["updated_at"])
            if parts:
                signed = logged.get(page) or _signature(None, row["created_at"])
            written.memories.append(_memory(row, text, signed, attributes[page]))
        elif not page.startswith(BUILT_IDS):
            others[row["category"]] += 1
    asserted = "SELECT src, dst, rel FROM edges WHERE provenance = 'asserted' ORDER BY rowid"
    for page, to, rel in database.execute(asserted):
        maker = logged.get(f"{page} -{rel}-> {to}") or logged.get(page)
        written.links.append(OldLink(page=page, to=to, rel=rel, signed=maker))
    written.other_pages = dict(others)
    return written


def _memory(
    row: dict[str, Any], text: str, signed: Signature, attributes: dict[str, str]
) -> OldMemory:
    source = _SOURCE.search(text)
    return OldMemory(
        id=row["concept_id"],
        title=row["title"],
        kind=row["category"],
        text=text[: source.start()] if source else text,
        source=source[1] if source else None,
        attributes=attributes,
        signed=signed,
    )


def _notes(page: str, parts: list[str], root: Path) -> Iterator[OldNote]:
    """`parts` are each note's day, author and text. A file's own text can look like a note."""
    file = root / page.removeprefix("file:")
    is_file = bool(parts) and page.startswith("file:") and file.is_file()
    own_text = file.read_text("utf-8", errors="replace") if is_file else ""
    for day, by, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        opening = text.partition("\n")[0]
        if f"> **Note ({day}, {by}):** {opening}" not in own_text:
            yield OldNote(page=page, text=text, signed=Signature(by=by, at=day))


def _attributes(database: sqlite3.Connection) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = defaultdict(dict)
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'page_attrs'").fetchone():
        for page, key, value in database.execute("SELECT concept_id, key, value FROM page_attrs"):
            if key != "source":  # the command that wrote them
                found[page][key] = value
    return found


def _signatures(log: Path) -> dict[str, Signature]:
    """The last entry for each memory's id, and for each "SRC -REL-> DST"."""
    lines = log.read_text("utf-8-sig", errors="replace").split("\n") if log.is_file() else []
    entries = filter(None, map(_LOGGED.fullmatch, lines))
    return {e["memory"] or e["link"]: _signature(e["by"], e["at"]) for e in entries}


def _signature(by: str | None, at: str) -> Signature:
    try:
        moment = datetime.datetime.fromisoformat(at)
    except ValueError:  # then it is kept as it is written
        return Signature(by=by or "unknown", at=at)
    moment = moment.astimezone(datetime.UTC) if moment.tzinfo else moment
    return Signature(by=by or "unknown", at=moment.strftime("%Y-%m-%dT%H:%M:%SZ"))
