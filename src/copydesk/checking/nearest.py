"""Find the lines, of the wiki and of a run, that are nearest in meaning to a statement."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from copydesk.checking.relating import NEAREST, Comparison, Said
from copydesk.checking.sensitive import is_sensitive
from copydesk.errors import EmbeddingUnavailable
from copydesk.ledger.conflicts import is_sidelined
from copydesk.ledger.fulltext import BUILT, Passage, Statement
from copydesk.ledger.ledger import Ledger
from copydesk.models.embedding import Vectors
from copydesk.prose.quotes import wording
from copydesk.prose.words import terms
from copydesk.records.charter import Charter
from copydesk.search.hybrid import Embeds, Search

LEAST_SIMILARITY = 0.3  # two sentences that are further apart are seldom on one point
_PASSAGES = 5  # whose lines are looked at, for each statement
_LINES_PER_PASSAGE = 12
_FROM_THE_RUN = 4 * NEAREST  # more than are shown, since some may repeat each other


class Nearest:
    """Offers no line of a sensitive source, and none that is held back or has lost."""

    def __init__(
        self, ledger: Ledger, embedder: Embeds, charter: Charter | None, warn: Callable[[str], None]
    ) -> None:
        self._ledger = ledger
        self._embedder = embedder
        self._charter = charter
        self._warn = warn
        self._search = Search(ledger, lambda: embedder, warn)
        self._sidelined = ledger.conflicts.sidelined_claims()
        self._lines_in = cache(self._read_lines)
        self._is_sensitive = cache(partial(is_sensitive, ledger, charter))
        self._earlier: list[Said] = []
        self._earlier_vectors: list[Vectors] = []  # a block for each document

    def compare(self, statements: Sequence[Said], *, remember: bool = False) -> list[Comparison]:
        """Each statement that has other sources' lines near it, with those lines.

        With `remember`, the statements are one document's, and later ones are compared with them.
        """
        if not statements:
            return []
        candidates = [self._in_wiki(statement) for statement in statements]
        try:
            vectors = self._embedder.embed([statement.text for statement in statements])
            for lines, more in zip(candidates, self._in_run(vectors), strict=True):
                lines += more
            candidates = self._by_similarity(vectors, candidates)
        except EmbeddingUnavailable as error:
            self._warn(f"{error}; claims are related only to the wiki's lines with like words")
        else:
            if remember:
                self._earlier += statements
                self._earlier_vectors.append(vectors)
        return [
            Comparison(statement, chosen)
            for statement, lines in zip(statements, candidates, strict=True)
            if (chosen := _first_few(statement, lines))
        ]

    def said(self, line: Statement) -> Said | None:
        """A line of the wiki as a chat model is shown it, if it may be."""
        pages = self._ledger.pages
        page = pages.get(line.page)
        if page is None or line.is_reference:
            return None
        if is_sidelined(line.claim_id, line.text, self._sidelined):
            return None
        if any(map(self._is_sensitive, filter(None, [line.source_id, page.source_id]))):
            return None
        origin = pages.of_source(line.source_id or "") or page
        if self._charter and self._charter.sensitive_pattern_in(f"{origin.title}\n{line.text}"):
            return None
        return Said(line.text, origin.title, None if line.edited else origin.date, line.source_id)

    def _in_wiki(self, statement: Said) -> list[Said]:
        """The lines with much the same words, then those of the passages that search finds."""
        alike = self._ledger.fulltext.statements_like(statement.text)
        lines = [*filter(None, map(self.said, alike))]
        passages = (
            passage
            for _, passage in self._search.passages(statement.text, None, 0)
            if passage.category not in BUILT
        )
        for _, passage in zip(range(_PASSAGES), passages, strict=False):
            lines += self._lines_in(passage)
        return [line for line in lines if line.source_id != statement.source_id]

    def _read_lines(self, passage: Passage) -> list[Said]:
        """Of its page's lines, those whose words it has most of."""
        present = set(terms(passage.text))

        def share(line: Statement) -> float:
            own = terms(line.text)
            return sum(term in present for term in own) / max(len(own), 1)

        lines = sorted(self._ledger.fulltext.statements_on(passage.page), key=share, reverse=True)
        return [*filter(None, map(self.said, lines[:_LINES_PER_PASSAGE]))]

    def _in_run(self, vectors: Vectors) -> Iterator[list[Said]]:
        blocks = [vectors @ earlier.T for earlier in self._earlier_vectors]
        for row in np.hstack(blocks) if blocks else vectors[:, :0]:
            best = np.argsort(-row, kind="stable")[:_FROM_THE_RUN]
            yield [self._earlier[place] for place in best]

    def _by_similarity(self, vectors: Vectors, candidates: list[list[Said]]) -> list[list[Said]]:
        texts = list(dict.fromkeys(line.text for lines in candidates for line in lines))
        vector_of = dict(zip(texts, self._embedder.embed(texts), strict=True))
        ranked = []
        for vector, lines in zip(vectors, candidates, strict=True):
            similarity = {line: float(vector_of[line.text] @ vector) for line in lines}
            near = [line for line in similarity if similarity[line] >= LEAST_SIMILARITY]
            ranked.append(sorted(near, key=similarity.__getitem__, reverse=True))
        return ranked


def _first_few(statement: Said, lines: Sequence[Said]) -> list[Said]:
    """Each wording once. Code needs no model to tell that words are the same."""
    distinct: dict[str, Said] = {}
    for line in lines:
        distinct.setdefault(wording(line.text), line)
    distinct.pop(wording(statement.text), None)
    return [*distinct.values()][:NEAREST]
