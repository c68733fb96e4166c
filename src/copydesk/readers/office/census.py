"""The words that a file holds, counted apart from its reader, to tell when one has lost some."""

import html
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator

from copydesk.errors import DocumentError
from copydesk.prose.words import words

_PREFIX = r"(?:\w+:)?"
# What no reader should give: second copies, deletions, and guides to pronunciation.
_UNREAD = re.compile(rf"<({_PREFIX}(?:Fallback|del|moveFrom|rt|rPh|fld|oMath))(?:\s[^<>]*)?(?<!/)>")
_TEXT_OR_GAP = re.compile(
    rf"<{_PREFIX}t(?:\s[^<>]*)?(?<!/)>([^<]*)"
    rf"|(</{_PREFIX}(?:p|is)>|<{_PREFIX}(?:p|br|cr|p?tab|noBreakHyphen|sym|\w+noteReference)\b)"
)
_FOOTER_SHAPE = re.compile(r'<p:ph [^<>]*type="(?:ftr|dt|sldNum)".*?</p:sp>', re.S)
_SHARED_STRING = re.compile(rf"<{_PREFIX}si\b")
_STRING_CELL = re.compile(rf' t="s"[^<>]*>\s*<{_PREFIX}v>(\d+)<')
_INLINE_STRING = re.compile(r"<is>(.*?)</is>", re.S)
_ODF_GAP = re.compile(r"</?text:(?:p|h|s|tab|line-break|note)\b[^<>]*>")
_ODF_UNREAD = re.compile(
    r"<(text:(?:tracked-changes|note-citation|page-number)|office:(?:binary-data|forms)|(?:svg|dc|meta):[\w-]+)\b[^<>/]*>"
)
_HTML_GAP = re.compile(r"</?(?!(?:span|a|b|i|em|strong|small|u)\b)\w[^<>]*>")
_HTML_UNREAD = re.compile(r"<(head|script|style|nav|math|rt)(?:\s[^<>]*)?(?<!/)>")

_PARTS = {
    "docx": re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml"),
    "pptx": re.compile(r"ppt/slides/[^/]+\.xml"),
    "xlsx": re.compile(r"xl/worksheets/[^/]+\.xml"),
    **dict.fromkeys(("odt", "odp", "ods"), re.compile(r"content\.xml")),
    "epub": re.compile(r"(?!(?:.*/)?(?:nav|toc)\b).*\.x?html?", re.IGNORECASE),
}


def held_words(data: bytes, file_format: str) -> Counter[str] | None:
    """None for a format or a file that cannot be counted. A sheet's numbers are not counted."""
    if file_format == "rtf":
        from copydesk.readers.office.rtf_looks import signalled

        return _words(Counter(word.decode() for word in signalled(data).words)) or None
    if file_format in ("ppt", "xls"):
        return _as_anydoc_reads(data, file_format)
    if file_format not in _PARTS:
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = filter(_PARTS[file_format].fullmatch, archive.namelist())
            if file_format == "xlsx":
                return _words(_cell_texts(archive, names)) or None
            text_of = {"od": _odf_text, "ep": _html_text}.get(file_format[:2], _ooxml_text)
            text = " ".join(text_of(_decoded(archive, name)) for name in names)
            return _words(Counter(text.split())) or None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return None  # naming the damage is the readers' job


def _as_anydoc_reads(data: bytes, file_format: str) -> Counter[str] | None:
    """For a binary format, the second count is another library's reading."""
    from copydesk.readers.office.anydoc_blocks import converted
    from copydesk.readers.office.blocks import one_line

    try:
        text = one_line(converted(data, file_format))
    except DocumentError:
        return None  # naming the damage is the readers' job
    return _words(Counter(word for word in text.split() if word.isalpha())) or None


def _html_text(html_page: str) -> str:
    return html.unescape(
        re.sub(r"<[^<>]*>", "", _HTML_GAP.sub(" ", _without(_HTML_UNREAD, html_page)))
    )


def _decoded(archive: zipfile.ZipFile, name: str) -> str:
    return archive.read(name).decode(errors="replace")


def _ooxml_text(xml: str) -> str:
    xml = _FOOTER_SHAPE.sub("", _without(_UNREAD, xml))
    return html.unescape("".join(" " if gap else text for text, gap in _TEXT_OR_GAP.findall(xml)))


def _odf_text(xml: str) -> str:
    body = _without(_ODF_UNREAD, xml.partition("<office:body>")[2])
    return html.unescape(re.sub(r"<[^<>]*>", "", _ODF_GAP.sub(" ", body)))


def _without(opening: re.Pattern[str], xml: str) -> str:
    """The XML less each element whose opening tag matches."""
    kept, position = [], 0
    while (found := opening.search(xml, position)) and (
        end := xml.find(f"</{found[1]}>", found.end())
    ) >= 0:
        kept.append(xml[position : found.start()])
        position = end
    return "".join([*kept, xml[position:]])


def _cell_texts(archive: zipfile.ZipFile, sheets: Iterator[str]) -> Counter[str]:
    uses: Counter[str] = Counter()
    strings: Counter[str] = Counter()
    for name in sheets:
        with archive.open(name) as stream:
            # The one cell that each cut spoils goes uncounted, which raises no alarm.
            while chunk := stream.read(1 << 22).decode(errors="replace"):
                uses.update(_STRING_CELL.findall(chunk))
                strings.update(_INLINE_STRING.findall(chunk))
    if uses and "xl/sharedStrings.xml" in archive.namelist():
        shared = _SHARED_STRING.split(_decoded(archive, "xl/sharedStrings.xml"))[1:]
        for index, string in enumerate(shared):
            strings[string] += uses[str(index)]
    texts: Counter[str] = Counter()
    for string, times in strings.items():
        texts[re.sub("_x[0-9A-F]{4}_", " ", _ooxml_text(string))] += times
    return +texts


def _words(texts: Counter[str]) -> Counter[str]:
    held: dict[str, int] = {}
    for text, times in texts.items():
        for word in (text.lower(),) if text.isalnum() and text.isascii() else words(text):
            held[word] = held.get(word, 0) + times
    return Counter(held)
