"""Make a page's tree say what a browser shows: nothing invisible, and struck text marked."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lxml.html import HtmlElement

from copydesk.readers.html.css import Style, declared_styles
from copydesk.readers.html.page import visible_text
from copydesk.readers.unseen import WHITE, blends_in

_STRIKING = ("del", "s", "strike")
_INLINE = ("span", "a", "b", "strong", "i", "em", "small", "label", "time")
_NO_TEXT = ("head", "script", "style")
_LONGEST_SHEETS = 100_000  # characters; matching every colour of longer ones is too slow
_CLEAR = re.compile(r"transparent|(?:rgb|hsl)a?\((?:[\d.%]+[, /]+){3}0(?:\.0*)?%?\s*\)")
_SMALLER = re.compile(r"0?\.\d+r?em|\d\d(?:\.\d+)?%|(?:x+-)?small(?:er)?")
_SHIFT = re.compile(r"(-?)(?:0?\.[2-9]\d*em|[2-9]\d%)")
_OWN_BOXES = ("block", "flex", "grid", "table-cell", "table-row")
_OPENS_ON_A_CLICK = re.compile(
    r"accordi|collaps|(?<![a-z])tabs?(?![a-z])|tab-?(?:pane|content)|faq|answer|spoiler|expand",
    re.IGNORECASE,
)
_TOGGLE = (
    "preceding-sibling::*[1]/descendant-or-self::*[self::button or self::label or @aria-expanded"
    " or @data-toggle or @data-bs-toggle or @onclick or contains(@class, 'toggle')]"
)
_TINY = re.compile(r"(?:0*\.?0+[a-z%]*|[01](?:\.\d+)?p[xt])$")
_FAR_AWAY = re.compile(r"-\d{4,}(?:\.\d+)?[a-z]+$|-\d{3}r?em$")
_LIST_TYPES = {"lower-alpha": "a", "lower-latin": "a", "lower-roman": "i"}
_LIST_TYPES |= {name.replace("lower", "upper"): sign.upper() for name, sign in _LIST_TYPES.items()}


class _Look(NamedTuple):
    """What an element hands down to its text."""

    colour: str | None = None
    background: str | None = WHITE  # None where it is not known
    is_tiny: bool = False
    is_struck: bool = False
    is_code: bool = False

    @property
    def is_unseen(self) -> bool:
        return self.is_tiny or blends_in(self.colour, self.background)

    @property
    def alters_text(self) -> bool:
        return self.is_struck or self.is_unseen


def apply_looks(root: HtmlElement, linked_sheets: Sequence[str] | None = None) -> list[str]:
    """Returns the text that was taken out. `linked_sheets` are given where they can be had."""
    return _Page(root, linked_sheets).apply()


class _Page:
    def __init__(self, root: HtmlElement, linked_sheets: Sequence[str] | None) -> None:
        self._root = root
        self._is_book = linked_sheets is not None
        own = root.xpath("//style[not(contains(@media, 'print') or contains(@media, '('))]/text()")
        # A style sheet that is not at hand may put any colour behind the text.
        is_complete = self._is_book or not root.xpath("//link[contains(@rel, 'stylesheet')]")
        sheets = [*(linked_sheets or ()), *own]
        self._knows_colours = is_complete and sum(map(len, sheets)) < _LONGEST_SHEETS
        self._styles = declared_styles(root, sheets, with_colours=self._knows_colours)
        self._has_scripts = root.find(".//script") is not None
        targets = root.xpath("//@aria-controls | //@data-target | //@data-bs-target")
        targets += root.xpath("//@href[../@data-toggle or ../@data-bs-toggle or ../@role='tab']")
        self._controlled = {name.lstrip("#") for each in targets for name in each.split()}
        self._unseen: list[str] = []

    def apply(self) -> list[str]:
        marked = "(//@hidden | //@color | //@bgcolor | //@background)/.."
        # Only these, what they hold and what holds them need a visit.
        leading = {*self._styles, *self._root.xpath(marked), *self._root.iter(*_STRIKING)}
        for element in list(leading):
            for parent in element.iterancestors():
                if parent in leading:
                    break
                leading.add(parent)
        pending = [(self._root, _Look(background=WHITE if self._knows_colours else None))]
        while pending:
            element, inherited = pending.pop()
            if (look := self._visit(element, inherited)) is None:
                continue
            reaches_all = look.alters_text
            pending += [(c, look) for c in reversed(element) if reaches_all or c in leading]
        return self._unseen

    def _visit(self, element: HtmlElement, inherited: _Look) -> _Look | None:
        style = self._styles.get(element, {})
        if element.tag in _NO_TEXT:
            return None
        if self._is_hidden(element, style):
            self._unseen.append(f" {visible_text(element)} ")
            if element.tag in ("td", "th") and style.get("display") != "none":
                element[:], element.text = [], None  # it keeps its column
            else:
                element.drop_tree()
            return None
        look = _look(element, style, inherited)
        if look.alters_text:
            element.text = self._shown(element.text, look)
            for child in element:
                child.tail = self._shown(child.tail, look)
        _retag(element, style, look)
        return look

    def _shown(self, text: str | None, look: _Look) -> str | None:
        if not text or text.isspace():
            return text
        if look.is_unseen or look.is_code:  # code can carry no mark
            self._unseen.append(f" {text} ")
            return "" if look.is_code else " "
        words = " ".join(re.sub(r"[~\\]", r"\\\g<0>", text).split())
        return f"{' ' * text[0].isspace()}~~{words}~~{' ' * text[-1].isspace()}"

    def _is_hidden(self, element: HtmlElement, style: Style) -> bool:
        if not style and element.get("hidden") is None:
            return False
        is_hidden = (
            element.get("hidden") not in (None, "until-found")
            or style.get("display") == "none"
            or style.get("visibility") in ("hidden", "collapse")
            or style.get("mso-hide") == "all"
            or self._is_far_away(element, style)
            # Scripts fade such parts in, and unfold them.
            or (not self._has_scripts and _takes_no_room(style))
        )
        if not is_hidden or element.tag == "br":
            return False
        return not self._is_a_click_away(element) and not self._is_the_page(element)

    def _is_far_away(self, element: HtmlElement, style: Style) -> bool:
        """In a book or a cell, such text is read aloud in place of a picture that says the same."""
        # A rule that only positions is passed over, and `left` is the usual way to hide.
        sides = ("left", "top") if style.get("position", "static") != "static" else ("left",)
        is_off = any(_FAR_AWAY.match(style.get(name, "")) for name in (*sides, "text-indent"))
        return is_off and not self._is_book and not element.xpath("ancestor::td | self::h1")

    def _is_a_click_away(self, element: HtmlElement) -> bool:
        if element.get("role") == "tabpanel" or element.get("id") in self._controlled:
            return True
        if element.tag not in ("div", "section", "dd", "p", "ul", "ol"):
            return False
        names = " ".join(element.xpath("@class | ../@class"))
        is_panel = _OPENS_ON_A_CLICK.search(names) or element.xpath(_TOGGLE)
        return bool(is_panel) and not element.xpath(".//input | .//a[3][not(ancestor::p)]")

    def _is_the_page(self, element: HtmlElement) -> bool:
        """Some sites hide everything until a script has run."""
        if element.tag in ("html", "body"):
            return True
        has_headline = element.xpath("descendant-or-self::main | .//h1")
        if not (self._has_scripts and has_headline):
            return False
        return 2 * len(visible_text(element)) > len(visible_text(self._root))


def _takes_no_room(style: Style) -> bool:
    # A flex item starts from its size, and grows.
    grows = any(name in style for name in ("flex", "flex-grow", "min-width", "min-height"))
    sides = ("max-height", "max-width", *(() if grows else ("height", "width")))
    is_flat = any(_TINY.match(style.get(name, "-")) for name in sides)
    is_clear = re.fullmatch(r"0(\.0*)?%?", style.get("opacity", ""))
    return bool(is_clear) or (is_flat and style.get("overflow") == "hidden")


def _look(element: HtmlElement, style: Style, look: _Look) -> _Look:
    if colour := style.get("color") or element.get("color"):
        look = look._replace(colour=look.background if _CLEAR.match(colour) else _hex(colour))
    elif element.tag == "a" and element.get("href"):
        look = look._replace(colour=None)
    ground = style.get("background") or element.get("bgcolor")
    if ground and ground not in ("none", "transparent", "inherit", "initial"):
        look = look._replace(background=_hex(ground))
    has_picture = style.get("background-image", "none") != "none" or element.get("background")
    if has_picture or style.get("position") in ("absolute", "fixed"):
        look = look._replace(background=None)
    if size := style.get("font-size"):
        look = look._replace(is_tiny=bool(_TINY.match(size)))
    decoration = style.get("text-decoration", "line-through" * (element.tag in _STRIKING))
    if "line-through" in decoration:
        look = look._replace(is_struck=True)
    return (
        look._replace(is_code=True)
        if element.tag in ("pre", "code") and not look.is_struck
        else look
    )


def _retag(element: HtmlElement, style: Style, look: _Look) -> None:
    """Say in tags and attributes what the style says, for those who read only them."""
    if element.tag in _STRIKING or (element.tag == "code" and look.is_struck):
        element.tag = "span"
    elif element.tag == "pre" and look.is_struck:
        element.tag = "p"
    elif element.tag == "span" and (tag := _script_tag(style)):
        element.tag = tag
    elif element.tag == "ol" and style.get("list-style"):
        kinds = (_LIST_TYPES.get(word) for word in style["list-style"].split())
        element.set("type", next(filter(None, kinds), element.get("type", "1")))
    if style.get("display") in _OWN_BOXES:
        _set_apart([element, *element] if style["display"] in ("flex", "grid") else [element])
    # What is left can be seen, and trafilatura would judge it again.
    for name in ("hidden", "style"):
        element.attrib.pop(name, None)


def _script_tag(style: Style) -> str | None:
    """Small text is also raised or lowered by a distance."""
    if (align := style.get("vertical-align", "")) in ("super", "sub"):
        return align[:3]
    if not _SMALLER.fullmatch(style.get("font-size", "")):
        return None
    if style.get("position") == "relative" and (down := _SHIFT.fullmatch(style.get("top", ""))):
        return "sup" if down[1] else "sub"
    up = _SHIFT.fullmatch(align)
    return None if up is None else "sub" if up[1] else "sup"


def _set_apart(boxes: list[HtmlElement]) -> None:
    """So that "12" beside "34" does not become 1234. A single letter may be a drop cap."""
    for box in boxes:
        if box.tag in _INLINE and not re.fullmatch(r"\W*[^\W\d]", box.text_content().strip()):
            box.text = f" {box.text or ''}"
            box.tail = f" {box.tail or ''}"


@lru_cache(maxsize=256)
def _hex(colour: str) -> str | None:
    colour = colour.strip().lower()
    if found := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", colour):
        return found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1])
    if found := re.fullmatch(r"rgba?\((\d+)[, ]+(\d+)[, ]+(\d+)(?:[, /]+1(?:\.0)?)?\s*\)", colour):
        return "".join(f"{min(int(part), 255):02x}" for part in found.groups())
    from PIL import ImageColor

    try:
        red, green, blue, *alpha = ImageColor.getrgb(colour)
    except ValueError:
        return None  # a picture, a gradient or a variable
    return None if alpha else bytes(max(min(part, 255), 0) for part in (red, green, blue)).hex()
