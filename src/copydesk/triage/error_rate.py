"""Bounds on triage's unattended mistakes, and when an editor may stop looking for them.

Documents that were turned away are reviewed likeliest first. If that order is no worse than chance,
the last ones reviewed hold at least the share of wanted documents that the rest do, and so bound it
from above. Random audits count as well. Documents that a person picked from further down do not.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import takewhile

from copydesk.records.charter import Charter
from copydesk.records.error_rate import ErrorRate, Missed, Mistakes
from copydesk.triage.agreement import Review
from copydesk.triage.bounds import lower_bound, shows, upper_bound
from copydesk.triage.routing import shortcoming, standing

_FEWEST = 10  # checks; fewer give bounds, but no estimate worth reading
_STRETCHES = 10  # those that begin after each of the last few wanted documents are tried


def error_rate(charter: Charter, reviews: Sequence[Review]) -> ErrorRate:
    """`reviews` has one entry per judged document, decided by a person or not."""
    unattended = [r for r in reviews if not r.needs_review and r.tier != "rules"]
    admitted = [r for r in unattended if r.proposed == "admit"]
    # A copy is turned away, but what it says is not lost.
    away = [r for r in unattended if r.proposed != "admit" and shortcoming(r.scores) != "repeats"]
    kept = sum(r.decision == "admit" for r in reviews) + sum(not r.decision for r in admitted)
    return ErrorRate(
        confidence=charter.calibration.confidence,
        target_recall=charter.calibration.target_recall,
        pending=sum(r.needs_review and not r.decision for r in reviews),
        admitted=_mistakes(charter, admitted),
        turned_away=_mistakes(charter, away),
        missed=_missed_by_reviews(charter, away, kept),
        missed_by_light=_missed_by_checks(charter, reviews, away, kept),
    )


def _mistakes(charter: Charter, lines: Sequence[Review]) -> Mistakes | None:
    audits = [line for line in lines if line.audit_stratum == "uniform" and line.decision]
    if not audits:
        return None
    right = sum(line.agreed for line in audits)
    wrong = len(audits) - right
    return Mistakes(
        audited=len(audits),
        wrong=wrong,
        low=round(lower_bound(wrong, right, _risk(charter)), 4),
        high=round(upper_bound(wrong, right, _risk(charter)), 4),
    )


def _missed_by_reviews(charter: Charter, away: Sequence[Review], kept: int) -> Missed | None:
    in_order = sorted(away, key=lambda r: (-standing(r.composite, r.scores), r.decision is None))
    from_top = [r.decision == "admit" for r in takewhile(lambda r: r.decision, in_order)]
    rest = in_order[len(from_top) :]
    audits = [r.decision == "admit" for r in rest if r.decision and r.audit_stratum == "uniform"]
    return _missed(charter, sum(not r.decision for r in rest), from_top, audits, kept)


def _missed_by_checks(
    charter: Charter, reviews: Sequence[Review], away: Sequence[Review], kept: int
) -> Missed | None:
    """The same, where a strong chat model has read some of what the light tier thought unlikely."""
    checks = [
        (r.light_composite, (r.decision or r.proposed) == "admit")
        for r in reviews
        if r.by_chat_model and r.light_composite is not None
    ]
    verdicts = [wanted for level, wanted in checks if level <= charter.thresholds.reject]
    unread = sum(not (r.by_chat_model or r.decision) for r in away)
    return _missed(charter, unread, verdicts, [], kept, is_ranked=False) if verdicts else None


def _missed(
    charter: Charter,
    unchecked: int,
    likelier: Sequence[bool],
    random: Sequence[bool],
    kept: int,
    *,
    is_ranked: bool = True,
) -> Missed | None:
    """`likelier` and `random` say of each checked document whether it was wanted."""
    if not unchecked:
        return None
    risk, target = _risk(charter), charter.calibration.target_recall

    def most(sample: Sequence[bool]) -> float:
        return upper_bound(sum(sample), len(sample) - sum(sample), risk)

    after_finds = [at + 1 for at, wanted in enumerate(likelier) if wanted and is_ranked]
    samples = [[*likelier[start:], *random] for start in (0, *after_finds[-_STRETCHES:])]
    sample = min(samples, key=most)
    low = math.floor(unchecked * lower_bound(sum(random), len(random) - sum(random), risk))
    high = math.ceil(unchecked * most(sample))
    # Half a find is added, since a sample without one does not show that there is none.
    estimate = round(unchecked * (sum(sample) + 0.5) / (len(sample) + 1))
    allowed = math.floor(kept * (1 - target) / target)
    needed = 0
    if high > allowed:
        needed = min(_checks_needed(each, unchecked, allowed, risk) for each in samples)
    return Missed(
        unchecked=unchecked,
        checked=len(sample),
        estimate=min(max(estimate, low), high) if len(sample) >= _FEWEST else None,
        low=min(low, high),
        high=high,
        may_stop=high <= allowed,
        checks_needed=needed,
    )


def _checks_needed(sample: Sequence[bool], unchecked: int, allowed: int, risk: float) -> int:
    """How many more checks, if none finds a wanted document, bring the bound to `allowed`."""
    wanted = sum(sample)

    def is_enough(more: int) -> bool:
        bearable = allowed / (unchecked - more)
        clean = len(sample) - wanted + more
        return bearable >= 1 or (bearable > 0 and shows(clean, wanted, 1 - bearable, risk))

    return bisect_left(range(unchecked), True, key=is_enough)


def _risk(charter: Charter) -> float:
    return (1 - charter.calibration.confidence) / 2
