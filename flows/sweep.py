"""A Prefect entry point that sweeps folders or URLs into a project.

    prefect flow serve flows/sweep.py:sweep --name nightly --cron "0 2 * * *"

The ingest run appears under it as a subflow, with its tasks and its summary.
"""

from copydesk import Project
from copydesk.flows.environment import prepare_environment

prepare_environment()

from prefect import flow  # noqa: E402 - Prefect reads the environment as it is imported


@flow(name="copydesk-sweep")
def sweep(project: str, sources: list[str], max_cost: float | None = None) -> str:
    """Apply the confident proposals and leave the rest pending. Returns the run's id."""
    report = Project(project).ingest(*sources, mode="auto", max_cost=max_cost)
    if report.failures:
        raise RuntimeError(f"{len(report.failures)} item(s) failed in run {report.run_id}")
    return report.run_id
