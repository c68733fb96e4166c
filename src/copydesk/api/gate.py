"""What every request to the API passes before its body is read: the token, the rate, the size."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from copydesk.api.errors import refusal
from copydesk.desk.desk import Desk
from copydesk.errors import StoreError
from copydesk.ledger.tokens import hash_of
from copydesk.records.servers import API

OPENAPI = f"{API}/openapi.json"
HEALTH = "/healthz"

_LARGE = (f"{API}/uploads", f"{API}/manifests")  # these, and the routes below them, carry files
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class Gate:
    """Sets `token` and `actor` in the request's state."""

    def __init__(self, app: ASGIApp, desk: Desk) -> None:
        self._app = app
        self._desk = desk
        self._rate = RateLimitItemPerMinute(desk.settings.api.requests_per_minute)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in (OPENAPI, HEALTH):
            await self._app(scope, receive, send)
            return
        request = Request(scope)
        is_upload = scope["path"].startswith(_LARGE)
        limit_mb = self._desk.upload_mb if is_upload else self._desk.settings.api.body_mb
        too_large = f"the request is larger than the limit of {limit_mb:g} MB"
        received = 0

        async def receive_within_limit() -> Message:  # for a body that states no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit_mb * 1e6:
                raise HTTPException(413, too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = self._identify(request)
        if not refused and int(request.headers.get("content-length", 0)) > limit_mb * 1e6:
            refused = refusal(413, too_large)
        await (refused or self._app)(scope, receive_within_limit, send_with_headers)

    def _identify(self, request: Request) -> Response | None:
        """The ledger is asked each time, so that a revoked token ends at once."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        try:
            token = self._desk.ledger.tokens.with_hash(hash_of(secret))
        except StoreError as error:
            self._desk.monitor.warn(str(error))
            return refusal(503, "the server cannot read its ledger; its log says why")
        address = request.client.host if request.client else ""
        if refused := self._count(token.actor if token else address):
            return refused
        if token is None:
            message = (
                "the token is wrong, or has been revoked"
                if secret
                else "the API needs a token, sent as `Authorization: Bearer TOKEN`"
            )
            return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        if token.role == "reader" and request.scope["path"].startswith(_LARGE):
            return refusal(403, f"{token.name} has a reader's token, which cannot write")
        request.state.token = token
        request.state.actor = token.actor
        return None

    def _count(self, caller: str) -> Response | None:
        if self._limiter.hit(self._rate, caller):
            return None
        reset_at = self._limiter.get_window_stats(self._rate, caller).reset_time
        wait = max(math.ceil(reset_at - time.time()), 1)
        message = f"the limit is {self._rate.amount:,} requests a minute; go on in {wait} s"
        return refusal(429, message, {"Retry-After": str(wait)})
