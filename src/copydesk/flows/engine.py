"""Choose where the stages run: in this process, or as a flow on a Prefect server."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from copydesk.errors import UsageError
from copydesk.flows.environment import prepare_environment
from copydesk.flows.private_server import private_server
from copydesk.pipeline.job import Job
from copydesk.records.reports import RunReport


def run(job: Job, mode: str, body: Callable[[Job], RunReport]) -> RunReport:
    engine = job.settings.engine
    server_at_hand = bool(os.environ.get("PREFECT_API_URL")) or _is_inside_flow()
    if engine == "inline" or (engine == "auto" and not server_at_hand):
        return body(job)
    prepare_environment()
    from prefect.settings import get_current_settings

    from copydesk.flows.ingest_flow import run_as_flow

    if get_current_settings().api.url is None and not _is_inside_flow():
        with _own_server(job):
            return run_as_flow(job, mode, body)
    if (trouble := _trouble_with_server()) is None:
        return run_as_flow(job, mode, body)
    if engine == "prefect":
        raise UsageError(f"{trouble}; start it, or unset PREFECT_API_URL to use a private one")
    job.warn(f"{trouble}, so this run is no flow")
    return body(job)


def _is_inside_flow() -> bool:
    context = sys.modules.get("prefect.context")
    return context is not None and context.FlowRunContext.get() is not None


def _trouble_with_server() -> str | None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        error = client.api_healthcheck()
    return None if error is None else f"the Prefect server does not answer ({type(error).__name__})"


@contextmanager
def _own_server(job: Job) -> Iterator[None]:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    job.monitor.note("Starting a private Prefect server for this run.")
    with (
        private_server(job.layout.cache / "prefect") as server,
        temporary_settings({PREFECT_API_URL: server.url, PREFECT_API_AUTH_STRING: server.password}),
    ):
        try:
            yield
        finally:  # task states travel as events, which must arrive before the server stops
            logging.getLogger("EventsWorker").setLevel(logging.ERROR)  # it would count them aloud
            EventsWorker.drain_all(timeout=10)
            APILogWorker.drain_all(timeout=10)
