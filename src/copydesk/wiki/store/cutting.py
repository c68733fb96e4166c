"""Cut Markdown into short passages that can each be read alone.

Prose is cut between sentences, a list between items and a table between rows. Each part of a
table repeats the header. A procedure, or code, stays whole with the sentence that leads into it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from copydesk.prose.sentences import markdown_sentences
from copydesk.prose.words import count_words, estimate_tokens, shorten
from copydesk.wiki.pages.markup import block_tokens, plain

PASSAGE_WORDS = 60
_WHOLE_WORDS = 200  # a longer procedure or listing is cut all the same
_BUILT_TOKENS = 320
_LONGEST_LINE = re.compile(r"\S.{0,600}(?=\s|$)|\S.{0,300}")
_HEADINGS_SHOWN = 2
_UNREAD = re.compile(r"^#+ +|(\])\(https?://[^)]*\)")
_WORD_CHARACTER = re.compile(r"\w")
_PROCEDURES = ("ordered_list", "fence", "code_block")


class Cut(NamedTuple):
    heading: str  # the headings above it, and what led into the list that it goes on with
    markdown: str
    is_bare_heading: bool = False


class _Block(NamedTuple):
    kind: str  # as markdown-it names it
    markdown: str
    items: list[str]  # of a list
    level: int = 0  # of a heading


class Cutter:
    """Keeps the headings that are in force from one part of a page to the next."""

    def __init__(self, title: str, heading: str = "") -> None:
        self._title = title
        self._headings = [(1, heading)] if heading else []

    def cut(self, markdown: str) -> Iterator[Cut]:
        blocks = [block for block in _blocks(markdown) if _WORD_CHARACTER.search(block.markdown)]
        section: list[_Block] = []
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if not block.level:
                section.append(block)
                continue
            yield from self._section(section)
            section = []
            name = plain(block.markdown)
            self._headings = [above for above in self._headings if above[0] < block.level]
            if following is None or 0 < following.level <= block.level:
                yield Cut(self._under(), block.markdown, True)  # or its words could not be found
            if name != self._title:
                self._headings.append((block.level, name))
        yield from self._section(section)

    def _under(self, lead_in: str = "") -> str:
        names = [*(name for _, name in self._headings[-_HEADINGS_SHOWN:]), plain(lead_in)]
        return " › ".join(shorten(name, 120) for name in names if name)

    def _section(self, blocks: Sequence[_Block]) -> Iterator[Cut]:
        """Neighbours that are short enough share a passage."""
        last: Cut | None = None
        for cut in self._cuts(blocks):
            joined = f"{last.markdown}\n\n{cut.markdown}" if last else ""
            if last and last.heading == cut.heading and count_words(joined) <= PASSAGE_WORDS:
                last = last._replace(markdown=joined)
            else:
                yield from [last] if last else []
                last = cut
        yield from [last] if last else []

    def _cuts(self, blocks: Sequence[_Block]) -> Iterator[Cut]:
        lead_in = ""
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            parts = _parts(block)
            led = f"{lead_in}\n\n" if lead_in else ""
            cuts = [Cut(self._under(), led + parts[0])]
            cuts += (Cut(self._under(lead_in), part) for part in parts[1:])
            lead_in = cuts.pop().markdown if _leads_into(block, following) else ""
            yield from cuts


def _leads_into(block: _Block, following: _Block | None) -> bool:
    if following is None or block.kind != "paragraph" or following.kind == "paragraph":
        return False
    return following.kind in _PROCEDURES or block.markdown.rstrip("*_ ").endswith((":", "："))


def _blocks(markdown: str) -> Iterator[_Block]:
    lines, tokens = markdown.split("\n"), block_tokens(markdown)
    starts = [n for n, token in enumerate(tokens) if token.level == 0 and token.nesting >= 0]
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        kind = tokens[start].type.removesuffix("_open")
        whole, *items = (
            "\n".join(lines[slice(*token.map or (0, 0))]).strip("\n")
            for token in tokens[start:end]
            if token is tokens[start] or (token.level, token.type) == (1, "list_item_open")
        )
        if kind == "heading":
            yield _Block(kind, tokens[start + 1].content, [], int(tokens[start].tag[1]))
        else:
            yield _Block(kind, whole, items)


def _parts(block: _Block) -> list[str]:
    lines = block.markdown.split("\n")
    if block.kind in _PROCEDURES and count_words(block.markdown) <= _WHOLE_WORDS:
        return [block.markdown]
    if block.kind == "table":
        header = "\n".join(lines[:2])
        return [f"{header}\n{rows}" for rows in _packed(lines[2:], "\n")] or [header]
    if block.kind == "fence":
        closing = re.sub(r"[^`~\s].*", "", lines[0])
        code = _packed((x for x in lines[1:] if x.strip() != closing.strip()), "\n", _WHOLE_WORDS)
        return [f"{lines[0]}\n{part}\n{closing}" for part in code]
    if block.kind == "code_block":
        return _packed(lines, "\n", _WHOLE_WORDS)
    if block.items:
        limit = _WHOLE_WORDS if block.kind in _PROCEDURES else PASSAGE_WORDS
        return _packed((part for item in block.items for part in _item_parts(item)), "\n", limit)
    return _prose_parts(block.markdown)


def _item_parts(item: str) -> list[str]:
    is_whole = count_words(item) <= (_WHOLE_WORDS if "\n" in item else 1.5 * PASSAGE_WORDS)
    return [item] if is_whole else _prose_parts(item)


def _prose_parts(text: str) -> list[str]:
    if count_words(text) <= PASSAGE_WORDS and len(text) <= 600:
        return [text]
    pieces = (
        piece
        for sentence in markdown_sentences(text)
        for piece in ([sentence] if len(sentence) <= 600 else _LONGEST_LINE.findall(sentence))
    )
    return _packed(pieces, " ")


def _packed(pieces: Iterable[str], joiner: str, limit: int = PASSAGE_WORDS) -> list[str]:
    groups: list[list[str]] = []
    size = 0
    for piece in pieces:
        # A line of data with no spaces is one word, but many tokens.
        words = max(count_words(piece), len(piece) // 20)
        if not groups or size + words > limit:
            groups.append([])
            size = 0
        groups[-1].append(piece)
        size += words
    return [joiner.join(group) for group in groups]


def cut_by_lines(text: str) -> list[str]:
    """Longer passages of about equal size, for the code and notes that `build` takes in."""
    lines = (line.strip() for line in text.split("\n") if _WORD_CHARACTER.search(line))
    pieces = [piece for line in lines for piece in _LONGEST_LINE.findall(_UNREAD.sub(r"\1", line))]
    total = sum(map(estimate_tokens, pieces))
    target = total / (total // _BUILT_TOKENS + 1)
    passages: list[list[str]] = []
    size = target
    for piece in pieces:
        if size >= target:
            passages.append([])
            size = 0
        passages[-1].append(piece)
        size += estimate_tokens(piece)
    return ["\n".join(passage) for passage in passages]
