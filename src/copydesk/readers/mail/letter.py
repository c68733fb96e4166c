"""A mail message as a document, whichever format it was saved in."""

import datetime
import re
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from copydesk.errors import DocumentError
from copydesk.readers.cascade import Cascade
from copydesk.readers.unseen import with_unseen
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_DEEPEST = 5
_LOST_IN_PLAIN = re.compile(r"\n\| --- \||~~|[☐☒]|\d[⁰¹²³⁴-⁹⁻^]")
_depth = ContextVar("depth of attached messages", default=0)


@dataclass
class Letter:
    subject: str
    people: dict[str, str]  # "From", "To" and "Cc"
    date: datetime.date | None
    bodies: list["Body"] = field(default_factory=list)
    attachments: list[Payload] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def document(self, settings: ReaderSettings) -> Document:
        """The message, then each attachment; one that cannot be read is named in a warning."""
        texts = [body.markdown for body in self.bodies if body.markdown.strip()]
        segments = [Segment(locator="message", text=text) for text in texts]
        warnings = list(self.warnings)
        for attachment in self.attachments:
            try:
                read = _read_attached(attachment, settings)
            except DocumentError as error:
                warnings.append(f"The attachment {attachment.name} was not read: {error}")
                continue
            place = f"attachment {attachment.name}"
            segments.append(Segment(locator=place, text=f"## Attachment: {attachment.name}"))
            segments += [
                Segment(locator=f"{place}, {s.locator}", text=s.text) for s in read.segments
            ]
            warnings += [f"In the {place}: {warning}" for warning in read.warnings]
        if segments or self.subject:
            segments.insert(0, Segment(locator="headers", text=self._heading()))
        document = Document(
            title=self.subject, segments=segments, date=self.date, warnings=warnings
        )
        return with_unseen(document, [body.unseen for body in self.bodies])

    def _heading(self) -> str:
        fields = {**self.people, "Date": str(self.date or "")}
        lines = [f"- {name}: {' '.join(value.split())}" for name, value in fields.items() if value]
        subject = " ".join(self.subject.split())
        return "\n".join([f"# {subject}\n" if subject else "", *lines])


class Body(NamedTuple):
    markdown: str
    unseen: str = ""  # the text that its HTML hides


def html_body(html: str) -> Body:
    from copydesk.readers.html.page import parse_html
    from copydesk.readers.html.rendering import prepare, render

    root = parse_html(html)
    unseen = "".join(prepare(root))
    return Body(render(root), unseen)


def better_body(plain: Body, rich: Body) -> Body:
    """The plain version, unless it only points to the HTML one or lacks what that one shows.

    It has no tables, and gives struck-out, hidden and raised text like any other.
    """
    says_more = _LOST_IN_PLAIN.search(rich.markdown) or any(map(str.isalnum, rich.unseen))
    is_longer = len(plain.markdown.split()) < 0.6 * len(rich.markdown.split())
    return rich if says_more or is_longer else plain


def _read_attached(attachment: Payload, settings: ReaderSettings) -> Document:
    if _depth.get() >= _DEEPEST:
        raise DocumentError("too_large", f"It lies more than {_DEEPEST} messages deep.")
    token = _depth.set(_depth.get() + 1)
    try:
        return Cascade(attachment, settings).read()
    finally:
        _depth.reset(token)
