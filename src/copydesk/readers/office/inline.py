"""Runs of text as Markdown that shows just that text."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from copydesk.prose.escaping import escape_markdown

_MARKUP_IN_A_CELL = re.compile(r"[\\`*\[<_~&]")
_UNSAFE_IN_A_URL = re.compile(r"[\s()<>|\\]")
_FOLLOWABLE = re.compile(r"(?!javascript:|vbscript:|data:|#)\S", re.IGNORECASE)
_SCRIPTS = {
    "superscript": str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻"),
    "subscript": str.maketrans("0123456789+-−–", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋"),
}
_SCRIPTABLE = re.compile(r"[-+−–\d\s,.]+")
_EMPTY_DESCRIPTION = re.compile(
    r"(?:picture|image|img|graphic|photo|logo|icon|shape|chart|diagram)?[\W\d_]*"
    r"|.*\.(?:png|jpe?g|gif|bmp|tiff?|svg|[ew]mf|webp)|\w+:[/\\].*|cid:.*"
    r"|.*(?:automatically generated|AI-generated content may be incorrect).*",
    re.IGNORECASE,
)


class Run(NamedTuple):
    text: str  # "\n" breaks the line
    url: str = ""
    struck: bool = False
    is_markup: bool = False  # Markdown already, such as a footnote's mark


def markdown(runs: Iterable[Run]) -> str:
    """The runs joined. Bold and italics are left out, since they cut words in two."""
    parts = []
    for (url, struck, is_markup), alike in groupby(runs, key=lambda run: run[1:]):
        text = "".join(run.text for run in alike)
        if is_markup:
            parts.append(text)
        else:
            parts.append("\n".join(_styled(line, url, struck) for line in text.split("\n")))
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return re.sub("\n{3,}", "\n\n", "\n".join(lines).strip())


def cell_markdown(text: str) -> str:
    """A table's cell, where a leading "-" or "#" needs no escape."""
    return escape_markdown(text) if _MARKUP_IN_A_CELL.search(text) else text


def scripted(text: str, position: str | None) -> str:
    """Raised or lowered digits as such, so that 10⁶ does not turn into 106."""
    if position in _SCRIPTS and _SCRIPTABLE.fullmatch(text):
        return text.translate(_SCRIPTS[position])
    return text


def picture(description: str | None) -> str:
    """A picture's alternative text; "" where it is a file name or a program's guess."""
    text = " ".join((description or "").split())
    return "" if _EMPTY_DESCRIPTION.fullmatch(text) else f"Image: {escape_markdown(text)}"


def _styled(text: str, url: str, struck: bool) -> str:
    bare = text.strip()
    if not bare:
        return text
    shown = escape_markdown(bare)
    if _FOLLOWABLE.match(url) and url.rstrip("/") not in (bare.rstrip("/"), f"mailto:{bare}"):
        target = _UNSAFE_IN_A_URL.sub(_percent_encoded, url)
        shown = f"[{shown}]({target})"
    if struck:
        shown = f"~~{shown}~~"
    return " " * text[0].isspace() + shown + " " * text[-1].isspace()


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())
