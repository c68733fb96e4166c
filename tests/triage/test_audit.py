from collections import Counter

import pytest
from support.triage import charter

from copydesk.triage.audit import draw_audit_sample

LEVELS = {f"high-{n}": 0.75 + n / 400 for n in range(100)} | {
    f"low-{n}": 0.35 - n / 400 for n in range(100)
}


def test_the_sample_is_stratified_as_the_charter_says():
    sample = draw_audit_sample(LEVELS, charter(), 0.1, "seed")
    assert Counter(sample.values()) == {"near_threshold": 12, "uniform": 8}
    near = [name for name, stratum in sample.items() if stratum == "near_threshold"]
    assert all(int(name.partition("-")[2]) < 10 for name in near)
    assert {name.partition("-")[0] for name in near} == {"high", "low"}


def test_the_seed_alone_decides():
    backwards = dict(reversed(LEVELS.items()))
    first = draw_audit_sample(LEVELS, charter(), 0.1, "a")
    assert first == draw_audit_sample(backwards, charter(), 0.1, "a")
    assert first != draw_audit_sample(LEVELS, charter(), 0.1, "b")


@pytest.mark.parametrize(("rate", "size"), [(0, 0), (1, 200)])
def test_none_or_all(rate, size):
    assert len(draw_audit_sample(LEVELS, charter(), rate, "seed")) == size
    assert draw_audit_sample({}, charter(), rate, "seed") == {}


def test_tiny_runs_are_sampled_at_the_rate_and_without_favour():
    levels, rules, runs = {"near": 0.76, "far": 0.99, "low": 0.02}, charter(), 10_000
    drawn = Counter(
        pair
        for seed in range(runs)
        for pair in draw_audit_sample(levels, rules, 0.1, str(seed)).items()
    )
    assert drawn.total() / runs / 3 == pytest.approx(0.1, abs=0.005)
    for name in levels:
        assert drawn[name, "uniform"] / runs == pytest.approx(0.04, abs=0.006)
