"""Turn into text what only markup shows: exponents, note marks, ticks, list numbers."""

import re

import lxml.html
from lxml.html import HtmlElement

from copydesk.readers.numerals import numeral
from copydesk.readers.raised import scripted

# Opens a list item whose number is not simply its place, since trafilatura keeps no attributes.
ITEM_MARK = re.compile(r"⦃(\w+\.)⦄ ?")

_NOTE_MARK = re.compile(r"\d{1,3}|[a-z]")
_TICK_BOXES = (
    ".//input[@type='checkbox' or @type='radio']"
    " | .//@role[.='checkbox']/parent::*[not(normalize-space())]"
    " | .//ul[contains(@class, 'inline-task-list')]/li"
)
_PICTURES_IN_CELLS = (
    "(.//td | .//th)[not(normalize-space())][count(.//img) < 3]"
    "//*[self::img or self::i or self::span or self::svg][@alt or @aria-label or @title]"
    "[not(ancestor::a[@href])]"
)
_LINE_NUMBERS = (
    ".//@class[contains(., 'linen')][contains(., 'lineno') or contains(., 'linenum')]/.."
)
_INITIALS = (
    ".//img[string-length(@alt) = 1] | .//div[contains(@class, 'drop')][contains(@class, 'cap')]"
)
_FILLED_FIELDS = (
    "(.//input[@value][not(@type) or @type='text' or @type='number' or @type='date']"
    " | .//select[.//option/@selected])[@readonly or @disabled or parent::td or parent::dd]"
)
_TABLE_ROLES = {
    **{"table": "table", "grid": "table", "row": "tr", "cell": "td", "gridcell": "td"},
    **{"columnheader": "th", "rowheader": "th"},
}
_SCRIPTS = {"msup": ["superscript"], "msub": ["subscript"], "msubsup": ["subscript", "superscript"]}
_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def spell_out_notation(root: HtmlElement) -> None:
    """So that 10<sup>3</sup> does not become 103. Changes the tree."""
    for element in root.xpath(".//a[@href][string-length(.) < 3]"):
        if element.text_content().strip() in ("¶", "#", "§", "🔗") and "#" in element.get("href"):
            element.drop_tree()
    for element in root.xpath(".//math[@alttext]"):
        _replace(element, f"${element.get('alttext')}$")
    for formula in root.iter("math"):
        _formula(formula)
    for element in root.xpath(_LINE_NUMBERS):
        if re.fullmatch(r"[\d\s]+", element.text_content()):
            element.drop_tree()
    _initials(root)
    _note_marks(root)
    for element in root.xpath(".//sup | .//sub"):
        position = "superscript" if element.tag == "sup" else "subscript"
        text = element.text_content()
        if (shown := scripted(text, position, before=_before(element))) != text:
            _replace(element, shown)
    for element in root.xpath(_PICTURES_IN_CELLS):
        label = element.get("alt") or element.get("aria-label") or element.get("title") or ""
        if not element.xpath("normalize-space(ancestor::*[self::td or self::th][1])"):
            element.tail = f"{label} {element.tail or ''}"
    _tick_boxes(root)
    _filled_fields(root)
    _tables_by_role(root)
    for listing in root.xpath(".//ol[@start or @type or @reversed or li/@value]"):
        _number(listing)


def _formula(math: HtmlElement) -> None:
    """MathML on one line."""
    for element in reversed(list(math.iterdescendants())):
        if element.tag != "mtext":
            element.text = (element.text or "").strip()
        element.tail = (element.tail or "").strip()
        for part, position in zip(element[1:], _SCRIPTS.get(element.tag, ()), strict=False):
            part.tail = scripted(part.text_content(), position, before=element[0].text_content())
            part.clear(keep_tail=True)
        if element.tag == "mfrac":
            element.text = f" {'/'.join(_bracketed(part.text_content()) for part in element)} "
            del element[:]
        elif element.tag == "msqrt":
            element.text = f"√{_bracketed(element.text_content())}"
            del element[:]
        elif element.tag in ("mtr", "mtd"):
            element.tail = " "


def _bracketed(term: str) -> str:
    return term if re.fullmatch(r"[\w.]+", term) else f"({term.strip()})"


def _filled_fields(root: HtmlElement) -> None:
    """Those of a record; not a site's search box or choice of language."""
    for field in root.xpath(_FILLED_FIELDS):
        value = (
            field.get("value")
            if field.tag == "input"
            else field.xpath("string(.//option[@selected])")
        )
        field.tail = f" {value} {field.tail or ''}"


def _tables_by_role(root: HtmlElement) -> None:
    for table in root.xpath(".//@role[.='table' or .='grid']/parent::*[not(self::table)]"):
        parts = [each for each in table.iter() if each.get("role") in _TABLE_ROLES]
        if any(_TABLE_ROLES[each.get("role")] == "td" for each in parts):
            for each in parts:
                each.tag = _TABLE_ROLES[each.get("role")]


def _initials(root: HtmlElement) -> None:
    """A drop cap may be a picture, or a block of its own before the paragraph."""
    for element in root.xpath(_INITIALS):
        letter = element.get("alt") or element.text_content().strip()
        following = element.getnext()
        if not (len(letter) == 1 and letter.isupper()):
            continue
        if following is not None and following.tag == "p" and not (element.tail or "").strip():
            following.text = letter + (following.text or "").lstrip()
            element.drop_tree()
        elif (element.tail or "")[:1].isalpha():
            _replace(element, letter)


def _note_marks(root: HtmlElement) -> None:
    for link in list(root.iter("a", "sup")):
        text = link.text_content().strip()
        if not _NOTE_MARK.fullmatch(text):
            continue
        if link.tag == "sup":
            is_named = link.find("a") is not None or link.getparent().tag == "a"
        else:
            is_named = bool(re.search("note-?ref|footnote", " ".join(link.values())))
        is_joined = "#" in link.get("href", "") and re.match(r"[\w.,;:)%]", _before(link))
        if is_named or is_joined:
            _replace(link, f"[{text}]")


def _tick_boxes(root: HtmlElement) -> None:
    for box in root.xpath(_TICK_BOXES):
        if box.tag == "li":
            sign = "☒" if "checked" in box.get("class", "").split() else "☐"
            box.text = f"{sign} {box.text or ''}"
        elif _is_to_be_read(box):
            is_ticked = box.get("checked") is not None or box.get("aria-checked") == "true"
            _replace(box, "☒ " if is_ticked else "☐ ")


def _is_to_be_read(box: HtmlElement) -> bool:
    """Not the switch behind a menu or a set of tabs."""
    return not re.search("toggle|menu|tab|nav|switch", f"{box.get('class')} {box.get('id')}")


def _number(listing: HtmlElement) -> None:
    items = listing.findall("li")
    step = 1 if listing.get("reversed") is None else -1
    number = _integer(listing.attrib.pop("start", None), 1 if step > 0 else len(items))
    style = _NUMERALS.get(listing.attrib.pop("type", None), "decimal")
    listing.attrib.pop("reversed", None)
    for item in items:
        number = _integer(item.attrib.pop("value", None), number)
        opening = item
        while len(opening) and opening[0].tag in ("p", "div") and not (opening.text or "").strip():
            opening = opening[0]
        if item.text_content().strip():
            opening.text = f"⦃{numeral(number, style)}.⦄{opening.text or ''}"
        number = max(number + step, 0)


def _integer(stated: str | None, default: int) -> int:
    return int(stated) if stated and stated.isdecimal() and len(stated) < 10 else default


def _before(element: HtmlElement) -> str:
    """The character that it follows on its line."""
    while (parent := element.getparent()) is not None:
        previous = element.getprevious()
        text = parent.text if previous is None else previous.tail or previous.text_content()
        if text or parent.tag in lxml.html.defs.block_tags:
            return (text or "")[-1:]
        element = parent
    return ""


def _replace(element: HtmlElement, text: str) -> None:
    element.clear(keep_tail=True)
    element.text = text
    if element.getparent() is not None:
        element.drop_tag()
