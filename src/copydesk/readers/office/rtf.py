"""An RTF file through anydoc, which by itself keeps deleted text and drops comments."""

import re

from copydesk.prose.escaping import unescape_markdown
from copydesk.readers.office import assembly
from copydesk.readers.office.anydoc_blocks import converted
from copydesk.readers.office.blocks import one_line
from copydesk.readers.office.properties import Properties, believable
from copydesk.records.document import Document

_CONTENT = rb"(?:[^{}\\]|\\.)*+"
_DELETED = re.compile(
    rb"(?<!\\)\{(?:\\(?!deleted)[a-z]++-?\d*+|\s)*+\\deleted(?!0)" + _CONTENT + rb"\}", re.DOTALL
)
_COMMENT = re.compile(rb"\{\\\*\\annotation\b")
_TITLE = re.compile(rb"\{\\title\b ?(" + _CONTENT + rb")\}", re.DOTALL)
_CODE_PAGE = re.compile(rb"\\ansicpg\d+")
_UNREAD = re.compile(rb"\\(?:moMath|objemb)\b")


def read_rtf(data: bytes) -> Document:
    prepared = _COMMENT.sub(rb"{\\footnote Comment: ", _DELETED.sub(b"", data))
    warnings = ["Equations and embedded objects were not read."] if _UNREAD.search(data) else []
    return assembly.text_document(converted(prepared, "rtf"), _properties(data), (), warnings)


def _properties(data: bytes) -> Properties:
    title = ""
    if found := _TITLE.search(data):
        code_page = b"".join(_CODE_PAGE.findall(data[:200]))
        alone = converted(b"{\\rtf1\\ansi%b %b}" % (code_page, found[1]), "rtf")
        title = unescape_markdown(one_line(alone))
    return believable(title, _day(data, b"revtim"), _day(data, b"creatim"))


def _day(data: bytes, keyword: bytes) -> str | None:
    found = re.search(rb"\\%b\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)" % keyword, data)
    return "-".join(part.decode().zfill(2) for part in found.groups()) if found else None
