"""What a build takes from one file."""

from dataclasses import dataclass, field
from typing import NamedTuple

from copydesk.prose.sentences import sentences
from copydesk.prose.words import shorten


class Definition(NamedTuple):
    name: str  # with its class or module, as in Client.send
    signature: str
    summary: str
    line: int
    first: int  # with its decorators and comments
    last: int
    depth: int


class Reference(NamedTuple):
    """Something that a file names, as it wrote it."""

    rel: str
    syntax: str  # a language, "wikilink", "path" or "tag"
    target: str


@dataclass
class Digest:
    kind: str = "file"  # the page's `type`
    title: str = ""
    summary: str = ""
    remark: str = ""  # why it has no outline, or less than all of one
    definitions: list[Definition] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # by which others reach it: aliases, packages
    tags: list[str] = field(default_factory=list)
    parts: list[tuple[str, list[str]]] = field(default_factory=list)  # inert lines, by locator


def summary_of(documentation: str) -> str:
    opening = " ".join(documentation.strip()[:1000].partition("\n\n")[0].split())
    return shorten(next(iter(sentences(opening)), ""), 200)
