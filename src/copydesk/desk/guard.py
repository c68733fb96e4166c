"""What every request passes before it reaches a route, and the headers of every answer."""

import re
from urllib.parse import urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from copydesk.desk.access import Access
from copydesk.desk.desk import Desk
from copydesk.errors import StoreError
from copydesk.wiki.store.wiki import person

SIGN_IN, UPLOAD = "/sign-in", "/queue/add"
READS = ("GET", "HEAD")

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?", re.ASCII)
_LARGEST_FORM_MB = 8
# A page's history is not among them, since it holds what was taken back.
_FOR_READERS = re.compile(r"/wiki|/wiki/(?!history/).*|/graph(/.*)?|/sign-out")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def cookie_name(request: Request) -> str:
    """A browser shares cookies between ports, and each port may be another project's desk."""
    return f"copydesk-{request.url.port or 0}"


class Guard:
    """Says in the request's state who asks: see `_read_session`."""

    def __init__(self, app: ASGIApp, desk: Desk, access: Access) -> None:
        self._app, self._desk, self._access = app, desk, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        is_asset = scope["path"].startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-cache" if is_asset else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        request = Request(scope)
        refusal = self._check_host(request) or self._check_write(request)
        refusal = refusal or self._identify(request, is_open=is_asset or scope["path"] == SIGN_IN)
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> Response | None:
        host = _HOST.fullmatch(request.headers.get("host", "").lower())
        if host and int(host[3] or 0) < 2**16 and self._access.answers_to(host[1] or host[2]):
            return None
        return PlainTextResponse(
            "The desk does not answer to that host name. To let it, see --allow-host.", 400
        )

    def _check_write(self, request: Request) -> Response | None:
        """The form's token is checked once the body is read."""
        if request.method in READS:
            return None
        headers = request.headers
        own = [f"{scheme}://{headers['host'].lower()}" for scheme in ("http", "https")]
        site = headers.get("sec-fetch-site", "none")
        if headers.get("origin", own[0]) not in own or site not in ("same-origin", "none"):
            return PlainTextResponse("Another site cannot write to the desk.", 403)
        length = headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in headers:
            return PlainTextResponse("A request to the desk must state its length.", 411)
        limit = self._desk.upload_mb if request.scope["path"] == UPLOAD else _LARGEST_FORM_MB
        if int(length) > limit * 1e6:
            return PlainTextResponse(f"That is more than the limit of {limit:g} MB.", 413)
        return None

    def _identify(self, request: Request, *, is_open: bool) -> Response | None:
        state = request.state
        try:
            self._read_session(request)
        except StoreError as error:
            self._desk.monitor.warn(str(error))
            return PlainTextResponse("The desk cannot read its ledger; its log says why.", 503)
        if is_open or (state.is_editor and not state.is_stranger):
            return None
        if state.signed_in:
            return _unless_for_readers(request.scope["path"])
        is_read = request.method in READS
        # A write cannot be repeated by an address, so signing in leads back to its page.
        place = request.url if is_read else urlsplit(request.headers.get("referer", "/"))
        query = {"then": f"{place.path}?{place.query}".rstrip("?")}
        if not is_read:
            query["ended"] = "1"
        return RedirectResponse(f"{SIGN_IN}?{urlencode(query)}", 303)

    def _read_session(self, request: Request) -> None:
        """The ledger is asked each time, so that revoking a token ends its sessions at once."""
        state = request.state
        tokens = self._desk.ledger.tokens
        session = request.cookies.get(cookie_name(request), "")
        token_hash = self._access.token_hash_in(session)
        name = self._access.name_in(session)
        token = tokens.with_hash(token_hash) if token_hash else None
        state.signed_in = bool(name and (token or not token_hash))
        state.session = session if state.signed_in else ""
        state.actor = person(name) if state.signed_in else self._desk.owner
        state.is_editor = token is None or token.role == "editor"
        state.takes_tokens = tokens.were_issued()
        is_locked = self._access.needs_password or state.takes_tokens
        state.is_stranger = is_locked and not state.signed_in


def _unless_for_readers(path: str) -> Response | None:
    if path == "/":
        return RedirectResponse("/wiki", 303)
    if _FOR_READERS.fullmatch(path):
        return None
    return PlainTextResponse("That is for editors. Your token lets you read /wiki.", 403)
