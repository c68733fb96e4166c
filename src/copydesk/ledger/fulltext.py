"""The searchable text of pages: passages to find, and statements to compare."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple, TypeVar

from copydesk.ledger.database import Database
from copydesk.ledger.ranking import count_having, phrase, rank_passages
from copydesk.prose.statements import key_terms
from copydesk.prose.words import ENGLISH, camel_parts, terms

_SIMILAR_LIMIT = 40
# The categories of built pages. Embedding would cost many times what building them does.
BUILT = ("code", "vault")


class Passage(NamedTuple):
    page: str
    category: str
    title: str
    locator: str
    text: str  # as it is searched: no addresses, fences or escapes
    heading: str = ""
    markdown: str = ""  # as its page has it, where that is not `text`
    quotable: bool = True  # not a bare heading, nor a repeat of what a source's full text says

    @property
    def in_context(self) -> str:
        """Under its title and heading, which is how a model reads it."""
        title = "" if self.text.startswith(self.title) else self.title
        return "\n".join(filter(None, [title, self.heading, self.text]))

    def stems(self, language: str = ENGLISH) -> list[str]:
        """What it is found by. A built passage's locator names what it defines, so that counts."""
        if self.category not in BUILT:
            return terms(self.in_context, language)
        text = f"{self.title} {self.locator.partition('§')[2]} {self.text}"
        return terms(f"{text} {camel_parts(text)}", language)


class Statement(NamedTuple):
    """A line of a page, or a sentence or row of a block; once for each of its citations."""

    page: str
    section: str
    text: str
    source_id: str | None = None
    claim_id: str | None = None
    quote: str | None = None
    locator: str | None = None
    edited: bool = False
    role: str | None = None  # of its block

    @property
    def is_reference(self) -> bool:
        """A row, a link or a record's fields, which are never in conflict."""
        return self.role in ("row", "link", "fields")

    def stems(self) -> list[str]:
        return [] if self.is_reference else [*key_terms(self.text)]


Row = TypeVar("Row", Passage, Statement)
# A page in pieces, by a hash of all that their rows depend on, each with a way to derive those.
Pieces = Mapping[int, Callable[[], Iterable[Row]]]


def telling_groups(statement: str) -> list[tuple[str, ...]]:
    """Groups of its terms, of which a statement much like this one must share at least one."""
    longest = sorted(sorted(set(key_terms(statement)), key=lambda t: (-len(t), t))[:4])
    return list(combinations(longest, max(len(longest) - 1, 1))) if longest else []


def _any_of(groups: Sequence[tuple[str, ...]]) -> str:
    """A query for all the terms of any group. Each term in it costs a lookup, so they share."""
    ends = defaultdict(list)
    for *start, last in groups:
        ends[tuple(start)].append(phrase(last))
    return " OR ".join(
        f"({' AND '.join([*map(phrase, start), '(' + ' OR '.join(lasts) + ')'])})"
        for start, lasts in ends.items()
    )


class FullText:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save(self, page: str, passages: Pieces[Passage], statements: Pieces[Statement]) -> None:
        """Derive only the rows of pieces that are new. A passage that recurs keeps its vector."""
        self.save_passages(page, passages)
        self._update("statement", page, Statement._fields, statements, Statement.stems)

    def save_passages(self, page: str, passages: Pieces[Passage]) -> None:
        stems = partial(Passage.stems, language=self.language())
        self._update("passage", page, Passage._fields, passages, stems)
        self.touch()

    def language(self) -> str:
        """The language by which passages are stemmed."""
        return self._db.meta("language") or ENGLISH

    def restem(self, language: str) -> None:
        with self._db.transaction():
            self._db.set_meta("language", language)
            self._db.run("DELETE FROM passage_terms")
            rows = self._db.stream(f"SELECT id, {', '.join(Passage._fields)} FROM passages")
            self._db.run_each(
                "INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)",
                ((n, " ".join(Passage(*fields).stems(language))) for n, *fields in rows),
            )
            self.touch()

    def cut_by_older_release(self) -> list[str]:
        """The pages whose passages are to be cut again."""
        return self._db.column("SELECT DISTINCT page FROM passages WHERE piece IS NULL")

    def _update(
        self,
        kind: str,
        page: str,
        fields: Sequence[str],
        pieces: Pieces[Row],
        stems: Callable[[Row], list[str]],
    ) -> None:
        columns = ", ".join(fields)
        stored = self._db.rows(f"SELECT id, piece FROM {kind}s WHERE page = ?", page)
        known = {piece for _, piece in stored}
        outdated: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for number, *values in self._db.rows(
            f"SELECT id, {columns} FROM {kind}s WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps([number for number, piece in stored if piece not in pieces]),
        ):
            outdated[tuple(values)].append(number)
        insert = f"INSERT INTO {kind}s ({columns}, piece) VALUES ({'?, ' * len(fields)}?)"
        for piece, derive in pieces.items():
            for row in () if piece in known else dict.fromkeys(derive()):
                if outdated.get(row):
                    self._db.run(
                        f"UPDATE {kind}s SET piece = ? WHERE id = ?", piece, outdated[row].pop()
                    )
                else:
                    terms = (self._db.run(insert, *row, piece), " ".join(stems(row)))
                    self._db.run(f"INSERT INTO {kind}_terms (rowid, terms) VALUES (?, ?)", *terms)
        gone = [(number,) for numbers in outdated.values() for number in numbers]
        self._db.run_each(f"DELETE FROM {kind}s WHERE id = ?", gone)
        self._db.run_each(f"DELETE FROM {kind}_terms WHERE rowid = ?", gone)

    def claims_on(self, page: str) -> list[tuple[str, str]]:
        """The id of each claim that a page cites, with its source's."""
        cited = "SELECT DISTINCT claim_id, source_id FROM statements WHERE page = ?"
        return self._db.rows(f"{cited} AND claim_id IS NOT NULL", page)

    def clear(self) -> None:
        for table in (
            "vector_parts",
            "passages",
            "passage_terms",
            "statements",
            "statement_terms",
            "links",
            "awaited",
            "successions",
            "pages",
        ):
            self._db.run(f"DELETE FROM {table}")
        self.touch()

    def touch(self) -> None:
        """Change the `mark`."""
        self._db.run("INSERT OR REPLACE INTO meta VALUES ('passages', hex(randomblob(8)))")

    def mark(self) -> str | None:
        """Changes whenever a passage or a vector does."""
        return self._db.meta("passages")

    def ranked(self, stems: Sequence[str], category: str | None, limit: int) -> dict[int, float]:
        """Passages by BM25. The archive is searched only when it is asked for."""
        return rank_passages(self._db, stems, category, limit) if stems else {}

    def count(self, stem: str | None = None) -> int:
        """How many passages there are, or how many have that stem."""
        if stem is None:
            return int(self._db.value("SELECT count(*) FROM passages"))
        return count_having(self._db, stem)

    def vector_of(self, passage: Passage, model: str) -> bytes | None:
        stored = "SELECT vector FROM passages WHERE page = ? AND text = ? AND heading = ?"
        is_current = self._db.meta("embedding") == model
        values = (passage.page, passage.text, passage.heading)
        return self._db.value(stored, *values) if is_current else None

    def passages(self, numbers: Iterable[int]) -> dict[int, Passage]:
        rows = self._db.rows(
            f"SELECT id, {', '.join(Passage._fields)} FROM passages"
            " WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps(list(numbers)),
        )
        return {row[0]: Passage(*tuple(row)[1:]) for row in rows}

    def passages_of(self, page: str) -> list[Passage]:
        rows = self._db.rows(
            f"SELECT {', '.join(Passage._fields)} FROM passages WHERE page = ? ORDER BY id", page
        )
        return [Passage(*row) for row in rows]

    def unembedded(self, model: str) -> list[int]:
        if self._db.meta("embedding") != model and self.mark():
            with self._db.transaction():
                self._db.run("UPDATE passages SET vector = NULL WHERE vector IS NOT NULL")
                self._db.set_meta("embedding", model)
                self.touch()
        return self._db.column(
            f"SELECT id FROM passages WHERE vector IS NULL AND category NOT IN {BUILT}"
        )

    def set_vectors(self, vectors: Iterable[tuple[bytes, int]]) -> None:
        with self._db.transaction():
            self._db.run_each("UPDATE passages SET vector = ? WHERE id = ?", vectors)
            self.touch()

    def _statements(self, condition: str, *values: Any) -> list[Statement]:
        select = f"SELECT {', '.join(Statement._fields)} FROM statements WHERE {condition}"
        return [Statement(*row) for row in self._db.rows(select, *values)]

    def statements_on(self, page: str) -> list[Statement]:
        return self._statements("page = ? ORDER BY id", page)

    def statements_from(self, source_id: str) -> list[Statement]:
        return self._statements("source_id = ? ORDER BY id", source_id)

    def statements_of(self, claim_id: str | None) -> list[Statement]:
        return self._statements("claim_id = ? ORDER BY id", claim_id)

    def claimed_texts(self) -> list[str]:
        """What the sources in the wiki say."""
        return self._db.column("SELECT text FROM statements WHERE quote IS NOT NULL")

    def persons_lines(self) -> list[Statement]:
        return self._statements("edited ORDER BY page, id")

    def locators(self, claim_ids: Sequence[str | None]) -> list[str]:
        return self._db.column(
            "SELECT locator FROM statements WHERE claim_id IN (SELECT value FROM json_each(?))"
            " AND locator IS NOT NULL GROUP BY locator ORDER BY min(id)",
            json.dumps(claim_ids),
        )

    def statements_like(self, text: str) -> list[Statement]:
        """The few statements that could say the same as `text`, or the opposite."""
        if not (groups := telling_groups(text)):
            return []
        best = "SELECT rowid FROM statement_terms WHERE statement_terms MATCH ? LIMIT ?"
        query = _any_of(groups)
        numbers = self._db.column(best, query, _SIMILAR_LIMIT + 1)
        if len(numbers) > _SIMILAR_LIMIT:  # ranking reads every term's whole list, so do it seldom
            query = f"({query}) AND ({' OR '.join(map(phrase, set(key_terms(text))))})"
            ranked = best.replace("LIMIT", "ORDER BY rank LIMIT")
            numbers = self._db.column(ranked, query, _SIMILAR_LIMIT)
        return self._statements(
            "id IN (SELECT value FROM json_each(?)) ORDER BY id", json.dumps(numbers)
        )
