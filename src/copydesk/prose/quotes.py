"""Find a quote in its source, whatever the markup, case and spacing."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate

from copydesk.prose.patterns import when_needed
from copydesk.prose.withdrawn import BLANK, blanked_text
from copydesk.prose.words import UNSPACED

# A number keeps its sign and its decimal mark, so that "1.5" is neither "15" nor "-1.5".
_TOKEN = when_needed(
    rf"(?:(?<![\w-])[-−](?=\d))?\d+(?:[.,]\d+)*%?|[{UNSPACED}]|[^\W\d_{UNSPACED}]+|[≤≥≠±$€£]"
)
_ASCII_TOKEN = re.compile(r"[A-Za-z]+|(?:(?<![\w-])-)?\d+(?:[.,]\d+)*%?|\$", re.ASCII)  # quicker
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)")
_LONGEST_KEPT = 1000  # characters of a text whose wording is remembered
_CLOSING = ".!?。！？"


def _fold(token: str) -> str:
    if token.isascii():
        return token.lower()
    return unicodedata.normalize("NFKC", token).casefold().replace("−", "-")


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def wording(text: str) -> str:
    """The text reduced to its words and numbers, for telling whether two texts say the same."""
    return _recent_wording(text) if len(text) < _LONGEST_KEPT else _wording(text)


def _wording(text: str) -> str:
    if text.isascii():
        return " ".join(_ASCII_TOKEN.findall(text.lower()))
    return " ".join(_fold(token) for token in _TOKEN().findall(unicodedata.normalize("NFC", text)))


_recent_wording = lru_cache(maxsize=2048)(_wording)


@dataclass(frozen=True)
class Quote:
    text: str  # the source's own characters
    locator: str


class _Tokens:
    def __init__(self, text: str) -> None:
        matches = list(
            (_ASCII_TOKEN if text.isascii() else _TOKEN()).finditer(text.replace(BLANK, ""))
        )
        found = map(re.Match.group, matches)
        folded = list(map(str.lower if text.isascii() else _fold, found))
        self._spans = list(map(re.Match.span, matches))
        if BLANK in text:
            places = [place for place, character in enumerate(text) if character != BLANK]
            self._spans = [(places[start], places[end - 1] + 1) for start, end in self._spans]
        self._joined = f" {' '.join(folded)} "
        self._offsets = list(accumulate((len(token) + 1 for token in folded), initial=0))

    def find(self, wanted: str, after: int) -> tuple[int, int] | None:
        at = self._joined.find(f" {wanted} ", self._offsets[bisect_left(self._spans, (after, 0))])
        if at < 0:
            return None
        first = bisect_left(self._offsets, at)
        last = bisect_left(self._offsets, at + len(wanted) + 1) - 1
        return self._spans[first][0], self._spans[last][1]


class QuoteFinder:
    """Looks quotes up in one document, given as (locator, text) pairs."""

    def __init__(self, parts: Iterable[tuple[str, str]]) -> None:
        located = [(locator, unicodedata.normalize("NFC", text)) for locator, text in parts]
        self._locators = [locator for locator, _ in located]
        self._texts = [text for _, text in located]
        self._text = "\n\n".join(self._texts)
        self._tokens: dict[tuple[str, bool], _Tokens] = {}
        self._ends = list(accumulate(len(text) + 2 for _, text in located))

    def find(self, quote: str) -> Quote | None:
        if (span := self.span(quote)) is None:
            return None
        start, end = span
        locator = self._locators[bisect_left(self._ends, start + 1)]
        return Quote(" ".join(self._text[start:end].split()), locator)

    def span(self, quote: str, after: int = 0) -> tuple[int, int] | None:
        """Where it first stands in the parts, taken in NFC and joined by blank lines."""
        wanted = wording(quote)
        if not wanted:
            return None
        span = next(filter(None, (tokens.find(wanted, after) for tokens in self._readings())), None)
        if span is None:
            return None
        start, end = span
        return start, end + (self._text[end : end + 1] in _CLOSING)

    def _readings(self) -> Iterator[_Tokens]:
        """A quote may pass over struck-out words, and over the targets of links."""
        for text in dict.fromkeys([self._standing, self._text]):
            for has_targets in (True, False):
                if not (has_targets or "](" in text):
                    continue
                if (text, has_targets) not in self._tokens:
                    shown = text if has_targets else _LINK_TARGET.sub(_spaces, text)
                    self._tokens[text, has_targets] = _Tokens(shown)
                yield self._tokens[text, has_targets]

    @cached_property
    def _standing(self) -> str:
        return "\n\n".join(map(blanked_text, self._texts))
