"""The dates in a PDF's metadata, as far as they can be believed."""

import datetime
import re

_DATE = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
_EARLIEST_YEAR = 1990  # older than the format: a clock that was never set


def date_of(stamp: str) -> datetime.date | None:
    """The day of a stamp such as "D:20240131120000+01'00'"."""
    match = _DATE.match(stamp.strip())
    if not match or int(match[1]) < _EARLIEST_YEAR:
        return None
    try:
        return datetime.date(*map(int, match.groups()))
    except ValueError:
        return None
