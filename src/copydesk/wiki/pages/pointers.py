"""A long quote as its first and last words, from which the full text gives it back."""

import re
import unicodedata
from functools import cached_property, lru_cache
from typing import NamedTuple

from copydesk.prose.quotes import QuoteFinder, wording
from copydesk.prose.withdrawn import standing_text
from copydesk.wiki.pages.markup import plain

ELISION = " … "
_HEAD_WORDS, _TAIL_WORDS = 5, 3
# What a formatter may change, and what a reader does not see.
_UNSTABLE = re.compile(
    r"^[\s>]*\d+[.)](?=\s)|(?<=\])\\?\([^()\s]*\)|(?<=[`~]{3})[ \w-]+$|&#?\w+;", re.MULTILINE
)
_LAYOUT = re.compile(r"[-:|>+*~…]+")
_SYMBOLS = re.compile(r"[`*\[\]\\“”<]")


class Excerpt(NamedTuple):
    markdown: str
    lines: range  # of the passage
    words: str  # those that no formatter changes


class Passage:
    """One located part of a source's full text, as it stands on the page."""

    def __init__(self, markdown: str) -> None:
        self.markdown = unicodedata.normalize("NFC", markdown)
        self._excerpts: dict[str, Excerpt | None] = {}

    @cached_property
    def _stable(self) -> str:
        return _UNSTABLE.sub(_blanked, self.markdown)

    @cached_property
    def _finder(self) -> QuoteFinder:
        return QuoteFinder([("", self._stable)])

    @cached_property
    def _exact(self) -> QuoteFinder:
        return self._finder if self._stable == self.markdown else QuoteFinder([("", self.markdown)])

    def pointer_to(self, quote: str) -> str | None:
        """The fewest words from either end that lead to the quote, if it is here."""
        span = self._exact.span(quote)
        if span is None:
            return None
        excerpt = _SYMBOLS.sub(" ", standing_text(self._stable[slice(*span)]).replace("\\", ""))
        words = [word for word in excerpt.split() if not _LAYOUT.fullmatch(word)]
        whole = _joined(words)
        wanted = self._span(whole)
        for more in range(0, len(words), 2):
            head, tail = _HEAD_WORDS + more, _TAIL_WORDS + more
            if head + tail >= len(words) - 1:
                break
            pointer = _joined(words[:head]) + ELISION + _joined(words[-tail:])
            if self._span(pointer) == wanted:
                return pointer
        return whole if wanted else None

    def excerpt(self, pointer: str) -> Excerpt | None:
        if pointer not in self._excerpts:
            self._excerpts[pointer] = self._excerpt(pointer)
        return self._excerpts[pointer]

    def _excerpt(self, pointer: str) -> Excerpt | None:
        span = self._span(pointer)
        if span is None:
            return None
        first, last = (self.markdown.count("\n", 0, at) for at in span)
        return Excerpt(
            self.markdown[slice(*span)], range(first, last + 1), wording(self._stable[slice(*span)])
        )

    def _span(self, pointer: str) -> tuple[int, int] | None:
        head, _, tail = pointer.partition(ELISION)
        start = self._finder.span(head)
        end = self._finder.span(tail, after=start[1]) if start and tail else start
        return (start[0], end[1]) if start and end else None


@lru_cache(maxsize=128)
def passage_of(markdown: str) -> Passage:
    """The same one for writing a page and for indexing it straight after."""
    return Passage(markdown)


def _joined(words: list[str]) -> str:
    return re.sub(r" (?=[.,;:](?: |$))", "", " ".join(words))


def _blanked(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def shown(excerpt: Excerpt) -> str:
    """As plain text."""
    lines = standing_text(excerpt.markdown).split("\n")
    return " ".join(plain(line) for line in lines if not line.lstrip().startswith(("```", "~~~")))
