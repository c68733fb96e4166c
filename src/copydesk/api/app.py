"""The API as an ASGI application, and the whole server: the API beside the desk."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from copydesk.api.errors import DOCUMENTED, show_errors_as_json
from copydesk.api.gate import HEALTH, OPENAPI, Gate
from copydesk.api.mcp import MCP, McpRoute
from copydesk.api.routes import (
    conflicts,
    conversations,
    editing,
    health,
    manifests,
    memories,
    queue,
    reading,
    sync,
    uploads,
)
from copydesk.desk.access import Access
from copydesk.desk.app import create_app
from copydesk.desk.desk import Desk
from copydesk.records.servers import API
from copydesk.version import __version__

ROUTERS = [
    reading.router,
    memories.router,
    sync.router,
    uploads.router,
    queue.router,
    manifests.router,
    conflicts.router,
    editing.router,
    conversations.router,
]


def create_server(desk: Desk, access: Access | None = None) -> FastAPI:
    """All that `copydesk serve` serves."""
    pages = create_app(desk, access)
    pages.add_middleware(_ApiFirst, api=_create_api(desk, pages))
    return pages


class _ApiFirst:
    """Hands the API its requests before the desk's guard, which is made for browsers, sees them."""

    def __init__(self, app: ASGIApp, api: ASGIApp) -> None:
        self._pages = app
        self._api = api

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        is_for_api = scope["type"] == "lifespan" or path == HEALTH or path.startswith("/api/")
        await (self._api if is_for_api else self._pages)(scope, receive, send)


def _create_api(desk: Desk, pages: FastAPI) -> FastAPI:
    mcp = McpRoute(desk.workspace)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with pages.router.lifespan_context(pages), mcp.running():
            with desk.wiki.served.shown():
                yield

    api = FastAPI(
        title="copydesk",
        version=__version__,
        summary="A team's wiki: search it, propose to it and review it.",
        openapi_url=OPENAPI,
        docs_url=None,  # these two would load scripts from another site
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    api.state.desk = desk
    api.add_middleware(Gate, desk=desk)
    show_errors_as_json(api)
    # The gate checks the token. This only says so in the OpenAPI document.
    bearer = HTTPBearer(auto_error=False, description="From `copydesk token add`.")
    versioned = APIRouter(prefix=API, dependencies=[Depends(bearer)], responses=DOCUMENTED)
    for router in ROUTERS:
        versioned.include_router(router)
    api.include_router(versioned)
    api.include_router(health.router)
    api.router.routes.append(Route(MCP, mcp, methods=["POST"], include_in_schema=False))
    return api
