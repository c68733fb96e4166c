"""What Prefect must find in the environment before it is imported."""

import os

_QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}


def prepare_environment() -> None:
    os.environ.update(_QUIET)
    # The run has its own progress and summary; a user's own setting still wins.
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "CRITICAL")
