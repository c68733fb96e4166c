"""The checks of `lint` that compare: pages that are nearly the same, statements that disagree."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from copydesk.ledger.conflicts import is_sidelined
from copydesk.ledger.fulltext import Passage, Statement, telling_groups
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.prose.quotes import wording
from copydesk.prose.statements import key_terms
from copydesk.prose.words import stem, words
from copydesk.records.reports import Finding
from copydesk.wiki.edits.find_conflicts import dispute, on_topic_page
from copydesk.wiki.lint_cache import CheckedStatement, LintCache, digest

_ALIKE = 0.8  # the share of its word triples that a near-duplicate page has in common
_SKETCH = 4


def sketch_of(passages: Sequence[Passage]) -> list[int]:
    return sorted(_triples(passages))[:_SKETCH]


def check_duplicates(
    ledger: Ledger, rows: list[PageRow], last: LintCache, now: LintCache
) -> Iterator[Finding]:
    """Pages are compared only where their titles, or their few smallest hashes, meet."""

    def are_alike(one: str, other: str) -> bool:
        pair = now.pages[one].digest + now.pages[other].digest
        alike = now.alike.get(pair, last.alike.get(pair))
        if alike is None:
            alike = shared_wording(ledger, one, other) >= _ALIKE
        now.alike[pair] = alike
        return alike

    buckets: dict[object, list[str]] = defaultdict(list)
    for row in rows:
        if row.category != "archive":
            for smallest in now.pages[row.id].sketch:
                buckets[row.source_id is None, smallest].append(row.id)
        if not row.source_id:
            buckets[" ".join(map(stem, words(row.title)))].append(row.id)
    reported = set()
    for key, pages in buckets.items():
        share_a_title = isinstance(key, str)
        verb = "has the same title as" if share_a_title else "says nearly the same as"
        for one, other in combinations(pages[:12], 2):
            if other not in reported and (share_a_title or are_alike(one, other)):
                reported.add(other)
                message = f"{verb} {one}"
                yield Finding(
                    rule="near-duplicate", severity="warning", page=other, message=message
                )


def shared_wording(ledger: Ledger, one: str, other: str) -> float:
    """The share of the longer page's word triples that the other has too."""
    first, second = (_triples(ledger.fulltext.passages_of(page)) for page in (one, other))
    return len(first & second) / max(len(first), len(second), 1)


def _triples(passages: Sequence[Passage]) -> set[int]:
    said = words(" ".join(passage.text for passage in passages))
    return {zlib.crc32(" ".join(said[n : n + 3]).encode()) for n in range(len(said) - 2)}


def check_contradictions(
    ledger: Ledger, statements: list[Statement], last: LintCache, now: LintCache
) -> Iterator[Finding]:
    """A statement is compared anew only if it is new, or a new one could dispute it."""
    present = {digest(*statement): statement for statement in statements}
    arrivals = _Arrivals([s for key, s in present.items() if key not in last.statements])
    for key, statement in present.items():
        checked = last.statements.get(key)
        if checked is None or any(map(arrivals.have_all, checked.groups)):
            checked = _compare(ledger, statement)
        now.statements[key] = checked

    cases = [*ledger.conflicts.open(), *ledger.conflicts.settled()]
    pairs = (
        (c.conflict.existing, c.conflict.incoming) for c in cases if c.status in ("open", "merged")
    )
    known = {frozenset(map(wording, pair)) for pair in pairs}
    sidelined = ledger.conflicts.sidelined_claims()
    for key, found in present.items():
        for other_key, reason in now.statements[key].disputes:
            other = present.get(other_key)
            if other is None or found.is_reference:
                continue
            if is_sidelined(other.claim_id, other.text, sidelined) and not on_topic_page(other):
                continue
            pair = frozenset(map(wording, (found.text, other.text)))
            if pair not in known:
                known.add(pair)
                said = f"{reason}: “{found.text}”, but {other.page} says “{other.text}”"
                yield Finding(
                    rule="contradiction", severity="warning", page=found.page, message=said
                )


def _compare(ledger: Ledger, found: Statement) -> CheckedStatement:
    if not on_topic_page(found):
        return CheckedStatement(groups=[], disputes=[])
    others = [
        other
        for other in ledger.fulltext.statements_like(found.text)
        if other.text != found.text and not (other.source_id and other.source_id == found.source_id)
    ]
    others.sort(key=lambda other: not on_topic_page(other))
    reasons = ((other, dispute(ledger, found, other)) for other in others)
    disputes = [(digest(*other), reason) for other, reason in reasons if reason]
    return CheckedStatement(groups=telling_groups(found.text), disputes=disputes)


class _Arrivals:
    """The statements that are new since the last run, by their terms."""

    def __init__(self, statements: list[Statement]) -> None:
        self._having: dict[str, set[int]] = defaultdict(set)
        for number, statement in enumerate(statements):
            for term in key_terms(statement.text):
                self._having[term].add(number)

    def have_all(self, terms: tuple[str, ...]) -> bool:
        """Whether one of them has all these terms."""
        if terms[0] not in self._having:
            return False
        return bool(set.intersection(*(self._having.get(term, set()) for term in terms)))
