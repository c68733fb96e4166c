"""The blocks of a document's pages, written as Markdown."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from copydesk.prose.escaping import escape_markdown
from copydesk.prose.tables import markdown_table
from copydesk.readers.pdf.blocks import Block, Code, Paragraph, Table
from copydesk.readers.pdf.hyphens import Hyphens
from copydesk.readers.pdf.lines import BREAK, BULLET, run_on
from copydesk.readers.pdf.page import STRUCK
from copydesk.readers.pdf.paragraphs import CAPTION
from copydesk.readers.pdf.strikes import parted, standing
from copydesk.readers.pdf.titles import join_title_lines

# A dash before a figure is its sign, and no bullet.
_BULLET = re.compile(rf"(?:(?![*–-]){BULLET} ?|[*o] |[–-] (?!\d)|[\ue000-\uf8ff] )(?=\S)")
_NUMBERED = re.compile(r"\d{1,3}[.)] (?=\S)")
_HARMLESS = re.compile(r"(?:[A-Za-z0-9,./():$'-]++(?: (?!$))?)*+")
_LETTERS = re.compile(r"[^\W\d_]{2}")


class Writer:
    """Knows what only the whole document shows: its body size, headings and spelling."""

    def __init__(self, pages: list[list[Block]], scanned: set[int]) -> None:
        self._pages, self._scanned = pages, scanned
        for before, after in pairwise(map(_flow, pages)):
            _carry_over(before, after)
        self._hyphens = Hyphens(" ".join(text for page in pages for text in _texts(page)))
        typeset = [page for index, page in enumerate(pages) if index not in scanned]
        self._body_size = _body_size(p for page in typeset for p in _paragraphs(page))
        join_title_lines(next(filter(None, pages), []), self._body_size or math.inf)
        self._headings = [self._headings_of(index) for index in range(len(pages))]
        ranks = sorted({rank for page in self._headings for rank in page.values()}, reverse=True)
        self._levels = {rank: min(level, 6) for level, rank in enumerate(ranks, 1)}

    def page(self, index: int) -> str:
        parts = (self._block(b, self._headings[index].get(id(b))) for b in self._pages[index])
        return "\n\n".join(filter(None, parts))

    def largest_heading(self) -> str:
        """The most prominent heading near the top of the first page that has text."""
        index = next((index for index, page in enumerate(self._pages) if page), 0)
        ranks = self._headings[index]
        opening = list(_paragraphs(self._pages[index]))[:12]
        headings = [p for p in opening if id(p) in ranks and "://" not in p.text]
        largest = max(headings, key=lambda p: (ranks[id(p)], len(p.text) > 12), default=None)
        if largest is None or (
            ranks[id(largest)] <= 10 and largest is not _flow(self._pages[index])[0]
        ):
            return ""
        return " ".join(standing(self._plain(largest.text)).split())

    def lesser_headings(self) -> list[str]:
        """Those that are less prominent than another in the document."""
        return [
            self._plain(paragraph.text)
            for page, ranks in zip(self._pages, self._headings, strict=True)
            for paragraph in _paragraphs(page)
            if id(paragraph) in ranks and self._levels[ranks[id(paragraph)]] > 1
        ]

    def _headings_of(self, index: int) -> dict[int, int]:
        """The page's headings by id, each with its size in tenths of the body's."""
        paragraphs = list(_paragraphs(self._pages[index]))
        scanned = index in self._scanned
        own = _body_size(paragraphs)
        has_body = sum(len(p.text) for p in paragraphs if p.style.size == own) > 300
        body = own if scanned else max(self._body_size, own if has_body else 0)
        mostly_bold = sum(len(p.text) * (1 if p.style.bold else -1) for p in paragraphs) > 200
        ranks = {}
        for paragraph in filter(_could_head, paragraphs):
            scale = paragraph.style.size / (body or 1)
            if scale > (1.35 if scanned else 1.14):
                ranks[id(paragraph)] = 15 if scanned else round(10 * scale)
            elif scale > 0.85 and not mostly_bold and _is_bold_line(paragraph):
                ranks[id(paragraph)] = 10
        return ranks

    def _block(self, block: Block, rank: int | None) -> str:
        if isinstance(block, Code):
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`+|$", block.text)))
            listing = f"{fence}\n{standing(block.text)}\n{fence}"
            struck = (f"~~{self._cell(part)}~~" for part in parted(block.text)[1::2])
            return "\n\n".join([listing, *struck])
        if isinstance(block, Table):
            header = block.header or [""] * len(block.rows[0])
            rows = [[self._cell(text) for text in row] for row in (header, *block.rows)]
            return markdown_table(rows)
        if rank is not None:
            return f"{'#' * self._levels[rank]} {self._cell(block.text)}"
        if bullet := _BULLET.match(block.text):
            return f"- {self._inline(block.text[bullet.end() :])}"
        if number := _NUMBERED.match(block.text):
            return number[0] + self._inline(block.text[number.end() :])
        return self._inline(block.text)

    def _plain(self, text: str) -> str:
        return self._hyphens.mended(text).replace("\xad", "")

    def _inline(self, text: str) -> str:
        if STRUCK not in text:
            return escape_markdown(self._plain(text))
        written = ""
        for index, part in enumerate(parted(self._plain(text))):
            escaped = self._cell(part) if index else escape_markdown(part)
            escaped = escaped.strip().replace("\\~", "~").replace("~", "\\~")
            # Always with spaces: a tracked change sets the new figure right beside the old.
            space = "" if part[:1] in ".,;:)" else " "
            written += f" ~~{escaped}~~" if index % 2 else space + escaped
        return written.strip()

    def _cell(self, text: str) -> str:
        """Text that does not begin a line, and so cannot be taken for a list."""
        return text if _HARMLESS.fullmatch(text) else self._inline(f"x {text}")[2:]


def _could_head(paragraph: Paragraph) -> bool:
    text = paragraph.text
    return (
        paragraph.line_count <= 4
        and len(text) <= 200
        and bool(_LETTERS.search(text))
        and not (paragraph.is_mixed or (text.split()[0].islower() and text.endswith(".")))
        and not (_BULLET.match(text) or CAPTION.match(text) or text.endswith((",", ";")))
        and not (text.endswith(".") and text.count(" ") > 7)
    )


def _is_bold_line(paragraph: Paragraph) -> bool:
    return paragraph.style.bold and len(paragraph.text) < 100 and not paragraph.text.endswith(".")


def _flow(page: list[Block]) -> list[Block]:
    return [block for block in page if not (isinstance(block, Paragraph) and block.is_aside)]


def _paragraphs(page: list[Block]) -> Iterator[Paragraph]:
    return (block for block in page if isinstance(block, Paragraph))


def _texts(page: list[Block]) -> Iterator[str]:
    for block in page:
        if isinstance(block, Table):
            yield from (" ".join(row) for row in (block.header, *block.rows))
        else:
            yield block.text


def _body_size(paragraphs: Iterable[Paragraph]) -> float:
    """The size of the middle character, with all of them ranked by size."""
    lengths = Counter[float]()
    for paragraph in paragraphs:
        if paragraph.style.size:
            lengths[paragraph.style.size] += len(paragraph.text)
    remaining = lengths.total() / 2
    for size in sorted(lengths):
        remaining -= lengths[size]
        if remaining <= 0:
            return size
    return 0


def _carry_over(before: list[Block], after: list[Block]) -> None:
    """Give a table that goes on its header again, and a word that is broken its end."""
    if not before or not after:
        return
    last, first = before[-1], after[0]
    if isinstance(last, Table) and isinstance(first, Table):
        is_unheaded = not first.header or (last.marked_header and not first.marked_header)
        if is_unheaded and len(last.header) == len(first.rows[0]) and first.header != last.header:
            first.rows[:0] = [first.header] if first.header else []
            first.header, first.marked_header = last.header, last.marked_header
    elif isinstance(last, Paragraph) and isinstance(first, Paragraph):
        word, _, rest = first.text.partition(" ")
        joined = run_on(last.text[-2:], word)
        if rest and word[:1].islower() and (BREAK in joined or last.text.endswith("\xad")):
            last.text, first.text = last.text[:-2] + joined, rest
