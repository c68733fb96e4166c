"""A PDF's title and date, as far as its metadata can be believed."""

import datetime
import re

_NO_TITLE = re.compile(
    r"^microsoft (?:word|powerpoint|excel)\b|^\(?(?:untitled|unnamed|unknown|anonymous|unspecified)"
    r"|^(?:document|dokument|presentation|powerpoint presentation|slide|book|sheet|layout|title"
    r"|print|none|null|no title|ohne titel|sans titre|about:blank)[ \d]*$"
    r"|^scan(?:ned)?(?: document| image)?[\W\d_]*$"
    r"|\.(?:docx?|xlsx?|pptx?|pdf|od[tsp]|rtf|txt|tex|dvi|e?ps|indd|qx[dp]|html?|tiff?|jpe?g|png|fm)$"
    r"|^[a-z]:\\|^(?:/|\w+://)|^\S*(?:_|\d{4})\S*$|[\x00-\x1f\ufffd]",
    re.I,
)
_DATE = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
_EARLIEST_YEAR = 1990  # older than the format: a clock that was never set


def sensible_title(title: str) -> str:
    """The title, unless it is a file's name or a program's default."""
    title = " ".join(title.strip("\0").split())
    return title if sum(map(str.isalpha, title)) > 1 and not _NO_TITLE.search(title) else ""


def date_of(stamp: str) -> datetime.date | None:
    """The day of a stamp such as "D:20240131120000+01'00'"."""
    match = _DATE.match(stamp.strip())
    if not match or int(match[1]) < _EARLIEST_YEAR:
        return None
    try:
        return datetime.date(*map(int, match.groups()))
    except ValueError:
        return None
