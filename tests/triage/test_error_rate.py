import random

from support.triage import charter

from copydesk.records.verdict import Scores
from copydesk.triage.agreement import Review
from copydesk.triage.error_rate import error_rate


def line(relevance, decision=None, stratum=None, novelty=1.0):
    scores = Scores(relevance=relevance, density=1, novelty=novelty, durability=1)
    proposed = "admit" if relevance > 0.5 and novelty else "discard"
    return Review(scores, 0.3 + 0.7 * relevance, None, "light", proposed, False, decision, stratum)


def backfill(decisions, size=300):
    """A hundred admitted, and `size` turned away, of which some are decided by their place."""
    away = [line(0.28 * (1 - at / size), decisions.get(at)) for at in range(size)]
    return error_rate(charter(), [line(0.9)] * 100 + away)


def test_with_no_audit_nothing_is_known():
    known = backfill({})
    assert (known.missed.estimate, known.missed.high, known.missed.may_stop) == (None, 300, False)
    assert all("nothing is known yet" in told for told in known.summary()[:2])


def test_the_reviews_that_it_asks_for_are_just_enough_to_stop():
    needed = backfill({}).missed.checks_needed
    assert backfill(dict.fromkeys(range(needed), "discard")).missed.may_stop
    assert not backfill(dict.fromkeys(range(needed - 1), "discard")).missed.may_stop


def test_a_late_find_puts_off_the_stop_and_an_early_one_hardly_does():
    clean = dict.fromkeys(range(70), "discard")
    assert backfill(clean | {2: "admit"}).missed.may_stop
    assert not backfill(clean | {68: "admit"}).missed.may_stop


def test_reviewing_the_hopeless_ones_shows_nothing():
    assert backfill(dict.fromkeys(range(200, 300), "discard")).missed.estimate is None


def test_only_random_audits_give_the_error_rate():
    lines = [line(0.9, "admit", "uniform")] * 9 + [line(0.9, "discard", "uniform")]
    known = error_rate(charter(), [*lines, line(0.9, "discard", "near_threshold"), line(0.1)])
    assert (known.admitted.wrong, known.admitted.audited, known.turned_away) == (1, 10, None)
    assert "wrongly admitted, 1 of 10 (between 1% and 39%)" in known.summary()[0]


def test_a_copy_is_not_missed():
    assert error_rate(charter(), [line(0.9, novelty=0)]).missed is None


def test_the_bound_holds_even_where_the_order_tells_nothing():
    chance, broken = random.Random(0), 0
    for _ in range(100):
        wanted = [chance.random() < 0.06 for _ in range(300)]
        decisions = {at: "admit" if wanted[at] else "discard" for at in range(60)}
        broken += backfill(decisions).missed.high < sum(wanted[60:])
    assert broken <= 10
