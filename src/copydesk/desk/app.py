"""The desk as an ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from copydesk.desk.access import Access
from copydesk.desk.desk import Desk
from copydesk.desk.error_pages import show_errors_as_pages
from copydesk.desk.forms import checked_form
from copydesk.desk.guard import Guard
from copydesk.desk.routes import (
    accept,
    add,
    changes,
    conflicts,
    graph,
    health,
    queue,
    sign_in,
    topics,
    turned_away,
    undo,
    wiki,
)
from copydesk.operations.background_lint import BackgroundLint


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

    app.include_router(sign_in.router)
    app.include_router(undo.router)
    app.include_router(accept.router)
    app.include_router(add.router)
    app.include_router(conflicts.router)
    app.include_router(queue.router)
    app.include_router(topics.router)
    app.include_router(turned_away.router)

    app.state.lint = BackgroundLint(desk.wiki)
    for views in (wiki, changes, graph, health):
        app.include_router(views.router)
    return app
