"""The judge that needs no key: an embedding model, word matches and people's decisions."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from copydesk.errors import EmbeddingUnavailable
from copydesk.models.embedding import Embedder
from copydesk.prose.words import estimate_tokens, words
from copydesk.records.charter import Charter
from copydesk.records.document import Failure
from copydesk.triage.evidence import ENOUGH_DOCUMENTS, Evidence, Meanings, RuleFit
from copydesk.triage.judge import Assessment, Case
from copydesk.triage.learning import corrected, sigmoid
from copydesk.triage.measures import is_english
from copydesk.triage.odds import log_odds
from copydesk.triage.passages import PASSAGE_TOKENS, spread_passages
from copydesk.triage.pool import Floats, Pool
from copydesk.triage.routing import LACKING
from copydesk.triage.taxonomy import Labeller

# Log-odds per unit of relevance's logit: the default thresholds then fall on the two lines of odds.
_CAUTION = 2.45
_STRONG_PASSAGES = 4
_PASSAGE_WEIGHT = 0.5
_SWAYED = 1.5  # log-odds by which people's decisions must move a document to be mentioned
_SAME_SENTENCE = "The children are playing in the garden.", "孩子们正在花园里玩耍。"

_NO_MODEL = "judged by its words alone, as the embedding model is unavailable"
_FOREIGN = "judged by its words alone, as the embedding model knows only English"


class EmbeddedJudge:
    """As the strong tier it also reads passages from all of a document."""

    def __init__(
        self, charter: Charter, embedder: Embedder | None, tier: Literal["light", "strong"]
    ) -> None:
        self._charter, self._embedder, self._tier = charter, embedder, tier
        rules = " ".join(rule.description for rule in charter.scope.include)
        self._english = is_english(Counter(words(rules)))

    def assess(
        self, cases: Sequence[Case], history: Sequence[Case], advance: Callable[[], None]
    ) -> list[Assessment | Failure]:
        try:
            found = self._assess(cases, history, self._embedder)
        except EmbeddingUnavailable:
            # The documents' vectors came from the cache, but the charter's are not there.
            found = self._assess(cases, history, None)
        for _ in cases:
            advance()
        return list(found)

    def _assess(
        self, cases: Sequence[Case], history: Sequence[Case], embedder: Embedder | None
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
            assessed = self._assess_group(group, len(new), meanings if by_meaning else None)
            for at, assessment in zip(new, assessed, strict=True):
                if not by_meaning:
                    assessment = self._with_doubts(assessment, cases[at], len(group), embedder)
                kind, tags = labeller.label(cases[at].profile)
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
        self, group: Sequence[Case], count: int, meanings: Meanings | None
    ) -> list[Assessment]:
        """Assess the first `count` of a group, in the light of all of it."""
        profiles = [case.profile for case in group]
        pool = Pool(profiles, np.array([p.vector for p in profiles]) if meanings else None)
        evidence = Evidence(self._charter, pool, meanings)
        by_charter = log_odds(evidence.strengths())
        if meanings and self._tier == "strong":
            by_charter[:count] += self._second_look(group[:count], meanings)
        decisions = {row: c.decided for row, c in enumerate(group) if c.by_person and c.decided}
        learnt = corrected(by_charter, pool, decisions)
        relevances = sigmoid(learnt / _CAUTION)
        assessments = []
        for row, profile in enumerate(profiles[:count]):
            include = evidence.best_include(row)
            exclude = evidence.best_exclude(row) if learnt[row] < 0 else None
            durability = profile.durability
            if (
                meanings
                and profile.vector is not None
                and meanings.is_like_archived(profile.vector)
            ):
                durability = min(durability, LACKING * 0.8)
            assessments.append(
                Assessment(
                    relevance=float(relevances[row]),
                    density=profile.density,
                    durability=durability,
                    include_rule=include.rule.id,
                    exclude_rule=exclude.rule.id if exclude else None,
                    why=_why(row, include, exclude, by_charter[row], learnt[row]),
                )
            )
        return assessments

    def _second_look(self, cases: Sequence[Case], meanings: Meanings) -> Floats:
        """How much better or worse the rest of each document fits than its opening."""
        assert self._embedder is not None
        later = [
            spread_passages(case.load(), _STRONG_PASSAGES * PASSAGE_TOKENS)[1:]
            if estimate_tokens(case.profile.digest) > 2 * PASSAGE_TOKENS
            else []
            for case in cases
        ]
        shifts = np.zeros(len(cases))
        if texts := [passage for passages in later for passage in passages]:
            openings = meanings.fit(np.array([case.profile.vector for case in cases]))
            ends = np.cumsum([len(passages) for passages in later])
            for at, fits in enumerate(
                np.split(meanings.fit(self._embedder.embed(texts)), ends[:-1])
            ):
                if len(fits):
                    shifts[at] = (fits.max() + fits.mean()) / 2 - openings[at]
        return _PASSAGE_WEIGHT * shifts

    def _with_doubts(
        self, assessment: Assessment, case: Case, pool_size: int, embedder: Embedder | None
    ) -> Assessment:
        """Words alone admit nothing, and their absence proves little."""
        unavailable = embedder is None or case.profile.vector is None
        comparable = case.profile.english == self._english
        supported = assessment.exclude_rule is not None or pool_size >= ENOUGH_DOCUMENTS
        return replace(
            assessment,
            doubts=("admit",) if comparable and supported else ("admit", "discard"),
            doubt=_NO_MODEL if unavailable else _FOREIGN,
        )


def _why(row: int, include: RuleFit, exclude: RuleFit | None, before: float, after: float) -> str:
    fit = exclude or include
    mentions = ", ".join(fit.telling_words(row))
    if exclude:
        why = "closer to this exclusion than to any include rule"
    elif after >= _CAUTION / 2:
        why = "fits this rule"
    elif after >= 0:
        why = "probably fits this rule"
    elif after >= -_CAUTION:
        why = f"may be out of scope; the nearest rule is {include.rule.id}"
    else:
        why, mentions = f"fits no include rule; the nearest is {include.rule.id}", ""
    if mentions:
        why += f" (mentions {mentions})"
    if abs(after - before) >= _SWAYED and (after > 0) == (after > before):
        why += f"; like documents that a person {'admitted' if after > 0 else 'turned away'}"
    return why
