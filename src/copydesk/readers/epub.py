"""EPUB books, in the order of their spine. The only file that imports ebooklib, which is AGPL."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

import lxml.etree
import lxml.html
from ebooklib import epub
from lxml.html import HtmlElement

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode
from copydesk.prose.words import shorten
from copydesk.readers.dates import parse_date
from copydesk.readers.headings import headings
from copydesk.readers.html.page import decode_html, parse_html
from copydesk.readers.html.rendering import prepare, render
from copydesk.readers.unseen import with_unseen
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_ENCRYPTION = "META-INF/encryption.xml"
_DUBLIN_CORE = epub.NAMESPACES["DC"]
_START_MARK = re.compile(r"copydesk-chapter-(\d+)\.")
_NO_TEXT = re.compile(r"\.(?:jpe?g|png|gif|[ot]tf|woff2?|mp[34])$", re.IGNORECASE)
_WHOLE_BLOCKS = "h1 h2 h3 h4 h5 h6 p pre blockquote ul ol table"
_UNTITLED = " "  # a label, so that a chapter begins, but with no words


class _Entry(NamedTuple):
    """A line of the table of contents."""

    file: str
    anchor: str
    label: str
    depth: int


class EpubReader:
    name = "ebooklib"
    formats = frozenset({"epub"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        book = _load(payload.data)
        items = {item.id: item for item in book.get_items()}
        chapters = [(name, items.get(name)) for name in dict(book.spine) if name]
        _refuse_drm(payload.data, [item.file_name for _, item in chapters if item])
        files = [posixpath.normpath(item.file_name) for _, item in chapters if item]
        contents = [_resolved(entry, files) for entry in _contents(book.toc)]
        parts: list[tuple[str, str]] = []
        sheets = {
            posixpath.normpath(item.file_name): decode(item.content or b"")
            for item in items.values()
            if item.media_type == "text/css"
        }
        warnings: list[str] = []
        unseen: list[str] = []
        for name, item in chapters:
            if item is None or not item.content:
                missing = item.file_name if item else name
                warnings.append(f"The book lists a chapter that it does not hold: {missing}.")
            elif any(kind in (item.media_type or "html") for kind in ("html", "xml", "oeb")):
                parts += _parts(item, contents, sheets, unseen)
        segments = _numbered(parts)
        document = Document(
            title=book.title or "", segments=segments, date=_date(book), warnings=warnings
        )
        return with_unseen(document, unseen)


def _date(book: Any) -> datetime.date | None:
    """That of its publication, not of the day when it was converted."""
    for value, attributes in book.metadata.get(_DUBLIN_CORE, {}).get("date", []):
        is_of_the_file = {"conversion", "modification", "creation"} & {*attributes.values()}
        if not is_of_the_file and (date := parse_date(value or "")):
            return date
    return None


class _LenientLoader(epub.EpubReader):  # type: ignore[misc]
    """Real books list files that they do not hold. Pictures and fonts are not unpacked."""

    def read_file(self, name: str) -> bytes:
        if _NO_TEXT.search(name):
            return b""
        try:
            return bytes(super().read_file(name))
        except KeyError:
            return b""


def _load(data: bytes) -> Any:
    loader = _LenientLoader(io.BytesIO(data))
    try:
        return loader.load()
    except Exception:
        # The table of contents is parsed last, and the chapters' headings can stand in for it.
        if loader.book.spine:
            return loader.book
        raise


def _refuse_drm(data: bytes, chapters: list[str]) -> None:
    """Fonts are often obfuscated in books that are free to read, so only chapters count."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _ENCRYPTION not in archive.namelist():
            return
        parser = lxml.etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
        listing = lxml.etree.fromstring(archive.read(_ENCRYPTION).strip() or b"<none/>", parser)
    locked = {posixpath.basename(unquote(uri)) for uri in listing.xpath("//@URI")}
    if locked & set(map(posixpath.basename, chapters)):
        raise DocumentError("encrypted", "The book is locked with DRM. Use a copy without it.")


def _contents(entries: Any, depth: int = 0) -> Iterator[_Entry]:
    listed = list(entries) if isinstance(entries, Iterable) else []
    for entry in listed:
        link, children = entry if isinstance(entry, tuple) else (entry, ())
        path, _, anchor = unquote(link.href).partition("#")
        yield _Entry(posixpath.normpath(path), anchor, (link.title or "").strip(), depth)
        yield from _contents(children, depth + (len(listed) > 1))  # a lone entry is the book


def _resolved(entry: _Entry, files: list[str]) -> _Entry:
    """With its file's whole path, since the table of contents may lie in a folder of its own."""
    ending = "/" + re.sub(r"^(?:\.\./)+", "", entry.file)
    alike = (file for file in files if f"/{file}".endswith(ending) or ending.endswith(f"/{file}"))
    return entry if entry.file in files else entry._replace(file=next(alike, entry.file))


def _parts(
    item: Any, contents: list[_Entry], sheets: dict[str, str], unseen: list[str]
) -> list[tuple[str, str]]:
    """A file's chapters as (label, text). Text that goes on from the last file has no label."""
    root = parse_html(decode_html(item.content))
    if isinstance(item, epub.EpubNav):
        lxml.etree.strip_elements(root, "nav", with_tail=False)  # it repeats the chapters' titles
    entries = [entry for entry in contents if entry.file == posixpath.normpath(item.file_name)]
    anchors = {element.get("id"): element for element in root.xpath("//body//*[@id]")}
    inner = [entry for entry in entries if entry.depth == 0 and entry.anchor in anchors]
    for number, entry in enumerate(inner):
        _mark_start(anchors[entry.anchor], number)
    for marker in root.xpath("//span[@*='pagebreak' or @role='doc-pagebreak' or @class='pagenum']"):
        if len(marker.text_content()) < 12:  # a printed page's number, in mid-sentence
            marker.drop_tree()
    folder = posixpath.dirname(item.file_name)
    links = (posixpath.join(folder, unquote(href)) for href in root.xpath("//link/@href"))
    unseen += prepare(root, [sheets.get(posixpath.normpath(link), "") for link in links])
    opening, *rest = _START_MARK.split(render(root))
    listed = next((entry.label for entry in entries if not entry.anchor), "")
    heading = next((h.text for h in headings(opening[:2000]) if h.line == 0), "")
    label = listed or heading or ("" if contents else _UNTITLED)
    marked = zip(rest[::2], rest[1::2], strict=True)
    return [(label, opening), *((inner[int(number)].label, text) for number, text in marked)]


def _mark_start(anchor: HtmlElement, number: int) -> None:
    blocks = anchor.xpath(f"ancestor::*[contains(' {_WHOLE_BLOCKS} ', concat(' ', name(), ' '))]")
    mark = lxml.html.Element("p")
    mark.text = f"copydesk-chapter-{number}."
    (blocks[0] if blocks else anchor).addprevious(mark)


def _numbered(parts: list[tuple[str, str]]) -> list[Segment]:
    chapters: list[tuple[str, list[str]]] = []
    for label, text in parts:
        if text.strip():
            if label or not chapters:
                chapters.append((f"ch. {len(chapters) + 1}: {shorten(label, 80)}", []))
            chapters[-1][1].append(text.strip("\n"))
    return [
        Segment(locator=locator.removesuffix(": "), text="\n\n".join(texts))
        for locator, texts in chapters
    ]
