"""Whether a near-duplicate says anything that its original does not."""

import re
from dataclasses import dataclass

from copydesk.prose.quotes import wording
from copydesk.records.document import Document
from copydesk.triage.passages import plain_text

_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n|\n(?=\s*(?:[-*+|#>]|\d+[.)]\s))")
_MAIL_HEADER = re.compile(r"^\W*(?:from|to|cc|sent|subject)\W*:.*$", re.IGNORECASE | re.MULTILINE)
_ARTICLES = frozenset(["a", "an", "the"])
_ALIKE = 0.5  # the share of their words that two forms of one sentence have in common
_MOST_COMPARED = 200


@dataclass(frozen=True)
class Difference:
    sentence: str
    revises: bool  # it replaces a sentence of the original, rather than adding to it


def first_difference(version: Document, original: Document) -> Difference | None:
    """The most telling sentence of `version` that `original` lacks. Layout does not count."""
    ours, theirs = _sentences(version), _sentences(original)
    added = [key for key in ours if key not in theirs and key != _key(version.title)]
    dropped = [set(key) for key in theirs if key not in ours][:_MOST_COMPARED]
    for key in sorted(added[:_MOST_COMPARED], key=lambda key: len(key) < 6):
        said = set(key)
        if any(len(said & old) >= _ALIKE * max(len(said), len(old)) for old in dropped):
            return Difference(ours[key], revises=True)
    return Difference(ours[max(added, key=len)], revises=False) if added else None


def _sentences(document: Document) -> dict[tuple[str, ...], str]:
    pieces = map(plain_text, _BREAK.split(_MAIL_HEADER.sub("", document.markdown)))
    return {key: " ".join(piece.split()) for piece in pieces if (key := _key(piece))}


def _key(sentence: str) -> tuple[str, ...]:
    return tuple(word for word in wording(sentence).split() if word not in _ARTICLES)
