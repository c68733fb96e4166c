"""Tell a page's content from its furniture where names and tags mislead."""

import re

from lxml.html import HtmlElement

from copydesk.readers.html.page import linked_share, visible_text

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTROLS = ".//input | .//button | .//select | .//textarea | .//form | .//iframe"
_ALWAYS_FURNITURE = re.compile(
    r"(?:(?:site|page|main|left|right|top|primary|secondary)[-_]?)?(?:nav|footer|sidebar|masthead)"
    r"|(?:comments?|respond|ads?)(?:[-_]?(?:\d+|area|list|section|wrap\w*|container))?"
    r"|.*(?:banner|bar|notice|popup|modal|box|widget|buttons|posts|links|wrapper|container)",
    re.IGNORECASE,
)
_TOGGLES = (
    "//button[@aria-expanded or @aria-controls or @data-toggle or @data-bs-toggle"
    " or ancestor::h2 or ancestor::h3 or ancestor::h4 or ancestor::h5 or ancestor::dt"
    " or contains(@class, 'accordion') or contains(@class, 'collaps')][not(ancestor::nav)]"
)
_FEW_LINKED = 0.3
KEEP = "data-copydesk-keep"


def mark_content(root: HtmlElement) -> None:
    """Give the attribute `KEEP` to the questions of accordions, and to asides and checklists."""
    for button in root.xpath(_TOGGLES):
        answers = button.xpath("(ancestor-or-self::*[position() <= 3]/following-sibling::*[1])[1]")
        if len(visible_text(button)) > 3 and any(map(_is_prose, answers)):
            button.tag = "span" if button.getparent().tag in (*_HEADINGS, "dt") else "p"
            button.attrib.clear()
            button.set(KEEP, "")
    for summary in root.xpath("//details/summary[not(ancestor::nav)]"):
        if _is_prose(summary.getparent()):
            summary.set(KEEP, "")
    for aside in root.xpath(
        "//aside[../p or ../h1 or ../h2 or ancestor::article or ancestor::main]"
    ):
        is_named = _ALWAYS_FURNITURE.search(aside.get("id", "-"))
        if _is_prose(aside) and not is_named and aside.get("role") != "complementary":
            aside.tag = "div"
            aside.set(KEEP, "")
    for label in root.xpath("//label[contains(., '☒') or contains(., '☐')]"):
        label.tag = "span"
    for form in root.xpath("//form[contains(., '☒') or contains(., '☐')]"):
        if not form.xpath(".//input[not(@type='hidden')] | .//button | .//textarea"):
            form.tag = "div"
            form.set(KEEP, "")


def is_section(element: HtmlElement) -> bool:
    """Whether an id such as "informed-consent" says what a part is about, not what it is."""
    if _ALWAYS_FURNITURE.fullmatch(element.get("id", "")) or element.xpath(_CONTROLS):
        return False
    first = next(element.iterdescendants(*_HEADINGS, "p", "li", "td"), element)
    if first.tag in _HEADINGS and _letters(first.text_content()) == _letters(element.get("id", "")):
        return linked_share(element) < 0.7
    return (first is not element or element.tag == "p") and _is_prose(element)


def _is_prose(element: HtmlElement) -> bool:
    has_words = len(visible_text(element)) > 15
    return has_words and linked_share(element) < _FEW_LINKED and not element.xpath(_CONTROLS)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())
