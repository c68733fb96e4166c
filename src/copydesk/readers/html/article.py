"""A web page without its menus, banners and comments."""

import re

from lxml.html import HtmlElement

from copydesk.readers.formats import charset
from copydesk.readers.headings import split_at_headings
from copydesk.readers.html.page import decode_html, linked_share, page_date, page_title, parse_html
from copydesk.readers.html.rendering import to_markdown
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_SITE_TAGS = (
    "//nav | //aside | //footer | //form | //iframe | //noscript | //script[@src]"
    " | //*[@role='navigation']"
)
_SITE_NAMES = re.compile(
    r"nav|menu|sidebar|footer|banner|cookie|consent|breadcrumb|comment|related|share|social"
    r"|newsletter|promo|advert|widget|\bads?\b",
    re.IGNORECASE,
)
_MOST_LINKED_SHARE = 0.1


class ArticleReader:
    name = "trafilatura"
    formats = frozenset({"html"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        root = parse_html(decode_html(payload.data, charset(payload)))
        title, date = page_title(root), page_date(root)
        if _is_part_of_a_site(root):
            markdown, warnings = _without_boilerplate(root, title)
        else:
            # A report saved as HTML has no boilerplate: whatever was taken out would be a loss.
            markdown, warnings = to_markdown(root), []
        segments = split_at_headings(markdown)
        return Document(title=title, segments=segments, date=date, warnings=warnings)


def _without_boilerplate(root: HtmlElement, title: str) -> tuple[str, list[str]]:
    from copydesk.readers.html.main_text import main_text, omitted_prose

    markdown = main_text(root, title)
    if omitted_prose(root, markdown) <= max(len(markdown), 1000):
        return markdown, []
    return markdown, [
        "Most of the page's paragraphs were left out as boilerplate. "
        'To keep them, put "whole-page" in readers.prefer.'
    ]


def _is_part_of_a_site(root: HtmlElement) -> bool:
    names = " ".join(root.xpath("//body//*/@class | //div/@id | //ul/@id"))
    has_furniture = root.xpath(_SITE_TAGS) or _SITE_NAMES.search(names)
    return bool(has_furniture) or linked_share(root) > _MOST_LINKED_SHARE
