"""What calibration found, as data and in words."""

from pydantic import BaseModel, Field

from copydesk.records.charter import Thresholds
from copydesk.records.error_rate import ErrorRate
from copydesk.triage.agreement import Agreement


class Finding(BaseModel):
    """One target: precision for `admit`, or recall for `reject`."""

    target: float
    estimate: float | None = Field(description="At the current threshold.")
    threshold: float | None = Field(None, description="The boldest that meets the target.")
    bound: float | None = Field(None, description="The lower confidence bound at `threshold`.")
    reviews_needed: int | None = Field(0, description="Null where more would not help.")


class LightFinding(BaseModel):
    escalated: int
    agreement: Agreement | None
    light_admit: float | None
    light_reject: float | None
    calls_saved: float = Field(description="The share of strong calls that the two would spare.")


class CalibrationReport(BaseModel):
    confidence: float
    documents: int
    random_reviews: int
    pending: int = Field(description="Lines that need review and count as wrong until decided.")
    agreement: Agreement | None = Field(description="In the uniform audit sample.")
    near_threshold_agreement: Agreement | None
    unsampled_agreement: Agreement | None
    is_low: bool
    precision: Finding
    recall: Finding
    light: LightFinding | None
    current: Thresholds
    proposed: Thresholds | None = Field(description="Null where nothing should change.")
    asked_now: float = Field(description="The share of documents between the thresholds.")
    asked_then: float
    reviews_needed: int
    error_rate: ErrorRate | None = None

    def summary(self) -> list[str]:
        agreements = {
            "in the uniform audit sample": self.agreement,
            "near the thresholds": self.near_threshold_agreement,
            "in other reviews, which are not random": self.unsampled_agreement,
        }
        lines = [
            f"{self.documents} documents judged, {self.random_reviews} of them reviewed at random. "
            f"Bounds hold with {self.confidence:.0%} confidence.",
            *(f"Agreement {where}: {found}." for where, found in agreements.items() if found),
            *["Agreement is below the charter's min_agreement."] * self.is_low,
            _describe("Precision", "admit", self.precision),
            _describe("Recall", "reject", self.recall),
            *self._light_lines(),
            *(self.error_rate.summary() if self.error_rate else []),
        ]
        if self.pending:
            lines.append(f"Still pending: {self.pending}. The bounds count those as wrong.")
        if self.reviews_needed:
            lines.append(
                f"Review about {self.reviews_needed} more lines whose audit_stratum is uniform. "
                "`ingest --auto` draws them; a higher --audit-rate draws more."
            )
        return [*lines, self.proposal()]

    def _light_lines(self) -> list[str]:
        if self.current.light_admit is not None or self.current.light_reject is not None:
            return ["To measure the light tier again, remove light_admit and light_reject."]
        if self.light is None:
            return []
        saved = self.light.calls_saved
        outcome = (
            f"Letting it decide more alone would spare {saved:.0%} of the strong calls."
            if saved
            else "That is not enough to let it decide more alone."
        )
        return [f"The light tier against the strong one: {self.light.agreement}. {outcome}"]

    def proposal(self) -> str:
        if self.proposed is None:
            return "No change of thresholds is proposed."
        values = self.proposed.model_dump(exclude_none=True)
        listed = ", ".join(f"{name} {value:g}" for name, value in values.items())
        return (
            f"Proposed thresholds: {listed}. The gray zone would hold "
            f"{self.asked_then:.0%} of documents, against {self.asked_now:.0%} now."
        )


def _describe(name: str, key: str, finding: Finding) -> str:
    now = "not yet measured" if finding.estimate is None else f"about {finding.estimate:.0%}"
    start = f"{name} is {now}; the target is {finding.target:.0%}."
    if finding.threshold is not None:
        return f"{start} With {key} at {finding.threshold:g} it is at least {finding.bound:.0%}."
    if finding.reviews_needed is None:
        return f"{start} It falls short, and no threshold is shown to help: sharpen the scope."
    return f"{start} Too few random reviews to vouch for it: about {finding.reviews_needed} more."
