"""What the last `lint` worked out, so that the next one redoes only what has changed.

Everything is filed under a digest of all that it was worked out from, so nothing needs to be
told of a change. The file may be deleted at any time.
"""

import hashlib
import os

from pydantic import BaseModel, ValidationError

from copydesk.ledger.history import PURGE
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout
from copydesk.records.reports import Finding
from copydesk.version import __version__
from copydesk.wiki.store.wiki import Wiki

_FILE = "lint.json"


class CheckedPage(BaseModel):
    """What can be told of a page without looking at another."""

    digest: str
    findings: list[Finding]
    stale_after: str | None
    sketch: list[int]  # the few smallest hashes of its word triples


class CheckedStatement(BaseModel):
    groups: list[tuple[str, ...]]  # of terms; a statement that has all of one may dispute this one
    disputes: list[tuple[str, str]]  # the digest of each that does, and the reason


class Likeness(BaseModel):
    digest: str  # of the page
    nearest: list[str]  # the pages that were compared with it by meaning
    alike: list[str]  # those of them that mean the same


class LintCache(BaseModel):
    basis: str
    pages: dict[str, CheckedPage] = {}  # by id
    alike: dict[str, bool] = {}  # by the digests of two pages
    likeness: dict[str, Likeness] = {}  # by id
    statements: dict[str, CheckedStatement] = {}  # by digest
    listed: dict[str, list[str]] = {}  # the pages that an index file lists, by its digest


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()


def empty_cache(wiki: Wiki) -> LintCache:
    return LintCache(basis=digest(__version__, wiki.settings))


def load_cache(wiki: Wiki) -> LintCache:
    empty = empty_cache(wiki)
    try:
        stored = LintCache.model_validate_json((wiki.layout.cache / _FILE).read_bytes())
    except (FileNotFoundError, ValidationError):  # then all is checked, and the file made anew
        return empty
    return stored if stored.basis == empty.basis else empty


def save_cache(wiki: Wiki, cache: LintCache, seen_commit: int) -> None:
    """Not where a source was purged after `seen_commit`, since findings quote pages."""
    since = wiki.ledger.history.commits_after(seen_commit)
    if os.access(wiki.layout.state, os.W_OK) and all(commit.action != PURGE for commit in since):
        replace_file(wiki.layout.cache / _FILE, cache.model_dump_json().encode())


def drop_cache(layout: Layout) -> None:
    (layout.cache / _FILE).unlink(missing_ok=True)
