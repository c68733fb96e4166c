"""One download: its redirects, retries and limits."""

import contextlib
import email.message
import socket
import ssl
import threading
import time
from functools import cache, partial
from typing import Any, Protocol, Self

import httpx

from copydesk.errors import DocumentError
from copydesk.prose.escaping import printable
from copydesk.records.document import Payload
from copydesk.settings import FetchSettings
from copydesk.sources.error_pages import obstacle
from copydesk.sources.private_networks import AddressGuard
from copydesk.sources.retry import PASSING_STATUSES, Passing, retried, retry_after
from copydesk.sources.source import Fetched
from copydesk.sources.urls import DEFAULT_PORTS, normalise_url
from copydesk.version import __version__

_MAX_REDIRECTS = 10
_LONGEST_WAIT = 60
_BYTES_PER_EXTRA_SECOND = 100_000
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_HEADERS = {"User-Agent": f"copydesk/{__version__}", "Accept-Encoding": "gzip, deflate"}


class Manners(Protocol):
    """What a site asks of each request, retries and redirects included."""

    delay: float  # the longest that `await_turn` takes

    def await_turn(self, url: str) -> None:
        """Raises `DocumentError` where the address may not be fetched."""


class Declined(DocumentError):
    """The server's last word was a status, and no document."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__("fetch_failed", message)
        self.status = status


class Download:
    def __init__(
        self,
        url: str,
        settings: FetchSettings,
        allow_private: bool,
        transport: httpx.BaseTransport | None = None,
        manners: Manners | None = None,
    ) -> None:
        self._manners = manners
        self._url, self._settings = url, settings
        self._allow_private, self._transport = allow_private, transport

    def run(self, validators: dict[str, str]) -> Fetched | None:
        """The document, or None where the server says that it has not changed."""
        fetched = self.get(validators)
        if fetched and (sent := obstacle(fetched.payload, self._url)):
            raise _failed(
                f"The site sent {sent} in place of the document. "
                "Check the address, or save the document from a browser and ingest the file."
            )
        return fetched

    def get(self, validators: dict[str, str]) -> Fetched | None:
        """Like `run`, but it takes whatever the server sends for the document."""
        try:
            return retried(partial(self._attempt, validators), self._settings.retries)
        except Passing as error:
            raise _failed(error.message) from None

    def _attempt(self, validators: dict[str, str]) -> Fetched | None:
        with _Deadline(self._settings.timeout) as deadline:
            try:
                with self._client() as client:
                    fetched = self._follow(client, validators, deadline)
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                if not (deadline.passed or isinstance(error, httpx.TimeoutException)):
                    raise _explained(error) from None
            else:
                # A body of no stated length that the deadline cut short looks complete.
                if not deadline.passed:
                    return fetched
        raise _failed(
            f"The download timed out after {self._settings.timeout:g} s. "
            "Raise --fetch-timeout to wait longer."
        )

    def _client(self) -> httpx.Client:
        try:
            return httpx.Client(
                headers=_HEADERS,
                timeout=self._settings.timeout,
                transport=self._transport,
                verify=_certificates(),
            )
        except (ImportError, ValueError, OSError) as error:
            raise _failed(f"The proxy or certificate settings cannot be used: {error}") from None

    def _follow(
        self, client: httpx.Client, validators: dict[str, str], deadline: "_Deadline"
    ) -> Fetched | None:
        guard = AddressGuard(self._allow_private)
        conditions = {_CONDITIONS[k]: v for k, v in validators.items() if k in _CONDITIONS}
        # httpx sends the URL's credentials as Basic authentication, to that origin only.
        request = client.build_request("GET", self._url, headers=conditions)
        for _ in range(_MAX_REDIRECTS + 1):
            if request.url.scheme not in DEFAULT_PORTS:
                raise _failed("The site redirects to an address that is not http or https.")
            if self._manners:
                deadline.postpone(self._manners.delay)
                self._manners.await_turn(str(request.url))
            host = request.url.raw_host.decode()
            guard.check_host(host)
            request.extensions = {**request.extensions, "trace": _Trace(host, guard, deadline)}
            with contextlib.closing(client.send(request, stream=True)) as response:
                if response.next_request is None:
                    if response.status_code == 304 and conditions:
                        return None
                    _check_status(response)
                    return _fetched(response, self._body(response, deadline))
                request = response.next_request
        raise _failed(f"The site redirects more than {_MAX_REDIRECTS} times.")

    def _body(self, response: httpx.Response, deadline: "_Deadline") -> bytes:
        limit = self._settings.max_mb * 1e6
        too_large = DocumentError(
            "too_large",
            f"The download is larger than {self._settings.max_mb:g} MB. "
            "Raise fetch.max_mb to fetch it.",
        )
        stated = response.headers.get("content-length", "")
        if stated.isdecimal() and int(stated) > limit:
            raise too_large
        # One round of gzip grows a chunk a thousandfold at most; these know no such bound.
        encoding = response.headers.get("content-encoding", "").lower()
        if "," in encoding or encoding in ("br", "zstd"):
            raise _failed(f"The server used a compression that was not asked for ({encoding}).")
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > limit:
                raise too_large
            deadline.credit(min(response.num_bytes_downloaded, limit))
        return bytes(body)


class _Deadline:
    """Cuts the connections of a download that drips, which httpx's time-out per read lets pass."""

    def __init__(self, seconds: float) -> None:
        self.passed = False
        self._end = self._first_end = time.monotonic() + seconds
        self._sockets: list[socket.socket] = []
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._watcher.join()
        for connection in self._sockets:
            connection.close()

    def cover(self, connection: socket.socket) -> None:
        self._sockets.append(connection.dup())  # TLS takes the original over
        if self.passed:
            raise httpx.ConnectTimeout("The deadline has passed.")

    def postpone(self, seconds: float) -> None:
        self._first_end += seconds
        self._end += seconds

    def credit(self, received: float) -> None:
        """Give a large file that arrives steadily the time that it needs."""
        self._end = self._first_end + received / _BYTES_PER_EXTRA_SECOND

    def _watch(self) -> None:
        while (left := self._end - time.monotonic()) > 0:
            if self._done.wait(min(left, 3600)):
                return
        self.passed = True
        for connection in self._sockets:
            with contextlib.suppress(OSError):  # the server has closed it already
                connection.shutdown(socket.SHUT_RDWR)


class _Trace:
    """Sees each new connection before anything is sent over it."""

    def __init__(self, host: str, guard: AddressGuard, deadline: _Deadline) -> None:
        self._host, self._guard, self._deadline = host, guard, deadline
        self._through_proxy = False

    def __call__(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            self._through_proxy = info["host"] != self._host
        elif event.endswith("connect_tcp.complete"):
            stream = info["return_value"]
            try:
                self._deadline.cover(stream.get_extra_info("socket"))
                if not self._through_proxy:
                    self._guard.check_peer(self._host, stream.get_extra_info("server_addr")[0])
            except Exception:
                stream.close()
                raise


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them costs more than most downloads."""
    return httpx.create_ssl_context()


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status in (200, 203, 204):
        return
    answer = f"The server answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
    if status in PASSING_STATUSES:
        wait = retry_after(response.headers)
        if wait is not None and wait > _LONGEST_WAIT:
            raise _failed(f"{answer}, and asks to be left alone for {wait:.0f} s.")
        raise Passing(f"{answer}.", wait)
    if status in (401, 403):
        remedy = "If it needs a login, save the document and ingest the file."
        raise Declined(status, f"{answer}. {remedy}")
    raise Declined(status, f"{answer}.")


def _fetched(response: httpx.Response, data: bytes) -> Fetched:
    disposition = email.message.Message()
    disposition["Content-Disposition"] = response.headers.get("content-disposition", "")
    path = (disposition.get_filename() or response.url.path).replace("\\", "/")
    name = printable(path.rstrip("/").rpartition("/")[2]) or response.url.host
    media_type = response.headers.get("content-type")
    validators = {
        key: value
        for key in _CONDITIONS
        if (value := response.headers.get(key)) and value.isascii()
    }
    return Fetched(Payload(data, name, media_type, normalise_url(str(response.url))), validators)


def _explained(error: Exception) -> DocumentError:
    if isinstance(error, httpx.InvalidURL | UnicodeError):
        return _failed("The address, or one that it redirects to, is not a valid URL.")
    message = f"The download failed: {str(error).rstrip('.') or type(error).__name__}."
    passing = isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)
    return Passing(message) if passing and "CERTIFICATE" not in message else _failed(message)


def _failed(message: str) -> DocumentError:
    return DocumentError("fetch_failed", message)
