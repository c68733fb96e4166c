from itertools import count

import pytest
from support.chat_server import LIGHT, STRONG, chat_server, document_of
from support.triage import DINNER, SWARM, VARROA, case, charter, judge, outcome

from copydesk.settings import EMBEDDED

DOUBTFUL = "Dipped candles", "Melt the beeswax and dip the wick until the candle is thick enough."


@pytest.fixture
def model(monkeypatch):
    with chat_server(monkeypatch) as server:
        server.scores = {"Inspect every": 0.95, "varroa": 0.55, "curry": 0.02}
        yield server


@pytest.fixture
def three():
    return [case(*SWARM), case(*VARROA), case(*DINNER)]


def asked(model, name):
    return [document_of(r) for r in model.requests if r["model"] == name.partition("/")[2]]


def test_only_the_gray_zone_reaches_the_strong_model(model, three):
    model.model_scores = {"gpt-4o": 0.9}
    steps = count()
    verdicts = judge(three, light=LIGHT, strong=STRONG, advance=lambda: next(steps))
    assert [verdict.tier for verdict in verdicts] == ["light", "strong", "light"]
    assert list(map(outcome, verdicts)) == [("admit", False), ("admit", False), ("discard", False)]
    assert [verdict.light_composite for verdict in verdicts] == [
        None,
        pytest.approx(0.59, 0.02),
        None,
    ]
    assert len(asked(model, STRONG)) == 1 and next(steps) == 3


def test_what_stays_gray_goes_to_a_person(model):
    (verdict,) = judge([case(*VARROA)], light=LIGHT, strong=STRONG)
    assert (verdict.tier, verdict.needs_review) == ("strong", True)


def test_with_only_a_light_model_gray_goes_to_a_person(model):
    (verdict,) = judge([case(*VARROA)], light=LIGHT)
    assert (verdict.tier, verdict.needs_review, len(model.requests)) == ("light", True, 1)


def test_an_unnamed_light_tier_is_embedded_and_has_earned_nothing_at_first(model):
    verdicts = judge([case(*SWARM), case(*DOUBTFUL), case(*DINNER)], strong=STRONG)
    assert [verdict.tier for verdict in verdicts] == ["strong"] * 3
    assert len(asked(model, STRONG)) == len(model.requests) == 3


def test_what_the_embedded_tier_cannot_read_goes_to_the_strong_model(model):
    rules = charter(scope={"include": [{"id": "bees", "description": "蜂箱检查与分蜂"}]})
    (verdict,) = judge(
        [case("蜂箱检查", "蜂箱每七天检查一次，然后分蜂。")], rules=rules, strong=STRONG
    )
    assert (verdict.tier, *outcome(verdict)) == ("strong", "admit", False)


def test_the_strong_tier_can_be_embedded(model):
    (verdict,) = judge([case(*VARROA)], light=LIGHT, strong=EMBEDDED)
    assert (verdict.tier, *outcome(verdict)) == ("strong", "admit", False)


def test_calibrated_light_thresholds_spare_the_strong_model(model):
    rules = charter(thresholds={"light_admit": 0.58})
    (verdict,) = judge([case(*VARROA)], rules=rules, light=LIGHT, strong=STRONG)
    assert (verdict.tier, *outcome(verdict)) == ("light", "admit", False)
    assert asked(model, STRONG) == []


def test_a_failure_of_the_strong_model_fails_only_its_document(model, three):
    model.failures = [None] * 3 + ["nonsense"] * 2
    admitted, failed, discarded = judge(three, light=LIGHT, strong=STRONG)
    assert (admitted.action, failed.kind, discarded.action) == ("admit", "model_failed", "discard")


@pytest.mark.parametrize(
    "subject",
    [
        ("Medical Record of Ana", SWARM[1]),
        (SWARM[0], SWARM[1] * 50 + " Ana's **medical**\nrecord."),
    ],
    ids=["title", "tail"],
)
def test_a_sensitive_pattern_stops_a_document_before_any_model(model, subject):
    steps, rules = count(), charter(sensitive=["payroll", "medical record"])
    cases = [case(*subject), case(*DINNER)]
    verdict, _ = judge(cases, rules=rules, light=LIGHT, advance=lambda: next(steps))
    assert (verdict.tier, verdict.sensitive, verdict.needs_review) == ("rules", True, True)
    assert verdict.reason == "sensitive: matches pattern 2 of the charter, so no model has read it"
    assert len(model.requests) == 1 and next(steps) == 2


def test_what_a_model_marks_sensitive_is_asked_and_not_quoted(model):
    model.fields = {"sensitive": True, "why": "Ana has asthma."}
    for verdict in judge([case(*SWARM), case(*VARROA)], light=LIGHT, strong=STRONG):
        assert verdict.sensitive and verdict.needs_review and "Ana" not in verdict.reason
    assert asked(model, STRONG) == []


def test_a_note_is_not_lost_to_a_discarded_document_that_quotes_it(model):
    model.scores = {"curry": 0.02}
    cases = [case("Club news", f"{DINNER[1]} {VARROA[1]}"), case(*VARROA)]
    assert list(map(outcome, judge(cases, light=LIGHT))) == [("discard", False), ("archive", True)]


def test_an_empty_run_is_judged():
    assert judge([]) == []
