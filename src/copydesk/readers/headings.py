"""Markdown cut into segments at its headings."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.prose.escaping import unescape_markdown
from copydesk.prose.words import shorten
from copydesk.records.document import Segment

START = "start"

_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HASHED = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_OTHER_BLOCK = re.compile(r" {4}|\t|\s*(?:[|>]|[-*+]\s|[-*_=\s]*$)")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3}|`)(?=\S)(.{1,300}?)(?<=[^\s\\])\1(?!\w)")
_ANCHOR = re.compile(r"\{#[\w-]+\}$|</?(?:a|b|i|em|strong|span|code|img|br)\b[^<>]*>")


class Heading(NamedTuple):
    line: int  # counted from 0
    level: int
    text: str  # without markup


def split_at_headings(markdown: str) -> list[Segment]:
    """A segment per heading ("§ Hoses", then "§ Hoses (2)"), and "start" for what precedes them."""
    lines = markdown.split("\n")
    starts, seen = {0: START}, Counter[str]()
    for heading in headings(markdown):
        locator = f"§ {shorten(heading.text, 80)}"
        seen[locator] += 1
        starts[heading.line] = locator if seen[locator] == 1 else f"{locator} ({seen[locator]})"
    ends = [*list(starts)[1:], len(lines)]
    texts = ["\n".join(lines[start:end]) for start, end in zip(starts, ends, strict=True)]
    return [
        Segment(locator=locator, text=text.lstrip("\n").rstrip())
        for locator, text in zip(starts.values(), texts, strict=True)
        if text.strip()
    ]


def headings(markdown: str) -> Iterator[Heading]:
    """The headings, hashed or underlined, that lie outside code."""
    lines = markdown.split("\n")
    free_from = 0  # the line at which the current block began
    for number, line in _outside_fences(lines):
        text, level, first = "", 0, number
        if hashed := _HASHED.match(line):
            text, level = _without_closing_hashes(hashed[2]), len(hashed[1])
        elif number == free_from + 1 and _is_underlined(lines[free_from], line):
            text, level, first = lines[free_from], 1 if "=" in line else 2, free_from
        if level or not line.strip():
            free_from = number + 1
        if text and (plain := plain_text(text)):
            yield Heading(first, level, plain)


def plain_text(line: str) -> str:
    """A line of Markdown without its links, emphasis and escapes."""
    text = _ANCHOR.sub("", _LINK.sub(r"\1", line.strip()))
    text = _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text))
    return " ".join(unescape_markdown(text).split())


def _is_underlined(line: str, next_line: str) -> bool:
    return bool(_UNDERLINE.fullmatch(next_line)) and not _OTHER_BLOCK.match(line)


def _without_closing_hashes(text: str) -> str:
    bare = text.rstrip().rstrip("#")
    return bare if bare[-1:] in ("", " ") else text


def _outside_fences(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines, with those of fenced code made blank."""
    opened = ""
    for number, line in enumerate(lines):
        fence = _FENCE.match(line)
        yield number, "" if opened or fence else line
        if fence and not opened:
            opened = fence[1]
        elif fence and fence[1].startswith(opened) and not fence[2].strip():
            opened = ""
