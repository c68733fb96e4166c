"""Thresholds that meet the charter's targets, from the reviews that can vouch for them.

The uniform audit stratum is a random sample of the unattended lines. Lines that needed review are
not sampled: all go to a person. So each counts for as little as an unattended line's chance of
audit, and one still undecided counts as wrong. Which ones people chose to do then proves nothing.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from copydesk.records.charter import Charter, Thresholds
from copydesk.triage.agreement import Agreement, Review, low_agreement
from copydesk.triage.bounds import shows, trials_to_show
from copydesk.triage.calibration_report import CalibrationReport, Finding, LightFinding
from copydesk.triage.certification import STARTS, Trial, boldest, last_passing, tally
from copydesk.triage.error_rate import error_rate
from copydesk.triage.pool import Floats
from copydesk.triage.routing import LOWEST_IN_SCOPE, is_gray, midpoint, shortcoming, standing

__all__ = ["CalibrationReport", "Review", "calibrate"]

_FEW = 5  # weighted lines; fewer say little about how fast a sample grows
_STEP = 0.01
_GRID = [round(step * _STEP, 2) for step in range(101)]


def calibrate(
    charter: Charter, reviews: Sequence[Review], *, tunes_light: bool = True
) -> CalibrationReport:
    """`reviews` has one entry per judged document, decided by a person or not, oldest first.

    Without `tunes_light`, no thresholds are proposed for the light tier.
    """
    judged = [review for review in reviews if review.tier != "rules"]
    # No threshold admits a copy or a fleeting note, so those say nothing about thresholds.
    routed = [review for review in judged if shortcoming(review.scores) is None]
    sample = _Sample(routed)
    precision, recall = sample.precision(charter), sample.recall(charter)
    now = charter.thresholds
    admit = now.admit if precision.threshold is None else precision.threshold
    reject = now.reject if recall.threshold is None else recall.threshold
    # Turning away less can only raise recall.
    reject = min(reject, max(round(admit - _STEP, 4), 0))
    main = Thresholds(admit=admit, reject=reject)
    light = _light_finding(charter, main, routed) if tunes_light else None
    kept = light or now
    proposed = main.model_copy(
        update={"light_admit": kept.light_admit, "light_reject": kept.light_reject}
    )
    confidence = charter.calibration.confidence

    def agreement(*strata: str | None) -> Agreement | None:
        decided = [r.agreed for r in judged if r.decision and r.audit_stratum in strata]
        return Agreement.of(decided, confidence)

    return CalibrationReport(
        confidence=confidence,
        documents=len(judged),
        random_reviews=sample.random_reviews,
        pending=sum(line.needs_review and line.decision is None for line in routed),
        agreement=agreement("uniform"),
        near_threshold_agreement=agreement("near_threshold"),
        unsampled_agreement=agreement(None),
        is_low=low_agreement(charter, judged) is not None,
        precision=precision,
        recall=recall,
        light=light,
        current=now,
        proposed=None if proposed == now else proposed,
        asked_now=sample.share_between(now),
        asked_then=sample.share_between(proposed),
        reviews_needed=max(precision.reviews_needed or 0, recall.reviews_needed or 0),
        error_rate=error_rate(charter, reviews),
    )


class _Sample:
    """Lines weighted so that together they stand for a uniform sample of all documents."""

    def __init__(self, lines: Sequence[Review]) -> None:
        self._levels = np.array([standing(line.composite, line.scores) for line in lines])
        self._wanted = np.array([line.decision == "admit" for line in lines], bool)
        self._undecided = np.array([line.decision is None for line in lines], bool)
        asked = np.array([line.needs_review for line in lines], bool)
        audited = np.array([line.audit_stratum is not None for line in lines], bool)
        drawn = np.array([line.audit_stratum == "uniform" for line in lines], bool)
        if (audited & ~self._undecided)[~asked].all():  # an audit of everything is uniform too
            drawn = audited
        drawn &= ~asked & ~self._undecided
        self.random_reviews = int(drawn.sum())
        self._unattended = max(int((~asked).sum()), 1)
        self._weights = drawn + asked * self.random_reviews / self._unattended
        # For estimates, which unlike bounds need not fear the worst of what is pending.
        self._decided_weights = self._weights * ~self._undecided

    def precision(self, charter: Charter) -> Finding:
        target, now = charter.calibration.target_precision, charter.thresholds.admit
        risk = _risk(charter) / STARTS
        candidates = sorted({*_GRID, now}, reverse=True)
        lowest = max(min(LOWEST_IN_SCOPE, now), _STEP)
        trials = [self._admitting(at, self._weights) for at in candidates if at >= lowest]
        found = boldest(trials, now, target, risk)
        current = self._admitting(now, self._decided_weights)
        return self._finding(found, current, target, risk, int((self._levels >= now).sum()))

    def recall(self, charter: Charter) -> Finding:
        target, now = charter.calibration.target_recall, charter.thresholds
        risk = _risk(charter)
        candidates = sorted({*_GRID, now.reject})
        trials = [self._rejecting(at, self._weights) for at in candidates if at < now.admit]
        found = last_passing(trials, target, risk)
        current = self._rejecting(now.reject, self._decided_weights)
        # A sample too small to bear one miss would only advise turning nothing away.
        if found and found.threshold < now.reject and current.rate > target:
            found = None
        wanted = int((self._levels >= midpoint(now)).sum())
        return self._finding(found, current, target, risk, wanted)

    def share_between(self, thresholds: Thresholds) -> float:
        gray = (self._levels > thresholds.reject) & (self._levels < thresholds.admit)
        return round(float(gray.mean()), 4) if len(gray) else 0.0

    def _admitting(self, threshold: float, weights: Floats) -> Trial:
        admitted = self._levels >= threshold
        return tally(threshold, weights, admitted & self._wanted, admitted & ~self._wanted)

    def _rejecting(self, threshold: float, weights: Floats) -> Trial:
        kept = self._levels > threshold
        lost = ~kept & (self._wanted | self._undecided)
        return tally(threshold, weights, kept & self._wanted, lost)

    def _finding(
        self, found: Trial | None, current: Trial, target: float, risk: float, bearing: int
    ) -> Finding:
        """`bearing` estimates how many of all the lines would count towards this target."""
        estimate = round(current.rate, 4) if current.size else None
        if found:
            bound = round(found.bound(risk), 4)
            return Finding(target=target, estimate=estimate, threshold=found.threshold, bound=bound)
        if shows(current.failures, current.successes, 1 - target, risk):
            return Finding(target=target, estimate=estimate, reviews_needed=None)
        # Where the sample is too near the target to tell, doubling it is the next thing to try.
        trials = trials_to_show(current.rate, target, risk) or math.inf
        trials = min(trials, max(2 * current.size, trials_to_show(1.0, target, risk) or 0))
        if current.size >= _FEW:
            per_review = current.size / self.random_reviews
        else:
            per_review = max(bearing, 1) / self._unattended
        needed = math.ceil(max(trials - current.size, 1) / per_review)
        return Finding(target=target, estimate=estimate, reviews_needed=needed)


def _light_finding(
    charter: Charter, thresholds: Thresholds, lines: Sequence[Review]
) -> LightFinding | None:
    """How far into the gray zone the light tier may decide alone, agreeing with the strong one."""
    now, settings = charter.thresholds, charter.calibration
    # With a shortcut in force the strong tier no longer sees what the shortcut decides.
    if now.light_admit is not None or now.light_reject is not None:
        return None
    pairs = [
        (line.light_composite, standing(line.composite, line.scores))
        for line in lines
        if line.light_composite is not None and is_gray(line.light_composite, thresholds)
    ]
    if not pairs:
        return None
    light, strong = np.array(pairs).T
    middle, risk = midpoint(thresholds), _risk(charter) / STARTS
    high = low = None
    # Where the zone grows, its new part has had no strong opinion yet.
    if thresholds.admit <= now.admit:
        admits = strong >= thresholds.admit
        high = _shortcut(light, admits, thresholds.admit, middle, settings.target_precision, risk)
    if thresholds.reject >= now.reject:
        rejects = strong <= thresholds.reject
        low = _shortcut(light, rejects, thresholds.reject, middle, settings.target_recall, risk)
    same_side = ((light >= middle) == (strong >= middle)).tolist()
    return LightFinding(
        escalated=len(pairs),
        agreement=Agreement.of(same_side, settings.confidence),
        light_admit=high.threshold if high else None,
        light_reject=low.threshold if low else None,
        calls_saved=round(sum(trial.size for trial in (high, low) if trial) / len(pairs), 4),
    )


def _shortcut(
    light: Floats, agrees: NDArray[np.bool_], edge: float, middle: float, target: float, risk: float
) -> Trial | None:
    """The widest band, from an edge of the gray zone to its middle, where the tiers agree."""
    inward = 1 if edge < middle else -1
    trials = []
    for at in _GRID[::inward]:
        if min(edge, middle) < at < max(edge, middle):
            within = inward * light <= inward * at
            trials.append(tally(at, np.ones(len(light)), within & agrees, within & ~agrees))
    return boldest(trials, (edge + middle) / 2, target, risk)


def _risk(charter: Charter) -> float:
    """Each of two bounds takes half the risk, so that both hold at the charter's confidence."""
    return (1 - charter.calibration.confidence) / 2
