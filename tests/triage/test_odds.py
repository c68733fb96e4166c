import numpy as np
import pytest
from support.triage import SCOPE, charter

from copydesk.triage.odds import LIKELY, UNLIKELY, Marks, log_odds

NONE_EXCLUDED = np.zeros(200, bool)
USUAL = Marks.of(charter())


@pytest.mark.parametrize("middle", [1, 3, 5])
def test_the_worse_half_of_a_good_batch_is_not_unlikely(middle):
    evidence = np.random.default_rng(0).normal(middle, 1.8, 200)
    assert (log_odds(evidence, NONE_EXCLUDED, USUAL) < UNLIKELY).mean() <= 0.01


def test_a_mass_of_poor_documents_is_unlikely_beside_a_few_good_ones():
    chance = np.random.default_rng(0)
    evidence = np.concatenate([chance.normal(3.5, 1, 40), chance.normal(-1, 0.8, 160)])
    odds = log_odds(evidence, NONE_EXCLUDED, USUAL)
    assert (odds[:40] > UNLIKELY).all() and (odds[40:] < UNLIKELY).mean() > 0.7


def test_good_company_does_not_spare_what_a_rule_excludes():
    evidence = np.array([-3.0, -3.0, *[4.0] * 198])
    excluded, spared = log_odds(evidence, np.arange(200) == 0, USUAL)[:2]
    assert excluded < UNLIKELY < spared < 0


def odds_alone(evidence, scope):
    return log_odds(np.array([evidence]), NONE_EXCLUDED[:1], Marks.of(charter(scope=scope)))[0]


def test_a_terse_rule_turns_less_away():
    terse = SCOPE | {"include": [{"id": "bees", "description": "Bees"}]}
    assert odds_alone(-3.0, SCOPE) < UNLIKELY < odds_alone(-3.0, terse)


def test_a_charter_that_excludes_nothing_admits_less():
    assert odds_alone(3.0, {"include": SCOPE["include"]}) < LIKELY < odds_alone(3.0, SCOPE)


def test_the_tail_of_a_wide_mass_is_not_likely():
    def odds_among(spread):
        evidence = np.array([4.0, *np.random.default_rng(0).normal(0, spread, 199)])
        return log_odds(evidence, NONE_EXCLUDED, USUAL)[0]

    assert odds_among(2.0) < LIKELY < odds_among(0.8)
