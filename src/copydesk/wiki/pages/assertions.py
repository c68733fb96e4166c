"""The sentences and table rows of a block, each of which can be in conflict by itself."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from copydesk.prose.quotes import wording
from copydesk.prose.sentences import sentences
from copydesk.prose.withdrawn import standing_text
from copydesk.wiki.pages.markup import block_tokens, plain

GAP = r"\[…\]"  # stands where a sentence is left out
_ONE_PARAGRAPH = re.compile(r"[^\W\d_][^\n\r\0]*(?:\n[^\W\d_][^\n\r\0]*)*")


class Assertion(NamedTuple):
    text: str  # plain; a row reads "Part: hose; Supplier: Brightwater"
    markdown: str
    lines: range  # of its paragraph or row
    is_row: bool = False


@lru_cache(maxsize=256)
def assertions_in(markdown: str) -> tuple[Assertion, ...]:
    """In order. Code, headings and struck-out words assert nothing."""
    return tuple(found for found in _assertions(markdown) if any(map(str.isalnum, found.text)))


def _assertions(markdown: str) -> Iterator[Assertion]:
    if _ONE_PARAGRAPH.fullmatch(markdown):  # as most blocks are, and the parser is slow
        yield from _of_paragraph(markdown, range(markdown.count("\n") + 1))
        return
    tokens = block_tokens(markdown)
    header: list[str] = []
    cells: list[str] = []
    lines = range(0)
    for number, token in enumerate(tokens):
        if token.type in ("paragraph_open", "tr_open") and token.map:
            lines = range(*token.map)
        if token.type == "paragraph_open":
            yield from _of_paragraph(tokens[number + 1].content, lines)
        elif token.type == "table_open":
            header = []
        elif token.type == "tr_open":
            cells = []
        elif token.type in ("th_open", "td_open"):
            cells.append(plain(standing_text(tokens[number + 1].content)))
        elif token.type == "tr_close" and not header:
            header = cells
        elif token.type == "tr_close":
            pairs = zip(header, cells, strict=False)
            fields = (f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
            row = markdown.split("\n")[lines.start]
            yield Assertion("; ".join(fields), row, lines, is_row=True)


def _of_paragraph(markdown: str, lines: range) -> Iterator[Assertion]:
    for between_gaps in standing_text(markdown).split(GAP):
        for sentence in sentences(between_gaps):
            yield Assertion(plain(" ".join(sentence.split())), sentence, lines)


def without_assertions(markdown: str, texts: Collection[str]) -> str:
    """The block less some rows, and with a gap for some sentences; "" if it then says nothing."""
    unwanted = set(map(wording, texts))
    every = assertions_in(markdown) if unwanted else ()
    leaving = [found for found in every if wording(found.text) in unwanted]
    if not leaving:
        return markdown
    has_code = any(token.type in ("fence", "code_block") for token in block_tokens(markdown))
    if len(leaving) == len(every) and not has_code:
        return ""
    lines = markdown.split("\n")
    for found in reversed(leaving):
        place = slice(found.lines.start, found.lines.stop)
        if found.is_row:
            del lines[place]
        else:
            as_wrapped = r"(?:[\s>]|~~[^~]+~~)+".join(map(re.escape, found.markdown.split()))
            paragraph = re.sub(as_wrapped, lambda _: GAP, "\n".join(lines[place]), count=1)
            lines[place] = paragraph.split("\n")
    return "\n".join(lines)
