"""Which unattended decisions a person is asked to check."""

import random
from collections.abc import Mapping

from copydesk.records.charter import Charter
from copydesk.records.manifest import Stratum


def draw_audit_sample(
    composites: Mapping[str, float], charter: Charter, rate: float, seed: str
) -> dict[str, Stratum]:
    """A share `rate` of the ids. Each has the same chance of the uniform stratum, in any run."""
    chance = random.Random(seed)
    near, uniform = charter.calibration.near_fraction, charter.calibration.uniform_fraction
    # Rounding at random keeps the rate true where a run is too small for one whole sample.
    size = min(int(rate * len(composites) + chance.random()), len(composites))
    uniform_size = int(size * (uniform / (near + uniform) if near else 1) + chance.random())
    shuffled = chance.sample(sorted(composites), len(composites))
    lines = charter.thresholds.admit, charter.thresholds.reject
    nearest = sorted(
        shuffled[uniform_size:], key=lambda name: min(abs(composites[name] - at) for at in lines)
    )
    sample: dict[str, Stratum] = dict.fromkeys(shuffled[:uniform_size], "uniform")
    return sample | dict.fromkeys(nearest[: size - uniform_size], "near_threshold")
