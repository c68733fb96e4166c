"""A file's bytes to its digest: redacted first, so that nothing later can hold a secret."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from copydesk.building.digest import Definition, Digest
from copydesk.building.python_outline import outline_python
from copydesk.prose.decoding import decode, wide_encoding
from copydesk.prose.escaping import fenced, printable
from copydesk.redaction.code import redact_code

NO_PARSER = "No outline: that takes copydesk's extra `code`."

_LINES_PER_PART = 60
_MINIFIED = 500  # characters to the average line
_MARKER = re.compile(r"\[redacted: [\w ]+\]")
_LOCK_FILE = re.compile(r".*\.lock|.*-lock\.(json|yaml)|go\.sum|.*\.(js|css)\.map|.*\.svg")
_BINARY_SUFFIXES = (".pdf", ".ps", ".eps", ".ai")  # which can start as text does
_SUFFIXES = {
    "python": ".py .pyi .pyw",
    "javascript": ".js .mjs .cjs .jsx",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "rust": ".rs",
    "php": ".php",
    "perl": ".pl .pm .t",
    "markdown": ".md .markdown",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SHEBANG = re.compile(r"#!.*\b(python|perl|php|node)")


class Skipped(Exception):
    """The file gets no page; the argument is the kind that it is counted under."""


class Limits(NamedTuple):
    """What keeps a file out once it has been opened."""

    most_bytes: int
    export_mark: str | None  # a pattern, found in the files that this project has exported


def load(name: str, path: Path, limits: Limits) -> bytes:
    with path.open("rb") as file:
        head = file.read(8192)
        is_text = b"\0" not in head or (
            head.startswith((b"\xff\xfe", b"\xfe\xff")) and wide_encoding(head)
        )
        if not is_text or name.lower().endswith(_BINARY_SUFFIXES):
            raise Skipped("binary")
        data = head + file.read(limits.most_bytes)
    if limits.export_mark and re.search(limits.export_mark.encode(), data):
        raise Skipped("exported")
    if len(data) > limits.most_bytes:
        raise Skipped("huge")
    return data


def digest_of(name: str, data: bytes, *, in_vault: bool) -> Digest:
    text = decode(data)
    language, (stem, _) = _language(name, text), posixpath.splitext(name)
    text = redact_code(text, language)
    if language == "markdown":
        from copydesk.building.notes import read_note

        # Without its brackets and colon, the marker leaves the YAML around it readable.
        text = _MARKER.sub(lambda found: f"({found[0][1:-1].replace(':', '')})", text)
        digest = read_note(printable(text), in_vault=in_vault)
        digest.title = posixpath.basename(stem) if in_vault else name
        return digest
    lines = printable(text.replace("\f", " ")).removesuffix("\n").split("\n")
    is_minified = len(text) > _MINIFIED * max(len(lines), 10) and not name.endswith(".txt")
    if is_minified or _LOCK_FILE.fullmatch(posixpath.basename(name)):
        return Digest(title=name, remark="A program wrote it, so its text is left out.")
    digest = _outline(_MARKER.sub("REDACTED", text), language)
    digest.title, digest.parts = name, list(_parts(lines, digest.definitions, language))
    return digest


def _language(name: str, text: str) -> str:
    suffix = posixpath.splitext(name)[1].lower()
    if not suffix and (program := _SHEBANG.match(text[:200])):
        return program[1].replace("node", "javascript")
    return _LANGUAGES.get(suffix, "")


def _outline(text: str, language: str) -> Digest:
    if language == "python":
        return outline_python(text)
    if not language:
        return Digest()
    try:
        from copydesk.building.tree_outline import outline_tree

        return outline_tree(text, language)
    except ImportError:
        return Digest("code", remark=NO_PARSER)


def _parts(
    lines: list[str], definitions: list[Definition], language: str
) -> Iterator[tuple[str, list[str]]]:
    """The text cut at its definitions, so that a hit names one and its line."""
    starts: dict[int, Definition | None] = {0: None}
    starts |= {found.last: None for found in definitions if not found.depth}
    starts |= {found.first - 1: found for found in reversed(definitions)}
    for start, end in pairwise([*sorted(n for n in starts if n < len(lines)), len(lines)]):
        filled = [n for n in range(start, end) if lines[n].strip()]
        owner = f" § {found.name}" if (found := starts[start]) else ""
        for at in range(0, len(filled), _LINES_PER_PART):
            first, last = filled[at], filled[at : at + _LINES_PER_PART][-1]
            # Our own markers count only at the start of a line.
            code = (" " * line.startswith("<!--") + line for line in lines[first : last + 1])
            yield f"line {first + 1}{owner}", fenced("\n".join(code), language).split("\n")
