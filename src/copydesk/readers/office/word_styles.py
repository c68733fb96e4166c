"""What a Word paragraph is (title, heading, code), and the number that Word shows before it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.readers.numerals import numeral
from copydesk.readers.office.blocks import BULLET, Block, Code, Heading, Item, Paragraph
from copydesk.readers.office.inline import Run, markdown, type_of
from copydesk.readers.office.package import Element, integer
from copydesk.readers.office.properties import Properties

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_HEADING_NAME = re.compile(r"heading ?([1-9])")
_CODE_NAME = re.compile(
    r"(?:source ?)?code(?: ?block| listing)?|html preformatted|preformatted text"
)
_LIST_NAME = re.compile(r"list (?:bullet|number) ([2-5])")
_LEVELS = 9
_LONGEST_HEADING = 300  # beyond it, a paragraph was given the style by accident


def value(element: Element | None, *path: str) -> str | None:
    """The w:val of the descendant that the names lead to."""
    for name in path:
        element = None if element is None else next(element.iterchildren(W + name), None)
    return None if element is None else element.get(f"{W}val", "")


class _Style(NamedTuple):
    name: str = ""
    level: int = 0  # as a heading
    list_id: str | None = None
    list_level: str | None = None


class Styles:
    """Turns paragraphs into blocks. They must come in order, since lists are counted."""

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._elements = _by(styles, "style", "styleId")
        self._resolved: dict[str | None, _Style] = {}
        self._lists = _Lists(numbering)
        self._title = ""  # the first paragraphs in the Title style
        self._is_in_title = False

    def titled(self, properties: Properties) -> Properties:
        return properties._replace(shown_title=self._title)

    def block(self, paragraph: Element, runs: list[Run]) -> Block:
        own = next(paragraph.iterchildren(f"{W}pPr"), None)
        style_id = value(own, "pStyle")
        style = _overridden(self._style(style_id), own)
        if _CODE_NAME.fullmatch(style.name):
            return Code("".join(run.text for run in runs))
        text = markdown(runs)
        follows_title, self._is_in_title = self._is_in_title, False
        marker, depth = self._lists.advance(style.list_id, style.list_level, style_id)
        if style.level and text and len(text) <= _LONGEST_HEADING:
            if style.name == "title" and (follows_title or not self._title):
                self._title = f"{self._title} {text}".strip()
                self._is_in_title = True
            number = "" if marker == BULLET else markdown([Run(marker)])
            return Heading(f"{number} {text}".strip(), style.level)
        if nested := _LIST_NAME.fullmatch(style.name):
            depth = depth or int(nested[1]) - 1
        return (
            Item(text, marker, depth, type_of(runs)) if marker else Paragraph(text, type_of(runs))
        )

    def _style(self, style_id: str | None) -> _Style:
        if style_id not in self._resolved:
            self._resolved[style_id] = _Style()  # ends a cycle of styles based on each other
            element = self._elements.get(style_id or "")
            name = (value(element, "name") or style_id or "").lower()
            style = self._style(value(element, "basedOn"))._replace(name=name)
            style = _overridden(style, None if element is None else element.find(f"{W}pPr"))
            if heading := _HEADING_NAME.fullmatch(name):
                style = style._replace(level=int(heading[1]))
            elif name in ("title", "subtitle"):
                style = style._replace(level=int(name == "title"))
            self._resolved[style_id] = style
        return self._resolved[style_id]


def _overridden(style: _Style, properties: Element | None) -> _Style:
    if properties is None:
        return style
    if outline := value(properties, "outlineLvl"):
        style = style._replace(level=(integer(outline) + 1) % (_LEVELS + 1))
    if (listing := next(properties.iterchildren(f"{W}numPr"), None)) is not None:
        style = style._replace(
            list_id=value(listing, "numId") or style.list_id, list_level=value(listing, "ilvl")
        )
    return style


class _Lists:
    """Word's counters. Lists with one definition share them, unless one asks to start anew."""

    def __init__(self, numbering: Element | None) -> None:
        self._lists = _by(numbering, "num", "numId")
        self._definitions = _by(numbering, "abstractNum", "abstractNumId")
        self._levels: dict[str, dict[int, Element]] = {}
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def advance(
        self, list_id: str | None, list_level: str | None, style_id: str | None
    ) -> tuple[str, int]:
        """The marker ("" for none) and depth of the next paragraph in a list."""
        if list_id is None or list_id == "0":
            return "", 0
        levels = self._levels_of(list_id)
        by_style = (n for n, level in levels.items() if value(level, "pStyle") == (style_id or ""))
        depth = integer(list_level) if list_level else next(by_style, 0)
        if depth not in levels:
            return BULLET, depth
        counts = self._count(list_id, levels, depth)
        if value(levels[depth], "numFmt") == "bullet":
            return BULLET, depth
        is_legal = value(levels[depth], "isLgl") not in (None, "0", "false")

        def shown(place: re.Match[str]) -> str:
            index = int(place[1]) - 1
            style = "decimal" if is_legal else _number_style(levels.get(index))
            return numeral(counts.get(index, 1), style)

        return re.sub(r"%([1-9])", shown, value(levels[depth], "lvlText") or "").strip(), depth

    def _count(self, list_id: str, levels: dict[int, Element], depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(self._definition(list_id), {})
        for above in range(depth):
            counts.setdefault(above, integer(value(levels.get(above), "start"), 1))
        restart = value(self._overrides(list_id).get(depth), "startOverride")
        if depth not in counts or (restart and (list_id, depth) not in self._begun):
            counts[depth] = integer(restart or value(levels[depth], "start"))
        else:
            counts[depth] += 1
        self._begun.add((list_id, depth))
        for below in [each for each in counts if each > depth]:
            if depth < integer(value(levels.get(below), "lvlRestart"), _LEVELS):
                del counts[below]
        return counts

    def _definition(self, list_id: str) -> Element | None:
        definition = self._definitions.get(value(self._lists.get(list_id), "abstractNumId") or "")
        if linked := value(definition, "numStyleLink"):
            owners = (d for d in self._definitions.values() if value(d, "styleLink") == linked)
            return next(owners, definition)
        return definition

    def _overrides(self, list_id: str) -> dict[int, Element]:
        return dict(_by_level(self._lists.get(list_id), "lvlOverride"))

    def _levels_of(self, list_id: str) -> dict[int, Element]:
        if list_id not in self._levels:
            sources = [self._definition(list_id), *self._overrides(list_id).values()]
            self._levels[list_id] = dict(each for s in sources for each in _by_level(s, "lvl"))
        return self._levels[list_id]


def _number_style(level: Element | None) -> str:
    # A custom style comes wrapped in alternatives, of which the last is a standard one.
    styles = [] if level is None else list(level.iter(f"{W}numFmt"))
    return str(styles[-1].get(f"{W}val", "")) if styles else "decimal"


def _by(parent: Element | None, name: str, key: str) -> dict[str, Element]:
    return {} if parent is None else {e.get(W + key): e for e in parent.iterchildren(W + name)}


def _by_level(parent: Element | None, name: str) -> Iterator[tuple[int, Element]]:
    levels = ((integer(level), each) for level, each in _by(parent, name, "ilvl").items())
    return ((level, each) for level, each in levels if 0 <= level < _LEVELS)
