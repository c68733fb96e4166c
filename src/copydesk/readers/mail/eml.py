"""Mail as EML, and web pages saved in the same wrapping (MHT)."""

import datetime
import email
import email.header
import email.utils
import mimetypes
import quopri
import re
from email.errors import HeaderParseError
from email.message import Message
from typing import cast

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode
from copydesk.readers.cascade import Cascade
from copydesk.readers.dates import parse_date
from copydesk.readers.formats import mail_bytes
from copydesk.readers.mail.letter import Body, Letter, better_body, html_body
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_ENCODING = "Content-Transfer-Encoding"
_PADDED_BREAK = re.compile(rb"=[ \t]+(?=\r?\n|$)")  # a server may add spaces to a line
_LINK = re.compile(rb"""<link\s[^<>]*?href=["']?([^\s"'<>]+)[^<>]*>""", re.IGNORECASE)
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature")


class EmlReader:
    name = "email"
    formats = frozenset({"eml", "mht"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        message = email.message_from_bytes(mail_bytes(payload.data).lstrip())
        if page := _saved_page(message, payload.name, file_format):
            return Cascade(page, settings).read()
        letter = Letter(
            subject=_header(message, "Subject"),
            people={name: _header(message, name) for name in ("From", "To", "Cc")},
            date=_date(_header(message, "Date")),
        )
        letter.bodies = _bodies(message, letter)
        if any("CloseBoundaryNotFound" in repr(part.defects) for part in message.walk()):
            letter.warnings.append("The message is cut short, so its end may be missing.")
        return letter.document(settings)


def _saved_page(message: Message, name: str, file_format: str) -> Payload | None:
    """Browsers save pages this way, and Confluence its exports "to Word"."""
    is_related = message.get_content_type() == "multipart/related"
    if file_format != "mht" and not (is_related and "From" not in message):
        return None
    pages = (part for part in message.walk() if part.get_content_type() == "text/html")
    page = next(pages, None)
    if page is None:
        return None
    html = _with_sheets(_content(page), message)
    return Payload(html, name.rpartition(".")[0] + ".html", str(page["Content-Type"]))


def _with_sheets(html: bytes, message: Message) -> bytes:
    """A browser saves each style sheet as a part of its own, even those that the page held."""
    sheets = {
        str(part[name]).strip().replace("<", "cid:").rstrip(">").encode(errors="replace"): part
        for part in message.walk()
        for name in ("Content-Location", "Content-ID")
        if part.get_content_type() == "text/css" and name in part
    }

    def inlined(link: re.Match[bytes]) -> bytes:
        sheet = sheets.get(link[1].replace(b"&amp;", b"&"))
        if sheet is None:
            return link[0]
        return (
            b"<style" + link[0][len("<link") :].rstrip(b"/>") + b">" + _content(sheet) + b"</style>"
        )

    return _LINK.sub(inlined, html)


def _bodies(part: Message, letter: Letter) -> list[Body]:
    """The text that a mail program would show. Attachments are added to the letter."""
    kind = part.get_content_type()
    if kind == "multipart/encrypted" or part.get_param("smime-type") == "enveloped-data":
        raise DocumentError("encrypted", "The message is encrypted. Save a decrypted copy.")
    if part.is_multipart() and kind != "message/rfc822":
        children = cast(list[Message], part.get_payload())
        versions = [_joined(_bodies(child, letter)) for child in children]
        shown = [version for version in versions if version.markdown or version.unseen]
        is_choice = kind == "multipart/alternative" and shown
        return [better_body(shown[0], shown[-1])] if is_choice else shown
    is_attached = part.get_content_disposition() == "attachment" or part.get_filename()
    if not is_attached and (kind in ("text/plain", "text/html") or kind.startswith("multipart/")):
        text = decode(_content(part), part.get_content_charset())
        return [html_body(text) if kind == "text/html" else Body(_unflowed(text, part))]
    name = _decoded(part.get_filename() or "") or "unnamed" + (
        mimetypes.guess_extension(kind) or ""
    )
    if (
        kind.startswith("image/")
        and "Content-ID" in part
        and part.get_content_disposition() != "attachment"
    ):
        letter.warnings.append(f"The picture {name} inside the message was not read.")
    elif kind.replace("/x-", "/") not in _SIGNATURES:
        letter.attachments.append(Payload(_content(part), name, str(part.get("Content-Type", ""))))
    return []


def _joined(bodies: list[Body]) -> Body:
    return Body("\n\n".join(b.markdown for b in bodies), " ".join(b.unseen for b in bodies).strip())


def _content(part: Message) -> bytes:
    if part.is_multipart():
        return cast(list[Message], part.get_payload())[0].as_bytes()
    encoding = re.search(r"[\w-]+", str(part.get(_ENCODING, "")).lower())
    if encoding:  # the library knows the name only without a space or a comment beside it
        part.replace_header(_ENCODING, encoding[0])
    if encoding and encoding[0] == "quoted-printable":
        part.replace_header(_ENCODING, "binary")
        quoted = cast(bytes, part.get_payload(decode=True))
        part.replace_header(_ENCODING, encoding[0])
        return quopri.decodestring(_PADDED_BREAK.sub(b"=", quoted))
    return cast(bytes, part.get_payload(decode=True) or b"")


def _unflowed(text: str, part: Message) -> str:
    """In flowed text, a space at the end of a line means that the paragraph goes on."""
    if str(part.get_param("format")).lower() != "flowed":
        return text
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    return re.sub(r"(?<!\n--) \n(?=[^\n>])", joint, text)


def _header(message: Message, name: str) -> str:
    values = (value for key, value in message.raw_items() if key.lower() == name.lower())
    charset = next(filter(None, message.get_charsets()), None)  # a few words are hard to guess by
    return ", ".join(_decoded(value, charset) for value in values)


def _decoded(value: str, charset: str | None = None) -> str:
    """A header's text, whether in encoded words or, against the standard, in raw bytes."""
    text = " ".join(decode(value.encode(errors="surrogateescape"), charset).split())

    def decode_words(found: re.Match[str]) -> str:
        try:
            pieces = email.header.decode_header(found[0])
        except HeaderParseError:
            return found[0]
        return "".join(decode(p, code) if isinstance(p, bytes) else p for p, code in pieces)

    return re.sub(r"(=\?[^?\s]+\?[bq]\?[^?]*\?=(?: (?==\?))?)+", decode_words, text, flags=re.I)


def _date(header: str) -> datetime.date | None:
    try:
        return email.utils.parsedate_to_datetime(header).date()
    except ValueError:
        return parse_date(header)
