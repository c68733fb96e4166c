"""A page that `build` made from a file, a folder or a tag, and what a person has made of it.

Our part stands between the markers that a source's page has. The first marker holds a checksum of
that part and of each frontmatter key that people edit, so a clone can tell an edit with no ledger.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from copydesk.ledger.fulltext import BUILT
from copydesk.prose.escaping import unescape_markdown
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import BUILD, END, LIST_ITEM, Page, checksum, outside_code

REMOVED = "removed"  # a key under `built`: its folder is to be built no more

_EDITABLE_KEYS = ("type", "title", "description", "tags", "aliases")
_OWN_KEYS = ("resource", "built", "generated")
_LOCATOR = re.compile(r"<!-- at: (.*) -->\s*")
_BARE_FENCE = re.compile(r"`{3,}\w*")
_BODY_DIGITS, _KEY_DIGITS = 8, 4


class Origin(NamedTuple):
    """The frontmatter's `built`."""

    kind: str  # the page's category
    root: str  # the built folder, relative to the project
    path: str  # within that folder
    hash: str = ""  # of the file


def origin_of(page: Page) -> Origin | None:
    built = page.meta.get("built")
    if not isinstance(built, dict) or built.get("kind") not in BUILT or not built.get("root"):
        return None
    return Origin(*(str(built.get(field) or "") for field in Origin._fields))


def is_removed(page: Page) -> bool:
    built = page.meta.get("built")
    return isinstance(built, dict) and bool(built.get(REMOVED))


def is_intact(page: Page) -> bool:
    """Whether our part still reads as we wrote it."""
    region = page.region()
    if region is None or region.end == len(page.lines):
        return False
    return was_written_as(page, page.lines[region.begin + 1 : region.end])


def was_written_as(page: Page, lines: list[str]) -> bool:
    region = page.region()
    return region is not None and region.checksum[:_BODY_DIGITS] == checksum("\n".join(lines))


def has_additions(page: Page) -> bool:
    """Whether a person has written around our part, or changed the frontmatter."""
    region = page.region()
    around = page.lines[: region.begin] + page.lines[region.end + 1 :] if region else page.lines
    return (
        any(line.strip() for line in around)
        or not page.meta.keys() <= {*_EDITABLE_KEYS, *_OWN_KEYS}
        or len(_keys_as_written(page)) < len(_EDITABLE_KEYS)
        or re.search(r"(?m)^#", page.front or "") is not None
    )


def write_built(page: Page, meta: dict[str, Any], lines: list[str]) -> None:
    """Fill a new page, or replace our part of an intact one. A key that a person changed stays."""
    region = page.region()
    ours = _keys_as_written(page) if region else _EDITABLE_KEYS
    mark = checksum("\n".join(lines)) + "".join(_key_mark(meta.get(k)) for k in _EDITABLE_KEYS)
    begin, end = (region.begin, region.end + 1) if region else (0, 0)
    page.lines[begin:end] = [f"<!-- copydesk:begin {BUILD} {mark} -->", *lines, END]
    page.set_meta(**{key: meta.get(key) for key in (*ours, "resource", "built")})


def text_lines(page: Page) -> list[str]:
    """The file's own text, as the page has it."""
    region = page.region()
    return page.lines[region.source_text + 1 : region.end] if region else []


def searched_text(page: Page) -> Iterator[tuple[str, str]]:
    """Our part by locator, less the lists of links and definitions, which only repeat names."""
    region = page.region()
    if region is None:
        return
    head, is_ours = page.lines[region.begin + 1 : region.source_text], is_intact(page)
    opening = [
        plain(line)
        for line in head
        if not (line.startswith("## ") or (is_ours and LIST_ITEM.match(line)))
    ]
    yield "start", "\n".join(opening)
    parts: list[tuple[str, list[str]]] = [("start", [])]
    lines = text_lines(page)
    prose = dict(outside_code(enumerate(lines)))
    for number, line in enumerate(lines):
        if located := _LOCATOR.fullmatch(line):
            parts.append((located[1], []))
        elif not _BARE_FENCE.fullmatch(line):
            parts[-1][1].append(unescape_markdown(line) if number in prose else line)
    yield from ((locator, "\n".join(kept)) for locator, kept in parts)


def _key_mark(value: Any) -> str:
    return checksum(str(value or ""))[:_KEY_DIGITS]


def _keys_as_written(page: Page) -> list[str]:
    region = page.region()
    marks = re.findall("." * _KEY_DIGITS, region.checksum[_BODY_DIGITS:] if region else "")
    pairs = zip(_EDITABLE_KEYS, marks, strict=False)
    return [key for key, mark in pairs if _key_mark(page.meta.get(key)) == mark]
