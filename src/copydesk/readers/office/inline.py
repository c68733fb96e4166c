"""Runs of text as Markdown that shows just that text."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from copydesk.prose.escaping import escape_markdown
from copydesk.readers.raised import scripted

_MARKUP_IN_A_CELL = re.compile(r"[\\`*\[<_~&]")
_UNSAFE_IN_A_URL = re.compile(r"[\s()<>|\\]")
_FOLLOWABLE = re.compile(r"(?!javascript:|vbscript:|data:|#)\S", re.IGNORECASE)
_EMPTY_DESCRIPTION = re.compile(
    r"(?:picture|image|img|graphic|photo|logo|icon|shape|chart|diagram)?[\W\d_]*"
    r"|.*\.(?:png|jpe?g|gif|bmp|tiff?|svg|[ew]mf|webp)|\w+:[/\\].*|cid:.*"
    r"|.*(?:automatically generated|AI-generated content may be incorrect).*",
    re.IGNORECASE,
)


class Type(NamedTuple):
    """How large and heavy text is set. A size of 0 is unknown."""

    points: float = 0
    is_bold: bool = False


class Run(NamedTuple):
    text: str  # "\n" breaks the line
    url: str = ""
    struck: bool = False
    is_markup: bool = False  # Markdown already, such as a footnote's mark
    position: str | None = None  # "superscript" or "subscript"
    type: Type = Type()


def markdown(runs: Iterable[Run]) -> str:
    """The runs joined. Bold and italics are left out, since they cut words in two."""
    parts = []
    for (url, is_struck, is_markup), alike in groupby(runs, key=lambda run: run[1:4]):
        if is_markup:
            parts += [run.text for run in alike]
        else:
            parts.append(
                "\n".join(_styled(line, url, is_struck) for line in _text(alike).split("\n"))
            )
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return re.sub("\n{3,}", "\n\n", "\n".join(lines).strip())


def cell_markdown(text: str) -> str:
    """A table's cell, where a leading "-" or "#" needs no escape."""
    return escape_markdown(text) if _MARKUP_IN_A_CELL.search(text) else text


def struck(cell: str) -> str:
    """A cell's Markdown with all of it struck out."""
    return f"~~{cell.replace('~~', '')}~~" if cell else ""


def type_of(runs: Iterable[Run]) -> Type:
    """The smallest and lightest among a paragraph's words."""
    types = {run.type for run in runs if not run.is_markup and any(map(str.isalnum, run.text))}
    if not types:
        return Type()
    return Type(min(each.points for each in types), all(each.is_bold for each in types))


def picture(description: str | None) -> str:
    """A picture's alternative text; "" where it is a file name or a program's guess."""
    text = " ".join((description or "").split())
    return "" if _EMPTY_DESCRIPTION.fullmatch(text) else f"Image: {escape_markdown(text)}"


def _text(runs: Iterable[Run]) -> str:
    text = ""
    for position, alike in groupby(runs, key=lambda run: run.position):
        text += scripted("".join(run.text for run in alike), position, before=text)
    return text


def _styled(text: str, url: str, is_struck: bool) -> str:
    bare = text.strip()
    if not bare:
        return text
    shown = escape_markdown(bare)
    if _FOLLOWABLE.match(url) and url.rstrip("/") not in (bare.rstrip("/"), f"mailto:{bare}"):
        target = _UNSAFE_IN_A_URL.sub(_percent_encoded, url)
        shown = f"[{shown}]({target})"
    if is_struck:
        shown = f"~~{shown}~~"
    return " " * text[0].isspace() + shown + " " * text[-1].isspace()


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())
