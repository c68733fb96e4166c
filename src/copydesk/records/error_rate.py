"""What is known of the mistakes that triage makes unattended, as data and in words."""

from pydantic import BaseModel, Field


class Mistakes(BaseModel):
    """The share of one kind of unattended decision that people overturned in random audits."""

    audited: int
    wrong: int
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.wrong} of {self.audited} (between {self.low:.0%} and {self.high:.0%})"


class Missed(BaseModel):
    """How many wanted documents are among those that were turned away and not looked at again."""

    unchecked: int
    checked: int = Field(description="The checks that the figures rest on.")
    estimate: int | None = Field(description="Null while too few have been checked.")
    low: int
    high: int
    may_stop: bool = Field(description="Whether `target_recall` holds even if `high` is true.")
    checks_needed: int = Field(description="Before it may stop, if they find nothing wanted.")

    def __str__(self) -> str:
        if self.estimate is not None:
            return f"about {self.estimate:,} (between {self.low:,} and {self.high:,})"
        return f"at most {self.high:,}" if self.checked else "nothing is known yet"


class ErrorRate(BaseModel):
    confidence: float
    target_recall: float
    pending: int = Field(0, description="Doubtful documents that wait for a person.")
    admitted: Mistakes | None = None
    turned_away: Mistakes | None = None
    missed: Missed | None = Field(None, description="By people's reviews.")
    missed_by_light: Missed | None = Field(None, description="By the strong model's checks.")

    def summary(self) -> list[str]:
        lines = [self._audits()]
        if unread := self.missed_by_light:
            among = f"among the {unread.unchecked:,} that the strong model did not read"
            lines.append(f"Wanted documents {among}, by its checks: {unread}.")
        return [*lines, *self.when_to_stop()]

    def when_to_stop(self) -> list[str]:
        if self.missed is None:
            return []
        target = f"the charter's target_recall of {self.target_recall:.0%}"
        if self.missed.may_stop and not self.missed.checked:
            return [f"So few were turned away ({self.missed.unchecked:,}) that {target} holds."]
        among = f"among the {self.missed.unchecked:,} turned away"
        found = f"Wanted documents {among}, by people's reviews: {self.missed}."
        if self.missed.may_stop:
            return [found, f"You can stop reviewing them: {target} holds."]
        more = " more" if self.missed.checked else ""
        advice = (
            f"To show {target}, review about {self.missed.checks_needed:,}{more} of them"
            " at the desk, likeliest first."
        )
        if self.pending:
            advice += f" Fewer may do once you have decided the {self.pending:,} in doubt."
        return [found, advice]

    def _audits(self) -> str:
        kinds = {"admitted": self.admitted, "turned away": self.turned_away}
        if not any(kinds.values()):
            return "Error rate under this charter: nothing is known yet, as no audit has been done."
        told = [f"wrongly {kind}, {found or 'not yet audited'}" for kind, found in kinds.items()]
        return f"Error rate under this charter, from audits: {'; '.join(told)}."
