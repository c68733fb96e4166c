"""The check of `lint` for pages that say the same in other words.

Two pages are alike if the passages of each have, on average, a close one in the other. So a broad
topic is not taken for a narrow one that it touches on. Only a page's few nearest are tried.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.records.reports import Finding
from copydesk.settings import ModelSettings
from copydesk.wiki.lint_cache import Likeness, LintCache
from copydesk.wiki.lint_pairs import shared_wording

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Cosines of the default model. docs/wiki.md says how they were chosen.
_ALIKE = 0.8
_SOURCES_ALIKE = 0.85
_OWN_WORDING = 0.1  # sources that share more of their word triples come from one template
_DIMENSIONS = 384
_NEAREST = 3
_AT_ONCE = 256  # pages, against all others


def check_meanings(
    ledger: Ledger, rows: Sequence[PageRow], last: LintCache, now: LintCache
) -> Iterator[Finding]:
    """Sources are compared with sources, and the other pages with each other."""
    if ledger.database.meta("embedding") != ModelSettings().embedding:
        return
    waiting = ledger.vectors.pages_waiting()
    compared = [
        row
        for row in rows
        if row.category != "archive"
        and not (row.is_superseded or row.is_set_aside or row.id in waiting)
        and now.pages[row.id].sketch
    ]
    for are_sources in (False, True):
        pages = [row.id for row in compared if bool(row.source_id) == are_sources]
        _compare(ledger, pages, last, now, are_sources=are_sources)
    pairs = {tuple(sorted((page, twin))) for page, x in now.likeness.items() for twin in x.alike}
    for later, earlier in {
        later: earlier for earlier, later in sorted(pairs, reverse=True)
    }.items():
        message = f"means nearly the same as {earlier}"
        yield Finding(rule="near-duplicate", severity="warning", page=later, message=message)


def _compare(
    ledger: Ledger, pages: list[str], last: LintCache, now: LintCache, *, are_sources: bool
) -> None:
    """Only the pages that have changed are searched for, and those that are or were near them."""
    digests = {page: now.pages[page].digest for page in pages}
    same = {p: old for p in pages if (old := last.likeness.get(p)) and old.digest == digests[p]}
    kept = {page: old for page, old in same.items() if all(near in same for near in old.nearest)}
    now.likeness |= kept
    if len(kept) == len(pages) or len(pages) < 2:
        return
    import numpy as np

    centres = np.empty((len(pages), _DIMENSIONS), np.float32)
    for number, page in enumerate(pages):
        centres[number] = _vectors(ledger, page).sum(axis=0)
    centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(min=1e-9)
    due = {number for number, page in enumerate(pages) if page not in kept}
    if kept:
        for _, close in _close_to(centres, [n for n in due if pages[n] not in same]):
            due.update(close)
    for number, close in _close_to(centres, sorted(due)):
        page = pages[number]
        nearest = [pages[other] for other in close[:_NEAREST]]
        old = same.get(page)
        tried = {other for other in old.nearest if other in same} if old else set()
        alike = [
            other
            for other in nearest
            if (
                other in old.alike
                if old and other in tried
                else _are_alike(ledger, page, other, are_sources=are_sources)
            )
        ]
        now.likeness[page] = Likeness(digest=digests[page], nearest=nearest, alike=alike)


def _close_to(
    centres: "NDArray[np.float32]", numbers: list[int]
) -> Iterator[tuple[int, list[int]]]:
    """For each of these pages, the others that are close enough to be tried, the closest first."""
    import numpy as np

    for start in range(0, len(numbers), _AT_ONCE):
        batch = numbers[start : start + _AT_ONCE]
        for number, cosines in zip(batch, centres[batch] @ centres.T, strict=True):
            cosines[number] = 0
            close = np.flatnonzero(cosines >= _ALIKE)
            yield number, close[np.argsort(-cosines[close].round(4), kind="stable")].tolist()


def _are_alike(ledger: Ledger, one: str, other: str, *, are_sources: bool) -> bool:
    cosines = _vectors(ledger, one) @ _vectors(ledger, other).T
    closeness = float(min(cosines.max(axis=0).mean(), cosines.max(axis=1).mean()))
    if are_sources:
        return closeness >= _SOURCES_ALIKE and shared_wording(ledger, one, other) < _OWN_WORDING
    return closeness >= _ALIKE


def _vectors(ledger: Ledger, page: str) -> "NDArray[np.float32]":
    import numpy as np

    # The desk lints without the lock, so the page may have just been changed.
    stored = b"".join(ledger.vectors.of_page(page)) or bytes(2 * _DIMENSIONS)
    return np.frombuffer(stored, np.float16).reshape(-1, _DIMENSIONS).astype(np.float32)
