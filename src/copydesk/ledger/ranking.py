"""Rank passages by BM25, without scoring each one that only has a common word."""

from collections.abc import Iterable, Iterator, Sequence

from copydesk.ledger.database import Database

MOST_SCORED = 10_000  # a stem is common if more passages than this have it


def phrase(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


def any_of(stems: Iterable[str]) -> str:
    """An FTS5 query. A lone Chinese character is indexed only as the start of a pair."""
    return " OR ".join(phrase(s) + ("*" if len(s) == 1 and s > "\u0e00" else "") for s in stems)


def count_having(database: Database, stem: str) -> int:
    having = "SELECT count(*) FROM passage_terms WHERE passage_terms MATCH ?"
    return int(database.value(having, any_of([stem])))


def rank_passages(
    database: Database, stems: Sequence[str], category: str | None, limit: int
) -> dict[int, float]:
    """The best scores, by passage.

    Where some stems are common, a passage must have another one, or else the two rarest of
    those. All passages are scored only if that gives too few.
    """
    counts = {stem: count_having(database, stem) for stem in stems}
    rare = [stem for stem in stems if counts[stem] <= MOST_SCORED]
    common = sorted((stem for stem in stems if stem not in rare), key=counts.__getitem__)
    scores: dict[int, float] = {}
    for query in _narrowed(rare, common):
        for number, score in _best(database, query, category, limit).items():
            scores[number] = max(score, scores.get(number, 0.0))
    if len(scores) < limit:
        return _best(database, any_of(stems), category, limit)
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))[:limit])


def _narrowed(rare: list[str], common: list[str]) -> Iterator[str]:
    """FTS5 has no optional terms, so each condition is asked with the other stems and without."""
    conditions = []
    if rare and common:
        conditions.append((any_of(rare), common))
    if len(common) >= 2:
        conditions.append((f"{any_of(common[:1])} AND {any_of(common[1:2])}", common[2:]))
    for condition, others in conditions:
        if others:
            yield f"({condition}) AND ({any_of(others)})"
            yield f"({condition}) NOT ({any_of(others)})"
        else:
            yield condition


def _best(database: Database, query: str, category: str | None, limit: int) -> dict[int, float]:
    rows = database.rows(
        "SELECT id, -bm25(passage_terms) AS score"
        " FROM passage_terms JOIN passages ON id = passage_terms.rowid"
        " WHERE passage_terms MATCH ?1"
        " AND (category = ?2 OR ?2 IS NULL AND category != 'archive')"
        " ORDER BY score DESC LIMIT ?3",
        *(query, category, limit),
    )
    return dict(map(tuple, rows))
