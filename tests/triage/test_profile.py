import datetime
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.triage import SWARM, case, document

from copydesk.prose.words import estimate_tokens
from copydesk.triage.profile import Profile, build_profiles, spread_passages

CHAPTERS = "\n\n".join(
    f"## Chapter {n}\n\n" + " ".join(f"word{n}x{at}" for at in range(200)) for n in range(100)
)


def measured(text):
    return case("Note", text, embedded=False).profile


@pytest.mark.parametrize("embedded", [True, False])
def test_a_profile_survives_storage(embedded):
    profile = case(*SWARM, date=datetime.date(2025, 5, 1), embedded=embedded).profile
    loaded = Profile.from_bytes(profile.to_bytes())
    for field in fields(Profile):
        assert np.array_equal(getattr(loaded, field.name), getattr(profile, field.name)), field.name


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text(max_size=20), st.text(max_size=300), st.integers(1, 50))
def test_any_text_gives_bounded_measures_and_passages(title, text, budget):
    whole = document(title, text)
    profile = Profile.from_bytes(build_profiles([whole], None)[0].to_bytes())
    assert 0 <= profile.density <= 1 and 0 <= profile.durability <= 1
    assert sum(map(estimate_tokens, spread_passages(whole, budget))) <= budget


def test_the_digest_of_a_book_is_bounded_and_outlines_it_to_the_end():
    digest = measured(CHAPTERS).digest
    assert estimate_tokens(digest) < 1000
    assert "word0x0" in digest and digest.endswith("Chapter 99")


def test_passages_reach_from_the_start_to_the_end():
    passages = spread_passages(document("Book", CHAPTERS), 1000)
    assert len(passages) == 5
    assert "word0x0" in passages[0] and passages[-1].endswith("word99x199")


def test_a_short_document_is_passed_whole():
    assert " ".join(spread_passages(document(*SWARM), 1000)) == " ".join(SWARM)


@pytest.mark.parametrize(
    "thin",
    [
        "Check the hive. " * 60,
        "Hi all, thanks! Yeah, okay, sounds good. Sorry, I guess so. Cheers, and let me know.",
        "\n".join(f"- [Page {n}](https://example.org/pages/{n})" for n in range(40)),
    ],
    ids=["repetition", "pleasantries", "links"],
)
def test_density_falls_with(thin):
    assert measured(thin).density < 0.25 < 0.9 < measured(SWARM[1]).density


def test_durability_falls_as_a_text_is_tied_to_its_week():
    once = measured(SWARM[1] + " Start tomorrow.").durability
    rota = measured("Ana checks the hives today, Ben tomorrow and Cy on Friday. Next week is TBD.")
    assert rota.durability < 0.1 < 0.4 < once < measured(SWARM[1]).durability == 1


def test_one_passing_date_hardly_counts_in_a_long_text():
    assert measured(CHAPTERS + " Written today.").durability > 0.95


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Feed weak colonies.", True),
        ("| Hive | Frames |\n| A | 11 |", True),
        ("Die Bienen werden im Herbst mit Sirup gefüttert und gegen Milben behandelt.", False),
        ("Las colmenas se revisan cada semana durante la primavera.", False),
        ("蜂箱每七天检查一次，发现王台后立即分蜂。", False),
        ("Ульи осматривают каждую неделю весной.", False),
    ],
)
def test_short_and_foreign_texts_are_not_punished(text, english):
    profile = measured(text)
    assert (profile.density, profile.durability, profile.english) == (1, 1, english)
