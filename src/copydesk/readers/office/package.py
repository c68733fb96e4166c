"""The zip of XML parts that an Office or OpenDocument file is."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from copydesk.errors import DocumentError
from copydesk.readers.office.properties import Properties, believable
from copydesk.readers.unseen import picture_warnings

Element = Any  # lxml ships no types

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_STRICT_R = "{http://purl.oclc.org/ooxml/officeDocument/relationships}"  # in streamed parts
UNREAD_OBJECTS = "Embedded objects, such as attached files or old-style equations, were not read."
_INCH = 914_400
_CHUNK = 1 << 18
_PROPERTY_NAMES = ("title", "modified", "created")
_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_SAFE_PARSING = {
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, etree.XMLSyntaxError)


class Link(NamedTuple):
    kind: str  # the end of the relationship's type: "slide", "hyperlink"
    target: str  # a part's name, or an address that is never opened
    is_external: bool


@contextmanager
def damage_reported(what: str, *others: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, *others) as error:
        raise DocumentError("corrupt", f"Cannot read {what}: {error}.") from error


def parse(xml: bytes, what: str) -> Element:
    """The root element, with Strict OOXML's namespaces turned into the usual ones."""
    if b"purl.oclc.org" in xml:
        xml = _STRICT.sub(_TRANSITIONAL, xml)
    if (start := xml.find(b"<w:latentStyles ", 0, 8000)) > 0:  # Word's menu, most of the part
        xml = xml[:start] + (xml[start:].partition(b"</w:latentStyles>")[2] or xml[start:])
    with damage_reported(what):
        root = etree.fromstring(xml, etree.XMLParser(**_SAFE_PARSING))
    _refuse_entities(root, what)
    return root


def local(element: Element) -> str:
    """The element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def chosen(alternatives: Element) -> Element:
    """The one branch of an mc:AlternateContent to read, since each holds the same content."""
    for branch in alternatives:
        if branch.find(".//{*}graphicData") is not None or any(map(str.strip, branch.itertext())):
            return branch
    return alternatives[0] if len(alternatives) else alternatives


@lru_cache(maxsize=1024)
def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?\d{1,18}\s*", text) else default


class Package:
    def __init__(self, data: bytes) -> None:
        with damage_reported("the zip container"):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {_key(entry.filename): entry for entry in self._zip.infolist()}
        self._parts: dict[str, Part] = {}
        self.warnings: list[str] = []
        self.unseen: list[str] = []  # the text that was left out as hidden

    def part(self, name: str) -> "Part | None":
        if _key(name) not in self._entries:
            return None
        return self._parts.setdefault(_key(name), Part(self, name))

    def main(self, usual_name: str) -> "Part":
        part = Part(self, "").first("officeDocument") or self.part(usual_name)
        if part is None:
            raise DocumentError("corrupt", f"The file lacks its main part, {usual_name}.")
        return part

    def properties(self) -> Properties:
        core = Part(self, "").first("core-properties")
        if core is None:
            return Properties()
        try:
            return believable(*(core.root.findtext(f"{{*}}{name}") for name in _PROPERTY_NAMES))
        except DocumentError as error:
            self.warnings.append(f"The title and date were not read. {error}")
            return Properties()

    def warn_of_objects(self) -> None:
        self.warnings.append(UNREAD_OBJECTS)

    def warn_of_picture(self, size: Element | None) -> None:
        """`size` has a picture's width and height."""
        if size is not None:
            self.warnings += picture_warnings(*(integer(size.get(s)) / _INCH for s in ("cx", "cy")))

    def size(self, name: str) -> int:
        return self._entries[_key(name)].file_size

    def open(self, name: str) -> IO[bytes]:
        entry = self._entries[_key(name)]
        if entry.flag_bits & 1:
            raise DocumentError("encrypted", "The file is protected by a password.")
        return self._zip.open(entry)


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package, self.name = package, name

    def read(self) -> bytes:
        with damage_reported(self.name), self.package.open(self.name) as stream:
            return stream.read()

    def parse(self) -> Element:
        return parse(self.read(), self.name)

    @cached_property
    def root(self) -> Element:
        """For the parts that are consulted again and again, such as styles."""
        return self.parse()

    def chunks(self) -> Iterator[bytes]:
        with damage_reported(self.name), self.package.open(self.name) as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk

    def stream(self, *names: str, skipping: re.Pattern[bytes] | None = None) -> Iterator[Element]:
        """The elements so named, each forgotten once the next is read.

        `skipping` matches XML that is of no interest, which is far cheaper to cut than to parse.
        """
        parser = etree.XMLPullParser(tag=[f"{{*}}{name}" for name in names], **_SAFE_PARSING)
        with damage_reported(self.name):
            for chunk in self.chunks():
                parser.feed(skipping.sub(b"", chunk) if skipping else chunk)
                for count, (_, element) in enumerate(parser.read_events()):
                    if not count:
                        _refuse_entities(element, self.name)
                    yield element
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
            parser.close()

    @cached_property
    def links(self) -> dict[str, Link]:
        folder, base = posixpath.split(self.name)
        listing = self.package.part(posixpath.join(folder, "_rels", f"{base}.rels"))
        links = {}
        for each in listing.parse() if listing else []:
            kind, target = each.get("Type", "").rpartition("/")[2], each.get("Target", "")
            is_external = each.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.normpath(posixpath.join(folder, target.replace("\\", "/")))
            links[each.get("Id")] = Link(kind, target, is_external)
        return links

    def follow(self, link_id: str | None) -> "Part | None":
        link = self.links.get(link_id or "")
        return self.package.part(link.target) if link and not link.is_external else None

    def related(self, kind: str) -> "list[Part]":
        parts = (self.follow(key) for key, link in self.links.items() if link.kind == kind)
        return [part for part in parts if part]

    def first(self, kind: str) -> "Part | None":
        return next(iter(self.related(kind)), None)

    def address(self, element: Element) -> str:
        """Where a hyperlink element leads, if that is outside the file."""
        link_id = element.get(f"{R}id") or element.get(f"{_STRICT_R}id")
        link = self.links.get(link_id)
        return link.target if link and link.is_external else ""


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").casefold()


def _refuse_entities(element: Element, what: str) -> None:
    if element.getroottree().docinfo.internalDTD is not None:
        raise DocumentError("corrupt", f"Refusing {what}: it has a DTD, which may define entities.")
