"""A Prefect flow that sweeps folders or URLs into a project, as a start for a flow of your own.

    python flows/sweep.py /srv/wiki /srv/inbox                       # once
    python flows/sweep.py /srv/wiki /srv/inbox --cron "0 2 * * *"    # each night, until Ctrl-C

Set PREFECT_API_URL first. The ingest run appears under this flow as a subflow.
"""

import argparse
import traceback

from copydesk import Project
from copydesk.flows.environment import prepare_environment

prepare_environment()

from prefect import flow  # noqa: E402 - Prefect reads the environment as it is imported
from prefect.settings import get_current_settings  # noqa: E402


@flow(name="copydesk-sweep")
def sweep(project: str, sources: list[str], max_cost: float | None = None) -> str:
    """Apply the confident proposals and leave the rest pending. Returns the run's id."""
    try:
        report = Project(project).ingest(*sources, mode="auto", max_cost=max_cost)
    except Exception as error:  # noqa: BLE001 - Prefect would store its words
        traceback.print_exc()
        raise RuntimeError(f"the sweep stopped with {type(error).__name__}") from None
    if report.failures:
        raise RuntimeError(f"{len(report.failures)} item(s) failed in run {report.run_id}")
    return report.run_id


def main() -> None:
    parser = argparse.ArgumentParser(description="Sweep folders or URLs into a copydesk project.")
    parser.add_argument("project")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--max-cost", type=float, help="the most US dollars for one sweep")
    parser.add_argument("--cron", help="serve the sweep at these times, in UTC")
    parameters = vars(parser.parse_args())
    if get_current_settings().api.url is None:
        parser.error("set PREFECT_API_URL to your Prefect server")
    if cron := parameters.pop("cron"):
        sweep.serve(name="sweep", cron=cron, parameters=parameters, limit=1)
    else:
        print(sweep(**parameters))


if __name__ == "__main__":
    main()
