"""A web page without its menus, banners and comments."""

import lxml.etree
from lxml.html import HtmlElement

from copydesk.readers.formats import charset
from copydesk.readers.headings import split_at_headings
from copydesk.readers.html.content import mark_content
from copydesk.readers.html.furniture import drop_boxes, drop_landmarks, drop_menus
from copydesk.readers.html.page import decode_html, linked_share, page_date, page_title, parse_html
from copydesk.readers.html.rendering import prepare, render
from copydesk.readers.html.stand_ins import refuse_stand_in
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_FEW_LINKS, _FEW_SCRIPTS = 30, 3
_FEW_LINKED = 0.03


class ArticleReader:
    name = "trafilatura"
    formats = frozenset({"html"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        root = parse_html(decode_html(payload.data, charset(payload)))
        refuse_stand_in(root)
        date = page_date(root)
        scripts = [script.get("src") for script in root.iter("script")]
        prepare(root)
        lxml.etree.strip_elements(root, "style", with_tail=False)
        for script in root.xpath("//script[not(@type='application/ld+json')]"):
            script.drop_tree()
        mark_content(root)
        title = page_title(root)
        if sum(map(bool, scripts)) <= _FEW_SCRIPTS and _has_few_links(root):
            markdown, warnings = _plain_page(root, has_scripts=bool(scripts)), list[str]()
        else:
            markdown, warnings = _busy_page(root, title)
        segments = split_at_headings(markdown)
        return Document(title=title, segments=segments, date=date, warnings=warnings)


def _has_few_links(root: HtmlElement) -> bool:
    """True of a report or a small site's page, from which an extractor would take too much."""
    links = root.xpath("//a[@href][not(starts-with(@href, '#'))]")
    return len(links) <= _FEW_LINKS or linked_share(root) <= _FEW_LINKED


def _plain_page(root: HtmlElement, has_scripts: bool) -> str:
    if has_scripts or root.xpath("//a[@href] | //nav | //form"):  # else it is no site's page at all
        drop_landmarks(root)
        drop_menus(root)
        drop_boxes(root)
    return render(root)


def _busy_page(root: HtmlElement, title: str) -> tuple[str, list[str]]:
    from copydesk.readers.html.main_text import main_text, omitted_prose

    markdown = main_text(root, title)
    areas = root.xpath("(//main | //@role[.='main']/.. | //article[.//h1])[1]")
    if omitted_prose(root, markdown) > max(len(markdown), 1000):
        share = "Most"
    elif any(omitted_prose(area, markdown) > len(markdown) / 10 for area in areas):
        share = "Some"
    else:
        return markdown, []
    return markdown, [
        f"{share} of the page's paragraphs were left out as boilerplate. "
        'To keep them, put "whole-page" in readers.prefer.'
    ]
