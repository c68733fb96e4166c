"""The index of a large wiki's vectors: usearch files, each for one span of passages.

usearch can search a file without loading it, but not add to one. So a file is written once, and
the vectors that no file covers yet are loose: they are compared one by one. The files only name
candidates, whose vectors are then read from the ledger.
"""

import secrets
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import cast

from copydesk.errors import StoreError
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.vectors import LAST, Part, Span
from copydesk.records.files import sync_folder, write_durably
from copydesk.search.vector_file import VectorFile, checksum_of

MOST_LOOSE = 10_000  # vectors in a category; a wiki with fewer has no index
PART_SIZE = 50_000  # vectors, which is what building holds in memory
_MOST_GONE = 0.25  # the share of a part's passages that may be deleted before it is built anew
_ADDED_AT_ONCE = 1000


class VectorIndex:
    """Whoever changes it holds the wiki's write lock."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._stored = ledger.vectors

    @property
    def _folder(self) -> Path:
        path = self._ledger.database.path
        if path is None:
            raise StoreError("a ledger in memory has no index on disk")
        return path.with_name("vectors")

    def parts(self) -> list[Part]:
        """Those whose files are there, and whole."""
        return [part for part in self._stored.parts() if self._is_whole(part)]

    def open(self, part: Part) -> VectorFile | None:
        """None where another command has just replaced the file."""
        try:
            return VectorFile(self._folder / part.name)
        except FileNotFoundError:
            return None

    def loose(self, parts: Sequence[Part]) -> Iterator[Span]:
        """The spans that none of `parts` covers."""
        for category in self._stored.categories():
            after = 0
            for span in (part.span for part in parts if part.span.category == category):
                if span.after > after:
                    yield Span(category, after, span.after)
                after = span.last
            yield Span(category, after, LAST)

    def is_behind(self) -> bool:
        if self._ledger.database.path is None:
            return False
        return bool(self._unfit() or self._strays() or self._next_span())

    def advance(self) -> None:
        """Build one part that is due, and delete the files that are no longer listed."""
        self._stored.drop_parts(self._unfit())
        if span := self._next_span():
            self._build(span)
        self._delete_strays()

    def empty(self) -> None:
        self._stored.drop_parts(self._stored.parts())
        self._delete_strays()

    def _is_whole(self, part: Part) -> bool:
        try:
            return checksum_of(self._folder / part.name) == part.checksum
        except FileNotFoundError:
            return False

    def _unfit(self) -> list[Part]:
        return [
            part
            for part in self._stored.parts()
            if part.gone > _MOST_GONE * part.size or not self._is_whole(part)
        ]

    def _strays(self) -> list[Path]:
        listed = {part.name for part in self._stored.parts()}
        return [file for file in self._folder.glob("*.usearch") if file.name not in listed]

    def _delete_strays(self) -> None:
        for file in self._strays():
            file.unlink()

    def _next_span(self) -> Span | None:
        """A span that is due, with the part before it where both fit into one."""
        parts = self.parts()
        for span in self.loose(parts):
            count = self._stored.count(span)
            if count < (MOST_LOOSE if span.last == LAST else 1):
                continue
            for part in parts:
                is_before = (part.span.category, part.span.last) == (span.category, span.after)
                if is_before and part.size - part.gone + count <= PART_SIZE:
                    return span._replace(after=part.span.after)
            return span
        return None

    def _build(self, span: Span) -> None:
        import numpy as np
        from usearch.index import Index

        index = None
        rows = self._stored.within(span, PART_SIZE)
        while batch := list(islice(rows, _ADDED_AT_ONCE)):
            numbers = np.array([row[0] for row in batch])
            vectors = np.array([np.frombuffer(row[2], np.float16) for row in batch])
            if index is None:
                index = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
            index.add(numbers, vectors, threads=1)  # so that the same vectors give the same file
            span = span._replace(last=batch[-1][0])
        if index is None:
            return
        file = self._folder / f"{secrets.token_hex(8)}.usearch"
        self._folder.mkdir(exist_ok=True)
        data = cast(bytes, index.save())
        write_durably(file, data)
        sync_folder(self._folder)
        with self._ledger.transaction():
            if self._stored.count(span) == len(index):  # embedding takes no lock
                self._stored.add_part(Part(file.name, span, zlib.crc32(data), len(index)))
                self._ledger.fulltext.touch()
