"""Whether the bounds of `calibrate` hold at their stated rate, and what its thresholds save.

    python benchmarks/calibration.py TASKS [--cache DIR] [--trials 50] [--stopping]

TASKS is as for triage_quality.py. A task's judged documents stand for everything that a wiki will
ever be sent. Each trial draws a stream from them, audits it as --auto would, lets the labels play
the editor, calibrates, and checks the proposal against the whole task. With --stopping the editor
instead reviews what was turned away, likeliest first, until told to stop.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from triage_quality import Task, load_tasks

from copydesk.records.charter import Charter
from copydesk.triage.audit import draw_audit_sample
from copydesk.triage.calibration import Review, calibrate
from copydesk.triage.error_rate import error_rate
from copydesk.triage.routing import is_gray, shortcoming, standing

STREAMS = [(5000, 0.5)]  # documents, and the audit rate
REVIEWS_AT_ONCE = 5


def population(task: Task) -> list[Review]:
    """Every document that thresholds decide, with its label as the decision."""
    return [
        Review(
            scores=verdict.scores,
            composite=verdict.composite,
            light_composite=verdict.light_composite,
            tier=verdict.tier,
            proposed=verdict.action,
            needs_review=verdict.needs_review,
            decision="admit" if wanted else "discard",
            audit_stratum=None,
        )
        for verdict, wanted in zip(task.judge(task.cases), task.labels(task.cases), strict=True)
        if shortcoming(verdict.scores) is None
    ]


def levels_of(lines: list[Review]) -> np.ndarray:
    return np.array([standing(line.composite, line.scores) for line in lines])


def audited_streams(
    charter: Charter, lines: list[Review], size: int, rate: float, trials: int
) -> Iterator[list[Review]]:
    """Streams as the ledger would know them: only asked and audited lines have a decision."""
    levels = levels_of(lines).tolist()
    unaudited = [line if line.needs_review else replace(line, decision=None) for line in lines]
    for seed in range(trials):
        drawn = np.random.default_rng(seed).integers(len(lines), size=size).tolist()
        stream = [unaudited[row] for row in drawn]
        auto = {str(at): levels[row] for at, row in enumerate(drawn) if not lines[row].needs_review}
        for at, stratum in draw_audit_sample(auto, charter, rate, str(seed)).items():
            stream[int(at)] = replace(lines[drawn[int(at)]], audit_stratum=stratum)
        yield stream


def simulate_people(charter: Charter, lines: list[Review], size: int, rate: float, trials: int):
    levels, wanted = levels_of(lines), np.array([line.decision == "admit" for line in lines])
    targets, rows = charter.calibration, []
    for stream in audited_streams(charter, lines, size, rate, trials):
        report = calibrate(charter, stream)
        admit, reject = report.precision.threshold, report.recall.threshold
        broken = admit is not None and wanted[levels >= admit].mean() < targets.target_precision
        broken |= reject is not None and (levels[wanted] > reject).mean() < targets.target_recall
        chosen = report.proposed or charter.thresholds
        asked = ((levels > chosen.reject) & (levels < chosen.admit)).mean()
        rows.append([report.random_reviews, admit is not None, reject is not None, broken, asked])
    reviews, admit_set, reject_set, broken, asked = np.mean(rows, axis=0)
    before = np.mean([is_gray(level, charter.thresholds) for level in levels])
    print(
        f"  {size} documents, audit rate {rate}: {reviews:.0f} random reviews, "
        f"admit set {admit_set:.0%}, reject set {reject_set:.0%}, bound broken {broken:.1%}, "
        f"asked {before:.1%} -> {asked:.1%} ({1 - asked / before:.0%} of reviews saved)"
    )


def simulate_stopping(charter: Charter, lines: list[Review]) -> None:
    known = [line if line.needs_review else replace(line, decision=None) for line in lines]
    away = [
        at
        for at in np.argsort(-levels_of(lines), kind="stable")
        if not lines[at].needs_review and lines[at].proposed != "admit"
    ]
    left = [lines[at].decision == "admit" for at in away]
    wanted, broken = sum(line.decision == "admit" for line in lines), False
    for reviewed in range(0, len(away) + REVIEWS_AT_ONCE, REVIEWS_AT_ONCE):
        for at in away[:reviewed]:
            known[at] = lines[at]
        missed = error_rate(charter, known).missed
        broken |= missed is not None and missed.high < sum(left[reviewed:])
        if missed is None or missed.may_stop:
            break
    print(
        f"  stopped after {min(reviewed, len(away))} of {len(away)}, "
        f"recall {1 - sum(left[reviewed:]) / wanted:.1%}, bound ever broken: {broken}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--cache", type=Path, help="keep embeddings here between runs")
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--stopping", action="store_true", help="test when to stop reviewing")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for task in load_tasks(args.tasks, args.cache or Path(scratch)):
            print(task.name, flush=True)
            lines = population(task)
            if args.stopping:
                simulate_stopping(task.charter, lines)
                continue
            for size, rate in STREAMS:
                simulate_people(task.charter, lines, size, rate, args.trials)


if __name__ == "__main__":
    main()
