"""How often people agree with what triage proposed."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from copydesk.records.charter import Charter, Thresholds
from copydesk.records.manifest import Stratum
from copydesk.records.verdict import Action, Scores, Tier
from copydesk.triage.bounds import lower_bound, upper_bound

_RECENT_AUDITS = 100


@dataclass(frozen=True, slots=True)
class Review:
    """A judged document, and what a person decided about it if one did."""

    scores: Scores
    composite: float
    light_composite: float | None
    tier: Tier
    proposed: Action
    needs_review: bool
    decision: Action | None
    audit_stratum: Stratum | None
    by_chat_model: bool = False

    @property
    def agreed(self) -> bool:
        """Archiving and discarding both keep a document out, so they count as the same."""
        return (self.proposed == "admit") == (self.decision == "admit")


class Agreement(BaseModel):
    agreed: int
    total: int
    rate: float
    low: float
    high: float

    @classmethod
    def of(cls, outcomes: Sequence[bool], confidence: float) -> "Agreement | None":
        if not outcomes:
            return None
        agreed, risk = sum(outcomes), (1 - confidence) / 2
        return cls(
            agreed=agreed,
            total=len(outcomes),
            rate=round(agreed / len(outcomes), 4),
            low=round(lower_bound(agreed, len(outcomes) - agreed, risk), 4),
            high=round(upper_bound(agreed, len(outcomes) - agreed, risk), 4),
        )

    def __str__(self) -> str:
        bounds = f"between {self.low:.0%} and {self.high:.0%}"
        return f"{self.agreed} of {self.total} agree ({self.rate:.0%}, {bounds})"


def low_agreement(charter: Charter, reviews: Sequence[Review]) -> Agreement | None:
    """The agreement of the latest audits, if it is below `min_agreement` by more than chance."""
    settings = charter.calibration
    audited = [review.agreed for review in reviews if review.audit_stratum and review.decision]
    recent = Agreement.of(audited[-_RECENT_AUDITS:], settings.confidence)
    return recent if recent and recent.high < settings.min_agreement else None


def widened(charter: Charter) -> Thresholds:
    """The thresholds one `gray_zone_step` further apart, and no shortcut for the light tier."""
    now, step = charter.thresholds, charter.calibration.gray_zone_step
    return Thresholds(
        admit=round(min(now.admit + step, 1), 4), reject=round(max(now.reject - step, 0), 4)
    )
