"""The cascade: the charter's patterns, the light judge, then the strong one for what is open."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, cast

from copydesk.models.embedding import Embedder
from copydesk.records.charter import Charter
from copydesk.records.document import Failure
from copydesk.records.verdict import Scores, Verdict
from copydesk.settings import EMBEDDED, ModelSettings
from copydesk.triage import reasons
from copydesk.triage.embedded_judge import EmbeddedJudge
from copydesk.triage.escalation import is_spot_checked, next_round
from copydesk.triage.judge import Assessment, Case, Judge
from copydesk.triage.novelty import Novelty, measure_novelty
from copydesk.triage.progress import Progress
from copydesk.triage.routing import Route, for_light_tier, midpoint, route, shortcoming, standing

if TYPE_CHECKING:
    from copydesk.models.chat import Chat

ModelTier = Literal["light", "strong"]

_UNJUDGED = 0.5


class Cascade:
    def __init__(
        self,
        charter: Charter,
        models: ModelSettings,
        embedder: Embedder | None,
        chat: "Chat",
        watched: Callable[[Judge, ModelTier], Judge] = lambda judge, tier: judge,
    ) -> None:
        """`watched` wraps each tier's judge, so that a flow can show its rounds as tasks."""
        self._charter, self._embedder, self._chat = charter, embedder, chat
        self._charters = {"light": for_light_tier(charter), "strong": charter}
        light = models.light or EMBEDDED
        strong = models.strong or (EMBEDDED if light == EMBEDDED else None)
        self._is_checked = models.checks_embedded_tier
        self._light = watched(self._judge(light, "light"), "light")
        self._strong = watched(self._judge(strong, "strong"), "strong") if strong else None

    def judge(
        self, cases: Sequence[Case], history: Sequence[Case], advance: Callable[[], None]
    ) -> list[Verdict | Failure]:
        """One result per case, in order. Calls `advance` once per case in all."""
        marked = [self._screen(case) for case in cases]
        unmarked = [case for case, verdict in zip(cases, marked, strict=True) if verdict is None]
        progress = Progress(advance, len(cases))
        judged = iter(self._run_models(unmarked, history, progress) if unmarked else [])
        progress.leave(0)
        return [verdict or next(judged) for verdict in marked]

    def _judge(self, model: str, tier: ModelTier) -> Judge:
        if model == EMBEDDED:
            return EmbeddedJudge(self._charter, self._embedder, tier)
        from copydesk.triage.chat_judge import ChatJudge

        return ChatJudge(self._chat, model, self._charter, tier)

    def _screen(self, case: Case) -> Verdict | None:
        """The verdict on a document that matches one of the charter's sensitive patterns."""
        if not self._charter.sensitive:
            return None
        document = case.load()
        number = self._charter.sensitive_pattern_in(f"{document.title}\n{document.markdown}")
        if number is None:
            return None
        scores = Scores(
            relevance=_UNJUDGED,
            density=case.profile.density,
            novelty=_UNJUDGED,
            durability=case.profile.durability,
        )
        return Verdict(
            action="discard",
            needs_review=True,
            tier="rules",
            reason=reasons.marked_by_pattern(number),
            scores=scores,
            composite=self._charter.weights.composite(scores),
            priority=1.0,
            sensitive=True,
        )

    def _run_models(
        self, cases: Sequence[Case], history: Sequence[Case], progress: Progress
    ) -> list[Verdict | Failure]:
        novelties = measure_novelty(cases, history)
        if self._strong and self._is_checked:
            results = self._check(self._strong, cases, history, novelties, progress)
        else:
            results = self._escalate_gray(cases, history, novelties, progress)
        _ask_about_orphans(cases, novelties, results)
        return results

    def _escalate_gray(
        self,
        cases: Sequence[Case],
        history: Sequence[Case],
        novelties: Sequence[Novelty],
        progress: Progress,
    ) -> list[Verdict | Failure]:
        """The light tier has the last word on all that is outside the gray zone."""
        step = progress.half_step if self._strong else progress.step
        first = self._light.assess(cases, history, step)
        results = [
            found if isinstance(found, Failure) else self._conclude(found, novelty, "light")
            for found, novelty in zip(first, novelties, strict=True)
        ]
        gray = {
            at: light
            for at, light in enumerate(results)
            if isinstance(light, Verdict) and self._is_open(light)
        }
        if self._strong and gray:
            progress.leave(len(gray))
            context = [*history, *(case for at, case in enumerate(cases) if at not in gray)]
            second = self._strong.assess([cases[at] for at in gray], context, progress.step)
            for (at, light), found in zip(gray.items(), second, strict=True):
                results[at] = self._overrule(light, found, novelties[at])
        return results

    def _check(
        self,
        strong: Judge,
        cases: Sequence[Case],
        history: Sequence[Case],
        novelties: Sequence[Novelty],
        progress: Progress,
    ) -> list[Verdict | Failure]:
        """The strong model reads in rounds, until the embedded judge has earned the rest."""
        taught = list(cases)
        read: dict[int, Verdict | Failure] = {}
        while True:
            step = (lambda: None) if read else progress.half_step
            views = cast(list[Assessment], self._light.assess(taught, history, step))
            lights = [
                self._conclude(view, novelty, "light")
                for view, novelty in zip(views, novelties, strict=True)
            ]
            unread = [at for at in range(len(cases)) if at not in read]
            still_open = {
                at: views[at].relevance
                for at in unread
                if self._needs_check(cases[at], views[at], lights[at])
            }
            chosen = next_round(still_open, len(cases)) or [
                at for at in unread if views[at].has_last_word and is_spot_checked(cases[at])
            ]
            if not chosen:
                break
            second = strong.assess([cases[at] for at in chosen], history, progress.half_step)
            for at, found in zip(chosen, second, strict=True):
                read[at] = self._overrule(lights[at], found, novelties[at])
                if isinstance(found, Assessment):
                    taught[at] = replace(cases[at], checked=round(found.relevance, 4))
        for at, verdict in read.items():
            if views[at].dissents and isinstance(verdict, Verdict):
                _ask_about_dissent(verdict)
        return [read.get(at, light) for at, light in enumerate(lights)]

    def _needs_check(self, case: Case, view: Assessment, light: Verdict) -> bool:
        if case.checked is not None or self._is_open(light):
            return True
        if light.scores.novelty == 0 and not light.needs_review:  # a copy follows its original
            return False
        level, given = standing(light.composite, light.scores), self._charter.thresholds
        trusted_to_admit = given.light_admit is not None and level >= given.light_admit
        trusted_to_reject = given.light_reject is not None and level <= given.light_reject
        return not (view.has_last_word or trusted_to_admit or trusted_to_reject)

    def _overrule(
        self, light: Verdict, found: Assessment | Failure, novelty: Novelty
    ) -> Verdict | Failure:
        if isinstance(found, Failure):
            return found
        verdict = self._conclude(found, novelty, "strong")
        verdict.light_composite = standing(light.composite, light.scores)
        return verdict

    def _is_open(self, light: Verdict) -> bool:
        """Whether the light tier left a document gray, or warned that it is unfit to judge it."""
        gray = route(self._charters["light"], light.scores).gray
        return (gray or bool(light.warnings)) and not light.sensitive

    def _conclude(self, assessment: Assessment, novelty: Novelty, tier: ModelTier) -> Verdict:
        scores = Scores(
            relevance=round(assessment.relevance, 4),
            density=round(assessment.density, 4),
            novelty=novelty.score,
            durability=round(assessment.durability, 4),
        )
        composite = self._charter.weights.composite(scores)
        chosen = _route(self._charters[tier], scores, novelty)
        doubted = assessment.doubt if chosen.action in assessment.doubts else ""
        needs_review = chosen.needs_review or assessment.sensitive or bool(doubted)
        thresholds = self._charter.thresholds
        reason = reasons.explain(assessment, novelty, chosen)
        return Verdict(
            action=chosen.action,
            needs_review=needs_review,
            tier=tier,
            reason=reasons.MARKED_BY_MODEL if assessment.sensitive else reason,
            scores=scores,
            composite=composite,
            priority=needs_review + 1 - abs(standing(composite, scores) - midpoint(thresholds)),
            sensitive=assessment.sensitive,
            kind=assessment.kind,
            tags=[] if assessment.sensitive else list(assessment.tags),
            warnings=[doubted] if doubted else [],
        )


def _route(charter: Charter, scores: Scores, novelty: Novelty) -> Route:
    """The route by the numbers, except that a version which differs goes to a person."""
    chosen = route(charter, scores)
    if novelty.difference is None or (chosen.ground == "out_of_scope" and not novelty.of_the_wiki):
        return chosen
    if novelty.difference.revises:
        # One changed figure may be the most important news that the wiki gets.
        chosen = route(charter, scores.model_copy(update={"novelty": 1.0}))
    return replace(chosen, needs_review=True)


def _ask_about_dissent(verdict: Verdict) -> None:
    """A strong model errs too, and a verdict unlike its others is the likeliest error."""
    if not verdict.needs_review:
        verdict.needs_review = True
        verdict.priority += 1
        verdict.warnings.append(reasons.DISSENT)


def _ask_about_orphans(
    cases: Sequence[Case], novelties: Sequence[Novelty], results: Sequence[Verdict | Failure]
) -> None:
    """A copy is not archived unseen for an original that is not on its way into the wiki."""
    stranded = {
        id(case)
        for case, result in zip(cases, results, strict=True)
        if isinstance(result, Failure) or result.action == "discard"
    }
    for novelty, result in zip(novelties, results, strict=True):
        copies_one = novelty.original is not None and id(novelty.original) in stranded
        if copies_one and isinstance(result, Verdict) and shortcoming(result.scores):
            result.needs_review = True
