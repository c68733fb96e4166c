"""The embedded light tier under a strong chat model."""

import random
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np
import pytest
from support.chat_server import STRONG, chat_server, document_of
from support.triage import DINNER, SWARM, UNRELATED, VARROA, case, charter, decided, judge, outcome

from copydesk.triage.earned_line import earned_line
from copydesk.triage.learning import corrected
from copydesk.triage.pool import Pool
from copydesk.triage.reasons import DISSENT

BEES = "hive queen swarm bees brood colony honey frames inspection drones comb nucleus varroa"
OTHERS = [
    "bond yields bank rates shares dividend market inflation currency investors loans debt",
    "goal penalty referee striker league season keeper stadium coach match fans trophy",
    "guitar chord melody tempo piano drums chorus singer album concert violin rhythm",
    "engine gearbox clutch tyres brakes petrol exhaust piston chassis wheels driver road",
]


@cache
def notes(vocabulary, number, mark="plain"):
    chance = random.Random(vocabulary)
    texts = (" ".join(chance.sample(vocabulary.split(), 9)) for _ in range(number))
    return [case(text[:20], f"{text} {mark}", f"{text} {at}") for at, text in enumerate(texts)]


def unwanted(each=25):
    return [note for vocabulary in OTHERS for note in notes(vocabulary, each)]


@pytest.fixture
def model(monkeypatch):
    with chat_server(monkeypatch) as server:
        server.score, server.scores = 0.03, {"keepsake": 0.95}
        yield server


def test_it_confirms_each_admission_and_stops_reading_where_nothing_is_found(model):
    steps, cases = count(), notes(BEES, 10, "keepsake") + unwanted()
    verdicts = judge(cases, strong=STRONG, advance=lambda: next(steps))
    assert {(v.tier, *outcome(v)) for v in verdicts[:10]} == {("strong", "admit", False)}
    assert {outcome(v) for v in verdicts[10:]} == {("discard", False)}
    read = [document_of(request) for request in model.requests]
    assert 40 <= len(read) < 105 and len(set(read)) == len(read) and next(steps) == len(cases)


def test_it_overrules_a_sure_admission(model):
    (verdict,) = judge([case(*SWARM)], strong=STRONG)
    assert outcome(verdict) == ("discard", False) and verdict.light_composite > 0.75


def test_a_subject_that_only_the_strong_model_wants_is_found_whole(model):
    cases = notes(OTHERS[3], 25, "keepsake") + notes(BEES, 10, "keepsake") + unwanted()[:75]
    assert {verdict.action for verdict in judge(cases, strong=STRONG)[:35]} == {"admit"}


def test_a_line_that_was_earned_holds_in_later_runs(model):
    history = [replace(known, checked=0.95) for known in notes(BEES, 10)]
    history += [replace(known, checked=0.03) for known in unwanted()]
    verdicts = judge([case("Engine", OTHERS[3]), case(*VARROA)], history, strong=STRONG)
    assert [verdict.tier for verdict in verdicts] == ["light", "strong"]


def test_a_person_outranks_the_strong_models_verdicts(model):
    history = [replace(known, checked=0.03) for known in notes(BEES, 10) + unwanted()]
    new = [case("Engine", OTHERS[3])]
    assert judge(new, history, strong=STRONG)[0].tier == "light"
    history[-8:] = [decided(known, "admit") for known in history[-8:]]
    assert judge(new, history, strong=STRONG)[0].tier == "strong"


def test_a_verdict_unlike_those_on_like_documents_goes_to_a_person(model):
    odd = case("Swarm", f"{BEES} plain")
    verdict = judge([odd, *notes(BEES, 10, "keepsake"), *unwanted(10)], strong=STRONG)[0]
    assert outcome(verdict) == ("discard", True) and verdict.warnings == [DISSENT]


def test_the_charters_light_thresholds_still_spare_the_strong_model(model):
    rules = charter(thresholds={"light_admit": 0.75, "light_reject": 0.35})
    verdicts = judge([case(*SWARM), case(*DINNER)], rules=rules, strong=STRONG)
    assert list(map(outcome, verdicts)) == [("admit", False), ("discard", False)]
    assert model.requests == []


def test_a_strong_model_that_fails_earns_the_light_tier_nothing(model):
    model.garbled = True
    assert {v.kind for v in judge([case(*DINNER), case(*UNRELATED[0])], strong=STRONG)} == {
        "model_failed"
    }


def test_a_wanted_spot_check_takes_the_line_below_it():
    odds, places = -np.arange(300.0), np.arange(300)
    checked, wanted = (places < 80) | (places % 20 == 0), places < 20
    assert earned_line(odds, checked, wanted) == -49
    assert earned_line(odds, checked, wanted | (places == 200)) < -200
    assert earned_line(odds, places < 40, wanted) == -np.inf


def test_a_lesson_is_left_out_of_its_own_odds():
    cases = notes(BEES, 10) + unwanted(3)
    profiles = [known.profile for known in cases]
    pool = Pool(profiles, np.array([profile.vector for profile in profiles]))
    lessons = {row: float(row < 10) for row in range(1, len(cases))}
    unseen = corrected(np.zeros(len(cases)), pool, lessons)[0]
    for own in (0.0, 1.0):
        held_out = corrected(np.zeros(len(cases)), pool, lessons | {0: own})[0]
        assert held_out == pytest.approx(unseen, abs=0.4)
