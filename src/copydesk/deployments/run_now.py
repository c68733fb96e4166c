"""Run a schedule at once, as `schedule --run` and cron do."""

from copydesk.deployments.checks import schedule_named
from copydesk.deployments.result import Result
from copydesk.deployments.running import run
from copydesk.deployments.webhook import announce_failure, webhook_url
from copydesk.errors import UsageError
from copydesk.flows.engine import connection
from copydesk.job import Monitor
from copydesk.records.layout import Layout
from copydesk.settings import load_settings


def run_now(layout: Layout, name: str, monitor: Monitor) -> Result:
    """As a flow where `engine` says so; else in this process, with no Prefect at all."""
    webhook_url()
    try:
        settings = load_settings(layout.settings)
        schedule_named(name, layout, settings)
        with connection(layout, settings.engine, monitor.note, monitor.warn) as connected:
            if connected:
                from copydesk.deployments.flow import run_as_flow

                return run_as_flow(layout, name, monitor)
            result = Result(name)
            run(layout, result, monitor, waits=True)
            return result
    except UsageError as error:  # under cron, nobody else would hear of it
        announce_failure(layout, name, Result(name, error=error).trouble or "", monitor.warn)
        raise
