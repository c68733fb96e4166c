"""What every reader's result goes through: clean text, a title and a date."""

import datetime
import re
import unicodedata

from copydesk.errors import DocumentError
from copydesk.prose.withdrawn import standing_text
from copydesk.prose.words import shorten
from copydesk.readers.dates import labelled_date, own_date
from copydesk.readers.headings import START
from copydesk.readers.titles import chosen_title
from copydesk.records.document import Document, Segment

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_FIXED_SPACE = re.compile("[\xa0\u2007\u202f]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffe\uffff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_TITLE_WITHIN = 3000
_LONGEST_NOTICE = 1000
_NOTICES = ("txt", "md", "csv", "tsv", "pdf")  # the formats in which one may stand for a document
# Here title and date are the author's own word, where other formats hold what a program filled in.
_STATED = ("md", "eml", "msg")


def finish(document: Document, name: str, file_format: str) -> Document:
    """Raises `DocumentError` where there is no text."""
    cleaned = (
        Segment(locator=shorten(clean(segment.locator), 160) or START, text=_trimmed(segment.text))
        for segment in document.segments
    )
    segments = [segment for segment in cleaned if segment.text]
    if not any(re.search(r"[^\W_]", segment.text) for segment in segments):
        raise DocumentError("empty", " ".join(["The file holds no text.", *document.warnings]))
    if len(segments) == 1 and len(segments[0].text) < _LONGEST_NOTICE and file_format in _NOTICES:
        from copydesk.readers.html.stand_ins import refuse_notice

        refuse_notice(segments[0].text)
    opening = (standing_text(segment.text[: 2 * _TITLE_WITHIN]) for segment in segments[:20])
    top = "\n\n".join(filter(None, opening))[:_TITLE_WITHIN]
    is_stated = file_format in _STATED
    given = standing_text(clean(document.title)).strip()
    return Document(
        title=shorten(chosen_title(given, top, clean(name), is_authors=is_stated), 200),
        segments=segments,
        date=_date(document.date, top, file_format),
        warnings=list(dict.fromkeys(" ".join(clean(text).split()) for text in document.warnings)),
        fields={
            clean(key): clean(value) if isinstance(value, str) else [*map(clean, value)]
            for key, value in document.fields.items()
        },
    )


def _date(given: datetime.date | None, top: str, file_format: str) -> datetime.date | None:
    if file_format == "mbox":
        return None  # each message has its own
    if given and file_format in _STATED:
        return given
    if given and file_format == "html":
        return labelled_date(top) or given  # a date alone on a line may be a menu's or a teaser's
    return own_date(top, saved=given)


def clean(text: str) -> str:
    """NFC, with plain spaces and line ends, and no control characters or lone surrogates."""
    if text.replace("\n", "").isprintable():  # which none of those characters is
        return unicodedata.normalize("NFC", text)
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _FIXED_SPACE.sub(" ", _LINE_END.sub("\n", _COLOUR_CODE.sub("", text)))
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def _trimmed(text: str) -> str:
    return "\n".join(line.rstrip() for line in clean(text).split("\n")).strip("\n")
