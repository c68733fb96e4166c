"""Ranking by words, where a word counts as common once it is in over five passages."""

import pytest

from copydesk.ledger import ranking
from copydesk.ledger.fulltext import Passage
from copydesk.ledger.ledger import Ledger

TEXTS = [
    *(f"pump {'filler ' * n}" for n in range(12)),
    *(f"pump seal {'filler ' * n}" for n in range(6)),
    *(f"valve seal {'filler ' * n}" for n in range(7)),
    *(f"gasket {word}" for word in ("pump", "seal valve", "alone", "pump seal valve")),
    *(f"other {n}" for n in range(60)),
]


@pytest.fixture(scope="module")
def fulltext():
    fulltext = Ledger(None).fulltext
    passages = [Passage("page", "page", "", "start", text) for text in TEXTS]
    fulltext.save_passages("page", {0: lambda: passages})
    return fulltext


@pytest.mark.parametrize(
    ("stems", "limit"),
    [
        (["gasket", "pump"], 4),
        (["gasket", "pump", "seal", "valv"], 5),
        (["pump", "seal", "valv"], 3),
        (["pump"], 3),
        (["gasket", "pump"], 100),  # too few have the rare word
    ],
)
def test_the_best_passages_score_as_they_do_when_all_are_scored(
    fulltext, monkeypatch, stems, limit
):
    exact = fulltext.ranked(stems, None, limit)
    monkeypatch.setattr(ranking, "MOST_SCORED", 5)
    assert len(exact) >= min(limit, 20)
    assert fulltext.ranked(stems, None, limit) == pytest.approx(exact)


def test_a_passage_with_only_one_common_word_is_left_out_where_others_suffice(
    fulltext, monkeypatch
):
    stems = ["pump", "seal", "valv"]
    monkeypatch.setattr(ranking, "MOST_SCORED", 5)
    found = fulltext.passages(fulltext.ranked(stems, None, 9)).values()
    assert len(found) == 9 and all("seal" in p.text and "valve" in p.text for p in found)
