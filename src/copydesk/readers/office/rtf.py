"""An RTF file through anydoc, which by itself keeps hidden text and drops comments and headers."""

import re

from copydesk.prose.escaping import unescape_markdown
from copydesk.readers.office import assembly
from copydesk.readers.office.anydoc_blocks import converted
from copydesk.readers.office.blocks import Block, one_line
from copydesk.readers.office.properties import Properties, believable
from copydesk.readers.office.rtf_looks import signalled
from copydesk.readers.unseen import picture_warnings, with_unseen
from copydesk.records.document import Document

_CONTENT = rb"(?:[^{}\\]|\\.)*+"
_TITLE = re.compile(rb"\{\\title\b ?(" + _CONTENT + rb")\}", re.DOTALL)
_CODE_PAGE = re.compile(rb"\\ansicpg\d+")
_PAGE_NUMBER = re.compile(
    rb"\{\\field\s*\{\\\*\\fldinst(?:(?!\\fldrslt).){0,400}?PAGE.{0,400}?\\fldrslt"
    rb"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}\s*\}",
    re.DOTALL,
)
_PICTURE_SIZE = re.compile(rb"\\picwgoal(\d{1,9})\s*\\pichgoal(\d{1,9})")
_INCH = 1440
_UNREAD = re.compile(rb"\\(?:moMath|objemb)\b")


def read_rtf(data: bytes) -> Document:
    file = signalled(data)
    warnings = ["Equations and embedded objects were not read."] if _UNREAD.search(data) else []
    for width, height in _PICTURE_SIZE.findall(data):
        warnings += picture_warnings(int(width) / _INCH, int(height) / _INCH)
    unseen: list[str] = []
    body = converted(file.body, "rtf", unseen)
    margins = [
        one_line([block])
        for margin in dict.fromkeys(file.margins)
        for block in _alone(_PAGE_NUMBER.sub(b"", margin), data)
    ]
    return with_unseen(assembly.text_document(body, _properties(data), margins, warnings), unseen)


def _alone(part: bytes, data: bytes) -> list[Block]:
    """A part of the file, read in the file's code page."""
    code_page = b"".join(_CODE_PAGE.findall(data[:200]))
    return converted(b"{\\rtf1\\ansi%b %b}" % (code_page, part), "rtf")


def _properties(data: bytes) -> Properties:
    title = ""
    if found := _TITLE.search(data):
        title = unescape_markdown(one_line(_alone(found[1], data)))
    return believable(title, _day(data, b"revtim"), _day(data, b"creatim"))


def _day(data: bytes, keyword: bytes) -> str | None:
    found = re.search(rb"\\%b\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)" % keyword, data)
    return "-".join(part.decode().zfill(2) for part in found.groups()) if found else None
