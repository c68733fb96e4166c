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


def keep_loopback_from_proxies() -> None:
    """A proxy set for Jira or a model would get the local server's calls, password and all."""
    from urllib.request import getproxies_environment

    proxies = getproxies_environment()
    exempt = [host.strip() for host in proxies.pop("no", "").split(",") if host.strip()]
    if proxies and not {"127.0.0.1", "*"} & set(exempt):
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join([*exempt, "127.0.0.1"])
