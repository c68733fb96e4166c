"""A parsed HTML page, with its title and date."""

import copy
import datetime
import re

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode
from copydesk.readers.dates import parse_date

_DECLARED_CHARSET = re.compile(
    rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.IGNORECASE
)
# libxml2 drops what follows an early closing tag, and lets in characters that lxml then refuses.
# Each pattern begins with one character, which makes it far quicker to look for.
_TROUBLES = (
    re.compile(r"<(?i:\?xml[^<>]*|/(?:body|html)\s*)>"),
    re.compile(r"&#(?i:x0*(?:1?[0-8bcef]|1[9ad])|0*(?:[0-8]|1[124-9]|2\d|3[01]));"),
    re.compile("\ufffe"),
    re.compile("\uffff"),
)
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_CONTROLS_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_DTD = re.compile(r"<!doctype[^<>\[]*\[[^\]]{0,9999}\]\s*>", re.IGNORECASE)  # it would show as text
_FONT = re.compile(
    r"</?font\b[^<>]*>", re.IGNORECASE
)  # left open, it nests past the parser's limit
_CLOSED_FONT = re.compile(
    r"<font(\s[^<>]*(?:color|style)[^<>]*)>((?:[^<]|<(?!/?(?:font|t[dr]|li)\b))*+)</font>",
    re.IGNORECASE,
)
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b([^<>]*)/>", re.IGNORECASE)
_TITLE_PARTS = re.compile(r"\s+(?:[|·•»–—-]|::)\s+")
_DATE_FIELDS = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date", "date", "pubdate"),
    *("publish-date", "publish_date", "article:modified_time", "datemodified"),
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')


def decode_html(data: bytes, charset: str | None = None) -> str:
    """`charset` is the Content-Type header's, which beats the page's own unless it is UTF-8."""
    declared = _DECLARED_CHARSET.search(data[:65536])
    # Servers claim these two by default, whatever they serve; `decode` knows UTF-8 on sight.
    if declared and charset in (None, "utf-8", "iso-8859-1"):
        charset = declared[1].decode()
    return decode(data, charset)


def parse_html(text: str) -> HtmlElement:
    """The page's root. No entity that the page defines is expanded, and nothing is fetched."""
    text = _DTD.sub("", text[:20_000]) + text[20_000:]
    text = _FONT.sub("", _CLOSED_FONT.sub(r"<span\1>\2</span>", text))
    for trouble in _TROUBLES:
        text = trouble.sub(" ", text)
    data = _SELF_CLOSED.sub(r"<\1\2></\1>", text).encode(errors="replace")
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # lxml.html would choose a class for each element that is touched, in Python.
    parser.set_element_class_lookup(lxml.etree.ElementDefaultClassLookup(element=HtmlElement))
    root = lxml.etree.fromstring(data.translate(_CONTROLS_AS_SPACES).strip() or b"<html>", parser)
    if any("Excessive depth" in entry.message for entry in parser.error_log):
        raise DocumentError("corrupt", "The page's tags are nested too deeply to read it whole.")
    if root is None:
        return lxml.html.Element("html")
    for notice in root.xpath("//noscript[string-length(normalize-space(.)) < 300]"):
        notice.drop_tree()  # "Please enable JavaScript" is not the document
    return root


def page_title(root: HtmlElement) -> str:
    """The headline, without the site's name that the title tag often adds to it."""
    in_tag = " ".join(root.xpath("string(//title[not(ancestor::svg)])").split())
    stated = _meta(root).get("og:title") or in_tag
    site = _meta(root).get("og:site_name", "").casefold()
    parts = _TITLE_PARTS.split(stated)
    headlines = [visible_text(h1).rstrip("¶# ") for h1 in root.iter("h1")]
    for headline in sorted(headlines, key=len, reverse=True):
        is_most_of_it = headline in stated and len(headline) * 2 >= len(stated)
        if headline and headline.casefold() != site and (headline == parts[0] or is_most_of_it):
            return headline
    if len(parts) > 1 and parts[-1].casefold() == site:
        return stated[: -len(parts[-1])].rstrip(" |·•»–—-:")
    return stated


def page_date(root: HtmlElement) -> datetime.date | None:
    """The date that the page's markup states. None is guessed from its text or its footer."""
    meta = _meta(root)
    linked_data = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    stated = [
        *(meta[field] for field in _DATE_FIELDS[:2] if field in meta),
        *_LINKED_DATA_DATE.findall(linked_data),
        *(meta[field] for field in _DATE_FIELDS[2:] if field in meta),
    ]
    # Several articles on a page are teasers or comments, with the dates of other documents.
    times = root.xpath(
        "//time[@pubdate or @itemprop='datePublished' or contains(@class, 'published')"
        " or ancestor::header[ancestor::article or ancestor::main]][not(ancestor::aside)]"
    )
    is_listing = len(root.xpath("//article[.//time]")) > 1
    own = "ancestor::article[1][.//h1] or not(ancestor::article)"
    stated += [time.get("datetime", "") for time in times if not is_listing or time.xpath(own)]
    return next(filter(None, map(parse_date, stated)), None)


def visible_text(element: HtmlElement) -> str:
    """Its text on one line, without scripts and styles."""
    if next(element.iter("script", "style"), None) is not None:
        element = copy.deepcopy(element)
        lxml.etree.strip_elements(element, "script", "style", with_tail=False)
    text = lxml.etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return " ".join(text.split())


def linked_share(element: HtmlElement) -> float:
    """How much of its text leads to other pages."""
    links = element.xpath(".//a[@href][not(starts-with(@href, '#'))]")
    return sum(len(visible_text(link)) for link in links) / max(len(visible_text(element)), 1)


def _meta(root: HtmlElement) -> dict[str, str]:
    return {
        name.lower(): " ".join(tag.get("content", "").split())
        for tag in reversed(list(root.iter("meta")))
        if (name := tag.get("property") or tag.get("name") or tag.get("itemprop"))
    }
