"""A mail message as a document, whichever format it was saved in."""

import datetime
from contextvars import ContextVar
from dataclasses import dataclass, field

from copydesk.errors import DocumentError
from copydesk.readers.cascade import Cascade
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_DEEPEST = 5
_depth = ContextVar("depth of attached messages", default=0)


@dataclass
class Letter:
    subject: str
    people: dict[str, str]  # "From", "To" and "Cc"
    date: datetime.date | None
    bodies: list[str] = field(default_factory=list)  # as Markdown
    attachments: list[Payload] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def document(self, settings: ReaderSettings) -> Document:
        """The message, then each attachment; one that cannot be read is named in a warning."""
        segments = [Segment(locator="message", text=body) for body in self.bodies if body.strip()]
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
        return Document(title=self.subject, segments=segments, date=self.date, warnings=warnings)

    def _heading(self) -> str:
        fields = {**self.people, "Date": str(self.date or "")}
        lines = [f"- {name}: {' '.join(value.split())}" for name, value in fields.items() if value]
        subject = " ".join(self.subject.split())
        return "\n".join([f"# {subject}\n" if subject else "", *lines])


def html_body(html: str) -> str:
    from copydesk.readers.html.page import parse_html
    from copydesk.readers.html.rendering import to_markdown

    return to_markdown(parse_html(html))


def better_body(plain: str, rich: str) -> str:
    """The plain version, unless the HTML one has a table or the plain one only points to it."""
    return rich if "\n| --- |" in rich or len(plain.split()) < 0.6 * len(rich.split()) else plain


def _read_attached(attachment: Payload, settings: ReaderSettings) -> Document:
    if _depth.get() >= _DEEPEST:
        raise DocumentError("too_large", f"It lies more than {_DEEPEST} messages deep.")
    token = _depth.set(_depth.get() + 1)
    try:
        return Cascade(attachment, settings).read()
    finally:
        _depth.reset(token)
