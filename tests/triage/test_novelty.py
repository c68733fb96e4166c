import datetime
import random

import pytest
from support.triage import SWARM, VARROA, case, decided, judge, outcome

TITLE, TEXT = SWARM


def in_wiki(*parts):
    return [decided(case(*parts), "admit", by_person=False)]


def test_novelty_falls_with_the_share_that_the_wiki_has():
    wiki = in_wiki(*SWARM)
    other, half, copy = (
        judge([case("New", text)], wiki)[0].scores.novelty
        for text in (VARROA[1], f"{TEXT} {VARROA[1]}", TEXT)
    )
    assert other > 0.9 and 0.3 < half < 0.6 and copy == 0


def test_a_rewording_is_less_novel_but_not_archived():
    reworded = (
        "From April until June, look into all hives weekly. If there are queen cells, the old "
        "queen goes into a fresh brood box along with three frames, and a single open cell stays."
    )
    (verdict,) = judge([case("Controlling swarms", reworded)], in_wiki(*SWARM))
    assert verdict.scores.novelty < 0.9 and verdict.action == "admit"


def test_a_copy_in_another_layout_is_archived_unseen():
    copy = "From: Ana\nSubject: Fwd\n\n" + TEXT.replace(". ", ".\n\n- ").replace("queen", "*queen*")
    (verdict,) = judge([case("Fwd", copy)], in_wiki(*SWARM))
    assert outcome(verdict) == ("archive", False)
    assert verdict.reason == "hives: says nothing that “Swarm control” does not"


@pytest.mark.parametrize(("old", "new"), [("7 days", "9 days"), ("Never split", "Split")])
def test_a_version_that_differs_reaches_a_person_with_the_difference(old, new):
    (verdict,) = judge([case(TITLE, TEXT.replace(old, new), "v2")], in_wiki(*SWARM))
    assert outcome(verdict) == ("admit", True)
    assert new in verdict.reason and verdict.scores.novelty < 0.25


def test_a_version_that_adds_a_sentence_reaches_a_person():
    (verdict,) = judge([case(TITLE, TEXT + " Wear gloves.", "v2")], in_wiki(*SWARM))
    assert verdict.needs_review and "adds or moves: “Wear gloves.”" in verdict.reason


def test_steps_in_another_order_reach_a_person():
    swapped = ". ".join(reversed(TEXT.rstrip(".").split(". "))) + "."
    assert judge([case(TITLE, swapped, "v2")], in_wiki(*SWARM))[0].needs_review


def test_a_correction_to_the_wiki_reaches_a_person_even_out_of_scope():
    text = "The club's annual dinner costs 30 euros a head, and the quiz afterwards is free."
    (verdict,) = judge([case("Dinner", text.replace("30", "35"), "v2")], in_wiki("Dinner", text))
    assert verdict.needs_review and verdict.reason.startswith("social: a version of “Dinner”")


def test_within_a_run_the_older_version_is_the_original():
    newer = case(TITLE, TEXT.replace("7 days", "9 days"), "v2", datetime.date(2025, 6, 1))
    older, copy = (case(*SWARM, name, datetime.date(2024, 6, 1)) for name in ("v1", "copy"))
    verdicts = judge([newer, older, copy])
    assert list(map(outcome, verdicts)) == [("admit", True), ("admit", False), ("archive", False)]


def test_a_sources_own_earlier_version_does_not_count():
    (verdict,) = judge([case(TITLE, TEXT.replace("7 days", "9 days"))], in_wiki(*SWARM))
    assert verdict.scores.novelty == 1 and outcome(verdict) == ("admit", False)


@pytest.mark.parametrize("action", [None, "discard", "archive"])
def test_only_the_wikis_content_counts(action):
    (verdict,) = judge([case(*SWARM, "again")], [decided(case(*SWARM), action, by_person=False)])
    assert verdict.scores.novelty == 1


def test_one_changed_figure_is_found_in_a_book_and_so_is_an_excerpt():
    chance = random.Random(0)
    sentences = [" ".join(chance.sample(TEXT.split(), 9)) + "." for _ in range(3000)]
    book = " ".join([TEXT, *sentences, "The last hive weighs 40 kg."])
    excerpt = case("Excerpt", " ".join(sentences[1500:1560]))
    changed = case("Book", book.replace("40 kg", "45 kg"), "v2")
    first, second = judge([excerpt, changed], in_wiki("Book", book))
    assert first.scores.novelty == 0
    assert second.needs_review and "45 kg" in second.reason


def test_versions_are_found_in_chinese():
    text = "蜂箱每七天检查一次，发现王台后立即分蜂。弱群不可分蜂，秋季用糖浆喂养，冬季用草酸治螨。"
    verdicts = judge([case("养蜂", text), case("养蜂", text.replace("七", "九"), "v2")])
    assert [verdict.scores.novelty < 0.3 for verdict in verdicts] == [False, True]
