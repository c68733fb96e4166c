"""Which source replaces which, as their pages say.

One source names another by an address, a number or a title, and the other may come later or never.
So names are stored, as hashes, and matched when they are asked about.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from copydesk.ledger.database import Database

_IS, _SUPERSEDES, _SUPERSEDED_BY = "is", "supersedes", "superseded by"


@dataclass(frozen=True)
class Succession:
    """What one source says of its place in a line of sources."""

    names: frozenset[str]  # that others may call it by
    older: frozenset[str] = frozenset()  # the names of those that it replaces
    newer: frozenset[str] = frozenset()  # and of those that replace it
    is_superseded: bool = False  # by its own word, whatever the wiki holds

    def replaces(self, other: "Succession") -> bool:
        return bool(self.older & other.names or self.names & other.newer)


class Successions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save(self, page: str, source_id: str, said: Succession) -> None:
        kinds = {_IS: said.names, _SUPERSEDES: said.older, _SUPERSEDED_BY: said.newer}
        rows = ((name, kind, source_id, page) for kind, names in kinds.items() for name in names)
        self._db.run_each("INSERT OR IGNORE INTO successions VALUES (?, ?, ?, ?)", rows)

    def of(self, source_id: str) -> Succession:
        names, older, newer = (
            frozenset(self._names(source_id, kind)) for kind in (_IS, _SUPERSEDES, _SUPERSEDED_BY)
        )
        return Succession(names, older, newer)

    def successors(self, source_id: str) -> list[str]:
        """The nearest sources in the wiki that replace it. None, where they go round in a ring."""
        nearest = self._newer(source_id)
        return [] if source_id in _reached(nearest, self._newer) else nearest

    def latest(self, source_id: str) -> list[str]:
        """Of all that replace it, directly or not, those that nothing replaces."""
        later = _reached(self.successors(source_id), self.successors)
        return [other for other in later if not self.successors(other)]

    def predecessors(self, source_id: str) -> list[str]:
        """The sources in the wiki that have this one among their `successors`."""
        return [old for old in self._older(source_id) if source_id in self.successors(old)]

    def line_of(self, source_id: str) -> list[str]:
        """The source, and all whose standing may hang on it."""
        return _reached([source_id], lambda one: [*self._older(one), *self._newer(one)])

    def named(self, names: Iterable[str], *, by: str) -> list[str]:
        """The sources that these names stand for. A name that several share stands for none."""
        bearers = (self._sources(name, _IS) - {by} for name in names)
        return sorted({min(found) for found in bearers if len(found) == 1})

    def are_declared(self) -> bool:
        """Whether any source names another."""
        return bool(self._db.value(f"SELECT 1 FROM successions WHERE kind != '{_IS}' LIMIT 1"))

    def declaring(self) -> list[str]:
        """The sources that name another."""
        naming = "SELECT DISTINCT source_id FROM successions WHERE kind != ? ORDER BY 1"
        return self._db.column(naming, _IS)

    def _newer(self, source_id: str) -> list[str]:
        return self._nearest(source_id, _SUPERSEDED_BY, _SUPERSEDES)

    def _older(self, source_id: str) -> list[str]:
        return self._nearest(source_id, _SUPERSEDES, _SUPERSEDED_BY)

    def _nearest(self, source_id: str, outward: str, inward: str) -> list[str]:
        """Those that it names as `outward`, and those that name it as `inward`."""
        found = set()
        for name in self._names(source_id, outward):
            named = self._sources(name, _IS) - {source_id}
            if len(named) == 1:
                found |= named
            elif not named:  # two sources may each name the missing one between them
                found |= self._sources(name, inward)
        naming_it = self._db.rows(
            "SELECT name, other.source_id FROM successions own JOIN successions other USING (name)"
            " WHERE own.source_id = ? AND own.kind = ? AND other.kind = ?",
            *(source_id, _IS, inward),
        )
        found.update(other for name, other in naming_it if self.named([name], by=other))
        return sorted(found - {source_id})

    def _names(self, source_id: str, kind: str) -> list[str]:
        named = "SELECT DISTINCT name FROM successions WHERE source_id = ? AND kind = ?"
        return self._db.column(named, source_id, kind)

    def _sources(self, name: str, kind: str) -> set[str]:
        naming = "SELECT source_id FROM successions WHERE name = ? AND kind = ?"
        return set(self._db.column(naming, name, kind))


def _reached(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> list[str]:
    found = list(starts)
    for source_id in found:  # which grows as the line is followed
        found += [other for other in dict.fromkeys(step(source_id)) if other not in found]
    return found
