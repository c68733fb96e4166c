"""The title and date in a file's metadata, where they can be believed."""

import datetime
import io
import re
from typing import NamedTuple

_STOCK_TITLE = re.compile(
    r"(?:untitled|title|titel|titre|(?:word )?do[ck]ument[oe]?|(?:work)?book|sheet|blank|normal"
    r"|default|template|no slide title|slide|folie|diapositiv[ae]|dia|snímek|slajd"
    r"|幻灯片|スライド|слайд|pr[eéä]sentation"
    r"|untitled (?:document|presentation|spreadsheet))?[\W\d_]*"
    r"|.*powerpoint.{0,14}|microsoft (?:word|excel) - .*|.*\.(?:do[ct]|xl[st]|p[po]t|rtf|od)\w?"
    r"|[\[<].*[\]>]",
    re.IGNORECASE,
)
# The dates in the blank files of python-docx, python-pptx, PowerPoint and Excel.
_STOCK_DATES = {"2013-12-23", "2013-01-27", "2006-08-16", "2006-09-16", "2015-06-05"}
_OLE_CODE_PAGE, _OLE_TITLE, _OLE_CREATED, _OLE_SAVED = 1, 2, 12, 13
_EARLIEST = datetime.date(1985, 1, 1)  # anything older is a clock that was never set


class Properties(NamedTuple):
    title: str = ""
    date: datetime.date | None = None
    shown_title: str = ""  # the one that the first page gives, in Markdown


def believable(title: str | None, modified: object, created: object) -> Properties:
    """The dates may be ISO text, datetimes or None."""
    title = " ".join((title or "").split())
    # The last save comes first: a copy of an old file inherits that file's creation date.
    date = _date(modified) or _date(created)
    return Properties("" if _STOCK_TITLE.fullmatch(title) else title, date)


def ole_properties(data: bytes) -> Properties:
    """Those of a DOC, PPT or XLS file."""
    import olefile

    stream = "\x05SummaryInformation"
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            found = container.getproperties(stream, convert_time=True)
    except (OSError, ValueError):
        return Properties()  # the oldest files have no such stream, or no container at all
    title = found.get(_OLE_TITLE)
    if isinstance(title, bytes):
        try:
            title = title.decode(f"cp{found.get(_OLE_CODE_PAGE, 1252) % 65536}")
        except (LookupError, UnicodeDecodeError):
            title = None
    return believable(title, found.get(_OLE_SAVED), found.get(_OLE_CREATED))


def _date(stamp: object) -> datetime.date | None:
    day = str(stamp).strip()[:10]
    try:
        date = datetime.date.fromisoformat(day)
    except ValueError:
        return None
    return date if date >= _EARLIEST and day not in _STOCK_DATES else None
