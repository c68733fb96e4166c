"""Fetch from one site as a guest: on its host, within its robots.txt, and one request at a time."""

import threading
import time
from urllib.parse import urlsplit, urlunsplit

from protego import Protego

from copydesk.errors import DocumentError, UsageError
from copydesk.prose.decoding import decode
from copydesk.sources.download import Declined, Download
from copydesk.sources.private_networks import is_public, resolve
from copydesk.sources.source import Fetched
from copydesk.sources.urls import normalise_url
from copydesk.sources.web import WebSource

_AGENT = "copydesk"
_LONGEST_DELAY = 300
_LARGEST_ROBOTS = 512 * 1024  # what RFC 9309 asks a crawler to read


class Visit:
    def __init__(self, sitemap: WebSource, found_at: str) -> None:
        """The site is where the sitemap was `found_at`, after redirects. Fetches robots.txt."""
        self._named = sitemap
        self._home = urlsplit(found_at)
        # A public site's name must not lead to a private address later in the visit.
        is_private = not any(map(is_public, resolve(self._home.hostname or "")))
        self._allow_private = sitemap.allow_private and is_private
        self._robots = self._read_robots()
        self.delay = self._delay()
        self._turn = threading.Lock()
        self._ended = threading.Event()
        self._last_request = time.monotonic()

    def is_on_site(self, uri: str) -> bool:
        return urlsplit(uri).netloc == self._home.netloc

    def is_allowed(self, url: str) -> bool:
        return self._robots.can_fetch(url, _AGENT)

    def fetch(self, url: str, validators: dict[str, str]) -> Fetched | None:
        download = Download(
            self._signed(url), self._named.settings, self._allow_private, manners=self
        )
        with self._turn:
            try:
                return download.run(validators)
            finally:
                self._last_request = time.monotonic()

    def await_turn(self, url: str) -> None:
        """Wait until `url` may be asked for. Raises `DocumentError` if it never may."""
        try:
            uri = normalise_url(url)
        except UsageError:
            uri = ""
        # Like a file of an unsupported type in a folder, these are listed and fail no run.
        if not self.is_on_site(uri):
            raise DocumentError("unsupported", "It redirects to another host, so it is left out.")
        if not self.is_allowed(uri):
            raise DocumentError("unsupported", "It redirects to a page that robots.txt forbids.")
        if self._ended.wait(max(self._last_request + self.delay - time.monotonic(), 0)):
            raise DocumentError("fetch_failed", "The run ended before it was fetched.")
        self._last_request = time.monotonic()

    def end(self) -> None:
        """Release the threads that wait their turn, so that Ctrl-C need not wait for them."""
        self._ended.set()

    def _signed(self, url: str) -> str:
        """With the sitemap's own credentials if it has the same origin, and with no others."""
        parts, named = urlsplit(url), urlsplit(self._named.url)
        is_same_origin = urlsplit(normalise_url(url))[:2] == urlsplit(self._named.uri)[:2]
        place = named.netloc if is_same_origin else parts.netloc.rpartition("@")[2]
        return urlunsplit(parts._replace(netloc=place))

    def _read_robots(self) -> Protego:
        """As RFC 9309 has it, a site with none allows everything, and one that fails, nothing."""
        url = self._signed(f"{self._home.scheme}://{self._home.netloc}/robots.txt")
        try:
            fetched = Download(url, self._named.settings, self._allow_private).get({})
        except DocumentError as error:
            if isinstance(error, Declined) and 400 <= error.status < 500:
                return Protego.parse("")
            message = f"No page was fetched, as robots.txt cannot be read. {error.message}"
            raise DocumentError("fetch_failed", message) from None
        return Protego.parse(decode(fetched.payload.data)[:_LARGEST_ROBOTS] if fetched else "")

    def _delay(self) -> float:
        rate = self._robots.request_rate(_AGENT)
        by_rate = rate.seconds / rate.requests if rate and rate.requests else 0
        asked = max(0, by_rate, self._robots.crawl_delay(_AGENT) or 0)
        if asked > _LONGEST_DELAY:
            raise DocumentError(
                "fetch_failed",
                f"robots.txt asks for {asked:g} s between pages, and copydesk waits at most"
                f" {_LONGEST_DELAY} s. Name the pages that you need one by one.",
            )
        return max(self._named.settings.delay, asked)
