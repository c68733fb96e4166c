"""Make a source's Markdown safe to keep on a page: it shows as it is and does nothing."""

import re
from functools import cache
from typing import TYPE_CHECKING

from copydesk.prose.escaping import printable
from copydesk.records.edit import WIKI_SCHEME
from copydesk.wiki.pages.page import HEADING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_ACTIVE_BESIDE = (
    r"(?P<harmless>\\.|<br ?/?>|(?<!`)(?P<ticks>`+)(?:%s)+(?P=ticks)(?!`))"
    r"|`|<(?=[A-Za-z/!?])|\[(?=[\[^])|(?<=\[)\[|!(?=\[)|(?<=\])(?:\((?!https?://)|:)|%%(?=%%)"
    r"|(?<!\S)#(?=[^\s#])"
)
# In a table a bare bar ends a cell, and with it a code span. Elsewhere it is part of the command.
_ACTIVE = re.compile(_ACTIVE_BESIDE % r"[^`|]|(?<=[^\\]\\)\|")
_ACTIVE_IN_PROSE = re.compile(_ACTIVE_BESIDE % "[^`]")
_TABLE_RULE = re.compile(r"^[\s>|:-]*(?:-[ :]*\||\|[ :]*-)[\s|:-]*$")
_RUNS_IN_OBSIDIAN = re.compile(r"(?<=[`~]{3})\s*(dataview\w*|query|tasks)\b.*", re.IGNORECASE)


def inert(markdown: str, *, keep_wiki_links: bool = False) -> list[str]:
    """No raw HTML, images, footnotes or links into the wiki; headings two levels down.

    With `keep_wiki_links`, the links that drafting writes with the scheme `wiki:` stay.
    """

    def escaped(found: re.Match[str]) -> str:
        is_kept = keep_wiki_links and found.string.startswith(f"({WIKI_SCHEME}", found.start())
        return found[0] if found["harmless"] or is_kept else f"\\{found[0]}"

    lines = printable(markdown).split("\n")
    code = code_lines(lines)
    active = _ACTIVE if any(map(_TABLE_RULE.match, lines)) else _ACTIVE_IN_PROSE
    for number, line in enumerate(lines):
        if number in code:
            # Our own markers count only at the start of a line.
            lines[number] = (
                f" {line}" if line.startswith("<!--") else _RUNS_IN_OBSIDIAN.sub("", line)
            )
            continue
        if heading := HEADING.fullmatch(line):
            line = f"{'#' * min(len(heading[1]) + 2, 6)} {heading[2]}"
        lines[number] = active.sub(escaped, line)
    return lines


def code_lines(lines: list[str]) -> set[int]:
    """The lines of fenced and indented code. A fence left open is closed."""
    if not any("```" in line or "~~~" in line or line.startswith(("    ", "\t")) for line in lines):
        return set()
    code: set[int] = set()
    for token in _parser().parse("\n".join([*lines, "", "end"])):
        if token.map and token.type in ("fence", "code_block"):
            code.update(range(*token.map))
            if token.map[1] > len(lines) + 1:
                lines.append(token.markup)
    return code


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])
