"""Templates, with everything escaped, and what every page shows around its content."""

import datetime
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from copydesk.desk.desk import desk_of
from copydesk.desk.forms import MOST_FILES
from copydesk.desk.notices import Notice
from copydesk.prose.escaping import printable
from copydesk.version import __version__


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def who(actor: str) -> str:
    """An actor as a sentence names it."""
    return actor.removeprefix("human:") if actor != "process:auto" else "--auto"


def when(moment: str | datetime.datetime) -> str:
    if isinstance(moment, str):
        moment = datetime.datetime.fromisoformat(moment)
    return f"{moment.astimezone(datetime.UTC):%Y-%m-%d %H:%M} UTC"


def sentence(message: str) -> str:
    """An error's or a warning's message, standing alone. A path or a name keeps its case."""
    first = message.partition(" ")[0]
    opened = message[:1].upper() + message[1:] if first.isalpha() else message
    return opened if opened.endswith((".", "?", "!", ".)")) else f"{opened}."


def _printable(value: Any) -> Any:
    """No title may turn the text after it around, or fail to be encoded."""
    return printable(value) if type(value) is str else value


def _asset(name: str) -> str:
    return f"/static/{name}?v={__version__}"


templates = Environment(
    loader=PackageLoader("copydesk.desk"),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(counted=counted, who=who, when=when, sentence=sentence)
templates.globals.update(asset=_asset)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    desk = desk_of(request)
    proposals = desk.ledger.proposals
    frame = {
        "request": request,
        "project_name": desk.layout.root.name,
        "waiting_count": proposals.count() + proposals.count(audit=True),
        "conflict_count": desk.ledger.conflicts.count_open(),
        "token": request.app.state.access.token_for(request.state.session),
        "is_stranger": request.state.is_stranger,
        "is_editor": request.state.is_editor,
        "upload_mb": desk.upload_mb,
        "most_files": MOST_FILES,
        "deed": desk.notices.last_deed(request.state.actor),
        "notice": values.pop("notice", None)
        or desk.notices.take_notice(request.query_params.get("told", "")),
    }
    return HTMLResponse(templates.get_template(template).render(frame | values), status)


def go_to(request: Request, address: str, notice: Notice | None = None) -> RedirectResponse:
    """After a write, so that reloading the page does not write again."""
    if notice:
        key = desk_of(request).notices.keep_notice(notice)
        address += f"{'&' if '?' in address else '?'}told={key}"
    return RedirectResponse(address, 303)
