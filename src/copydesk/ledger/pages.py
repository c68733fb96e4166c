"""The index of pages, their links, and what people renamed or deleted."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from copydesk.ledger.database import Database


@dataclass(frozen=True)
class PageRow:
    id: str
    name: str
    title: str
    category: str
    description: str
    tokens: int
    hash: str
    source_id: str | None
    resource: str | None
    date: str | None
    aliases: tuple[str, ...]
    sections: tuple[str, ...]
    built_from: str | None = None
    built_path: str | None = None
    stamp: str = ""
    is_superseded: bool = False  # by its own word
    is_set_aside: bool = False  # its claims are kept off topic pages, as superseded


class Link(NamedTuple):
    page: str
    target: str  # a page's id; for a wikilink, whatever stands between the brackets
    name: str
    rel: str
    is_wikilink: bool


def name_of(page: str) -> str:
    return page.rpartition("/")[2].casefold()


def _page(row: Any) -> PageRow:
    page = PageRow(*row)
    lists: dict[str, Any] = {key: tuple(json.loads(row[key])) for key in ("aliases", "sections")}
    return replace(page, **lists)


class Pages:
    def __init__(self, database: Database) -> None:
        self._db = database

    def _where(self, condition: str, *values: Any) -> list[PageRow]:
        return [_page(r) for r in self._db.rows(f"SELECT * FROM pages WHERE {condition}", *values)]

    def get(self, page: str) -> PageRow | None:
        return next(iter(self._where("id = ?", page)), None)

    def all_of_source(self, source_id: str) -> list[PageRow]:
        """One, unless a person has copied it; a copy usually has the longer name."""
        return self._where("source_id = ? ORDER BY length(id), id", source_id)

    def of_source(self, source_id: str) -> PageRow | None:
        return next(iter(self.all_of_source(source_id)), None)

    def source_uri(self, page: str, project: Path | None = None) -> str | None:
        """A built page names its file relative to the project, so that takes `project`."""
        uri: str | None = self._db.value(
            "SELECT uri FROM pages p JOIN sources s ON s.id = p.source_id WHERE p.id = ?", page
        )
        if uri is None and project and (row := self.get(page)) and row.built_from and row.resource:
            return os.path.normpath(project / row.resource)
        return uri

    def built_roots(self) -> list[PageRow]:
        """A page for each folder that was built: its own, unless that was deleted."""
        return self._where(
            "id IN (SELECT id FROM (SELECT id, min(length(built_path)) FROM pages"
            " WHERE built_from IS NOT NULL GROUP BY built_from)) ORDER BY id"
        )

    def built_from(self, root: str) -> list[PageRow]:
        return self._where("built_from = ? ORDER BY length(id), id", root)

    def built_at(self, path: str) -> list[PageRow]:
        """The pages of that path, in any built folder."""
        return self._where("built_path = ? ORDER BY length(id), id", path)

    def named(self, name: str) -> list[PageRow]:
        return self._where("name = ? ORDER BY built_from IS NOT NULL, length(id), id", name)

    def aliased(self, alias: str) -> list[PageRow]:
        return self._where(
            "title = ?1 COLLATE NOCASE OR aliases != '[]' AND"
            " EXISTS (SELECT 1 FROM json_each(aliases) WHERE value = ?1 COLLATE NOCASE)"
            " ORDER BY built_from IS NOT NULL, id",
            alias,
        )

    def all(self, category: str | None = None) -> list[PageRow]:
        return self._where("?1 IS NULL OR category = ?1 ORDER BY id", category)

    def annotated(self) -> list[PageRow]:
        """The memories, and the other pages outside the archive that may have notes or links."""
        return self._where(
            "category = 'memory' OR category != 'archive'"
            """ AND (instr(sections, '"Notes"') OR instr(sections, '"Links"')) ORDER BY id"""
        )

    def by_title(self, category: str, limit: int, offset: int = 0) -> list[PageRow]:
        return self._where(
            "category = ? ORDER BY title COLLATE NOCASE, id LIMIT ? OFFSET ?",
            *(category, limit, offset),
        )

    def count_by_category(self) -> dict[str, int]:
        return dict(map(tuple, self._db.rows("SELECT category, count(*) FROM pages GROUP BY 1")))

    def listing(self, category: str, start: str = "") -> Iterator[tuple[str, str, str]]:
        """Of a built folder, only its own page, which leads to the rest."""
        listed = (
            "SELECT id, title, description FROM pages WHERE category = ? AND id >= ?"
            " AND coalesce(built_path, '') = '' ORDER BY id LIMIT 100"
        )
        while rows := self._db.rows(listed, category, start):
            yield from map(tuple, rows)
            start = f"{rows[-1][0]}\x01"

    def take_changed(self) -> list[str]:
        """The pages written, removed or moved since this was last asked, in order."""
        changed = self._db.column("SELECT id FROM changed_pages ORDER BY id")
        self._db.run("DELETE FROM changed_pages")
        return changed

    def topics(self) -> list[PageRow]:
        return self._where(
            "source_id IS NULL AND category NOT IN ('archive', 'memory', 'code', 'vault')"
            " ORDER BY id"
        )

    def moved_sources(self) -> list[PageRow]:
        return self._where(
            "id IN (SELECT id FROM changed_pages)"
            " AND resource != (SELECT key FROM sources WHERE sources.id = source_id AND uri != '')"
        )

    def superseded(self) -> set[str]:
        return set(self._db.column("SELECT id FROM pages WHERE is_superseded"))

    def is_set_aside(self, source_id: str) -> bool:
        return bool(
            self._db.value("SELECT 1 FROM pages WHERE is_set_aside AND source_id = ?", source_id)
        )

    def marked_superseded(self) -> list[str]:
        """The sources that say so themselves, or are set aside."""
        marked = "SELECT source_id FROM pages WHERE is_superseded OR is_set_aside"
        return list(filter(None, self._db.column(marked)))

    def mark_superseded(self, page: str) -> None:
        self._db.run("UPDATE pages SET is_superseded = 1 WHERE id = ?", page)

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM pages"))

    def stamps(self) -> dict[str, str]:
        return dict(map(tuple, self._db.rows("SELECT id, stamp FROM pages")))

    def each_stamp(self, except_of: Iterable[str]) -> Iterator[tuple[str, str]]:
        select = "SELECT id, stamp FROM pages WHERE id NOT IN (SELECT value FROM json_each(?))"
        return self._db.stream(select, json.dumps(list(except_of)))

    def set_stamp(self, page: str, stamp: str) -> None:
        self._db.run("UPDATE pages SET stamp = ? WHERE id = ?", stamp, page)

    def save(self, page: PageRow, links: Iterable[Link]) -> None:
        values = [json.dumps(v) if isinstance(v, tuple) else v for v in astuple(page)]
        self.remove(page.id)
        self._db.run(f"INSERT INTO pages VALUES ({', '.join('?' * len(values))})", *values)
        self._db.run_each("INSERT INTO links VALUES (?, ?, ?, ?, ?)", links)
        self._db.run("DELETE FROM redirects WHERE page = ?", page.id)

    def remove(self, page: str) -> None:
        self._db.run("INSERT OR IGNORE INTO changed_pages VALUES (?)", page)
        self._db.run("DELETE FROM pages WHERE id = ?", page)
        self._db.run("DELETE FROM links WHERE page = ?", page)
        self._db.run("DELETE FROM awaited WHERE page = ?", page)
        self._db.run("DELETE FROM successions WHERE page = ?", page)

    def add_awaited(self, page: str, names: Iterable[str]) -> None:
        """Note the pages and sources that a page would link to, were they there."""
        self._db.run_each("INSERT INTO awaited VALUES (?, ?)", ((name, page) for name in names))

    def awaiting(self, names: list[str]) -> list[str]:
        waiting = "SELECT DISTINCT page FROM awaited WHERE name IN (SELECT value FROM json_each(?))"
        return sorted(self._db.column(waiting, json.dumps(names))) if names else []

    def links(self, page: str | None = None) -> list[Link]:
        rows = (
            self._db.rows("SELECT * FROM links WHERE page = ?", page)
            if page
            else self._db.rows("SELECT * FROM links ORDER BY page")
        )
        return [Link(*row) for row in rows]

    def links_named(self, names: Iterable[str]) -> list[Link]:
        named = "SELECT * FROM links WHERE name IN (SELECT value FROM json_each(?)) ORDER BY page"
        return [Link(*row) for row in self._db.rows(named, json.dumps(list(names)))]

    def with_loose_footnotes(self) -> list[str]:
        """The pages with a source's footnote that links to no page."""
        return self._db.column(
            "SELECT DISTINCT page FROM links WHERE rel = 'cites'"
            " AND target NOT IN (SELECT id FROM pages) ORDER BY page"
        )

    def redirect(self, page: str, target: str) -> None:
        self._db.run("UPDATE redirects SET target = ? WHERE target = ?", target, page)
        self._db.run("INSERT OR REPLACE INTO redirects VALUES (?, ?)", page, target)

    def redirect_of(self, page: str) -> str | None:
        target: str | None = self._db.value("SELECT target FROM redirects WHERE page = ?", page)
        return target

    def moved_to(self, page: str) -> list[str]:
        """The ids of the pages that were renamed to this one, or merged into it."""
        return self._db.column("SELECT page FROM redirects WHERE target = ?", page)

    def former_ids(self, name: str) -> list[str]:
        return [
            page for page in self._db.column("SELECT page FROM redirects") if name_of(page) == name
        ]

    def dismiss(self, claim_id: str, source_id: str, *, everywhere: bool) -> None:
        """Keep a claim off topic pages from now on, or off its source page too."""
        self._db.run(
            "INSERT INTO dismissals VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET everywhere = max(everywhere, ?3)",
            *(claim_id, source_id, everywhere),
        )

    def reinstate(self, claim_id: str, *, everywhere: bool) -> None:
        lifted = "DELETE FROM dismissals WHERE claim_id = ? AND everywhere = ?"
        self._db.run(lifted, claim_id, everywhere)

    def dismissals(self, source_id: str) -> dict[str, bool]:
        dismissed = "SELECT claim_id, everywhere FROM dismissals WHERE source_id = ?"
        return dict(map(tuple, self._db.rows(dismissed, source_id)))
