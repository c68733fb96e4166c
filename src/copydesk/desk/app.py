"""The desk as an ASGI application."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from copydesk.desk import queue_routes
from copydesk.desk.desk import Desk
from copydesk.desk.error_pages import show_errors_as_pages
from copydesk.desk.guard import Guard


def create_app(desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None)
    app.state.desk = desk
    app.add_middleware(Guard, owner=desk.owner)
    show_errors_as_pages(app)
    app.mount("/static", StaticFiles(packages=[("copydesk.desk", "static")]))

    app.include_router(queue_routes.router)
    return app
