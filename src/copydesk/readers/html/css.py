"""The declarations of a page's style sheets and attributes that decide whether text stands."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import lxml.etree
from lxml.html import HtmlElement

Style = dict[str, str]
_Declaration = tuple[bool, tuple[int, ...], str, str]  # !important, its weight, name and value

_NOISE = re.compile(r"/\*.*?\*/|<!--|-->|@(?:import|charset|namespace)\b[^;{}]*;", re.DOTALL)
_BRACE = re.compile(r"[{}]")
_DECLARATION = re.compile(
    r"(?:^|;)\s*(display|visibility|opacity|color|background(?:-color|-image)?|font-size|position"
    r"|text-decoration(?:-line)?|vertical-align|list-style(?:-type)?|left|top|text-indent|overflow"
    r"|flex(?:-grow)?|min-width|min-height"
    r"|(?:max-)?(?:height|width)|mso-hide)\s*:\s*([^;!]*)(!\s*important)?"
)
_TELLING = re.compile(
    r"line-through|display\s*:\s*none|visibility\s*:\s*hidden|vertical-align\s*:\s*su"
    r"|-(?:alpha|latin|roman)\b|(?:font-size|opacity)\s*:\s*0(?![.\d])|-\d{4}px"
    r"|(?<!-)(?:top|vertical-align)\s*:\s*-?(?:0?\.\d+em|\d\d%)"
)
_UNDOING = re.compile(r"display|visibility|text-decoration|font-size|opacity")
_NAME = re.compile(r"[.#][\w-]+")
_NO_NAME = re.compile(r":not\([^()]*\)|\[[^\]]*\]")
_COLOUR_OR_BOX = re.compile(r"color|background|display\s*:\s*(?:block|flex|grid|table)")
_ALWAYS = re.compile(r"@media\s+(?:only\s+)?(?:all|screen)\s*$|@layer\b")
_SOMETIMES = re.compile(r"@(?:media|supports|container)(?!\s+(?:only\s+)?print\s*$)")
_SYNONYMS = {
    "text-decoration-line": "text-decoration",
    "list-style-type": "list-style",
    "background-color": "background",
}
_INLINE = (1000, 0, 0)


class _Rule(NamedTuple):
    selector: str
    names: frozenset[str]  # the classes and ids that a page must have for it to match
    subject: str | None  # one of those that the matched element itself has
    declarations: str
    is_telling: bool  # else it can only undo what another rule does


def declared_styles(
    root: HtmlElement, sheets: Iterable[str], with_colours: bool
) -> dict[HtmlElement, Style]:
    """Each element's own style. Rules that cannot hide, strike or move text are passed over."""
    ranked: dict[HtmlElement, list[_Declaration]] = defaultdict(list)
    rules = [rule for sheet in sheets for rule in _rules(sheet, with_colours)]
    for element, weight, declarations in _matches(root, rules):
        ranked[element] += _ranked(declarations, weight)
    for element in root.xpath("//@style/.."):
        ranked[element] += _ranked(element.get("style").lower(), _INLINE)
    return {
        element: {name: value for *_, name, value in sorted(found, key=lambda each: each[:2])}
        for element, found in ranked.items()
        if found
    }


@lru_cache(maxsize=1024)
def _ranked(declarations: str, weight: tuple[int, ...]) -> list[_Declaration]:
    return [
        (bool(important), weight, _SYNONYMS.get(name, name), value.strip())
        for name, value, important in _DECLARATION.findall(declarations)
    ]


@lru_cache(maxsize=8)  # a book's chapters share their sheets
def _rules(sheet: str, with_colours: bool) -> list[_Rule]:
    rules = []
    for selectors, declarations, is_conditional in _blocks(sheet):
        hides = bool(_TELLING.search(declarations))
        is_telling = hides or (with_colours and bool(_COLOUR_OR_BOX.search(declarations)))
        # What only some screens hide is there to be seen.
        if (hides and is_conditional) or not (is_telling or _UNDOING.search(declarations)):
            continue
        for selector in map(str.strip, selectors.split(",")):
            bare = _NO_NAME.sub("", selector)
            subject = next(iter(_NAME.findall(re.split(r"[\s>+~]", bare)[-1])), None)
            names = frozenset(_NAME.findall(bare))
            rules.append(_Rule(selector, names, subject, declarations, is_telling))
    return rules


def _blocks(sheet: str) -> Iterator[tuple[str, str, bool]]:
    """Selectors, declarations, and whether they hold only on some screens."""
    text = _NOISE.sub("", sheet)
    opened: list[str] = []
    position = 0
    for brace in _BRACE.finditer(text):
        before, position = text[position : brace.start()], brace.end()
        if brace[0] == "{":
            opened.append(before.strip())
        elif opened and (selectors := opened.pop())[:1] != "@":
            conditions = [each for each in opened if not _ALWAYS.match(each)]
            if all(_SOMETIMES.match(each) for each in conditions):
                yield selectors, before.lower(), bool(conditions)


def _matches(
    root: HtmlElement, rules: list[_Rule]
) -> Iterator[tuple[HtmlElement, tuple[int, ...], str]]:
    if not rules:
        return
    named: dict[str, set[HtmlElement]] = defaultdict(set)
    for value in root.xpath("//@id"):
        named[f"#{value}"].add(value.getparent())
    for value in root.xpath("//@class"):
        for name in value.split():
            named[f".{name}"].add(value.getparent())
    rules = [rule for rule in rules if rule.names <= named.keys()]
    everything = "".join([*root.xpath("//@style"), *(rule.declarations for rule in rules)])
    has_tiny = bool(re.search(r"font-size\s*:\s*[01](?!\d|\.\d+r?em|r?em)", everything))
    told: set[HtmlElement] = set()
    for order, rule in sorted(enumerate(rules), key=lambda each: not each[1].is_telling):
        # A size also undoes one that is inherited; the others matter only where a rule has told.
        is_idle = not told or (rule.subject and told.isdisjoint(named[rule.subject]))
        if is_idle and not rule.is_telling and not (has_tiny and "font-size" in rule.declarations):
            continue
        if rule.selector == rule.subject:
            weight = (1, 0, 0) if rule.selector[0] == "#" else (0, 1, 0)
            found: Iterable[HtmlElement] = named[rule.selector]
        else:
            weight, select = _compiled(rule.selector)
            found = select(root)
        told.update(found if rule.is_telling else ())
        yield from ((element, (*weight, order), rule.declarations) for element in found)


@lru_cache(maxsize=2000)
def _compiled(selector: str) -> tuple[tuple[int, int, int], lxml.etree.XPath]:
    """Its specificity, and what finds its elements."""
    import cssselect

    # A browser, too, passes over a selector that it does not know.
    with suppress(cssselect.SelectorError, lxml.etree.XPathError):
        parsed = cssselect.parse(selector)[0]
        if not parsed.pseudo_element and "|" not in selector:
            path = cssselect.HTMLTranslator().selector_to_xpath(parsed)
            return parsed.specificity(), lxml.etree.XPath(path)
    return (0, 0, 0), lxml.etree.XPath("self::*[false()]")
