"""Order the passages that search found by how well they answer, and tell whether any does."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from copydesk.errors import EmbeddingUnavailable
from copydesk.models.reranker import rerank
from copydesk.prose.words import ENGLISH, terms
from copydesk.search.across_wikis import Match
from copydesk.settings import ModelSettings

READ = 20  # passages, which the reranker reads
# Scores are on the reranker's scale of log-odds. docs/asking.md says how these were chosen.
_SEARCH_WEIGHT, _OWN_WORDS_WEIGHT = 10.0, 2.0
_WORTH_SHOWING = 5.0  # how far behind the best a passage may be
_WORDS_BONUS, _LEAST_ODDS = 5.0, 0.6  # for declining: a passage with all of the words gains so much
# With no reranker:
_COVERAGE_WEIGHT = 8.0
_LEAST_COVERAGE, _LEAST_MEANING = 0.25, 0.55
_LEAST_COVERAGE_IN_ENGLISH = 0.45  # where the words that only ask are known, and left out


class Ranking(NamedTuple):
    matches: list[Match]  # the best first
    answering: int  # how many of the first are worth showing; none where the wiki does not say


def rank(
    matches: Sequence[Match], question: str, models: ModelSettings, warn: Callable[[str], None]
) -> Ranking:
    read = matches[:READ]
    if not read:
        return Ranking([], 0)
    if odds := _odds(read, question, models, warn):
        pairs = zip(odds, read, strict=True)
        is_answered = any(own + _WORDS_BONUS * m.coverage >= _LEAST_ODDS for own, m in pairs)
    else:
        odds = [_COVERAGE_WEIGHT * match.coverage for match in read]
        is_answered = any(_seems_to_answer(match, models) for match in read)
    scores = [
        own + _SEARCH_WEIGHT * match.score + _for_own_words(match)
        for own, match in zip(odds, read, strict=True)
    ]
    order = sorted(range(len(read)), key=lambda place: -scores[place])
    near_best = sum(score >= max(scores) - _WORTH_SHOWING for score in scores)
    return Ranking([read[place] for place in order], near_best if is_answered else 0)


def _for_own_words(match: Match) -> float:
    """Under a title that fits the question every passage seems to, even a note of thanks."""
    own = terms(f"{match.passage.heading} {match.passage.text}", match.language)
    share = len(match.rarity.keys() & own) / max(len(match.rarity), 1)
    return _OWN_WORDS_WEIGHT * (share or -1)


def _odds(
    matches: Sequence[Match], question: str, models: ModelSettings, warn: Callable[[str], None]
) -> list[float]:
    """Empty where no reranker can read them."""
    if not (models.reranker and _reads("reranker", models, matches[0].language)):
        return []
    try:
        return rerank(models.reranker, question, [match.passage.in_context for match in matches])
    except EmbeddingUnavailable as error:
        warn(f"{error}; the answer is chosen by search alone")
        return []


def _seems_to_answer(match: Match, models: ModelSettings) -> bool:
    is_english = match.language == ENGLISH
    if match.coverage >= (_LEAST_COVERAGE_IN_ENGLISH if is_english else _LEAST_COVERAGE):
        return True
    return _reads("embedding", models, match.language) and (match.meaning or 0) >= _LEAST_MEANING


def _reads(role: str, models: ModelSettings, language: str) -> bool:
    """The default models know only English. One that a user names is trusted to fit."""
    return language == ENGLISH or getattr(models, role) != ModelSettings.model_fields[role].default
