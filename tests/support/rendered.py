"""Markdown as a parser that allows raw HTML sees it."""

import re

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def tokens(markdown):
    return [inner for token in _PARSER.parse(markdown) for inner in token.children or [token]]


def shown(markdown):
    """The text that a reader is shown, the targets of links and the numbers of items."""
    parts = []
    for token in tokens(markdown):
        if token.type in ("text", "code_inline"):
            parts.append(token.content)
        elif token.type == "link_open":
            parts.append(f" {token.attrs['href']} ")
        elif token.type == "list_item_open" and token.info:
            parts.append(f" {token.info}{token.markup} ")
        elif token.block or token.type.endswith("break"):
            parts.append(f" {token.info} {token.content} ")
    return " ".join("".join(parts).split())


def comes_alive(markdown):
    return any(
        token.type in ("html_inline", "html_block", "image")
        or (token.type == "link_open" and not is_harmless(token.attrs["href"]))
        for token in tokens(markdown)
    )


def is_harmless(target):
    return re.match("https?://|mailto:", target)
