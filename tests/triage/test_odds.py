import numpy as np
import pytest

from copydesk.triage.odds import UNLIKELY, log_odds

NONE_EXCLUDED = np.zeros(200, bool)


@pytest.mark.parametrize("middle", [1, 3, 5])
def test_the_worse_half_of_a_good_batch_is_not_unlikely(middle):
    evidence = np.random.default_rng(0).normal(middle, 1.8, 200)
    assert (log_odds(evidence, NONE_EXCLUDED) < UNLIKELY).mean() <= 0.01


def test_a_mass_of_poor_documents_is_unlikely_beside_a_few_good_ones():
    chance = np.random.default_rng(0)
    evidence = np.concatenate([chance.normal(3.5, 1, 40), chance.normal(-1, 0.8, 160)])
    odds = log_odds(evidence, NONE_EXCLUDED)
    assert (odds[:40] > UNLIKELY).all() and (odds[40:] < UNLIKELY).mean() > 0.7


def test_good_company_does_not_spare_what_a_rule_excludes():
    evidence = np.array([-3.0, -3.0, *[4.0] * 198])
    excluded, spared = log_odds(evidence, np.arange(200) == 0)[:2]
    assert excluded < UNLIKELY < spared < 0
