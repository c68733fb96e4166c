"""HTML, MHTML, RTF or plain text that a report generator has put inside a DOCX file."""

import email
import re

from copydesk.prose.decoding import decode
from copydesk.readers.html.page import decode_html, parse_html
from copydesk.readers.html.rendering import to_markdown
from copydesk.readers.office.anydoc_blocks import converted
from copydesk.readers.office.blocks import Block, Paragraph
from copydesk.readers.office.inline import Run, markdown

_MHTML = re.compile(rb"^(?:MIME-Version|Content-Type):", re.IGNORECASE | re.MULTILINE)
_HTML = re.compile(r"<(?:html|body|p|div|table|span|h\d|[ou]l)\b", re.IGNORECASE)


def chunk_blocks(data: bytes) -> list[Block]:
    if data.startswith(b"{\\rtf"):
        return converted(data, "rtf")
    if _MHTML.search(data[:1000]):
        parts = email.message_from_bytes(data).walk()
        pages = [part for part in parts if part.get_content_type() == "text/html"]
        contents = [(page.get_payload(decode=True), page.get_content_charset()) for page in pages]
        return [_page(content, name) for content, name in contents if isinstance(content, bytes)]
    text = decode(data)
    return [_page(data, None) if _HTML.search(text) else Paragraph(markdown([Run(text)]))]


def _page(data: bytes, charset: str | None) -> Block:
    return Paragraph(to_markdown(parse_html(decode_html(data, charset))))
