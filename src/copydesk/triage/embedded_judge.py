"""The judge that needs no key: an embedding model, word matches and others' verdicts."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from copydesk.errors import EmbeddingUnavailable
from copydesk.models.embedding import Embedder
from copydesk.prose.words import words
from copydesk.records.charter import Charter
from copydesk.records.document import Failure
from copydesk.records.verdict import Action
from copydesk.triage.evidence import Evidence, Meanings, RuleFit
from copydesk.triage.judge import Assessment, Case
from copydesk.triage.learning import corrected, sigmoid
from copydesk.triage.lessons import Lessons
from copydesk.triage.measures import is_english
from copydesk.triage.odds import LIKELY, UNLIKELY, Marks, log_odds
from copydesk.triage.pool import Floats, Pool
from copydesk.triage.second_look import second_look
from copydesk.triage.taxonomy import Labeller

# Log-odds per unit of relevance's logit: the default thresholds then fall on the two lines of odds.
_CAUTION = 2.45
_DATED = 0.2  # the durability of a document like one that the charter's examples archive
_SWAYED = 1.5  # log-odds by which people's decisions must move a document to be mentioned
_SAME_SENTENCE = "The children are playing in the garden.", "孩子们正在花园里玩耍。"

_OUTSHONE = "it fits the charter, though less well than the documents around it"
_CONTESTED = "an exclude rule fits it nearly as well"
_CARRIED = "it is like documents that fit the charter, but fits it less well itself"
_NO_MODEL = "judged by its words alone, as the embedding model is unavailable"
_FOREIGN = "judged by its words alone, as the embedding model knows only English"


class EmbeddedJudge:
    """As the strong tier it also reads passages from all of a document."""

    def __init__(
        self, charter: Charter, embedder: Embedder | None, tier: Literal["light", "strong"]
    ) -> None:
        self._charter, self._embedder, self._tier = charter, embedder, tier
        self._marks = Marks.of(charter)
        rules = " ".join(rule.description for rule in charter.scope.include)
        self._english = is_english(Counter(words(rules)))

    def assess(
        self, cases: Sequence[Case], history: Sequence[Case], advance: Callable[[], None]
    ) -> list[Assessment | Failure]:
        waiting = iter(cases)

        def step() -> None:
            if next(waiting, None):
                advance()

        try:
            found = self._assess(cases, history, self._embedder, step)
        except EmbeddingUnavailable:
            # The documents' vectors came from the cache, but the charter's are not there.
            found = self._assess(cases, history, None, step)
        for _ in waiting:
            advance()
        return list(found)

    def _assess(
        self,
        cases: Sequence[Case],
        history: Sequence[Case],
        embedder: Embedder | None,
        step: Callable[[], None],
    ) -> list[Assessment]:
        everyone = [*cases, *history]
        meanings = Meanings(self._charter, embedder) if embedder else None
        understood = self._understood(everyone, embedder)
        labeller = Labeller(self._charter.taxonomy, embedder)
        found: dict[int, Assessment] = {}
        for by_meaning in dict.fromkeys(understood[: len(cases)]):
            members = [at for at, flag in enumerate(understood) if flag == by_meaning]
            new = [at for at in members if at < len(cases)]
            group = [everyone[at] for at in members]
            shifts = np.zeros(len(new))
            if by_meaning and meanings and embedder and self._tier == "strong":
                for row, shift in enumerate(second_look(group[: len(new)], meanings, embedder)):
                    shifts[row] = shift
                    step()
            assessed = self._assess_group(group, shifts, meanings if by_meaning else None)
            for at, assessment in zip(new, assessed, strict=True):
                profile = cases[at].profile
                kind, tags = labeller.label(profile)
                if not by_meaning:
                    lacks_model = embedder is None or profile.vector is None
                    assessment = replace(assessment, doubt=_NO_MODEL if lacks_model else _FOREIGN)
                found[at] = replace(assessment, kind=kind, tags=tags)
        return [found[at] for at in range(len(cases))]

    def _understood(self, cases: Sequence[Case], embedder: Embedder | None) -> list[bool]:
        """Whose vectors can be compared with the charter's."""
        if embedder is None:
            return [False] * len(cases)
        english = [self._english and case.profile.english for case in cases]
        multilingual = not all(english) and np.dot(*embedder.embed(_SAME_SENTENCE)) > 0.6
        return [
            case.profile.vector is not None and bool(known or multilingual)
            for case, known in zip(cases, english, strict=True)
        ]

    def _assess_group(
        self, group: Sequence[Case], shifts: Floats, meanings: Meanings | None
    ) -> list[Assessment]:
        """Assess the first of a group, one for each of `shifts`, in the light of all of it."""
        count = len(shifts)
        profiles = [case.profile for case in group]
        pool = Pool(profiles, np.array([p.vector for p in profiles]) if meanings else None)
        evidence = Evidence(self._charter, pool, meanings)
        by_charter = log_odds(evidence.strengths(), evidence.excluded, self._marks)
        by_charter[:count] += shifts
        alone = evidence.alone.copy()
        alone[:count] += np.maximum(shifts, 0)
        lessons = Lessons(group)
        by_verdicts = corrected(by_charter, pool, lessons.of_the_strong_model())
        learnt = corrected(by_verdicts, pool, lessons.decisions)  # last, so people outrank it
        line = lessons.line(learnt) if meanings else -math.inf
        last_word = (learnt < line) & (alone < self._marks.likely)
        # The earned line takes the place of the one drawn from the pool alone.
        relevances = sigmoid((learnt - last_word * max(line - UNLIKELY, 0)) / _CAUTION)
        assessments = []
        for row, profile in enumerate(profiles[:count]):
            include = evidence.best_include(row)
            exclude = evidence.best_exclude(row) if learnt[row] < 0 else None
            dated = meanings is not None and meanings.is_like_archived(profile)
            if meanings is None:
                doubts, doubt = _doubts_of_words(row, include, exclude), ""
            else:
                is_promising = alone[row] >= self._marks.promising and not last_word[row]
                objection = _CARRIED if alone[row] < self._marks.likely else ""
                objection = _CONTESTED if meanings.is_contested(profile) else objection
                doubts, doubt = _doubts_of_meaning(
                    by_charter[row], learnt[row], is_promising, objection
                )
            assessments.append(
                Assessment(
                    relevance=float(relevances[row]),
                    density=profile.density,
                    durability=min(profile.durability, _DATED) if dated else profile.durability,
                    include_rule=include.rule.id,
                    exclude_rule=exclude.rule.id if exclude else None,
                    why=_why(row, include, exclude, by_verdicts[row], learnt[row]),
                    has_last_word=bool(last_word[row]),
                    dissents=lessons.is_surprise(row, learnt[row]),
                    doubts=doubts,
                    doubt=doubt,
                )
            )
        return assessments


def _doubts_of_meaning(
    by_charter: float, learnt: float, is_promising: bool, objection: str
) -> tuple[tuple[Action, ...], str]:
    """What not to decide unattended, and why. Lessons that point the same way settle a doubt."""
    if is_promising and by_charter - _SWAYED <= learnt < UNLIKELY / 2:
        return ("archive", "discard"), _OUTSHONE
    if objection and LIKELY / 2 < learnt <= by_charter + _SWAYED / 2:
        return ("admit",), objection
    return (), ""


def _doubts_of_words(row: int, include: RuleFit, exclude: RuleFit | None) -> tuple[Action, ...]:
    """Words alone admit nothing, and turn away only what matches exclusions and nothing else."""
    if exclude and not include.telling_words(row):
        return ("admit",)
    return "admit", "archive", "discard"


def _why(row: int, include: RuleFit, exclude: RuleFit | None, before: float, after: float) -> str:
    matched = ", ".join((exclude or include).telling_words(row))
    if exclude:
        why = "closer to this exclusion than to any include rule"
    elif after >= LIKELY:
        why = "fits this rule"
    elif after > 0:
        why = "probably fits this rule"
    elif after > UNLIKELY:
        why = f"only a weak fit to the rule {include.rule.id}"
    else:
        why, matched = f"fits no include rule; the nearest is {include.rule.id}", ""
    if matched:
        why += f" (matches {matched})"
    if abs(after - before) >= _SWAYED and (after > 0) == (after > before):
        why += f"; like documents that a person {'admitted' if after > 0 else 'turned away'}"
    return why
