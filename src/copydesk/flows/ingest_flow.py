"""An ingest run as a Prefect flow. Prefect sees names, counts and ids, and no document's text."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.runtime import flow_run
from prefect.states import Failed

from copydesk.flows.error_masking import Withheld
from copydesk.flows.run_log import listed, log
from copydesk.flows.tasks import TaskChain
from copydesk.job import Job
from copydesk.records.reports import RunReport

# Prefect sends a flow's function to Dask workers. A closure would take the ledger and keys along.
_INGEST: ContextVar[Callable[[], Any]] = ContextVar("ingest")


def run_as_flow(job: Job, mode: str, body: Callable[[Job], RunReport]) -> RunReport:
    reports: list[RunReport] = []

    def ingest() -> Any:
        if job.cluster:
            job.cluster.join_flow()
        log.info("Run %s, in the mode %s", job.run.id, mode)
        try:
            reports.append(
                body(replace(job, task=TaskChain(job.task_log), flow_run_id=flow_run.id))
            )
        except Withheld as kind:
            log.error("Stopped with %s", kind)
            raise
        return _conclude(reports[0])

    as_flow = flow(
        name="copydesk-ingest", flow_run_name=job.run.id, persist_result=False, retries=0
    )
    token = _INGEST.set(ingest)
    try:
        state = as_flow(_ingest)(mode, return_state=True)
    finally:
        _INGEST.reset(token)
    if not reports:
        state.result()  # raises what stopped the run
    return reports[0]


def _ingest(mode: str) -> Any:
    return _INGEST.get()()


def _conclude(report: RunReport) -> Any:
    figures = _figures(report)
    rows = "".join(f"| {name} | {value} |\n" for name, value in figures.items())
    mode = report.header.mode
    create_markdown_artifact(
        f"# copydesk {mode}, run {report.run_id}\n\n| | |\n|---|---|\n{rows}",
        key="copydesk-run",
        description=f"copydesk {mode}",
    )
    log.info("%s", listed({name: value for name, value in figures.items() if value}) or "No work")
    if report.warnings:
        log.warning("%d warning(s), which only the command prints", len(report.warnings))
    if not (report.failures or report.interrupted):
        return report.run_id
    cause = "interrupted" if report.interrupted else f"{len(report.failures)} item(s) failed"
    if report.met_outage:
        cause += ", and a source stopped answering"
    log.error("%s", cause)
    return Failed(message=f"{cause}; see run {report.run_id}")


def _figures(report: RunReport) -> dict[str, object]:
    cost = report.header.cost
    counts = report.header.counts.model_dump()
    return {
        **{name.replace("_", " "): number for name, number in counts.items()},
        "pages changed": len(report.pages),
        "conflicts raised": len(report.conflicts),
        "pending in the project": report.pending,
        "chat calls": cost.calls,
        "replies from the cache": cost.cached_calls,
        "cost in USD": "unknown" if cost.usd is None else round(cost.usd, 4),
    }
