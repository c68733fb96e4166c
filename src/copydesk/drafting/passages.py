"""A document's Markdown as the sentences, list items and table rows that could be claims."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from copydesk.prose.escaping import unescape_markdown
from copydesk.prose.sentences import is_finished, sentences
from copydesk.records.document import Document

Form = Literal["sentence", "item", "step", "row"]

_FENCE = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_RULE = re.compile(r"\s*([-=*_~^])(?:\s?\1){2,}\s*$")
_ITEM = re.compile(
    r"[\s>]*(?:[-*+–]\s+(?:\[[ xX]\]\s+)?|[•◦▪‣●■]\s*|\(?(?:\d{1,2}|[a-z])\\?[.)]\s+)"
)
_FIELD = re.compile(r"[*_]*[^\W\d][\w -]{0,24}[*_]*[:：][*_]*\s*\S")
_DIVIDER = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*$")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_CODE_SPAN = re.compile(r"(?<!\\)(?::[\w:]{1,20}:)?(``?)(?!`)([^`]{1,200})\1(?:__?)?")
_MARKUP = [
    (re.compile(r"\n[\s>]*"), "\n"),
    (re.compile(r"(?<=[^\W\d]-)\n(?=[a-z])"), ""),
    (re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])"), ""),
    (re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\[\^[^\[\]]*\]|\s?\\?\[[\d#, –-]+\\?\](?![(\[])_?"), ""),
    (re.compile(r"\[([^\[\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])"), r"\1"),
    (re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]"), r"\1"),
    (re.compile(r"(?<!\\)<(https?://[^<>\s]*)>"), r"\1"),
    (re.compile(r"<br ?/?>"), " "),
    (re.compile(r"</?(?:a|b|i|u|em|strong|span|code|sup|sub|p)\b[^<>]*>"), ""),
    (re.compile(r"(?<!\\)\*\*+"), ""),
    (re.compile(r"(?<![\w\\])([*_])(?=[^\s_])([^*_]{1,300})(?<=[^\s\\])\1(?!\w)"), r"\2"),
]
# The headings that an abstract runs into its text.
_PARTS = (
    r"(?:background|aims?|objectives?|methods?|results?|conclusions?|purpose|findings|abstract|note"
    r"|summary|rationale|context|importance|introduction|discussion|design|settings?|participants"
    r"|interventions?|measurements|outcomes? measures?)"
)
_LABEL = re.compile(
    rf"^(?:(?i:(?:main |study )?{_PARTS}(?: (?:and|&) \w+(?: \w+)?)?)"
    r"(?: ?[:：—] ?| (?=(?:The|To|An?|We|In) ))(?=[A-Z\d])"
    r"|(?=[A-Z ,&/]+[:—])(?:KEY|[A-Z]{4,})(?:[ ,&/]+[A-Z]+){1,4}[:—] ?(?=\w))"
)
_FORMS: dict[str, Form] = {"table": "row", "item": "item", "step": "step"}
_LONGEST_ROW = 280  # characters; the quote has the rest


@dataclass(frozen=True)
class Passage:
    text: str  # plain
    quote: str  # the segment's own characters
    locator: str
    headings: tuple[str, ...]  # those it stands under, outermost first
    form: Form
    opens: bool  # its paragraph


def passages(document: Document) -> Iterator[Passage]:
    outline: dict[int, str] = {}
    for segment in document.segments:
        for kind, lines in _blocks(_COMMENT.sub("\n\n", segment.text).split("\n")):
            if kind == "heading":
                marks, _, heading = lines[0].partition(" ")
                outline = {level: text for level, text in outline.items() if level < len(marks)}
                outline[len(marks)] = plain(heading).strip("# ")
                continue
            form = _FORMS.get(kind, "sentence")
            found = _rows(lines) if kind == "table" else _sentences(lines)
            for place, (text, quote) in enumerate(found):
                headings = tuple(outline.values())
                yield Passage(text, quote, segment.locator, headings, form, opens=place == 0)


def plain(markdown: str) -> str:
    """One line of text without its inline markup."""
    # Escaping what is in a code span keeps the patterns below off it.
    text = _CODE_SPAN.sub(_escaped_code, markdown)
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    text = re.sub(r"(?<!\\)&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return " ".join(unescape_markdown(text).replace("\xad", "").split())


def _escaped_code(span: re.Match[str]) -> str:
    code = re.sub(r"\s<[^<>]*>$", "", span[2])  # the target of a reStructuredText link
    code = f"PEP {code}" if span[0].startswith(":pep:") and code[:1].isdigit() else code
    return re.sub(r"[\\*_\[\]<&]", r"\\\g<0>", code)


def _blocks(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Headings, tables, list items and paragraphs; no code."""
    for run in _runs(lines):
        kind, block = "paragraph", list[str]()
        width = max(map(len, run))
        for line, following in zip(run, [*run[1:], ""], strict=True):
            starts, text = _start(line, following, kind)
            if (
                not starts
                and block
                and (kind in ("heading", "table") or _breaks(block[-1], line, width))
            ):
                starts = "paragraph"
            if starts and not starts == kind == "table":
                if block:
                    yield kind, block
                kind, block = starts, []
            block.append(text)
        yield kind, block


def _runs(lines: list[str]) -> Iterator[list[str]]:
    """The stretches between blank lines that are not code."""
    run: list[str] = []
    fence = ""
    for line in [*lines, ""]:
        marker = _FENCE.match(line)
        if fence or marker or not line.strip(" \t\r>"):
            if run and not _is_indented_code(run):
                yield run
            run = []
            if marker:
                fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
        else:
            run.append(line)


def _is_indented_code(run: list[str]) -> bool:
    indented = all(line.startswith(("    ", "\t")) for line in run)
    return indented and not _ITEM.match(run[0]) and not is_finished(run[-1])


def _start(line: str, following: str, within: str) -> tuple[str, str]:
    """The kind of block that a line must start, if any, and the line without its marker."""
    if heading := _HEADING.match(line):
        return "heading", f"{heading[1]} {heading[2]}"
    if _RULE.match(line):
        return "paragraph", ""
    if "|" in line and (within == "table" or line.lstrip()[0] == "|" or _DIVIDER.match(following)):
        return "table", line
    if item := _ITEM.match(line):
        return "step" if re.search(r"\d", item[0]) else "item", line[item.end() :]
    if _RULE.match(following) and not is_finished(line) and len(line) < 80:
        return "heading", f"{'#' if '=' in following else '##'} {line}"
    return "", line


def _breaks(line: str, following: str, width: int) -> bool:
    """Whether a line break was meant, rather than made to fit the page."""
    start = following.lstrip(" \t>*_")[:1]
    if start.islower() or re.search(
        r"(?:[,，、-]|\b(?:the|of|an?|and|or|to|in|by|for|with))$", line
    ):
        return False
    if _FIELD.match(line) and len(line) < 60 and (_FIELD.match(following) or len(line) < 30):
        return True
    room = width - len(line) - len(following.split()[0])
    return not is_finished(line) and start.isupper() and (room > width / 4 or width < 45)


def _sentences(lines: list[str]) -> Iterator[tuple[str, str]]:
    for quote in sentences("\n".join(lines).lstrip(" \t\n>")):
        if len(quote) < 2000:
            yield _LABEL.sub("", plain(quote)), quote


def _rows(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each row as "Header: value; Header: value.", where the headers say what the values are."""
    if len(lines) < 3 or not _DIVIDER.match(lines[1]):
        return
    rows = [(_cells(line), line.strip()) for line in (lines[0], *lines[2:])]
    # A sheet often has its title, or nothing, where the header should be.
    top = next((n for n, (cells, _) in enumerate(rows) if len(set(cells) - {""}) > 1), None)
    if top is not None and not _is_header(rows[top][0]):
        top = None
    for cells, line in rows if top is None else rows[top + 1 :]:
        fields = [] if top is None else _fields(rows[top][0], cells)
        if len(fields) >= 2:
            fitting = sum(size <= _LONGEST_ROW for size in accumulate(map(len, fields)))
            yield "; ".join(fields[: max(fitting, 2)]) + ".", line
            continue
        for cell in _CELL_EDGE.split(line):
            yield from (found for found in _sentences([cell]) if is_finished(found[0]))


def _cells(line: str) -> list[str]:
    return [plain(cell) for cell in _CELL_EDGE.split(line.strip().removeprefix("|"))]


def _is_header(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    named = [
        cell for cell in filled if len(cell) <= 60 and re.search(r"[^\W\d]|^(19|20)\d\d$", cell)
    ]
    return len(named) == len(filled) >= max(2, len(cells) - 2) and 2 * len(set(named)) > len(named)


def _fields(headers: list[str], cells: list[str]) -> list[str]:
    if not cells[0] or cells == headers or any(len(cell) > 200 for cell in cells):
        return []
    return [
        f"{header.rstrip(':') or 'Item'}: {cell.rstrip('.')}"
        for place, (header, cell) in enumerate(zip(headers, cells, strict=False))
        if re.search(r"\w", cell) and (header or place == 0) and headers.index(header) == place
    ]
