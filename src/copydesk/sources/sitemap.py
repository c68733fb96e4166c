"""Read one sitemap: XML or plain text, gzipped or not, of pages or of further sitemaps."""

import gzip
import io
import zlib
from dataclasses import dataclass

import lxml.etree

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode
from copydesk.sources.urls import is_url

_GZIP = b"\x1f\x8b"
_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap"}


@dataclass(frozen=True)
class Sitemap:
    is_index: bool
    lastmods: dict[str, str]  # by address, as both are written; empty where it gives none


def parse_sitemap(data: bytes, max_mb: float) -> Sitemap | None:
    """None for a file of another kind. Raises `DocumentError` for a sitemap that is broken."""
    text = decode(_unpacked(data, max_mb) if data.startswith(_GZIP) else data).strip()
    if is_url(text):
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        return Sitemap(False, dict.fromkeys(lines, "")) if all(map(is_url, lines)) else None
    parser = lxml.etree.XMLPullParser(
        ["start"], encoding="utf-8", resolve_entities=False, no_network=True
    )
    fault = None
    try:
        parser.feed(text.encode(errors="replace"))
        parser.close()
    except lxml.etree.XMLSyntaxError as error:
        fault = error.msg
    root = next((element for _, element in parser.read_events()), None)
    kind = "" if root is None else root.tag.rpartition("}")[2]
    if root is None or kind not in _ENTRIES:
        return None
    if fault:  # half a list would make the other half look missing
        raise DocumentError("fetch_failed", f"The sitemap is not well-formed XML: {fault}.")
    lastmods = {
        entry.findtext("{*}loc", "").strip(): entry.findtext("{*}lastmod", "").strip()
        for entry in root.iterfind(f"{{*}}{_ENTRIES[kind]}")
    }
    lastmods.pop("", None)
    return Sitemap(kind == "sitemapindex", lastmods)


def _unpacked(data: bytes, max_mb: float) -> bytes:
    limit = int(min(max_mb, 1e6) * 1e6)
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise DocumentError("fetch_failed", f"The sitemap cannot be unpacked: {error}.") from None
    if len(unpacked) > limit:
        raise DocumentError(
            "fetch_failed",
            f"The sitemap unpacks to more than {max_mb:g} MB. Raise fetch.max_mb to read it.",
        )
    return unpacked
