"""Which documents a strong chat model reads, where the light tier is embedded."""

import hashlib
from collections.abc import Mapping

from copydesk.triage.judge import Case

SPOT_CHECKS = 0.05  # the share that it reads of what the light tier would turn away
# The light tier learns between rounds. They grow with the run, so that a large one has few.
_SMALLEST_ROUND, _MOST_ROUNDS = 32, 20


def next_round(relevances: Mapping[int, float], run_size: int) -> list[int]:
    """The likeliest few of the documents that are still open."""
    likeliest = sorted(relevances, key=lambda at: -relevances[at])
    return likeliest[: max(_SMALLEST_ROUND, run_size // _MOST_ROUNDS)]


def is_spot_checked(case: Case) -> bool:
    """Drawn by the document's text, so that a repeated run finds its replies in the cache."""
    text = f"{case.profile.title}\n{case.profile.digest}".encode(errors="replace")
    return int.from_bytes(hashlib.sha256(text).digest()[:4]) < SPOT_CHECKS * 2**32
