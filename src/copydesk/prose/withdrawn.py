"""Take out of Markdown what is struck out or hidden, since that is no statement."""

import re
from collections.abc import Iterator

from copydesk.prose.patterns import when_needed

# A reader ends a heading with one of these to mark all that stands under it.
HIDDEN_SHEET, HIDDEN_SLIDE = "(hidden sheet)", "(hidden slide)"
BLANK = "\0"  # not a space, which would part a word that has a letter struck out

_SIGN = re.compile(r"~~|\(hidden s|<(?:!--|del\b|s\b|strike\b|\w+\s[^<>]*(?:hidden|style))", re.I)
_SAME_BLOCK = r"\n(?![ \t>]*(?:\n|\||[-*+] |\d+[.)] |#+ ))"
_UNSEEN_ATTRIBUTE = (
    r"""\shidden(?=[\s>=])|\sstyle=["'][^<>"']*"""
    r"(?:line-through|display:\s*none|visibility:\s*hidden)"
)
# Code and escapes are matched only to be passed over.
_MARKUP = when_needed(
    r"(?im)^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}(?=[^~\n]*$))"
    r"(?s:.*?)(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    rf"|\\.|(?P<ticks>`++)(?:[^\n]|{_SAME_BLOCK}){{1,1000}}?(?<!`)(?P=ticks)(?!`)"
    r"|(?P<withdrawn>"
    rf"~~(?=[^\s~])(?:\\.|[^\\~\n]|~(?!~)|{_SAME_BLOCK})++(?<!\s)~~"
    r"|<!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->"
    rf"|<(?P<tag>(?:del|s|strike)(?=[\s>])|\w++(?=[^<>]*?(?:{_UNSEEN_ATTRIBUTE})))[^<>]*>"
    r"(?:[^<]*+<){1,200}?/(?P=tag)>"
    r"|^(?P<level>#{1,6}) .*\(hidden s(?:heet|lide)\)$(?:\n(?!(?!(?P=level)#)#+ ).*)*+\n?"
    r")"
)
_ONLY_LAYOUT = re.compile(r"[\s>#|]*(?:(?:[-*+]|\d+[.)])\s)?(?:\s*\[[ xX]\])?[\s|*_.,;:]*")
_TABLE_RULE = re.compile(r"\|? *:?-+:? *\|")


def standing_text(markdown: str) -> str:
    """The text without what is `~~struck~~`, commented out, or under a heading marked hidden.

    Code stays as it is. Give it whole segments, since a part may lack the mark that governs it.
    """
    kept, position = [], 0
    for start, end in _spans(markdown):
        kept.append(markdown[position:start])
        position = end
    return "".join([*kept, markdown[position:]]).strip("\n") if kept else markdown


def blanked_text(markdown: str) -> str:
    """The standing text with every character in its old place, and `BLANK` for the rest."""
    kept, position = [], 0
    for start, end in _spans(markdown):
        kept += [markdown[position:start], BLANK * (end - start)]
        position = end
    return "".join([*kept, markdown[position:]])


def _spans(markdown: str) -> Iterator[tuple[int, int]]:
    """What to leave out: with the space beside it, or with its line if nothing else is there."""
    done = 0
    for marks in _by_line(markdown):
        first = markdown.rfind("\n", 0, marks[0][0]) + 1
        last = _line_end(markdown, marks[-1][1] - 1)
        edges = [first, *(edge for mark in marks for edge in mark), last]
        rest = "".join(markdown[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        if _ONLY_LAYOUT.fullmatch(rest) and not _TABLE_RULE.match(markdown, last):
            yield first, last
            continue
        for start, end in marks:
            before, after = markdown[start - 1 : start], markdown[end : end + 1]
            if before == " " and start > done and after in " \n.,;:!?)":
                start -= 1
            elif after == " " and (start in (first, done) or before in "(["):
                end += 1
            yield start, end
            done = end


def _by_line(markdown: str) -> list[list[tuple[int, int]]]:
    """The marked stretches; those that share a line are together."""
    lines: list[list[tuple[int, int]]] = []
    for found in _MARKUP().finditer(markdown) if _SIGN.search(markdown) else ():
        if not found["withdrawn"]:
            continue
        if not lines or "\n" in markdown[lines[-1][-1][1] - 1 : found.start()]:
            lines.append([])
        lines[-1].append(found.span())
    return lines


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)
