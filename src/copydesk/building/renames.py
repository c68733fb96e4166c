"""Tell which new files are old ones under another name."""

from collections.abc import Iterable, Mapping
from posixpath import basename
from typing import NamedTuple

_ALIKE = 0.5  # the share of lines in common, as git has it
_MOST_PAIRS = 250_000  # past it, only files of one name are compared


class Trace(NamedTuple):
    hash: str
    lines: frozenset[str]


def trace_of(file_hash: str, lines: Iterable[str]) -> Trace:
    said = (line.strip() for line in lines if not line.startswith(("<!-- at: ", "```")))
    return Trace(file_hash, frozenset(filter(None, said)))


def renames(gone: Mapping[str, Trace], new: Mapping[str, Trace]) -> dict[str, str]:
    """The former path of each new one that has any."""
    is_small = len(gone) * len(new) <= _MOST_PAIRS
    groups: dict[str, list[str]] = {}
    for old, trace in gone.items():
        for key in (trace.hash, "" if is_small else basename(old)):
            groups.setdefault(key, []).append(old)
    pairs = [
        (-likeness, basename(old) != basename(path), path, old)
        for path, trace in new.items()
        for old in {
            *groups.get(trace.hash, ()),
            *groups.get("" if is_small else basename(path), ()),
        }
        if (likeness := _likeness(gone[old], trace)) >= _ALIKE
    ]
    former: dict[str, str] = {}
    used = set[str]()
    for *_, path, old in sorted(pairs):
        if path not in former and old not in used:
            former[path] = old
            used.add(old)
    return former


def _likeness(old: Trace, new: Trace) -> float:
    if not (old.lines and new.lines):
        return 0.0  # empty files are all alike, and none the same
    shared = len(old.lines & new.lines) / max(len(old.lines), len(new.lines))
    return shared + (old.hash == new.hash)
