"""The bounded parts of a document that a judge reads."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from copydesk.prose.words import estimate_tokens, shorten
from copydesk.records.document import Document

PASSAGE_TOKENS = 200
OPENING_TOKENS = 500
_OUTLINE_HEADINGS = 24
_STRETCHES, _STRETCH = 8, 1500  # characters
_HEADING = re.compile(r"^#{1,3}[ \t]+(.+)$", re.MULTILINE)
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)|https?://\S+")
_MARKUP = re.compile(r"^#{1,6}[ \t]+|[-=_*.:|]{3,}|[`*\[\]]", re.MULTILINE)

T = TypeVar("T")


def plain_text(markdown: str) -> str:
    """The text without addresses and markup, which take up a judge's window and say little."""
    return _MARKUP.sub("", _LINK_TARGET.sub("", markdown))


def opening(document: Document) -> str:
    """The first few hundred words, after the title."""
    start = " ".join(plain_text(document.markdown[: OPENING_TOKENS * 40]).split())
    return clip(start.removeprefix(document.title).strip() or start, OPENING_TOKENS)


def outline(document: Document) -> list[str]:
    headings = dict.fromkeys(map(str.strip, _HEADING.findall(document.markdown)))
    chosen = _evenly([text for text in headings if text != document.title], _OUTLINE_HEADINGS)
    return [line for text in chosen if (line := shorten(plain_text(text), 60))]


def cross_section(markdown: str) -> str:
    """A short text whole, or stretches from all of a long one."""
    if len(markdown) <= _STRETCHES * _STRETCH:
        return markdown
    starts = _evenly(range(0, len(markdown), _STRETCH), _STRETCHES)
    return "\n".join(markdown[start : start + _STRETCH] for start in starts)


def spread_passages(document: Document, max_tokens: int) -> list[str]:
    """Passages from the start to the end of a document, in order: all of them if they fit."""
    size = max(1, min(PASSAGE_TOKENS, max_tokens))
    passages = list(_passages(document.markdown, size))
    if sum(map(estimate_tokens, passages)) <= max_tokens:
        return passages
    return _evenly(passages, max_tokens // size)


def clip(text: str, max_tokens: int) -> str:
    """The start of `text`, cut between words where it has any."""
    start = text[: max_tokens * 4]
    while (tokens := estimate_tokens(start)) > max_tokens:
        start = start[: len(start) * max_tokens // tokens]
    if len(start) < len(text) and " " in start[len(start) // 2 :]:
        return start.rpartition(" ")[0]
    return start


def _passages(markdown: str, size: int) -> Iterator[str]:
    text = " ".join(plain_text(markdown).split())
    at = 0
    while at < len(text):
        passage = clip(text[at : at + size * 4 + 1], size) or text[at]
        at += len(passage)
        if passage.strip():
            yield passage.strip()


def _evenly(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[index * (len(items) - 1) // max(count - 1, 1)] for index in range(count)]
