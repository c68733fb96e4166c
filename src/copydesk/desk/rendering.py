"""Templates, with everything escaped, and what every page shows around its content."""

import datetime
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from copydesk.desk.desk import desk_of
from copydesk.version import __version__


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def who(actor: str) -> str:
    """An actor as a sentence names it."""
    return actor.removeprefix("human:") if actor != "process:auto" else "--auto"


def when(moment: str | datetime.datetime) -> str:
    if isinstance(moment, str):
        moment = datetime.datetime.fromisoformat(moment)
    return f"{moment.astimezone(datetime.UTC):%Y-%m-%d %H:%M} UTC"


def _asset(name: str) -> str:
    return f"/static/{name}?v={__version__}"


templates = Environment(
    loader=PackageLoader("copydesk.desk"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(counted=counted, who=who, when=when)
templates.globals.update(asset=_asset)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    desk = desk_of(request)
    proposals = desk.ledger.proposals
    frame = {
        "request": request,
        "project_name": desk.layout.root.name,
        "waiting_count": proposals.count() + proposals.count(audit=True),
        "conflict_count": desk.ledger.conflicts.count_open(),
    }
    return HTMLResponse(templates.get_template(template).render(frame | values), status)
