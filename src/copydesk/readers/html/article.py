"""A web page without its menus, banners and comments."""

import copy
import re

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from copydesk.errors import DocumentError
from copydesk.readers.formats import charset
from copydesk.readers.headings import split_at_headings
from copydesk.readers.html.grid import is_data_table
from copydesk.readers.html.page import decode_html, page_date, page_title, parse_html
from copydesk.readers.html.rendering import spell_out_notation, to_markdown
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_SITE_TAGS = "//nav | //aside | //footer | //form | //iframe | //*[@role='navigation']"
_SITE_NAMES = re.compile(
    r"nav|menu|sidebar|footer|banner|cookie|consent|breadcrumb|comment|related|share|social"
    r"|newsletter|promo|advert|widget|\bads?\b",
    re.IGNORECASE,
)
_MOST_LINKED_SHARE = 0.1
_KEPT = "copydesk-kept-{}."
_KEPT_MARK = re.compile(r"copydesk-kept-(\d+)\.")
_HTML_TAGS = {"item": "li", "quote": "blockquote", "lb": "br", "row": "tr", "cell": "td"}


class ArticleReader:
    name = "trafilatura"
    formats = frozenset({"html"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        root = parse_html(decode_html(payload.data, charset(payload)))
        title, date = page_title(root), page_date(root)
        # A report saved as HTML has no boilerplate, so all that an extractor took would be a loss.
        markdown = _main_text(root, title) if _is_part_of_a_site(root) else to_markdown(root)
        return Document(title=title, segments=split_at_headings(markdown), date=date)


def _is_part_of_a_site(root: HtmlElement) -> bool:
    if root.xpath(f"{_SITE_TAGS} | //script[@src] | //noscript"):
        return True
    if _SITE_NAMES.search(" ".join(root.xpath("//body//*/@class | //div/@id | //ul/@id"))):
        return True
    linked = _length(root, "//a[@href][not(starts-with(@href, '#'))]//text()")
    return linked > _MOST_LINKED_SHARE * _length(root, "//body//text()[not(parent::script)]")


def _length(root: HtmlElement, texts: str) -> int:
    return sum(len(text.strip()) for text in root.xpath(texts))


def _main_text(root: HtmlElement, title: str) -> str:
    from trafilatura import bare_extraction

    has_headline = any(" ".join(h1.text_content().split()) == title for h1 in root.iter("h1"))
    spell_out_notation(root)
    _drop_site_furniture(root)
    kept = _mark_structures(root)
    extracted = bare_extraction(root, include_comments=False, include_formatting=True)
    if extracted is None or isinstance(extracted, dict):
        raise DocumentError("empty", "The page has no main text.")
    body = _as_html(extracted.body)
    _restore_structures(body, kept)
    markdown = _KEPT_MARK.sub("", to_markdown(body))
    lacks_headline = markdown and title and has_headline and title not in markdown[:1000]
    return f"# {title}\n\n{markdown}" if lacks_headline else markdown


def _drop_site_furniture(root: HtmlElement) -> None:
    """On a short page trafilatura falls back to all the text, so it must not find these."""
    whole = len(root.text_content())
    outside = "not(ancestor::article or ancestor::main or .//article or .//main or .//h1)"
    furniture = f"(//nav | //footer | //aside | //*[@role='navigation'])[{outside}]"
    for element in root.xpath(furniture):
        has_swallowed_the_page = element.find(".//p") is not None and (
            len(element.text_content()) > max(whole * 0.8, 1000)
        )
        if not has_swallowed_the_page:
            element.drop_tree()


def _mark_structures(root: HtmlElement) -> list[HtmlElement]:
    """Copies of the data tables, whose spans trafilatura flattens. A mark finds each again."""
    kept: list[HtmlElement] = []
    for table in root.xpath("//table[not(.//table)]"):
        cells = [cell for cell in table.iter("td", "th") if cell.text_content().strip()]
        if cells and is_data_table(table):
            kept.append(copy.deepcopy(table))
            cells[0].text = _KEPT.format(len(kept) - 1) + (cells[0].text or "")
    return kept


def _restore_structures(body: HtmlElement, kept: list[HtmlElement]) -> None:
    for table in body.xpath(".//table[not(.//table)]"):
        marks = _KEPT_MARK.findall(table.text_content())
        if len(marks) == 1:
            original = kept[int(marks[0])]
            original.tail = table.tail
            table.getparent().replace(table, original)


def _as_html(extracted: lxml.etree._Element) -> HtmlElement:
    """Trafilatura's own vocabulary of tags, in HTML's."""

    def convert(source: lxml.etree._Element) -> HtmlElement:
        element = lxml.html.Element(_html_tag(source))
        element.text, element.tail = source.text, source.tail
        element.extend([convert(child) for child in source])
        return element

    return convert(extracted)


def _html_tag(element: lxml.etree._Element) -> str:
    tag, style = str(element.tag), element.get("rend", "")
    if tag == "head":
        return style if re.fullmatch("h[1-6]", style) else "h3"
    if tag == "list":
        return "ol" if style == "ol" else "ul"
    if tag == "cell" and element.get("role") == "head":
        return "th"
    if tag == "code":
        is_block = (
            element.getparent().tag in ("body", "div", "quote") or element.find("lb") is not None
        )
        return "pre" if is_block or "\n" in "".join(element.itertext()).strip() else "code"
    if tag == "quote" and style == "pre":
        return "pre"
    return _HTML_TAGS.get(tag, tag)
