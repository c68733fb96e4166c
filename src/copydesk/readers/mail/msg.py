"""Messages saved from Outlook. The layout is Microsoft's [MS-OXMSG]."""

import datetime
import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

import olefile

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode
from copydesk.readers.cascade import Cascade
from copydesk.readers.mail.compressed_rtf import decompress_rtf
from copydesk.readers.mail.letter import Body, Letter, better_body, html_body
from copydesk.readers.mail.wrapped_html import wrapped_html
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_SUBJECT, _BODY, _RTF, _HTML = 0x0037, 0x1000, 0x1009, 0x1013
_SENDER, _SENDER_ADDRESS, _SENDER_SMTP, _TO, _CC = 0x0C1A, 0x0C1F, 0x5D01, 0x0E04, 0x0E03
_SENT, _DELIVERED, _CODE_PAGE, _INTERNET_CODE_PAGE = 0x0039, 0x0E06, 0x3FFD, 0x3FDE
_CONTENT, _SHORT_NAME, _LONG_NAME, _DISPLAY_NAME, _HIDDEN = 0x3701, 0x3704, 0x3707, 0x3001, 0x7FFE
# Signs that the formatted version takes back words that the plain one gives like any others.
_WITHDRAWS = re.compile(rb"\\(?:strike|v)\b|line-through|<(?:s|del|strike)>|display: ?none")
_ATTACHED_MESSAGE = "__substg1.0_3701000D"


class MsgReader:
    name = "outlook"
    formats = frozenset({"msg"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        with olefile.OleFileIO(io.BytesIO(payload.data)) as container:
            return _letter(_Storage(container, (), 32), settings).document(settings)


@dataclass(frozen=True)
class _Storage:
    """The properties of a message or of an attachment."""

    container: olefile.OleFileIO
    path: tuple[str, ...]
    header_size: int  # of its table of numbers

    def binary(self, tag: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{tag:04X}{kind}")

    def text(self, tag: int) -> str:
        wide = self.binary(tag, "001F").decode("utf-16-le", "replace")
        narrow = self.binary(tag, "001E").rstrip(b"\0")
        return (wide or decode(narrow, f"cp{self.number(_CODE_PAGE) & 0xFFFF}")).rstrip("\0")

    def number(self, tag: int) -> int:
        table = self._stream("__properties_version1.0")[self.header_size :]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        return next((value for _, row_tag, _, value in rows if row_tag == tag), 0)

    def attachments(self) -> Iterator["_Storage"]:
        for path in self.container.listdir(streams=False, storages=True):
            if tuple(path[:-1]) == self.path and path[-1].startswith("__attach_version1.0"):
                yield _Storage(self.container, tuple(path), 8)

    def attached_message(self) -> "_Storage":
        return _Storage(self.container, (*self.path, _ATTACHED_MESSAGE), 24)

    def _stream(self, name: str) -> bytes:
        path = [*self.path, name]
        return bytes(self.container.openstream(path).read()) if self.container.exists(path) else b""


def _letter(message: _Storage, settings: ReaderSettings) -> Letter:
    letter = Letter(
        subject=message.text(_SUBJECT),
        people={"From": _sender(message), "To": message.text(_TO), "Cc": message.text(_CC)},
        date=_date(message.number(_SENT) or message.number(_DELIVERED)),
    )
    try:
        letter.bodies.append(_body(message, settings))
    except DocumentError as error:
        if error.kind != "empty":
            letter.warnings.append(f"The message's own text was not read: {error}")
    for attachment in message.attachments():
        _attach(attachment, letter, settings)
    return letter


def _sender(message: _Storage) -> str:
    name = message.text(_SENDER)
    address = message.text(_SENDER_SMTP) or message.text(_SENDER_ADDRESS)
    if "@" not in address or address == name:  # Exchange's own addresses mean nothing outside it
        return name
    return f"{name} <{address}>" if name else address


def _body(message: _Storage, settings: ReaderSettings) -> Body:
    code_page = f"cp{message.number(_INTERNET_CODE_PAGE) & 0xFFFF}"
    html = message.text(_HTML) or decode(message.binary(_HTML), code_page)
    body = better_body(Body(message.text(_BODY)), html_body(html) if html else Body(""))
    if not message.binary(_RTF) or (html and body.markdown.strip()):
        return body
    try:
        rich_text = decompress_rtf(message.binary(_RTF))
    except DocumentError:
        if body.markdown.strip():
            return body  # the plain version says the same
        raise
    if body.markdown.strip() and not _WITHDRAWS.search(rich_text):
        return body
    if b"\\fromhtml" in rich_text[:500]:
        return better_body(body, html_body(wrapped_html(rich_text)))
    return Body(Cascade(Payload(rich_text, "message.rtf"), settings).read().markdown)


def _attach(attachment: _Storage, letter: Letter, settings: ReaderSettings) -> None:
    names = map(attachment.text, (_LONG_NAME, _SHORT_NAME, _DISPLAY_NAME))
    name = next(filter(None, names), "unnamed")
    if attachment.number(_HIDDEN) & 0xFF:
        letter.warnings.append(f"The picture {name} inside the message was not read.")
    elif content := attachment.binary(_CONTENT):
        letter.attachments.append(Payload(content, name))
    elif (inner := _letter(attachment.attached_message(), settings).document(settings)).segments:
        letter.attachments.append(Payload(inner.markdown.encode(), name, "text/markdown"))
        letter.warnings += inner.warnings
    else:
        letter.warnings.append(f"The attachment {name} was not read: it is a link or an object.")


def _date(ticks: int) -> datetime.date | None:
    """Windows counts tenths of microseconds from 1601, and writes the year 4501 for no date."""
    days = ticks // (86_400 * 10**7)
    return datetime.date(1601, 1, 1) + datetime.timedelta(days) if 0 < days < 220_000 else None
