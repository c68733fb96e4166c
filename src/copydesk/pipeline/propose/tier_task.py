"""A tier of the cascade whose every round is a task of the run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
        def work() -> list[Assessment | Failure]:
            results = self.judge.assess(cases, history, advance)
            for case, result in zip(cases, results, strict=True):
                if isinstance(result, Failure):
                    self.job.task_log.fail(case.source_id, result.kind)
                else:
                    self.job.task_log.count("documents judged")
            return results

        return self.job.task(_TASKS[self.tier], work)
