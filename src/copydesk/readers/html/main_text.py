"""The main text of a site's page, as trafilatura finds it, checked against the page itself."""

import copy
import re
from functools import lru_cache
from itertools import islice, takewhile

import lxml.etree
import lxml.html
from lxml.html import HtmlElement
from trafilatura import bare_extraction

from copydesk.readers.html.content import KEEP
from copydesk.readers.html.furniture import drop_boxes, drop_landmarks, is_box, unname_sections
from copydesk.readers.html.grid import is_data_table
from copydesk.readers.html.page import linked_share, visible_text
from copydesk.readers.html.rendering import render

_TABLE_MARK = re.compile(r"copydesk-table-(\d+)\.")
_NO_LETTER = re.compile(r"\W+")
_ASCII_SIGNS = bytes(code for code in range(128) if _NO_LETTER.match(chr(code)))
_HTML_TAGS = {"item": "li", "quote": "blockquote", "lb": "br", "row": "tr", "cell": "td"}
_MAIN_AREAS = "//main | //article | //@role[.='main']/.. | //@id[.='main-content']/.."
_STEPS_AND_WARNINGS = (
    ".//ol[not(.//a)] | */descendant-or-self::*/@role[.='note']/.. | */descendant-or-self::*/@class"
    "[contains(., 'admonition') or contains(., 'warning') or contains(., 'callout')]/.."
)
_FURNITURE = ("aside", "nav", "footer", "form", "figure")
_SHORT_PAGE, _SURE_LENGTH = 300, 500
_MOST_OF_IT = 0.7
_LINKED_COLUMN = 0.3
_OPENING = 60  # letters, enough to know a paragraph by


def main_text(root: HtmlElement, title: str) -> str:
    """As Markdown; "" where none is found. Changes the tree, which is prepared."""
    unname_sections(root)
    # On a short page trafilatura falls back to all the text that it can find.
    drop_landmarks(root)
    for area in root.xpath("(//main | //@role[.='main']/..)[.//h1][.//p or .//table]"):
        if len(visible_text(area)) < _SHORT_PAGE and omitted_prose(root, visible_text(area)) == 0:
            drop_boxes(area)
            return render(area)
    body = _extract(root, is_quick=True)
    # Its comparison with two other extractors is slow, and is needed only where much is missing.
    if not _is_convincing(body, root):
        body = _extract(root, is_quick=False)
    if not visible_text(body):
        return ""
    lxml.etree.strip_elements(root, "script", "style", with_tail=False)
    headline = next((h1 for h1 in root.iter("h1") if visible_text(h1) == title), None)
    if (area := _area_to_read_whole(root, body)) is not None:
        drop_boxes(area)
        body = area
    elif headline is not None:
        _drop_side_columns(body, headline)
        _restore_standfirst(body, headline)
    markdown = render(body)
    lacks_headline = headline is not None and _letters(title) not in _letters(markdown[:1000])
    return f"# {title}\n\n{markdown}" if lacks_headline else markdown


def omitted_prose(root: HtmlElement, markdown: str) -> int:
    """How many letters the page has in full paragraphs that its main text lacks."""
    kept = _letters(markdown)
    return sum(
        len(letters)
        for paragraph in root.iter("p")
        if len(letters := _letters(paragraph.text_content())) > 2 * _OPENING
        and letters[:_OPENING] not in kept
        and linked_share(paragraph) < _LINKED_COLUMN
        and not any(map(is_box, paragraph.iterancestors()))
    )


def _is_convincing(body: HtmlElement, root: HtmlElement) -> bool:
    text = visible_text(body)
    if len(body) < 3 or len(text) < _SURE_LENGTH or omitted_prose(root, text) > len(text) / 4:
        return False
    return 2 * len(text) > len(visible_text(root)) * (1 - linked_share(root))


def _extract(root: HtmlElement, is_quick: bool) -> HtmlElement:
    """Trafilatura's choice, with data tables as the page has them: it flattens their spans."""
    marked, tables = copy.deepcopy(root), []
    for table in marked.xpath("//table[not(.//table)]"):
        cells = [cell for cell in table.iter("td", "th") if cell.text_content().strip()]
        if cells and is_data_table(table):
            tables.append(copy.deepcopy(table))
            cells[0].text = f"copydesk-table-{len(tables) - 1}.{cells[0].text or ''}"
    # It copies the tree several times, and has no use for these.
    lxml.etree.strip_elements(marked, "meta", "link", with_tail=False)
    lxml.etree.strip_attributes(marked, "srcset", "sizes", "d", "width", "height", "title")
    extracted = bare_extraction(marked, fast=is_quick, include_comments=False)
    if extracted is None or isinstance(extracted, dict):
        return lxml.html.Element("body")
    body = _as_html(extracted.body)
    for table in body.xpath(".//table[not(.//table)]"):
        if len(marks := _TABLE_MARK.findall(table.text_content())) == 1:
            original = tables[int(marks[0])]
            original.tail = table.tail
            table.getparent().replace(table, original)
    for element in body.iter():
        element.text = element.text and _TABLE_MARK.sub("", element.text)
        element.tail = element.tail and _TABLE_MARK.sub("", element.tail)
    return body


def _area_to_read_whole(root: HtmlElement, body: HtmlElement) -> HtmlElement | None:
    """The area that the text comes from, where that is a manual or the like.

    Trafilatura is made for news, and drops a manual's short lines, notes, steps and tables.
    """
    extracted = _letters(body.text_content())
    areas = {*root.xpath(_MAIN_AREAS), *root.xpath("//h1[1]/ancestor::div[position() <= 2]")}
    for area in sorted(areas, key=lambda area: (len(area.text_content()), area.sourceline)):
        samples = len(area.xpath(".//pre | .//kbd | .//code[not(parent::pre)]"))
        is_small = len(_letters(area.text_content())) * _MOST_OF_IT <= len(extracted) + 300
        is_manual = samples >= 10 or (is_small and (samples or _lost_structure(area, body)))
        if (is_manual or _lost_content(area, body)) and _share_inside(body, area) > 0.9:
            return area
    return None


def _lost_content(area: HtmlElement, body: HtmlElement) -> bool:
    """Whether parts that are plainly content are missing, or paragraphs set like those it kept."""
    extracted = _letters(body.text_content())

    def is_kept(element: HtmlElement) -> bool:
        return _letters(element.text_content())[:_OPENING] in extracted

    def is_furniture(element: HtmlElement) -> bool:
        inside = takewhile(lambda each: each is not area, (element, *element.iterancestors()))
        return any(each.tag in _FURNITURE or is_box(each) for each in inside)

    marked = area.xpath(f".//*[@{KEEP}] | .//li[starts-with(., '☒') or starts-with(., '☐')]")
    if any(not is_kept(element) and not is_furniture(element) for element in marked):
        return True
    prose = [p for p in area.iter("p") if len(p.text_content()) > _OPENING]
    settings = {_setting(p) for p in prose if is_kept(p)}
    lost = (p for p in prose if not is_kept(p) and _setting(p) in settings)
    parents = {p.getparent() for p in prose if is_kept(p)}
    return any(
        p.getparent() not in parents and linked_share(p) < _LINKED_COLUMN and not is_furniture(p)
        for p in lost
    )


def _setting(paragraph: HtmlElement) -> tuple[str, ...]:
    """The tags and first classes of a paragraph and of what holds it."""
    holders = (paragraph, *islice(paragraph.iterancestors(), 2))
    return tuple(f"{each.tag}.{''.join(each.get('class', '').split()[:1])}" for each in holders)


def _lost_structure(area: HtmlElement, body: HtmlElement) -> bool:
    extracted = _letters(body.text_content())
    tables = [table for table in area.xpath(".//table[.//th]") if is_data_table(table)]
    return len(tables) > len(body.findall(".//table")) or any(
        _letters(element.text_content())[:_OPENING] not in extracted
        for element in area.xpath(_STEPS_AND_WARNINGS)
    )


def _drop_side_columns(body: HtmlElement, headline: HtmlElement) -> None:
    """Drop what was taken from a column of links beside the article."""
    parents = headline.iterancestors()
    article = next((area for area in parents if _share_inside(body, area) >= _MOST_OF_IT), None)
    if article is None:
        return
    inside = _letters(article.text_content())
    columns = article.xpath("ancestor-or-self::*/following-sibling::*")
    beside = _letters(
        "".join(c.text_content() for c in columns if linked_share(c) > _LINKED_COLUMN)
    )
    for block in list(body):
        opening = _letters(block.text_content())[:_OPENING]
        if opening not in inside and opening in beside:
            block.drop_tree()


def _restore_standfirst(body: HtmlElement, headline: HtmlElement) -> None:
    """The summary under a headline often lies outside the article's body, and is its gist."""
    descriptions = headline.xpath(
        "//meta[@name='description' or @property='og:description']/@content"
    )
    openings = {
        _letters(text)[:_OPENING] for text in descriptions if len(_letters(text)) >= _OPENING
    }
    extracted = _letters(body.text_content())
    if any(opening in extracted for opening in openings):
        return
    for element in reversed(headline.xpath("following::*[position() <= 60]")):
        text = visible_text(element)
        if len(text) < 1000 and _letters(text)[:_OPENING] in openings:
            standfirst = lxml.html.Element("p")
            standfirst.text = text
            first = body.find("h1")
            body.insert(0 if first is None else body.index(first) + 1, standfirst)
            return


def _share_inside(body: HtmlElement, area: HtmlElement) -> float:
    """How much of the extracted text comes from this part of the page."""
    inside = _letters(area.text_content())
    pieces = [_letters(text) for text in body.itertext()]
    found = sum(len(piece) for piece in pieces if piece[:_OPENING] in inside)
    return found / max(sum(map(len, pieces)), 1)


@lru_cache(maxsize=512)
def _letters(text: str) -> str:
    plain = text.encode(errors="replace").translate(None, _ASCII_SIGNS).decode()  # far quicker
    return plain if plain.isalnum() else _NO_LETTER.sub("", plain)


def _as_html(source: lxml.etree._Element) -> HtmlElement:
    """Trafilatura's own vocabulary of tags, in HTML's."""
    element = lxml.html.Element(_html_tag(source))
    element.text, element.tail = source.text, source.tail
    element.extend([_as_html(child) for child in source])
    return element


def _html_tag(element: lxml.etree._Element) -> str:
    tag, style = str(element.tag), element.get("rend", "")
    if tag == "head":
        return style if re.fullmatch("h[1-6]", style) else "h3"
    if tag == "list":
        return "ol" if style == "ol" else "ul"
    if tag == "cell" and element.get("role") == "head":
        return "th"
    if tag == "code":
        has_lines = element.find("lb") is not None or "\n" in "".join(element.itertext()).strip()
        return "pre" if has_lines or element.getparent().tag == "body" else "code"
    return "pre" if style == "pre" else _HTML_TAGS.get(tag, tag)
