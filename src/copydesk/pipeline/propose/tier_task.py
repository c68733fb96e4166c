"""A tier of the cascade whose every round is a task of the run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from copydesk.job import Job
from copydesk.records.document import Failure
from copydesk.triage.judge import Assessment, Case, Judge

_TASKS = {"light": "judge-light", "strong": "escalate"}


@dataclass(frozen=True)
class TierTask:
    job: Job
    judge: Judge
    tier: str

    def assess(
        self, cases: Sequence[Case], history: Sequence[Case], advance: Callable[[], None]
    ) -> list[Assessment | Failure]:
        work = partial(self.judge.assess, cases, history, advance)
        return self.job.task(_TASKS[self.tier], work)
