import random
from dataclasses import replace

import pytest
from support.triage import charter

from copydesk.records.verdict import Scores
from copydesk.triage.agreement import low_agreement, widened
from copydesk.triage.bounds import lower_bound, trials_to_show, upper_bound
from copydesk.triage.calibration import Review, calibrate

RULES = charter()


def line(level, wanted, stratum="uniform", light=None):
    """An unattended line is audited in `stratum`; a gray one is reviewed. `wanted` may be None."""
    gray = 0.35 < level < 0.75
    return Review(
        scores=Scores(relevance=level, density=1, novelty=1, durability=1),
        composite=level,
        light_composite=light,
        tier="light" if light is None else "strong",
        proposed="admit" if level >= 0.55 else "discard",
        needs_review=gray,
        decision={True: "admit", False: "discard", None: None}[wanted],
        audit_stratum=None if gray else stratum,
    )


def clear_cut(count, stratum="uniform"):
    return [line(0.9, True, stratum), line(0.1, False, stratum)] * count


def test_bounds_match_the_published_clopper_pearson_values():
    assert lower_bound(8, 2, 0.025) == pytest.approx(0.4439, abs=1e-4)
    assert upper_bound(8, 2, 0.025) == pytest.approx(0.9748, abs=1e-4)
    assert (lower_bound(0, 5, 0.05), upper_bound(5, 0, 0.05)) == (0, 1)
    assert (trials_to_show(1, 0.9, 0.05), trials_to_show(0.9, 0.9, 0.05)) == (29, None)


def test_with_no_reviews_it_asks_for_some():
    report = calibrate(RULES, [])
    assert report.proposed is None and report.reviews_needed > 0
    assert f"about {report.reviews_needed} more" in " ".join(report.summary())


def test_the_number_of_reviews_that_it_asks_for_is_enough():
    needed = calibrate(RULES, clear_cut(10)).reviews_needed
    assert calibrate(RULES, clear_cut(10 + needed // 2 - 1)).reviews_needed > 0
    assert calibrate(RULES, clear_cut(10 + needed // 2)).reviews_needed == 0


@pytest.mark.parametrize("stratum", [None, "near_threshold"])
def test_reviews_that_are_not_uniform_vouch_for_nothing(stratum):
    report = calibrate(RULES, [*clear_cut(200, stratum), line(0.9, None, None)])
    assert report.proposed is None and report.random_reviews == 0


def test_an_audit_of_everything_counts_in_full():
    assert calibrate(RULES, clear_cut(40, "near_threshold")).random_reviews == 80


def test_the_gray_zone_narrows_to_where_people_disagree():
    gray = [line(0.7, True), line(0.63, False), line(0.5, True), line(0.4, False)] * 50
    report = calibrate(RULES, clear_cut(60) + gray)
    assert (report.proposed.admit, report.proposed.reject) == (0.64, 0.49)
    assert report.precision.bound >= 0.9 and report.recall.bound >= 0.9
    assert report.asked_then == report.asked_now / 2
    assert "admit 0.64, reject 0.49" in report.summary()[-1]


def test_gray_lines_that_nobody_decided_count_as_wrong():
    picked = [line(0.7, True)] * 50 + [line(0.7, None), line(0.4, None)] * 50
    proposed = calibrate(RULES, clear_cut(60) + picked).proposed
    assert proposed.admit > 0.7 and proposed.reject < 0.4


def test_pending_lines_hold_back_the_bound_but_not_the_estimate():
    waiting = [replace(line(0.9, None, None), needs_review=True)] * 40
    report = calibrate(RULES, clear_cut(40) + waiting)
    assert (report.precision.estimate, report.precision.threshold, report.pending) == (1, None, 40)
    assert "Still pending: 40" in " ".join(report.summary())


def test_thresholds_that_err_are_moved_outwards():
    wrong = [line(0.77, False), line(0.27, True)] * 30
    proposed = calibrate(RULES, clear_cut(100) + wrong).proposed
    assert proposed.admit > 0.77 and proposed.reject < 0.27 * 1.2


def test_a_target_out_of_reach_is_called_so():
    report = calibrate(RULES, [line(0.9, True), line(0.9, False)] * 100)
    assert (report.precision.threshold, report.precision.reviews_needed) == (None, None)
    assert report.is_low and "falls short" in " ".join(report.summary())


def test_the_bounds_hold_at_their_rate():
    """The chance of being wanted is the level itself, so the true figures have a closed form."""
    rules, broken, proposals = charter(calibration={"target_precision": 0.85}), 0, 0
    for seed in range(60):
        chance = random.Random(seed)
        lines = []
        for level in (chance.random() for _ in range(1500)):
            known = line(level, chance.random() < level)
            hidden = not known.needs_review and chance.random() > 0.7
            lines.append(replace(known, decision=None, audit_stratum=None) if hidden else known)
        report = calibrate(rules, lines)
        admit, reject = report.precision.threshold, report.recall.threshold
        proposals += bool(admit and reject)
        broken += (1 + (admit or 1)) / 2 < 0.85 or 1 - (reject or 0) ** 2 < 0.9
    assert proposals > 20 and broken <= 6


def test_the_light_tier_may_decide_where_the_strong_one_agrees():
    sure = [line(0.95, None, None, light=0.7), line(0.05, None, None, light=0.4)] * 50
    split = [line(level, None, None, light) for level in (0.05, 0.95) for light in (0.5, 0.6)] * 25
    report = calibrate(RULES, sure + split)
    assert (report.proposed.light_admit, report.proposed.light_reject) == (0.61, 0.49)
    assert report.light.calls_saved == 0.5
    assert calibrate(charter(thresholds=report.proposed), sure + split).proposed is None


def test_agreement_is_low_only_beyond_chance():
    assert low_agreement(RULES, [*clear_cut(4), line(0.9, False)]) is None
    assert low_agreement(RULES, [line(0.6, False)] * 20) is None
    assert str(low_agreement(RULES, [line(0.9, False)] * 3)).startswith("0 of 3 agree")


def test_old_disagreements_are_forgotten():
    assert low_agreement(RULES, [line(0.9, False)] * 100 + clear_cut(50)) is None


def test_widening_moves_both_thresholds_within_their_range():
    assert widened(RULES).model_dump(exclude_none=True) == {"admit": 0.8, "reject": 0.3}
    wide = widened(charter(thresholds={"admit": 0.98, "reject": 0.02, "light_admit": 0.7}))
    assert wide.model_dump(exclude_none=True) == {"admit": 1, "reject": 0}
