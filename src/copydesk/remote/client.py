"""Calls to the API of a team's server. Its refusals are raised as copydesk's own errors."""

import os
import time
from collections.abc import Mapping
from types import NoneType
from typing import Any, Self, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from copydesk.errors import CopydeskError, Forbidden, NoSuchPage, ServerUnavailable, UsageError
from copydesk.records.namespaces import Namespace
from copydesk.records.promotion import PROJECT_HEADER, asking_project
from copydesk.records.servers import API, TOKEN_VARIABLE, Problem, server_url
from copydesk.version import __version__

Result = TypeVar("Result")

_CONNECT_SECONDS = 10.0
_NAMESPACE_SECONDS = 4.0
_MOST_WAITS = 3  # for the rate limit, in one call
_LONGEST_WAIT = 60
_REFUSALS: dict[int, type[UsageError]] = {403: Forbidden, 404: NoSuchPage}


class Client:
    """Routes are named without their prefix, as in `client.get("/memories", list[Memory])`.

    With no `timeout`, it waits as long as the server works, and sits out the rate limit.
    """

    def __init__(
        self, url: str, *, token_variable: str = TOKEN_VARIABLE, timeout: float | None = None
    ) -> None:
        self.url = server_url(url)
        self._variable = token_variable
        self._waits = 0 if timeout else _MOST_WAITS
        token = os.environ.get(token_variable, "").strip()
        if not token:
            raise UsageError(
                f"{self.url} needs a token in {token_variable}; `copydesk token add` on the server"
                " makes one"
            )
        if not (token.isascii() and token.isprintable()):
            raise UsageError(f"{token_variable} holds characters that no token has")
        self._http = httpx.Client(
            base_url=self.url + API,
            headers={
                "Authorization": f"Bearer {token}",
                "User-Agent": f"copydesk/{__version__}",
                PROJECT_HEADER: asking_project(),
            },
            timeout=timeout or httpx.Timeout(None, connect=_CONNECT_SECONDS),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get(self, route: str, returns: type[Result], /, **query: Any) -> Result:
        return self.send("GET", route, returns, query=query)

    def post(self, route: str, returns: type[Result], /, **body: Any) -> Result:
        """The keywords are the fields of the JSON body, and may be records."""
        try:
            content = to_json(body)
        except ValueError as error:
            raise UsageError(f"that text is not valid Unicode ({error})") from error
        return self.send("POST", route, returns, content=content)

    def upload(self, name: str, content: bytes) -> None:
        """Keep a file among the token's own on the server."""
        self.send(
            "PUT",
            "/uploads",
            NoneType,
            query={"name": name},
            content=content,
            content_type="application/octet-stream",
        )

    def send(
        self,
        method: str,
        route: str,
        returns: type[Result],
        *,
        query: Mapping[str, Any] | None = None,
        content: bytes | None = None,
        content_type: str = "application/json",
    ) -> Result:
        """A parameter of `query` that is None is left out."""
        given = {name: value for name, value in (query or {}).items() if value is not None}
        headers = {} if content is None else {"Content-Type": content_type}
        try:
            request = self._http.build_request(
                method, route, params=given, content=content, headers=headers
            )
        except (UnicodeError, httpx.InvalidURL) as error:
            raise UsageError(f"that text cannot be sent ({error})") from error
        response = self._response(request)
        if not response.is_success:
            raise self._refusal(response)
        try:
            return TypeAdapter(returns).validate_json(response.content)
        except ValidationError as error:
            raise ServerUnavailable(
                f"{self.url} does not answer as copydesk {__version__} expects; check the address,"
                " and the server's release"
            ) from error

    def _response(self, request: httpx.Request) -> httpx.Response:
        try:
            response = self._http.send(request)
            for _ in range(self._waits):
                wait = response.headers.get("retry-after", "")
                if response.status_code != 429 or not wait.isdecimal():
                    break
                time.sleep(min(int(wait), _LONGEST_WAIT))
                response = self._http.send(request)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ServerUnavailable(f"{self.url} cannot be reached: {error}") from error
        except httpx.HTTPError as error:
            raise ServerUnavailable(
                f"{self.url} gave no answer ({error or type(error).__name__}); it is safe to try"
                " again"
            ) from error
        return response

    def _refusal(self, response: httpx.Response) -> CopydeskError:
        status = response.status_code
        try:
            message = Problem.model_validate_json(response.content).message
        except ValidationError:  # a proxy's answer, or another program's
            if status == 413:
                return UsageError(f"it is larger than the proxy before {self.url} allows")
            moved = f", to {response.headers['location']}" if response.has_redirect_location else ""
            return ServerUnavailable(
                f"{self.url} answered {status} {response.reason_phrase}{moved}, which is not from"
                " copydesk's API; check the address, and any proxy before the server"
            )
        if status == 401:
            return Forbidden(f"{self.url}: {message}; check {self._variable}")
        if status == 429 or status >= 500:
            return ServerUnavailable(f"{self.url}: {message}")
        return _REFUSALS.get(status, UsageError)(message)


def client_for(namespace: Namespace) -> Client:
    """With a short time-out, since a query does not wait for a namespace that is down."""
    if namespace.trouble:
        raise UsageError(namespace.trouble)
    return Client(
        namespace.url or "",
        token_variable=namespace.token_env or TOKEN_VARIABLE,
        timeout=_NAMESPACE_SECONDS,
    )
