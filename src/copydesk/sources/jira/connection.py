"""HTTP to one Jira: retries, size limits, and errors that name their cause."""

import contextlib
import datetime
import itertools
import json
import os
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from copydesk.errors import DocumentError, JiraUnavailable, UsageError
from copydesk.prose.escaping import printable
from copydesk.prose.words import shorten
from copydesk.settings import JiraSettings
from copydesk.sources.jira.site import Site
from copydesk.sources.retry import PASSING_STATUSES, Passing, retried, retry_after
from copydesk.sources.urls import without_credentials
from copydesk.version import __version__

_LONGEST_WAIT = 900
_WORTH_A_NOTE = 5  # seconds
_NO_ANSWER = 599  # as good as a fault of the server


class Refused(JiraUnavailable):
    """One request did not get what it asked for. Another may."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class BadToken(UsageError):
    """Jira does not know who is asking."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            cause = "something other than its data, perhaps a proxy's or a login page"
            raise Refused(f"Jira answered with {cause}", self.status) from None


class Connection:
    """No redirect is followed, so the token goes only where it is sent."""

    def __init__(
        self, site: Site, settings: JiraSettings, folder: Path, note: Callable[[str], None]
    ) -> None:
        self._site, self._settings, self._note = site, settings, note
        certificates = _certificates(settings.ca_bundle, folder)
        try:
            self._client = httpx.Client(
                headers={"User-Agent": f"copydesk/{__version__}", "Accept": "application/json"},
                timeout=settings.timeout,
                verify=certificates,
            )
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            cause = without_credentials(str(error))
            raise UsageError(f"the proxy settings cannot be used: {cause}") from None

    def close(self) -> None:
        self._client.close()

    def send(
        self,
        url: str,
        body: dict[str, Any] | None = None,
        *,
        anonymous: bool = False,
        retries: int | None = None,
        max_bytes: float | None = None,
    ) -> Reply:
        """GET, or POST with a body. Raises `BadToken`, `Refused` or `JiraUnavailable`.

        `retries` lowers the setting for faults. Being told to wait is no fault.
        """
        headers = {} if anonymous else {"Authorization": self._site.authorization}
        if max_bytes:
            headers["Accept"] = "*/*"
        request = self._client.build_request(
            "POST" if body else "GET", url, json=body, headers=headers
        )
        most, faults = self._settings.retries, itertools.count(1)
        allowed = most if retries is None else min(retries, most)

        def attempt() -> Reply:
            try:
                reply = self._exchange(request, max_bytes)
            except Passing as error:
                if next(faults) > allowed:
                    raise Refused(error.message, _NO_ANSWER) from None
                raise
            must_wait = reply.status == 429 or (reply.status == 503 and retry_after(reply.headers))
            if must_wait or (reply.status in PASSING_STATUSES and next(faults) <= allowed):
                raise Passing(self._complaint(reply), self._wait(reply))
            return reply

        try:
            return self._checked(retried(attempt, most), anonymous)
        except Passing as error:
            raise JiraUnavailable(error.message) from None

    def _exchange(self, request: httpx.Request, max_bytes: float | None) -> Reply:
        try:
            with contextlib.closing(self._client.send(request, stream=True)) as response:
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if max_bytes and len(body) > max_bytes:
                        raise DocumentError("too_large", f"It is over {max_bytes / 1e6:g} MB.")
                return Reply(response.status_code, response.headers, bytes(body))
        except httpx.HTTPError as error:
            cause = self._site.without_token(str(error) or type(error).__name__)
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                remedy = "name your CA's certificate in the setting jira.ca_bundle"
                raise UsageError(f"{request.url.host} is not trusted ({cause}); {remedy}") from None
            raise Passing(f"Jira at {request.url.host} cannot be reached ({cause})") from None

    def _checked(self, reply: Reply, anonymous: bool) -> Reply:
        # With an expired token, a search can answer 200 and show what a stranger may see.
        reasons = reply.headers.get("x-seraph-loginreason", "")
        is_stranger = "AUTHENTICATED_FAILED" in reasons or "AUTHENTICATION_DENIED" in reasons
        if not anonymous and reply.status == 401 and "scope" in " ".join(_messages(reply)):
            raise BadToken(
                f"JIRA_API_TOKEN lacks a scope ({self._complaint(reply)});"
                " make a token with read:jira-work and read:jira-user"
            )
        if not anonymous and (is_stranger or reply.status == 401):
            raise BadToken(
                f"{self._site.url} does not accept JIRA_API_TOKEN, which may have expired."
                " Cloud also needs the account's e-mail address in JIRA_USERNAME;"
                " for a personal access token, leave that unset"
            )
        if reply.status != 200:
            raise Refused(self._complaint(reply), reply.status)
        return reply

    def _wait(self, reply: Reply) -> float | None:
        wait = retry_after(reply.headers)
        if wait is None and reply.status == 429:
            wait = _seconds_until(reply.headers.get("x-ratelimit-reset", ""))
        if wait and wait > _LONGEST_WAIT:
            raise JiraUnavailable(f"Jira asks to be left alone for {wait / 60:.0f} minutes")
        if wait and wait >= _WORTH_A_NOTE:
            self._note(f"Jira asks for a pause of {wait:.0f} s.")
        return wait or None  # Data Center sends 0 with replies of every kind

    def _complaint(self, reply: Reply) -> str:
        answer = f"Jira answered {reply.status} {httpx.codes.get_reason_phrase(reply.status)}"
        if place := reply.headers.get("location"):
            answer += f", leading to {without_credentials(place)}"
        said = " ".join(" ".join(_messages(reply)).split()).rstrip(".")
        told = self._site.without_token(f"{answer}: {said}" if said else answer)
        return printable(shorten(told, 1000))


def _messages(reply: Reply) -> list[str]:
    try:
        body = reply.json()
        said = [*body.get("errorMessages", []), *dict(body.get("errors") or {}).values()]
        return [str(message) for message in [*said, body.get("message")] if message]
    except (Refused, AttributeError, TypeError, ValueError):  # not Jira's own error format
        return []


def _seconds_until(moment: str) -> float | None:
    try:
        return max(datetime.datetime.fromisoformat(moment).timestamp() - time.time(), 0)
    except ValueError:
        return None


def _certificates(bundle: str | None, folder: Path) -> ssl.SSLContext:
    """The usual authorities, and a private one."""
    bundle = bundle or os.environ.get("REQUESTS_CA_BUNDLE")
    try:
        context = httpx.create_ssl_context()
        if bundle:
            context.load_verify_locations(folder / Path(bundle).expanduser())
    except OSError as error:
        cause = f"cannot be used as CA certificates ({error.strerror}); give a PEM file"
        raise UsageError(cause, bundle or "SSL_CERT_FILE") from None
    return context
