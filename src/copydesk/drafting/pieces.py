"""A document's Markdown as its paragraphs, lists, tables and code, each under its headings."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

from copydesk.drafting.markup import plain, tidy
from copydesk.prose.escaping import fenced
from copydesk.prose.sentences import is_finished, sentences
from copydesk.prose.words import estimate_tokens
from copydesk.records.conversation import PROMPT
from copydesk.records.document import Document

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Kind = Literal["paragraph", "list", "steps", "code", "table", "row", "quote", "picture"]
# "steps" is a numbered list, "row" a part of a long table or list, "picture" what cannot be shown.

_KINDS: dict[str, Kind] = {
    "paragraph_open": "paragraph",
    "html_block": "paragraph",
    "bullet_list_open": "list",
    "ordered_list_open": "steps",
    "fence": "code",
    "code_block": "code",
    "table_open": "table",
    "blockquote_open": "quote",
}
LONGEST_PARAGRAPH = 150  # words

_LONGEST_LIST = 400  # words
_TOP_ITEM = re.compile(r"(?m)^(?=[-*+] )")
_MOST_ROWS = 15  # of a table that stays one block
_DRAWING = re.compile(r"\s*(?:<(?:pre|table|svg|script|style|iframe|figure)|[`~]{3,} *mermaid)")
ITEM = re.compile(r"(?m)^[\s>]*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
WORDY = re.compile(r"[^\W_]")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
# How a paragraph opens that cannot be read without the one before.
CONTINUES = re.compile(
    r"[*_(]*(?:(?:This|That|These|Those|It|They|Here|Then|Now|Next|Finally|Otherwise|However|Also"
    r"|Alternatively|Instead|Or|And|But|So|Where|For (?:example|instance)|From there|In th\w+ case)"
    r"\b|[a-z]+\b)"
)


@dataclass(frozen=True)
class Piece:
    """One paragraph, list, table or stretch of code."""

    kind: Kind
    source: str  # the document's own characters
    markdown: str
    text: str  # plain, and without blocks of code
    locator: str
    headings: tuple[str, ...]  # those it stands under, outermost first, less the title
    has_code: bool = False
    is_adjacent: bool = False  # to the piece before, with no heading or link definition between

    @property
    def is_prompt(self) -> bool:
        """Whether it is what a person asked of an agent, in a captured conversation."""
        return self.source.startswith(PROMPT)


def length(text: str) -> int:
    """How many words there are, or as much text in a script without spaces."""
    return len(text.split()) if text.isascii() else max(len(text.split()), _dense_words(text))


def _dense_words(text: str) -> int:
    return (estimate_tokens(text) - len(text) // 4) // 2


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def read_pieces(document: Document) -> list[Piece]:
    """Everything but the headings, in order."""
    found: dict[str, Any] = {}
    parsed = [(segment, _parser().parse(segment.text, found)) for segment in document.segments]
    references = {label: link["href"] for label, link in found.get("references", {}).items()}
    tops = [t for _, tokens in parsed for t in tokens if t.type == "heading_open" and t.tag == "h1"]
    outline: dict[str, str] = {}
    pieces: list[Piece] = []
    skipped: list[str] = []  # the lines since the last piece
    for segment, tokens in parsed:
        done = 0
        lines = re.split(r"\r\n?|\n", segment.text)
        code = {
            line for t in tokens if t.map and _KINDS.get(t.type) == "code" for line in range(*t.map)
        }
        for at, token in enumerate(tokens):
            if token.level or not token.map:
                continue
            if token.type == "heading_open":
                heading = plain(tidy([tokens[at + 1].content], (), references))
                outline = {tag: text for tag, text in outline.items() if tag < token.tag}
                if heading and heading != document.title and tops != [token]:
                    outline[token.tag] = re.sub(r"\s*\{#[\w-]+\}$", "", heading).rstrip(":")
            elif token.type in _KINDS:
                start, end = token.map
                own_code = {line - start for line in range(start, end) if line in code}
                piece = _piece(token, lines[start:end], own_code, references)
                is_adjacent = not any(map(WORDY.search, [*skipped, *lines[done:start]]))
                skipped, done = [], end
                placed = replace(
                    piece,
                    locator=segment.locator,
                    headings=(*outline.values(),),
                    is_adjacent=is_adjacent,
                )
                if pieces and _runs_on(pieces[-1], placed):
                    placed = _joined(pieces.pop(), placed)
                pieces.append(placed)
        skipped += lines[done:]
    return [part for piece in pieces for part in _in_parts(piece)]


def _runs_on(before: Piece, piece: Piece) -> bool:
    """Whether a page break cuts one paragraph in two."""
    is_prose = before.kind == piece.kind == "paragraph" and before.headings == piece.headings
    is_cut = not is_finished(before.text) and piece.text[:1].islower()
    return is_prose and is_cut and piece.is_adjacent and before.locator != piece.locator


def _joined(before: Piece, piece: Piece) -> Piece:
    return replace(
        before,
        source=f"{before.source}\n\n{piece.source}",
        markdown=f"{before.markdown} {piece.markdown}",
        text=f"{before.text} {piece.text}",
    )


def _piece(token: "Token", lines: list[str], code: set[int], links: Mapping[str, str]) -> Piece:
    kind, source = _KINDS[token.type], "\n".join(lines).strip("\n")
    if _DRAWING.match(source):
        return Piece("picture", source, "", "", "", ())
    if kind == "code":
        markdown = fenced(token.content.strip("\n"), next(iter(token.info.split()), ""))
        return Piece(kind, source, markdown, "", "", (), has_code=True)
    markdown = textwrap.dedent(tidy(lines, code, links))
    prose = (
        tidy([line for at, line in enumerate(lines) if at not in code], (), links)
        if code
        else markdown
    )
    if kind == "table":
        markdown = _with_true_header([_cells(line) for line in markdown.split("\n")])
        text = " ".join(_said_by_rows(markdown))
    elif kind == "paragraph":
        markdown = _unwrapped(markdown)
        text = plain(markdown)
    else:
        text = _said_by_items(prose)
    return Piece(kind if text or code else "picture", source, markdown, text, "", (), bool(code))


def _unwrapped(paragraph: str) -> str:
    """Without the line breaks that were only made to fit a page."""
    lines = [line.strip() for line in paragraph.strip().split("\n")]
    joined = lines[:1]
    for before, line in pairwise(lines):
        is_meant = len(before) < 50 and not line[:1].islower() and not is_finished(before)
        is_glued = not before[-1:].isascii() and _dense_words(before) > 0
        joined += ["\n" if is_meant or line[:1] in "•◦▪‣●■" else "" if is_glued else " ", line]
    return "".join(joined)


def _closed(item: str) -> str:
    """With a full stop, so that each item is a sentence to compare."""
    is_closed = is_finished(item) or item.endswith(":") or not item[-1:].isascii()
    return item if is_closed or not item else f"{item.rstrip(';,')}."


def _cells(line: str) -> list[str]:
    inner = re.sub(r"(?<!\\)\|$", "", line.strip().removeprefix("|"))
    return [cell.strip() for cell in _CELL_EDGE.split(inner)]


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _with_true_header(rows: list[list[str]]) -> str:
    """A sheet often has its title, or nothing, where the header should be."""
    is_caption = len(rows) > 3 and len(set(rows[0]) - {""}) < 2 <= len(rows[0])
    if is_caption and all(re.search(r"[^\W\d]", cell) and len(cell) < 60 for cell in rows[2]):
        rows = [rows[2], rows[1], *rows[3:]]
    return "\n".join(map(_row, rows))


def _said_by_rows(table: str) -> Iterator[str]:
    """Each row as "Header: value; Header: value."."""
    header, _, *rows = ([*map(plain, _cells(line))] for line in table.split("\n"))
    for cells in rows:
        fields = [
            f"{name.rstrip(':')}: {cell}" if name else cell
            for name, cell in zip(header, cells, strict=False)
            if cell
        ]
        yield _closed("; ".join(field.rstrip(".") for field in fields))


def _said_by_items(items: str) -> str:
    return " ".join(_closed(plain(item)) for item in ITEM.split(items) if item.strip())


def _in_parts(piece: Piece) -> Iterator[Piece]:
    """A long table row by row, and a long list or paragraph a few items or sentences at a time."""
    size = length(piece.text)
    if piece.kind == "table" and piece.source.count("\n") > _MOST_ROWS + 1:
        yield from _rows_of(piece)
    elif piece.kind == "list" and size > _LONGEST_LIST and not piece.has_code:
        runs = _runs(_TOP_ITEM.split(piece.source), _TOP_ITEM.split(piece.markdown), "")
        for at, (source, markdown) in enumerate(runs):
            text = _said_by_items(markdown)
            kind: Kind = "row" if at else "list"  # only the first belongs to the lead-in
            yield replace(piece, kind=kind, source=source, markdown=markdown.rstrip(), text=text)
    elif piece.kind == "paragraph" and size > LONGEST_PARAGRAPH:
        for source, markdown in _runs(sentences(piece.source), sentences(piece.markdown), " "):
            yield replace(piece, source=source, markdown=markdown, text=plain(markdown))
    else:
        yield piece


def _rows_of(table: Piece) -> Iterator[Piece]:
    header, rule, *rows = table.markdown.split("\n")
    sources = table.source.split("\n")[-len(rows) :]
    for source, row, text in zip(sources, rows, _said_by_rows(table.markdown), strict=False):
        markdown = f"{header}\n{rule}\n{row}"
        yield replace(table, kind="row", source=source, markdown=markdown, text=text)


def _runs(sources: list[str], tidied: list[str], gap: str) -> Iterator[tuple[str, str]]:
    """The same units in both forms, joined to runs of about half a long paragraph."""
    start = size = 0
    for end in range(1, len(tidied) if len(sources) == len(tidied) else 0):
        size += length(tidied[end - 1])
        if size > LONGEST_PARAGRAPH / (1 if CONTINUES.match(tidied[end]) else 2):
            yield gap.join(sources[start:end]), gap.join(tidied[start:end])
            start, size = end, 0
    yield gap.join(sources[start:]), gap.join(tidied[start:])
