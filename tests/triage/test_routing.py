import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.triage import charter

from copydesk.records.verdict import Scores
from copydesk.triage.routing import route

NO_RELEVANCE = {"density": 0.4, "novelty": 0.35, "durability": 0.25}
unit = st.floats(0, 1)


def routed(rules, relevance, density=0.9, novelty=0.9, durability=0.9):
    scores = Scores(relevance=relevance, density=density, novelty=novelty, durability=durability)
    chosen = route(rules, scores)
    return chosen.action, chosen.needs_review


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"relevance": 0.9}, ("admit", False)),
        ({"relevance": 0.6}, ("admit", True)),
        ({"relevance": 0.35}, ("discard", True)),
        ({"relevance": 0.1}, ("discard", False)),
        ({"relevance": 0.9, "novelty": 0.0}, ("archive", False)),
        ({"relevance": 0.9, "novelty": 0.2}, ("archive", True)),
        ({"relevance": 0.9, "durability": 0.05}, ("archive", False)),
        ({"relevance": 0.9, "durability": 0.2}, ("archive", True)),
        ({"relevance": 0.9, "density": 0.05}, ("archive", True)),
        ({"relevance": 0.1, "novelty": 0.0}, ("discard", False)),
    ],
)
def test_the_default_routes(scores, expected):
    assert routed(charter(), **scores) == expected


def test_scope_counts_even_where_relevance_has_no_weight():
    rules = charter(weights=NO_RELEVANCE)
    assert routed(rules, 0.05) == ("discard", False)
    assert routed(rules, 0.5) == ("admit", True)
    assert routed(rules, 0.9) == ("admit", False)
    assert routed(rules, 0.9, 0.3, 0.3, 0.3) == ("archive", False)


def test_only_the_charters_destinations_are_proposed():
    assert routed(charter(destinations=["wiki", "discard"]), 0.9, novelty=0) == ("discard", False)
    assert routed(charter(destinations=["wiki", "archive"]), 0.1) == ("archive", False)
    assert routed(charter(destinations=["wiki"]), 0.1) == ("discard", True)


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(0, 0.49), unit, unit, unit, st.floats(0.01, 1), unit)
def test_nothing_out_of_scope_is_admitted_unattended(relevance, a, b, c, admit, weight):
    rules = charter(
        weights=NO_RELEVANCE | {"relevance": weight}, thresholds={"admit": admit, "reject": 0}
    )
    assert routed(rules, relevance, a, b, c) != ("admit", False) or admit < 0.6
