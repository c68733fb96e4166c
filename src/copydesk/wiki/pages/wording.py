"""A page as a reader meets it: sentences, steps, rows and lines of code, with no markers."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from copydesk.prose.sentences import markdown_sentences
from copydesk.records.changes import Form
from copydesk.wiki.pages.citations import MARKER, contents_of, without_citations
from copydesk.wiki.pages.markup import WEB_ADDRESS, block_tokens, inline_tokens, link_definitions
from copydesk.wiki.pages.page import FOOTNOTE, Page, outside_code
from copydesk.wiki.pages.source_page import source_parts
from copydesk.wiki.pages.source_region import OWN_KEYS

if TYPE_CHECKING:
    from markdown_it.token import Token

PROPERTIES = "Properties"  # stands for a heading over the frontmatter

_UNTOLD_KEYS = {*OWN_KEYS, "description", "type", "tags", "built"} - {"resource"}
_UNSEEN = re.compile(r'(?<!\\)<!--.*?-->|<a id="[^"]*"></a>|(?<!\\)\[\^[^\]\s]+\]')
_DEFINITION = re.compile(r"(?m)^ {0,3}\[[^\]\n]+\]\\?: *\S+.*")


class Piece(NamedTuple):
    form: Form
    text: str
    addresses: tuple[str, ...]  # of its links to the web
    section: str


def pieces_of(page: Page) -> list[Piece]:
    """In order. A document's briefing and claims are left out, since they repeat its text."""
    found = [
        Piece("property", f"{key}: {', '.join(map(str, page.listed(key)))}", (), PROPERTIES)
        for key in page.meta
        if key not in _UNTOLD_KEYS and page.listed(key)
    ]
    parts = [*source_parts(page), ("start", _own_text(page))]
    defining = (line for _, text in parts for line in _DEFINITION.findall(text))
    definitions = link_definitions("\n\n".join(defining).replace("]\\:", "]:"))
    for locator, text in parts:
        section = "" if locator == "start" else locator.removeprefix("§ ")
        found += _pieces_in(text, section, definitions)
    return found


def _own_text(page: Page) -> str:
    """What stands outside a document's part, less citations and the lines that name sources."""
    lines = list(page.lines)
    unseen = [range(n.start, n.end) for n in contents_of(page).notices if n.kind == "from"]
    if region := page.region():
        unseen.append(range(region.begin, min(region.end + 1, len(lines))))
    for number in (number for span in unseen for number in span):
        lines[number] = ""
    for number, line in list(outside_code(enumerate(lines))):
        bare = _UNSEEN.sub("", MARKER.sub("", without_citations(line)))
        lines[number] = "" if FOOTNOTE.match(line) else bare
    return "\n".join(lines)


def _pieces_in(markdown: str, locator: str, definitions: dict[str, Any]) -> Iterator[Piece]:
    """Each stands under `locator`, or else under its headings."""
    tokens = block_tokens(markdown)
    headings: list[str] = []
    cells: list[str] = []
    in_steps = 0
    for number, token in enumerate(tokens):
        section = locator or " › ".join(headings)
        inside = tokens[number + 1].content if token.nesting == 1 else ""
        if token.type == "heading_open":
            level = int(token.tag[1])
            heading = _piece("heading", inside, section, definitions)
            if level > 1:  # the title is a property
                headings = [*headings[: level - 2], heading.text]
                yield heading._replace(section=locator or " › ".join(headings))
        elif token.type in ("ordered_list_open", "ordered_list_close"):
            in_steps += token.nesting
        elif token.type == "paragraph_open":
            for sentence in markdown_sentences(" ".join(_DEFINITION.sub("", inside).split())):
                piece = _piece("step" if in_steps else "sentence", sentence, section, definitions)
                yield from [piece] if any(map(str.isalnum, piece.text)) else []
        elif token.type in ("th_open", "td_open"):
            cells.append(inside)
        elif token.type == "tr_close":
            yield _piece("row", " | ".join(cells), section, definitions)
            cells = []
        elif token.type in ("fence", "code_block"):
            code = (line.rstrip() for line in token.content.split("\n"))
            yield from (Piece("code", line, (), section) for line in code if line)


def _piece(form: Form, markdown: str, section: str, definitions: dict[str, Any]) -> Piece:
    # A source's page has disarmed the links that do not lead to the web.
    tokens = inline_tokens(markdown.replace("]\\(", "]("), definitions)
    targets = (str(token.attrs["href"]) for token in tokens if token.type == "link_open")
    text = " ".join("".join(map(_shown, tokens)).split())
    return Piece(form, text, tuple(filter(WEB_ADDRESS.match, targets)), section)


def _shown(token: "Token") -> str:
    return f"`{token.content}`" if token.type == "code_inline" else token.content
