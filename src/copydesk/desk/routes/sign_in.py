"""Signing in with a token, which has a name, or with the password and a name of one's choice."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from copydesk.desk.access import SESSION_SECONDS, Access
from copydesk.desk.desk import desk_of
from copydesk.desk.forms import Posted, field, own_address
from copydesk.desk.guard import SIGN_IN, cookie_name
from copydesk.desk.rendering import render
from copydesk.errors import UsageError
from copydesk.ledger.tokens import hash_of
from copydesk.records.servers import TOKEN_PREFIX

router = APIRouter()

_LONGEST_NAME = 80
_ENDED = (
    "Your session has ended, as it does after 12 hours or when the desk restarts."
    " Nothing was applied. Sign in to go on where you were."
)


@router.get(SIGN_IN)
def ask(request: Request, then: str = "/", ended: bool = False) -> Response:
    if not (request.state.is_stranger or request.state.signed_in):
        return RedirectResponse("/", 303)
    return render(request, "sign_in.html", then=then, name="", refusal=_ENDED if ended else None)


@router.post(SIGN_IN)
def sign_in(request: Request, form: Posted) -> Response:
    name, then = field(form, "name")[:_LONGEST_NAME], own_address(field(form, "then"))
    try:
        session = _session_for(request, name, str(form.get("password", "")))
    except UsageError as refusal:
        return render(request, "sign_in.html", 403, then=then, name=name, refusal=str(refusal))
    answer = RedirectResponse(then, 303)
    answer.set_cookie(
        cookie_name(request),
        session,
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="lax",
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return answer


def _session_for(request: Request, name: str, secret: str) -> str:
    access: Access = request.app.state.access
    token_hash = hash_of(secret.strip())
    if token := desk_of(request).ledger.tokens.with_hash(token_hash):
        return access.open_session(token.name, token_hash)
    if not access.needs_password or (secret.startswith(TOKEN_PREFIX) and not name):
        raise UsageError("That token is wrong, or has been revoked.")
    if not name:
        raise UsageError("Give your name: your decisions are recorded under it.")
    return access.sign_in(name, secret, request.client.host if request.client else "")


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.app.state.access.sign_out(request.state.session)
    answer = RedirectResponse(SIGN_IN, 303)
    answer.delete_cookie(cookie_name(request))
    return answer
