"""EPUB books, in the order of their spine. The only file that imports ebooklib, which is AGPL."""

import io
import posixpath
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

import lxml.etree
from ebooklib import epub

from copydesk.errors import DocumentError
from copydesk.prose.words import shorten
from copydesk.readers.dates import parse_date
from copydesk.readers.headings import headings
from copydesk.readers.html.page import decode_html, parse_html
from copydesk.readers.html.rendering import to_markdown
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_ENCRYPTION = "META-INF/encryption.xml"
_DUBLIN_CORE = epub.NAMESPACES["DC"]


class EpubReader:
    name = "ebooklib"
    formats = frozenset({"epub"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        book = _load(payload.data)
        items = {item.id: item for item in book.get_items()}
        chapters = [(name, items.get(name)) for name in dict(book.spine) if name]
        _refuse_drm(payload.data, [item.file_name for _, item in chapters if item])
        labels = dict(reversed(list(_labels(book.toc))))
        segments: list[Segment] = []
        warnings = []
        for name, item in chapters:
            if item is None or not item.content:
                missing = item.file_name if item else name
                warnings.append(f"The book lists a chapter that it does not hold: {missing}.")
            elif text := _chapter_text(item):
                label = labels.get(posixpath.basename(item.file_name)) or _first_heading(text)
                locator = f"ch. {len(segments) + 1}: {shorten(label, 80)}".removesuffix(": ")
                segments.append(Segment(locator=locator, text=text))
        stated = book.metadata.get(_DUBLIN_CORE, {}).get("date", [])
        date = next(filter(None, (parse_date(value or "") for value, _ in stated)), None)
        return Document(title=book.title or "", segments=segments, date=date, warnings=warnings)


class _LenientLoader(epub.EpubReader):  # type: ignore[misc]
    """Real books list pictures and fonts that they do not hold."""

    def read_file(self, name: str) -> bytes:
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


def _labels(entries: Any) -> Iterator[tuple[str, str]]:
    """The table of contents as (file name, label), in its order."""
    for entry in entries if isinstance(entries, Iterable) else ():
        link, children = entry if isinstance(entry, tuple) else (entry, ())
        yield posixpath.basename(unquote(link.href.partition("#")[0])), (link.title or "").strip()
        yield from _labels(children)


def _chapter_text(item: Any) -> str:
    is_markup = any(kind in (item.media_type or "html") for kind in ("html", "xml", "oeb"))
    if not is_markup:
        return ""
    root = parse_html(decode_html(item.content))
    if isinstance(item, epub.EpubNav):
        lxml.etree.strip_elements(root, "nav", with_tail=False)  # it repeats the chapters' titles
    for marker in root.xpath("//span[@*='pagebreak' or @role='doc-pagebreak' or @class='pagenum']"):
        if len(marker.text_content()) < 12:  # a printed page's number, in mid-sentence
            marker.drop_tree()
    return to_markdown(root)


def _first_heading(markdown: str) -> str:
    return next((heading.text for heading in headings(markdown[:2000])), "")
