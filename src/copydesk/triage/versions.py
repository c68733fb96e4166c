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
_SHORT = 6  # words; a changed sentence tells an editor more than a changed date line
_MOST_COMPARED = 200


@dataclass(frozen=True)
class Difference:
    sentence: str
    revises: bool  # it replaces a sentence of the original, rather than adding to it


def first_difference(version: Document, original: Document) -> Difference | None:
    """The most telling sentence of `version` that `original` lacks. Layout does not count."""
    title = _key(version.title)
    ours = [(key, text) for key, text in _sentences(version) if key != title]
    theirs = [key for key, _ in _sentences(original)]
    our_keys, their_keys = {key for key, _ in ours}, set(theirs)
    added = [(key, text) for key, text in ours if key not in their_keys]
    dropped = [set(key) for key in theirs if key not in our_keys][:_MOST_COMPARED]
    for key, text in sorted(added[:_MOST_COMPARED], key=lambda pair: len(pair[0]) < _SHORT):
        said = set(key)
        if any(len(said & old) >= _ALIKE * max(len(said), len(old)) for old in dropped):
            return Difference(text, revises=True)
    if added:
        return Difference(max((text for _, text in added), key=len), revises=False)
    # The same sentences in another order can say something else: steps, or figures under headings.
    remaining = iter(theirs)
    moved = next((text for key, text in ours if key not in remaining), None)
    return Difference(moved, revises=False) if moved else None


def _sentences(document: Document) -> list[tuple[tuple[str, ...], str]]:
    pieces = map(plain_text, _BREAK.split(_MAIL_HEADER.sub("", document.markdown)))
    return [(key, " ".join(piece.split())) for piece in pieces if (key := _key(piece))]


def _key(sentence: str) -> tuple[str, ...]:
    return tuple(word for word in wording(sentence).split() if word not in _ARTICLES)
