"""Find the passages whose vectors are nearest to a question's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from copydesk.ledger.ledger import Ledger
from copydesk.ledger.vectors import VectorRow
from copydesk.search.vector_index import VectorIndex

_LEAST_SIMILARITY = 0.3  # below it, a passage that shares no word with the question is noise
_OVERSAMPLING = 2  # the files hold rounded vectors, so their order is not quite the true one


class Vectors:
    """Some passages' vectors, in memory."""

    def __init__(self, rows: Sequence[VectorRow]) -> None:
        rows = sorted(rows, key=lambda row: row[0])
        packed = np.frombuffer(b"".join(row[2] for row in rows), np.float16)
        self._vectors = packed.reshape(len(rows), -1).astype(np.float32)
        self._numbers = np.array([row[0] for row in rows], np.int64)
        self._categories = np.array([row[1] for row in rows], np.str_)

    def near(
        self, asked: NDArray[np.float32], category: str | None, depth: int, also: list[int]
    ) -> dict[int, float]:
        """The similarity of the nearest passages, and of those in `also`."""
        numbers = self._numbers
        # Not `@`, after which the threads of BLAS spin and double the CPU time of a search.
        similarity = np.einsum("ij,j->i", self._vectors, asked)
        wanted = self._categories == category if category else self._categories != "archive"
        near = np.flatnonzero(wanted & (similarity >= _LEAST_SIMILARITY))
        near = near[np.argsort(-similarity[near], kind="stable")[:depth]]
        rows = np.concatenate([near, self._places(also)])
        return dict(zip(numbers[rows].tolist(), similarity[rows].tolist(), strict=True))

    def of_pages(self, pages: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """For each group of passages that have vectors, the direction that they share."""
        rows = self._vectors[self._places([number for page in pages for number in page])]
        starts = np.cumsum([0, *map(len, pages)])[:-1]
        sums: NDArray[np.float32] = np.add.reduceat(rows, starts)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def _places(self, numbers: list[int]) -> NDArray[np.intp]:
        places = np.searchsorted(self._numbers, numbers).clip(max=len(self._numbers) - 1)
        return np.extract(self._numbers[places] == numbers, places)


class WikiVectors:
    """All of a wiki's vectors: the index's files, and in memory those that no file covers."""

    def __init__(self, ledger: Ledger) -> None:
        self._stored = ledger.vectors
        self._index = VectorIndex(ledger)
        self._open()

    def _open(self) -> None:
        index = self._index
        opened = {part: index.open(part) for part in index.parts()}
        self._files = {part: file for part, file in opened.items() if file is not None}
        rows = [row for span in index.loose([*self._files]) for row in self._stored.within(span)]
        self._loose = Vectors(rows) if rows else None

    def around(
        self, asked: NDArray[np.float32], category: str | None, depth: int, also: list[int]
    ) -> Vectors | None:
        """Vectors among which are the `depth` nearest, and those of `also`."""
        if any(file.has_changed() for file in self._files.values()):
            self._open()
        if not self._files:
            return self._loose
        loose = self._loose.near(asked, category, depth, []) if self._loose else {}
        rows = self._indexed(asked, category, depth)
        rows += self._stored.of({*loose, *also} - {row[0] for row in rows})
        return Vectors(rows) if rows else None

    def _indexed(
        self, asked: NDArray[np.float32], category: str | None, depth: int
    ) -> list[VectorRow]:
        files = [
            file
            for part, file in self._files.items()
            if (part.span.category == category if category else part.span.category != "archive")
        ]
        count = _OVERSAMPLING * depth
        while files:
            matches = sorted(match for file in files for match in file.search(asked, count))
            rows = self._stored.of(number for _, number in matches[:count])
            if len(rows) >= depth or len(matches) < count:
                return rows
            count *= 4  # the nearest were deleted, as when a book is taken out
        return []
