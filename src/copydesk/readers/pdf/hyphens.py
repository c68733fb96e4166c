"""Whether a hyphen at the end of a line belongs to its word."""

import re
from itertools import pairwise

from copydesk.readers.pdf.lines import BREAK

_WORD = re.compile(rf"[\w{BREAK}-]+")
_BROKEN = re.compile(rf"(?<![^\W\d_])([^\W\d_]*){BREAK}(?=([^\W\d_]*))")
_CONJUNCTIONS = frozenset(["and", "or", "und", "oder"])  # "pre- and post-war"
_HEADS = frozenset(
    ["self", "well", "half", "cross", "non", "long", "short", "high", "low", "third"]
)
_TAILS = frozenset(["based", "free", "related", "specific", "term", "known", "wide", "owned"])


class Hyphens:
    """Judges by how the same document spells the word where it is not broken."""

    def __init__(self, text: str) -> None:
        tokens = text.lower().split() if BREAK in text else []
        breaks = _BROKEN.findall(" ".join([token for token in tokens if BREAK in token]))
        whole = {word for word in _WORD.findall(" ".join(set(tokens))) if BREAK not in word}
        parts = [word.split("-") for word in whole]
        self._words = {part for word in parts for part in word}
        self._stems = {word[:length] for word in self._words for length in range(6, len(word) + 1)}
        self._pairs = {pair for word in parts for pair in pairwise(word)}
        closed = sum(head + tail in self._words for head, tail in breaks)
        # Word processors break only at real hyphens, unless they are told to hyphenate.
        self._hyphenates = closed > 0 or len(whole) < 500

    def mended(self, text: str) -> str:
        return _BROKEN.sub(self._mend, text) if BREAK in text else text

    def _mend(self, match: re.Match[str]) -> str:
        head, tail = match[1], match[2]
        if tail in _CONJUNCTIONS and (head + tail).lower() not in self._words:
            return f"{head}- "
        before = match.string[max(0, match.start() - 1) : match.start()]
        after = match.string[match.end() + len(tail) :][:1]
        return f"{head}-" if self._is_real(head, tail, "-" in (before, after)) else head

    def _is_real(self, head: str, tail: str, in_compound: bool) -> bool:
        cased = not tail.isupper() if head.isupper() else tail[:1].isupper()
        head, tail = head.lower(), tail.lower()
        if (head, tail) in self._pairs:
            return True
        if head + tail in self._words:
            return False
        if cased or len(head) == 1 or (head in _HEADS and len(tail) > 3) or tail in _TAILS:
            return True
        if head + tail[:4] in self._stems:
            return False
        known = [part in self._words for part in (head, tail)]
        if in_compound:
            return any(known) or len(tail) < 4
        return (all(known) and min(len(head), len(tail)) > 2) or not self._hyphenates
