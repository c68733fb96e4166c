"""What a node of Atlassian Document Format says, in its text and in its attributes.

Nothing here recurses or trusts a node to have the shape that the schema gives it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta

from copydesk.sources.jira.spans import Span, placeholder

Node = Mapping[str, object]

_INLINE = frozenset(
    {"text", "hardBreak", "mention", "emoji", "status", "date", "placeholder"}
    | {"inlineCard", "mediaInline", "inlineExtension"}
)
_STYLES = frozenset({"strong", "em", "strike", "code", "sub", "sup"})
# Attributes that tell things apart or lay them out, and say nothing to a reader.
_UNSAID = re.compile(
    r"id|.*(?:[a-z]Ids?|[cC]olor|[wW]idth|[hH]eight)|@?type|@context|layout|style|background"
    r"|v?align|collection|occurrenceKey|extension(?:Key|Type)|macroMetadata|schemaVersion"
)
_KNOWN_MARKS = _STYLES | {
    *("alignment", "annotation", "backgroundColor", "border", "breakout", "dataConsumer"),
    *("fontSize", "fragment", "indentation", "link", "subsup", "textColor", "underline"),
}
_STRUCTURE = ("content", "marks", "text", "version")
_GAP = Span("", stands_apart=True)
_ACCOUNT_ID = re.compile(r"accountid:.*|[0-9a-f]{24}|\w+:[0-9a-f:-]{36,}")
_KNOWN_BLOCKS = re.compile(
    r"doc|paragraph|heading|blockquote|codeBlock|panel|rule|caption|listItem|blockTaskItem"
    r"|(?:bullet|ordered|task|decision)List|(?:task|decision)Item|table(?:Row|Cell|Header)?"
    r"|layout(?:Section|Column)|media(?:Single|Group)|bodiedSyncBlock"
)


def kind_of(node: Node) -> str:
    return _string(node.get("type"))


def is_inline(node: Node) -> bool:
    return kind_of(node) in _INLINE or ("text" in node and "content" not in node)


def attribute(node: Node, name: str) -> str:
    return _string(_attributes(node).get(name)).strip()


def whole_number(node: Node, name: str, least: int, most: int) -> int:
    digits = re.match(r"[0-9]{1,9}", attribute(node, name))
    return min(max(int(digits[0]), least), most) if digits else 1


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    waiting = [node.get("content")]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, dict):
            found.append(value)
        elif text := _string(value):
            found.append({"type": "text", "text": text})
    return found


def spans_within(root: Node) -> Iterator[Span]:
    """The text of the node and of all below it, with a line break after each block."""
    waiting: list[Node | Span] = [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Span):
            yield node
            continue
        own, inside = own_spans(node), children(node)
        yield from own
        if inside:
            gap = Span("\n") if _KNOWN_BLOCKS.fullmatch(kind_of(node)) else _GAP
            yield Span(" ") if own else _GAP
            waiting.append(gap)
        waiting += reversed(inside)


def own_spans(node: Node) -> list[Span]:
    """What the node says apart from its children."""
    kind = kind_of(node)
    text = " ".join(_strings(node.get("text")))
    if kind in _LEAVES:
        said = _LEAVES[kind](node)
    elif kind == "text" or _KNOWN_BLOCKS.fullmatch(kind):
        said = ""
    else:
        rest = {key: value for key, value in node.items() if key not in _STRUCTURE}
        said = " ".join(dict.fromkeys(_strings(rest)))
    text = f"{said} {text}" if said and text else said or text
    stands_apart = kind not in ("text", "hardBreak", "emoji")
    return _marked(text, children({"content": node.get("marks")}), stands_apart) if text else []


def _marked(text: str, marks: list[Node], stands_apart: bool) -> list[Span]:
    styles, target, notes = set(), "", []
    for mark in marks:
        kind = kind_of(mark)
        styles.add(attribute(mark, "type") if kind == "subsup" else kind)
        if kind == "link":
            target = attribute(mark, "href")
            notes.append(attribute(mark, "title"))
        elif kind not in _KNOWN_MARKS:
            notes += _strings(mark.get("attrs"))
    span = Span(text, _STYLES & styles, target, stands_apart)
    note = ", ".join(note for note in notes if note not in ("", text, target))
    return [span, Span(f" ({note})"), _GAP] if note else [span]


def _attributes(node: Node) -> Node:
    attributes = node.get("attrs")
    return attributes if isinstance(attributes, dict) else {}


def _string(value: object) -> str:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if isinstance(value, str) or is_number else ""


def _strings(root: object) -> Iterator[str]:
    waiting = [root]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, dict) and value.get("type") == "mention":
            yield _mention(value)
        elif isinstance(value, dict):
            waiting += (value[key] for key in reversed(value) if not _UNSAID.fullmatch(str(key)))
        elif text := _string(value):
            yield text


def _mention(node: Node) -> str:
    name = attribute(node, "text").removeprefix("@")
    return f"@{name}" if name and not _ACCOUNT_ID.fullmatch(name) else "@someone"


def _date(node: Node) -> str:
    stamp = attribute(node, "timestamp")
    if not re.fullmatch(r"-?[0-9]{1,13}", stamp):
        return stamp
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(stamp)):%Y-%m-%d}"


def _card(node: Node) -> str:
    attributes = _attributes(node)
    source = attributes.get("datasource")
    query = source.get("parameters") if isinstance(source, dict) else None
    return " ".join(dict.fromkeys(_strings([attributes.get("data"), attributes.get("url"), query])))


def _media(node: Node) -> str:
    kind = "image" if attribute(node, "type") in ("external", "image") else "attachment"
    return placeholder(kind, attribute(node, "alt"), attribute(node, "url")).text


def _macro(node: Node) -> str:
    return placeholder("macro", attribute(node, "extensionKey"), *_strings(node.get("attrs"))).text


_LEAVES: dict[str, Callable[[Node], str]] = {
    **dict.fromkeys(("inlineCard", "blockCard", "embedCard"), _card),
    **dict.fromkeys(("media", "mediaInline"), _media),
    **dict.fromkeys(("extension", "inlineExtension", "bodiedExtension"), _macro),
    "hardBreak": lambda node: "\n",
    "mention": _mention,
    "emoji": lambda node: attribute(node, "text") or attribute(node, "shortName"),
    "status": lambda node: (text := attribute(node, "text")) and f"[{text}]",
    "date": _date,
    "syncBlock": lambda node: placeholder("synced block").text,
}
