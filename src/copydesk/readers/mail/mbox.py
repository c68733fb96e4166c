"""A mailbox: messages one after another, each under a line that begins with "From "."""

import re
from pathlib import PurePosixPath

from copydesk.errors import DocumentError
from copydesk.readers.formats import MAILBOX_SEPARATOR, mail_bytes
from copydesk.readers.mail.eml import EmlReader
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
# Thunderbird keeps a deleted message, with this flag, until the folder is compacted.
_DELETED = re.compile(rb"^X-Mozilla-Status: [0-9a-f]{3}[89a-f]\s", re.IGNORECASE | re.MULTILINE)


class MailboxReader:
    name = "mailbox"
    formats = frozenset({"mbox"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        parts = MAILBOX_SEPARATOR.split(mail_bytes(payload.data))
        messages = [_QUOTED_FROM.sub(rb"\1", part) for part in parts if part.strip()]
        if len(messages) > settings.max_pages:
            limit = f"readers.max_pages is {settings.max_pages:,}"
            raise DocumentError("too_large", f"It has {len(messages):,} messages, and {limit}.")
        segments: list[Segment] = []
        warnings = []
        for number, message in enumerate(messages, 1):
            if _DELETED.search(message[:500]):
                warnings.append(f"Message {number} is marked as deleted, and was left out.")
                continue
            try:
                read = EmlReader().read(Payload(message, payload.name), "eml", settings)
            except DocumentError as error:
                warnings.append(f"Message {number} was not read: {error}")
                continue
            for segment in read.segments:
                locator = f"message {number}, {segment.locator}".removesuffix(", message")
                segments.append(Segment(locator=locator, text=segment.text))
            warnings += [f"In message {number}: {warning}" for warning in read.warnings]
        title = PurePosixPath(payload.name).stem
        return Document(title=title, segments=segments, warnings=warnings)
