"""The desk as an ASGI application."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from copydesk.desk import graph_routes, health_routes, queue_routes, wiki_routes
from copydesk.desk.desk import Desk
from copydesk.desk.error_pages import show_errors_as_pages
from copydesk.desk.guard import Guard
from copydesk.desk.wiki_search import Searcher
from copydesk.pipeline.background_lint import BackgroundLint


def create_app(desk: Desk) -> FastAPI:
    app = FastAPI(openapi_url=None, docs_url=None, redoc_url=None)
    app.state.desk = desk
    app.add_middleware(Guard, owner=desk.owner)
    show_errors_as_pages(app)
    app.mount("/static", StaticFiles(packages=[("copydesk.desk", "static")]))

    app.include_router(queue_routes.router)

    app.state.search, app.state.lint = Searcher(desk), BackgroundLint(desk.wiki)
    for views in (wiki_routes, graph_routes, health_routes):
        app.include_router(views.router)
    return app
