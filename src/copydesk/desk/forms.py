"""What a browser posts. No route sees a form that lacks the desk's token."""

import re
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import FormData

from copydesk.desk.guard import READS
from copydesk.prose.escaping import printable

_MOST_FIELDS = 20_000  # two for each edit of a long document
_MOST_FILES = 100


async def checked_form(request: Request) -> AsyncIterator[FormData]:
    """A dependency of the whole application."""
    if request.method in READS:
        yield FormData()
        return
    async with request.form(max_fields=_MOST_FIELDS, max_files=_MOST_FILES) as form:
        if not request.app.state.access.accepts_token(request.state.session, field(form, "token")):
            raise HTTPException(
                403, "That page is from before the desk last started. Nothing was changed."
            )
        yield form


Posted = Annotated[FormData, Depends(checked_form)]


def field(form: FormData, name: str) -> str:
    value = form.get(name)
    return printable(value).strip() if isinstance(value, str) else ""


def own_address(address: str) -> str:
    """Where to send the browser next, which is never another site."""
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else "/"
