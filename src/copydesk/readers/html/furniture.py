"""What a site puts around its content, as far as its markup says so."""

import re

from lxml.html import HtmlElement

from copydesk.readers.html.content import KEEP, is_section
from copydesk.readers.html.page import linked_share, visible_text

_LANDMARKS = (
    "//nav | //footer | //aside[not(@role='note')]"
    " | //@role[.='navigation' or .='contentinfo' or .='complementary']/.."
)
_IN_CONTENT = "ancestor::article or ancestor::main or ancestor::*[@role='main']"
_HOLDS_CONTENT = ".//article or .//main or .//h1"
_UNDER_A_HEADING = "ancestor-or-self::*/preceding-sibling::*[1][self::h2 or self::h3]"
_BOX_NAME = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation|header|footer)?|menu|sidebar|footer|masthead|breadcrumbs?"
    r"|cookies?|consent|comment(?:s|list)|respond|related|shar(?:e|ing|edaddy)|social|newsletter"
    r"|subscribe|promo|advert\w*|ads?)(?![a-z])",
    re.IGNORECASE,
)
_SHORT = 300


def drop_landmarks(root: HtmlElement) -> None:
    """Drop the navigation, footers and asides that lie outside the content."""
    longest = max(len(visible_text(root)) * 0.8, 1000)
    for element in root.xpath(f"({_LANDMARKS})[not({_IN_CONTENT} or {_HOLDS_CONTENT})]"):
        was_left_open = element.find(".//p") is not None and len(visible_text(element)) > longest
        if not was_left_open:
            element.drop_tree()


def drop_boxes(area: HtmlElement) -> None:
    """Drop controls, and the boxes whose names give them away, unless one is most of the area."""
    longest = max(len(visible_text(area)) / 2, _SHORT)
    for element in area.xpath(f".//*[not(ancestor::pre or ancestor::td or {_HOLDS_CONTENT})]"):
        if element.tag == "footer" and element.getparent().tag == "blockquote":
            continue
        is_control = element.tag in ("nav", "footer", "form") or (
            element.tag == "button" and element.getparent().tag in ("div", "body", "header")
        )
        if (is_control or is_box(element)) and len(visible_text(element)) < longest:
            element.drop_tree()


def drop_menus(root: HtmlElement) -> None:
    """Drop the blocks outside the content that are nothing but links."""
    blocks = "self::header or self::div or self::td or self::ul[not(../p or ../h1)]"
    content = f"{_IN_CONTENT} or {_HOLDS_CONTENT} or {_UNDER_A_HEADING} or ancestor::table[.//th]"
    for element in root.xpath(f"//*[{blocks}][.//a][not({content})]"):
        fewest = {"header": 1, "td": 3}.get(element.tag, 2)
        if len(element.findall(".//a")) >= fewest and linked_share(element) > 0.7:
            element.drop_tree()


def is_box(element: HtmlElement) -> bool:
    classes = element.get("class", "")
    if element.tag not in ("div", "aside", "section", "ul", "ol", "p", "header"):
        return False
    if _BOX_NAME.search(classes):
        return True
    # A manual's sections take their ids from their headings, such as "related-work".
    in_manual = "sect" in classes or (element.tag == "section" and element.get("id") != "comments")
    return (
        not in_manual and bool(_BOX_NAME.search(element.get("id", ""))) and not is_section(element)
    )


def unname_sections(root: HtmlElement) -> None:
    """Take from sections the ids that would make trafilatura drop them."""
    for element in root.xpath("//@id/parent::*[self::div or self::section or self::p]"):
        if _BOX_NAME.search(element.get("id")) and not is_box(element) and is_section(element):
            del element.attrib["id"]
            element.set(KEEP, "")
