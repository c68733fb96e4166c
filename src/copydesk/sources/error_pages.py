"""What a site sends, with status 200, in place of a document."""

import re
from urllib.parse import urlsplit

import lxml.etree
import lxml.html

from copydesk.prose.decoding import decode
from copydesk.prose.words import estimate_tokens
from copydesk.readers.html.stand_ins import NEARLY_EMPTY, WAITING, own_text, stand_in
from copydesk.records.document import Payload

_LARGEST_OBSTACLE = 3_000_000  # bytes; anything larger is parsed only in a worker
_LOGIN_ADDRESS = re.compile(
    r"\b(log[_-]?[io]n|sign[_-]?in|sso|saml2?|oauth2?|authorize|servicelogin)\b", re.IGNORECASE
)
_FILE_ADDRESS = re.compile(r"\.(pdf|docx?|xlsx?|pptx?|epub|odt|rtf|csv)$", re.IGNORECASE)
_HTML = re.compile(rb"<(!doctype html|html|head|body|title|form|h1)\b", re.IGNORECASE)


def obstacle(payload: Payload, asked_url: str) -> str | None:
    """What the site sent in place of the document, or None where it sent the document."""
    page = _page(payload)
    if page is None:
        return _notice(payload)
    sent_to_login = _is_login_address(payload.url or "") and not _is_login_address(asked_url)
    if what := stand_in(page, is_at_login=sent_to_login):
        return what
    if not _FILE_ADDRESS.search(urlsplit(asked_url).path) or (text := own_text(page)) is None:
        return None
    return "a nearly empty web page" if estimate_tokens(text) < NEARLY_EMPTY else None


def _notice(payload: Payload) -> str | None:
    """Servers also say "Found. Redirecting to /login" in plain text."""
    text = payload.data.decode(errors="replace").strip() if len(payload.data) < 200 else ""
    is_notice = "\n" not in text and len(text.split()) < 8 and WAITING.match(text)
    return "a placeholder" if is_notice else None


def _page(payload: Payload) -> lxml.html.HtmlElement | None:
    if len(payload.data) > _LARGEST_OBSTACLE:
        return None
    head = payload.data[:2048].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not (head.startswith(b"<") and (_HTML.search(head) or "html" in (payload.media_type or ""))):
        return None
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
    return lxml.etree.fromstring(decode(payload.data).encode(errors="replace"), parser)


def _is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN_ADDRESS.search(f"{parts.hostname} {parts.path}"))
