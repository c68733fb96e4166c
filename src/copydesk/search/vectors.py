"""The passages' vectors, in memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_LEAST_SIMILARITY = 0.3  # below it, a passage that shares no word with the question is noise


class Vectors:
    def __init__(self, rows: Sequence[tuple[int, str, bytes]]) -> None:
        """Each passage's number, category and vector, in the order of their numbers."""
        packed = np.frombuffer(b"".join(row[2] for row in rows), np.float16)
        self._vectors = packed.reshape(len(rows), -1).astype(np.float32)
        self._numbers = np.array([row[0] for row in rows], np.int64)
        self._categories = np.array([row[1] for row in rows], np.str_)

    def near(
        self, asked: NDArray[np.float32], category: str | None, depth: int, also: list[int]
    ) -> dict[int, float]:
        """The similarity of the nearest passages, and of those in `also`."""
        numbers, similarity = self._numbers, self._vectors @ asked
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
