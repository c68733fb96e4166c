"""A passage's Markdown as it reads away from its page."""

import re

from copydesk.wiki.pages.page import outside_code

_PART = re.compile(
    r"(?P<code>(?P<ticks>`+).+?(?P=ticks))"
    r"|\\?<(?P<address>https?://[^\s<>]+)>"
    r"|(?<![\w\]\\])!?\[(?P<label>[^\[\]]*)\](?:\\?\((?!https?://)[^()\s]*\)|\[[^\[\]]*\])"
    r"|(?<![\w\]])\\?\[(?P<note>\d+)\\?\](?!\(|\\?: )"
    r"|^ {0,3}\[[^\[\]^]+\]\\?: +\S+ *$",
    re.MULTILINE,
)


def detached(markdown: str) -> str:
    """Links to the web stay. Those to files and references, which lead nowhere, become words.

    The source's own [3] becomes (3), so that it cannot pass for a citation of an answer.
    """
    if "]" not in markdown and "<" not in markdown:
        return markdown
    lines = markdown.split("\n")
    for number, line in outside_code(enumerate(lines)):
        lines[number] = _PART.sub(_rewritten, line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def _rewritten(found: re.Match[str]) -> str:
    if found["note"]:
        return f"({found['note']})"
    return found["code"] or found["address"] or found["label"] or ""
