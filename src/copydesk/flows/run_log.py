"""The log that Prefect's UI shows for the current flow or task: counts, ids and kinds of error.

It goes to the server alone, whatever Prefect's own level is. No message of an error, warning or
note may be written to it, since those name files and quote documents.
"""

import logging
from collections.abc import Mapping

from prefect.logging.handlers import APILogHandler

log = logging.getLogger("copydesk.flow")
log.setLevel(logging.INFO)
log.propagate = False
log.addHandler(APILogHandler())


def listed(figures: Mapping[str, object]) -> str:
    return ", ".join(f"{what}: {value}" for what, value in figures.items())
