"""Run the pipeline's steps as Prefect tasks, each with its log and its true state."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from prefect import allow_failure, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Failed

from copydesk.flows.error_masking import Withheld
from copydesk.flows.run_log import listed, log
from copydesk.job import TaskLog

Result = TypeVar("Result")


class TaskChain:
    """The tasks of one flow run. Each depends on the one before, whose work it goes on with.

    A task in which a document failed is Failed, and the next still runs, for the other documents.
    """

    def __init__(self, task_log: TaskLog) -> None:
        self._task_log = task_log
        self._last: State[Any] | None = None

    def __call__(self, name: str, work: Callable[[], Result]) -> Result:
        results: list[Result] = []

        # The work is a closure and its result stays here, so that Prefect stores neither.
        @task(name=name, cache_policy=NO_CACHE, persist_result=False, retries=0)
        def step() -> Any:
            self._task_log.clear()
            try:
                results.append(work())
            except Withheld as kind:
                log.error("%s | stopped with %s", name, kind)
                raise
            finally:
                self._write_log(name)
            if kinds := Counter(self._task_log.failures.values()):
                return Failed(message=f"{kinds.total()} document(s) failed ({listed(kinds)})")
            return None

        before: list[Any] = [allow_failure(self._last)] if self._last else []
        self._last = state = step(wait_for=before, return_state=True)
        if not results:
            state.result()  # raises what stopped the work
        return results[0]

    def _write_log(self, name: str) -> None:
        """Each line names its task, which the UI's list of a flow's logs does not."""
        if counts := +self._task_log.counts:
            log.info("%s | %s", name, listed(counts))
        by_kind: dict[str, list[str]] = {}
        for source_id, kind in self._task_log.failures.items():
            by_kind.setdefault(kind, []).append(source_id)
        for kind, source_ids in by_kind.items():
            log.error("%s | %s: %s", name, kind, ", ".join(source_ids))
