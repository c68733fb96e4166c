"""The pages that a sitemap's address stands for."""

import datetime
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urljoin, urlsplit

from copydesk.errors import DocumentError, UsageError
from copydesk.records.document import Failure
from copydesk.sources.sitemap import Sitemap, parse_sitemap
from copydesk.sources.source import Fetched
from copydesk.sources.urls import is_url, normalise_url
from copydesk.sources.visit import Visit
from copydesk.sources.web import WebSource

_MOST_SITEMAPS = 1000
_MOST_LISTED = 200_000
_NO_SITEMAP = "The site sent something that is no sitemap. Check the address."


@dataclass(frozen=True)
class Page:
    uri: str
    url: str = field(repr=False)  # as it is listed
    lastmod: str
    visit: Visit
    named = False

    def fetch(self, validators: dict[str, str]) -> Fetched | None:
        """With no `lastmod` to go by, the server is asked whether the page has changed."""
        if self.lastmod and validators.get("lastmod") == self.lastmod:
            return None
        is_dated = bool(self.lastmod) and not _may_change_again(self.lastmod)
        fetched = self.visit.fetch(self.url, {} if is_dated else validators)
        if fetched and is_dated:
            fetched.validators["lastmod"] = self.lastmod
        return fetched


def _may_change_again(lastmod: str) -> bool:
    """Whether it names a day, with no time, that is still today somewhere."""
    now = datetime.datetime.now(datetime.UTC)
    zones = (datetime.timedelta(hours=hours) for hours in (-12, 0, 14))
    return lastmod in {str((now + offset).date()) for offset in zones}


class Site:
    def __init__(self, named: WebSource, top: Sitemap, found_at: str) -> None:
        """Follows an index to its sitemaps. Raises `DocumentError` if nothing may be fetched."""
        self.uri = named.uri
        self.visit = Visit(named, found_at)
        self.listed: set[str] = set()  # also the pages that robots.txt forbids
        self.is_whole = True  # whether a page that is not listed has surely left
        self.failures: dict[str, Failure] = {}  # by the address of a sitemap in its index
        self._settings = named.settings
        self._pages: dict[str, Page] = {}
        self._left_out: Counter[str] = Counter()
        self._walk(top, found_at)

    def pages(self, rank: Callable[[Page], tuple[bool, ...]] = lambda _: ()) -> list[Page]:
        """As many as the limit allows: the lowest in `rank`, and then the first listed."""
        pages, limit = list(self._pages.values()), self._settings.max_pages
        return pages if len(pages) <= limit else sorted(pages, key=rank)[:limit]

    def warnings(self) -> list[str]:
        told = [f"left out {count} {what}" for what, count in self._left_out.items()]
        if len(self._pages) > self._settings.max_pages:
            told.append(
                f"took {self._settings.max_pages} of its {len(self._pages)} pages, which is the"
                " limit; raise fetch.max_pages, or discard some by a rule on their path"
            )
        if not (self.listed or told or self.failures):
            told.append("it lists no page")
        return [f"{self.uri}: {warning}" for warning in told]

    def _walk(self, top: Sitemap, found_at: str) -> None:
        seen = {self.uri, found_at}
        waiting = deque(self._take(top, found_at))
        while waiting:
            uri, url = waiting.popleft()
            if uri in seen:
                continue
            seen.add(uri)
            if len(seen) > _MOST_SITEMAPS or len(self.listed) > _MOST_LISTED:
                self._left_out["sitemap(s) of too large an index; name those that you need"] += 1
                self.is_whole = False
            elif sitemap := self._read(uri, url):
                waiting += self._take(sitemap, uri)

    def _read(self, uri: str, url: str) -> Sitemap | None:
        try:
            fetched = self.visit.fetch(url, {})
            if fetched and (sitemap := parse_sitemap(fetched.payload.data, self._settings.max_mb)):
                return sitemap
            cause = _NO_SITEMAP
        except DocumentError as error:
            cause = error.message
        self.failures[uri] = Failure(kind="fetch_failed", message=cause)
        self.is_whole = False
        return None

    def _take(self, sitemap: Sitemap, base: str) -> list[tuple[str, str]]:
        """Note a sitemap's pages. For an index, return its sitemaps' addresses instead."""
        further = []
        for written, lastmod in sitemap.lastmods.items():
            uri, url = _address(written, base)
            if uri and not sitemap.is_index:
                self.listed.add(uri)
            if obstacle := self._obstacle(uri):
                self._left_out[f"{'sitemap' if sitemap.is_index else 'page'}(s) {obstacle}"] += 1
                self.is_whole &= not sitemap.is_index
            elif sitemap.is_index:
                further.append((uri, url))
            else:
                self._pages.setdefault(uri, Page(uri, url, lastmod, self.visit))
        return further

    def _obstacle(self, uri: str) -> str | None:
        if not uri:
            return "with no valid http or https address"
        if not self.visit.is_on_site(uri):
            return "on another host"
        return None if self.visit.is_allowed(uri) else "that robots.txt forbids"


def _address(written: str, base: str) -> tuple[str, str]:
    """As the ledger spells it, and as it is fetched. Both are empty if it is none."""
    try:
        url = urljoin(base, written)
        return (normalise_url(url), url) if is_url(url) else ("", "")
    except (ValueError, UsageError):
        return "", ""


def open_site(named: WebSource) -> Site | None:
    """None where the address leads to an ordinary document. Raises `DocumentError`."""
    fetched = named.fetch({})
    top = fetched and parse_sitemap(fetched.payload.data, named.settings.max_mb)
    if fetched and top:
        return Site(named, top, fetched.payload.url or named.uri)
    path = urlsplit(named.uri).path.lower()
    if "sitemap" in path and path.endswith((".xml", ".gz")):
        raise DocumentError("fetch_failed", _NO_SITEMAP)
    return None
