"""Which pages are worth adding to a prompt that did not ask for them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from copydesk.prose.words import ENGLISH, terms

if TYPE_CHECKING:
    from copydesk.search.across_wikis import Match

# What people say to a coding agent about any subject at all.
_SHOP_TALK = """
add again ahead app better branch break broken bug build change check clean code commit continue
crash create debug delete done error explain fail failure file fine finish fix function git go good
great help implement improve issue keep know let look make merge method need new next now ok okay
please pr problem proceed pull push refactor remove rename review revert run show start stop sure
tell test thank thing think try update use variable want work write wrong yes
"""
_WORDING_WEIGHT, _LEAST_FIT = 0.35, 0.55
_LEAST_COVERAGE = 0.6  # with no embedding model
_NEAR_BEST = 0.75  # of the best page's score


@cache
def _idle_stems(language: str) -> frozenset[str]:
    return frozenset(terms(_SHOP_TALK, language))


def subject_of(prompt: str, language: str = ENGLISH) -> set[str]:
    """The stems that say what it is about."""
    return set(terms(prompt, language)) - _idle_stems(language)


def relevant(matches: Sequence["Match"], prompt: str) -> Iterator["Match"]:
    """Close in meaning, or less close and in the prompt's own words; and no repeat."""
    said, best = set[str](), None
    for match in matches:
        stems = set(terms(match.passage.text))
        fits = any(_fits(found, prompt) for found in (match, match.replaced) if found)
        # A topic page and its sources say the same, and the agent pays for each token.
        if fits and len(stems - said) >= len(stems) / 4 and match.score >= _NEAR_BEST * (best or 0):
            said, best = said | stems, best or match.score
            yield match


def _fits(match: "Match", prompt: str) -> bool:
    subject = subject_of(prompt, match.language)
    shared = subject.intersection(match.passage.stems(match.language))
    weights = {stem: match.rarity.get(stem, 0.0) for stem in subject}
    coverage = sum(weights[stem] for stem in shared) / (sum(weights.values()) or 1)
    if match.meaning is None:
        return coverage >= _LEAST_COVERAGE
    return match.meaning + _WORDING_WEIGHT * coverage >= _LEAST_FIT
