"""How well documents fit a charter's scope, by meaning and by words.

Evidence has one scale for every charter: about -1 for a document out of scope and 3 for one in it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from copydesk.models.embedding import Embedder, Vectors
from copydesk.prose.words import STOP_WORDS, stem, words
from copydesk.records.charter import Charter, Rule
from copydesk.triage.pool import Floats, Pool
from copydesk.triage.profile import Profile, hashed

# Rounded from a logistic regression over many charters and collections.
_MEANING, _WORDS, _RIVAL, _LENGTH, _BASE = 10.0, 3.0, 0.6, 0.6, 1.0
_LONG = 150  # terms; up to here a longer text matches more by chance
_WORDS_ALONE, _BASE_ALONE = 6.0, -1.0
_CONTESTED = 0.3  # the weight of a word that both an include and an exclude rule use
_FEEDBACK = 1.5
_CLEAR = 2.5  # standard deviations; no single document outweighs the rest as feedback
_EXAMPLE_DISCOUNT = 0.03  # the best of many examples fits well by chance
_SAME_FIELD, _SAME_TOPIC, _SAME_KIND = 0.25, 0.4, 0.55  # similarities
_CLEAR_LEAD = 0.15
_WORDED_EXAMPLES = 50
_ENOUGH_DOCUMENTS = 20

# What a document may be about when it is about nothing in the charter.
_BACKGROUND = (
    "Software, programming and computer systems.",
    "Medicine, health and patients.",
    "Biology, chemistry and laboratory experiments.",
    "Physics, mathematics and engineering.",
    "Business, finance and markets.",
    "Law, government and politics.",
    "History, religion and philosophy.",
    "Art, music, films and books.",
    "Sport, games and hobbies.",
    "Food, travel and holidays.",
    "Education, schools and training.",
    "Nature, farming, weather and the environment.",
    "Greetings, invitations and small talk.",
    "Advertisements, offers and newsletters.",
    "Meetings, schedules and office administration.",
    "Homes, family and daily life.",
)


class Meanings:
    """The charter's rules and examples as vectors."""

    def __init__(self, charter: Charter, embedder: Embedder) -> None:
        scope = charter.scope
        rules = embedder.embed([rule.description for rule in scope.include + scope.exclude])
        self.include, self.exclude = rules[: len(scope.include)], rules[len(scope.include) :]
        background = embedder.embed(_BACKGROUND)
        self._background = background[(background @ self.include.T).max(axis=1) < _SAME_TOPIC]
        summaries = embedder.embed([example.summary for example in charter.examples])
        examples = summaries.reshape(-1, rules.shape[1])
        actions = np.array([example.action for example in charter.examples], str)
        self._admitted = examples[actions == "admit"]
        self._archived = examples[actions == "archive"]
        self._wanted = examples[actions != "discard"]
        self._unwanted = examples[actions == "discard"]

    def fit(self, vectors: Vectors) -> Floats:
        """Evidence from meaning alone: nearness to what is wanted, less that to its rivals."""
        wanted = np.maximum(_best(vectors, self.include), _best_example(vectors, self._wanted))
        rival = np.maximum(_best(vectors, self.exclude), _best(vectors, self._background))
        unwanted = _best_example(vectors, self._unwanted)
        # An example that fits better than anything wanted counts in full.
        against = _RIVAL * np.maximum(rival, unwanted) + np.maximum(unwanted - wanted, 0)
        evidence: Floats = _MEANING * (wanted - against)
        return evidence

    def is_contested(self, profile: Profile) -> bool:
        """Whether an exclude rule is nearly as close as anything wanted."""
        if profile.vector is None or not len(self.exclude):
            return False
        wanted = (np.concatenate([self.include, self._wanted]) @ profile.vector).max()
        return bool((self.exclude @ profile.vector).max() > max(wanted - _CLEAR_LEAD, _SAME_FIELD))

    def is_like_archived(self, profile: Profile) -> bool:
        """Whether an example that the charter archives fits closely, and better than all else."""
        if profile.vector is None or not len(self._archived):
            return False
        rivals = np.concatenate([self._admitted, self.include]) @ profile.vector
        return bool((self._archived @ profile.vector).max() > max(rivals.max(), _SAME_KIND))


@dataclass(frozen=True)
class RuleFit:
    """How each document of a pool fits one rule."""

    rule: Rule
    words: list[str]
    matches: Floats  # by document and word
    weights: Floats  # by word
    rarity: Floats  # by word, within the pool

    def by_words(self) -> Floats:
        return self.matches @ self.weights / math.sqrt(max(len(self.words), 1))

    def by_rare_words(self) -> Floats:
        return self.matches @ self.rarity / max(float(np.linalg.norm(self.rarity)), 1e-9)

    def telling_words(self, row: int) -> list[str]:
        strengths = self.matches[row] * self.weights
        best = np.argsort(-strengths * self.rarity, kind="stable")[:4]
        return [self.words[at] for at in sorted(best) if strengths[at] > 0]


class Evidence:
    """What speaks for each document of a pool. Without `meanings`, words alone do."""

    def __init__(self, charter: Charter, pool: Pool, meanings: Meanings | None) -> None:
        self._pool = pool
        include, exclude = charter.scope.include, charter.scope.exclude
        self.include, self.exclude = _fits(pool, include, exclude), _fits(pool, exclude, include)
        self._wanted, self._unwanted = self.include, self.exclude
        self._for = np.array([_WORDS * fit.by_rare_words() for fit in self.include]).T
        self._against = np.array([_WORDS * fit.by_rare_words() for fit in self.exclude]).T
        self._by_meaning: Floats | None = None
        if meanings and pool.vectors is not None:
            self._by_meaning = meanings.fit(pool.vectors)
            self._for += _MEANING * pool.vectors @ meanings.include.T
            if exclude:
                self._against += _MEANING * pool.vectors @ meanings.exclude.T
        else:
            examples = [
                (e.action, Rule(id="example", description=e.summary))
                for e in charter.examples[-_WORDED_EXAMPLES:]
            ]
            wanted = [rule for action, rule in examples if action != "discard"]
            unwanted = [rule for action, rule in examples if action == "discard"]
            self._wanted = self.include + _fits(pool, wanted, exclude)
            self._unwanted = self.exclude + _fits(pool, unwanted, include)

    @cached_property
    def alone(self) -> Floats:
        """Each document's evidence if it came by itself."""
        return self._combine(
            [fit.by_words() for fit in self._wanted], [fit.by_words() for fit in self._unwanted]
        )

    def strengths(self) -> Floats:
        """Each document's evidence. In a large pool the others refine the order, not the level."""
        alone = self.alone
        if self._pool.size < _ENOUGH_DOCUMENTS:
            return alone
        overall = self._combine(
            [fit.by_rare_words() for fit in self._wanted],
            [fit.by_rare_words() for fit in self._unwanted],
        )
        by_rule = overall + self._for.T - self._for.max(axis=1)
        # Each rule has its own feedback, so that one with many documents drowns no other.
        refined = [own + _FEEDBACK * overall.std() * self._company(own) for own in by_rule]
        levelled: Floats = alone.mean() + alone.std() * _standardised(np.max(refined, axis=0))
        return levelled

    def best_include(self, row: int) -> RuleFit:
        return self.include[int(self._for[row].argmax())]

    @cached_property
    def excluded(self) -> NDArray[np.bool_]:
        """Whether an exclude rule fits each document well, and better than every include rule."""
        if not self.exclude:
            return np.zeros(self._pool.size, bool)
        floor = 0 if self._by_meaning is None else _MEANING * _SAME_TOPIC / 2
        fits: NDArray[np.bool_] = self._against.max(axis=1) > self._for.max(axis=1).clip(floor)
        return fits

    def best_exclude(self, row: int) -> RuleFit | None:
        return self.exclude[self._against[row].argmax()] if self.excluded[row] else None

    def _company(self, evidence: Floats) -> Floats:
        """Likeness to the best matches, which share what a rule left unsaid (Rocchio feedback)."""
        weights = np.exp(np.minimum(_standardised(evidence), _CLEAR))
        others = self._pool.likeness_to(weights) - weights * self._pool.likeness_to_self
        return _standardised(others)

    def _combine(self, wanted: Sequence[Floats], unwanted: Sequence[Floats]) -> Floats:
        against = np.max(unwanted, axis=0) if unwanted else 0
        by_words: Floats = np.max(wanted, axis=0) - _RIVAL * against
        if self._by_meaning is None:
            return _WORDS_ALONE * by_words + _BASE_ALONE
        by_chance = _LENGTH * np.log1p(np.minimum(self._pool.lengths, _LONG))
        combined: Floats = self._by_meaning + _WORDS * by_words - by_chance + _BASE
        return combined


def _fits(pool: Pool, rules: Sequence[Rule], rivals: Sequence[Rule]) -> list[RuleFit]:
    contested = {term for rival in rivals for term in _stems(rival)}
    fits = []
    for rule in rules:
        stems = _stems(rule)
        weights = np.array([_CONTESTED if term in contested else 1.0 for term in stems])
        matches = pool.matches(hashed(stems))
        rarity = np.log((pool.size + 1) / ((matches > 0).sum(axis=0) + 0.5))
        fits.append(RuleFit(rule, list(stems.values()), matches, weights, rarity))
    return fits


def _stems(rule: Rule) -> dict[str, str]:
    return {stem(word): word for word in words(rule.description) if word not in STOP_WORDS}


def _best(vectors: Vectors, targets: Vectors) -> Floats:
    """Each vector's similarity to the nearest target; 0 where there are none."""
    if not len(targets):
        return np.zeros(len(vectors))
    nearest: Floats = (vectors @ targets.T).max(axis=1).astype(float)
    return nearest


def _best_example(vectors: Vectors, examples: Vectors) -> Floats:
    if not len(examples):
        return np.full(len(vectors), -1.0)
    return _best(vectors, examples) - _EXAMPLE_DISCOUNT * float(np.log(len(examples)))


def _standardised(values: Floats) -> Floats:
    scaled: Floats = (values - values.mean()) / max(float(values.std()), 1e-9)
    return scaled
