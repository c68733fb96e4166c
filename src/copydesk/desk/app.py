"""The desk as an ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from copydesk.desk import (
    accepting_routes,
    adding_routes,
    conflict_routes,
    graph_routes,
    health_routes,
    queue_routes,
    session_routes,
    undo_routes,
    wiki_routes,
)
from copydesk.desk.access import Access
from copydesk.desk.desk import Desk
from copydesk.desk.error_pages import show_errors_as_pages
from copydesk.desk.forms import checked_form
from copydesk.desk.guard import Guard
from copydesk.desk.wiki_search import Searcher
from copydesk.pipeline.background_lint import BackgroundLint


def create_app(desk: Desk, access: Access | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with desk.upkeep.running():
            yield

    app = FastAPI(
        openapi_url=None,
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(checked_form)],
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.desk, app.state.access = desk, access or Access()
    app.add_middleware(Guard, desk=desk, access=app.state.access)
    show_errors_as_pages(app)
    app.mount("/static", StaticFiles(packages=[("copydesk.desk", "static")]))

    app.include_router(session_routes.router)
    app.include_router(undo_routes.router)
    app.include_router(accepting_routes.router)
    app.include_router(adding_routes.router)
    app.include_router(conflict_routes.router)
    app.include_router(queue_routes.router)

    app.state.search, app.state.lint = Searcher(desk), BackgroundLint(desk.wiki)
    for views in (wiki_routes, graph_routes, health_routes):
        app.include_router(views.router)
    return app
