"""What some Markdown says, whichever way it is written down."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from copydesk.prose.escaping import unescape_markdown
from copydesk.wiki.pages.page import LIST_ITEM, checksum

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MARKUP = re.compile(
    r"(\\.)|<!--.*?-->|\[\^[^\]]*\]|!?\[\[(?:[^\]|]*\|)?([^\]]*)\]\]"
    r"|!?\[((?:\\.|[^\[\]\\])*)\]\([^)]*\)|\*+|`"
)
_MARKUP_SIGN = re.compile(r"[\\<\[*`]")
_AWAITED = re.compile(r"<!--wiki:\S+ \d+-->")
_BARE_TEXT = re.compile(r"[^\W\d_][^\\`*_\[<&|\n]*")
WEB_ADDRESS = re.compile(r"https?:|mailto:", re.IGNORECASE)
# Prettier lays out code in these languages too, and changes its quotes and separators.
_FORMATTED_CODE = re.compile(r"json\w?|ya?ml|[jt]sx?|(?:java|type)script|s?css|less|graphql|html")
_CODE_STYLE = re.compile(r"""["';,()]""")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table")


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return (
        MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "reference"])
    )


@lru_cache(maxsize=64)
def block_tokens(markdown: str) -> Sequence["Token"]:
    """Its paragraphs, lists, tables and code, with their text left as it is written."""
    return _block_parser().parse(markdown)


def inline_tokens(markdown: str, definitions: dict[str, Any]) -> list["Token"]:
    """The words, code and links of one line. `definitions` are from `link_definitions`."""
    return _parser().parseInline(markdown, definitions)[0].children or []


def link_definitions(markdown: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    _parser().parse(markdown, found)
    return found


@lru_cache(maxsize=2048)
def plain(markdown: str) -> str:
    """What a reader sees of a line."""
    markdown = markdown.lstrip("> ")
    bullet = LIST_ITEM.match(markdown)
    text = markdown[bullet.end() if bullet else 0 :]
    if _MARKUP_SIGN.search(text):
        text = unescape_markdown(_MARKUP.sub(lambda m: m[1] or m[2] or m[3] or "", text))
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def fingerprint(markdown: str) -> str:
    """A checksum of the words, code, emphasis and web addresses.

    It is blind to what a formatter changes, and to links within the wiki, which come and go.
    """
    markdown = _AWAITED.sub("", markdown).strip("\n")
    is_bare = _BARE_TEXT.fullmatch(markdown)
    said = markdown if is_bare else "".join(_essentials(_parser().parse(markdown)))
    return checksum("".join(said.split()))


def _essentials(tokens: list["Token"]) -> Iterator[str]:
    for token in tokens:
        if token.type == "fence" and _FORMATTED_CODE.fullmatch(token.info.strip()):
            yield _CODE_STYLE.sub("", token.content)
        elif token.type in ("text", "code_inline", "fence", "code_block"):
            yield token.content
        elif token.type in ("em_open", "strong_open"):
            yield "*"
        elif token.type == "image":
            yield str(token.attrs["src"])
        elif token.type == "link_open" and WEB_ADDRESS.match(address := str(token.attrs["href"])):
            yield unquote(address)
        yield from _essentials(token.children or [])


def ends_in_paragraph(markdown: str) -> bool:
    """Whether more words on its last line would spoil no code, table or heading."""
    last_line = markdown.count("\n") + 1
    return any(
        token.type == "paragraph_open" and token.map is not None and token.map[1] == last_line
        for token in block_tokens(markdown)
    )


def is_one_paragraph(markdown: str) -> bool:
    tokens = block_tokens(markdown)
    return len(tokens) == 3 and tokens[0].type == "paragraph_open"
