"""Keep other people's text from acting as markup or as terminal commands."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_INLINE_MARKUP = re.compile(
    # Each choice begins with its character, which makes it far quicker to look for.
    r"\\|`|\*|\[|\]|<|_(?<![^\W_]_)|_(?![^\W_])|~(?=~)|%(?=%)|&(?=#?\w+;)|#(?<!\S#)(?=\S)"
)
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[#>]|[-+](?:\s|$)|--))")
ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


def printable(text: str) -> str:
    """The text without control characters, which a terminal would obey."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def escape_markdown(text: str) -> str:
    """Plain text as one line of Markdown that shows just that text."""
    line = _INLINE_MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _BLOCK_MARKUP.sub(r"\1\\", line)


def unescape_markdown(markdown: str) -> str:
    return ESCAPED.sub(r"\1", markdown)


def fenced(code: str, language: str = "") -> str:
    """Code as a Markdown block, in a fence that nothing in it can close."""
    fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
    return f"{fence}{language}\n{code}\n{fence}"
