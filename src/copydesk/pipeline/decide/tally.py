"""Apply the decided lines of a run, and count what became of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.job import Job, batches
from copydesk.pipeline.decide.apply import apply_decision
from copydesk.pipeline.decide.checks import check_line
from copydesk.pipeline.propose.manifest_output import save_manifest
from copydesk.pipeline.propose.stages import Proposed
from copydesk.records.manifest import DecisionSource, Entry
from copydesk.records.manifest_file import Manifest
from copydesk.records.reports import RunReport
from copydesk.records.verdict import Action

Decided = tuple[Entry, Action, DecisionSource]


class Tally:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.applied: Counter[str] = Counter()
        self.skipped, self.interrupted = 0, False

    def apply(self, entry: Entry, action: Action, how: DecisionSource) -> None:
        failures = len(self._job.run.outcome.failures)
        if apply_decision(self._job, entry, action, how):
            self.applied[action] += 1
            entry.applied, entry.decision_source = action, how
            self._job.task_log.count(action)
        elif len(self._job.run.outcome.failures) == failures:
            self.skipped += 1
            self._job.task_log.count("skipped")
        else:
            self._job.task_log.fail(entry.source_id, "not_applied")

    def apply_all(self, decided: Sequence[Decided]) -> None:
        def apply_batch(batch: Sequence[Decided], advance: Callable[[], None]) -> None:
            for line in batch:
                self.apply(*line)
                advance()

        in_order = sorted(decided, key=lambda line: line[0].turn)
        try:
            stage = self._job.monitor.stage("Applying", len(decided))
            with self._job.wiki.sweep.shown(), stage as advance:
                for batch in batches(in_order):
                    self._job.task("apply", partial(apply_batch, batch, advance))
        except KeyboardInterrupt:
            self.interrupted = True

    def sweep(self, decided: Sequence[Decided]) -> None:
        """Apply and publish, with no gap in which a reader would start on the embedding."""
        with self._job.wiki.sweep.shown():
            self.apply_all(decided)
            self.publish()

    def publish(self) -> None:
        try:
            self._job.task("publish", partial(self._job.publish, embed=not self.interrupted))
        except KeyboardInterrupt:
            self.interrupted = True

    def report(self, proposed: Proposed, manifest: Path | None) -> RunReport:
        ledger, outcome = self._job.ledger, self._job.run.outcome
        still_open = (
            {case.conflict.id for case in ledger.conflicts.open()} if outcome.conflicts else set()
        )
        outcome.conflicts = [conflict for conflict in outcome.conflicts if conflict in still_open]
        return RunReport(
            **dict(outcome),
            header=proposed.header,
            manifest=manifest,
            entries=proposed.entries,
            applied=dict(self.applied),
            skipped=self.skipped,
            pending=ledger.proposals.count(),
            interrupted=proposed.interrupted or self.interrupted,
        )

    def close(self, proposed: Proposed, path: Path | None) -> RunReport:
        proposed.header.counts.applied = self.applied.total()
        return self.report(
            proposed, save_manifest(self._job, proposed.header, proposed.entries, path)
        )


def decisions_in(job: Job, manifest: Manifest, *, accept_proposed: bool) -> list[Decided]:
    """Raises `UsageError`, with its line number, before anything is applied."""
    decided: list[Decided] = []
    for number, entry in manifest.entries.items():
        if (entry.decision or (accept_proposed and entry.is_confident)) and not entry.error:
            check_line(job, entry, manifest.path, number)
        if entry.decision:
            decided.append((entry, entry.decision, "human"))
        elif accept_proposed and entry.is_confident:
            # What counts is the proposal as it was made, not as the line was edited.
            judged = job.ledger.proposals[entry.proposal_id].judgement
            if judged.proposed_action != entry.proposed_action or judged.needs_review:
                message = "the proposal was edited; restore it, and put your choice in `decision`"
                raise UsageError(message, manifest.path, number)
            if judged.proposed_action:
                decided.append(
                    (
                        entry,
                        judged.proposed_action,
                        "heuristic" if judged.tier == "rules" else "model",
                    )
                )
    return decided
