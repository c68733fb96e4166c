"""Whether the bounds of `calibrate` hold at their stated rate, and what its thresholds save.

    python benchmarks/calibration.py TASKS [--cache DIR] [--trials 200]

TASKS is as for triage_quality.py. A task's judged documents stand for everything that a wiki will
ever be sent. Each trial draws a stream from them, audits it as --auto would, lets the labels play
the editor, calibrates, and checks the proposal against the whole task.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from triage_quality import Task, load_tasks

from copydesk.records.charter import Charter
from copydesk.records.verdict import Scores
from copydesk.triage.audit import draw_audit_sample
from copydesk.triage.calibration import Review, calibrate
from copydesk.triage.routing import is_gray, shortcoming, standing

STREAMS = [(1000, 0.5), (5000, 0.1), (5000, 0.5)]  # documents, and the audit rate
STRONG_ERROR = 0.03  # how often the simulated strong model contradicts the label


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


def with_strong_opinion(line: Review, contradicts: bool) -> Review:
    score = 0.95 if (line.decision == "admit") != contradicts else 0.05
    scores = Scores(relevance=score, density=score, novelty=score, durability=score)
    return replace(line, scores=scores, composite=score, decision=None)


def simulate_tiers(charter: Charter, lines: list[Review], size: int, trials: int) -> None:
    gray = [line for line in lines if line.light_composite is not None]
    errors = np.random.default_rng(0).random(len(gray)) < STRONG_ERROR
    gray = list(map(with_strong_opinion, gray, errors))
    light, admits = np.array([line.light_composite for line in gray]), levels_of(gray) > 0.5
    targets, rows = charter.calibration, []
    for seed in range(trials):
        drawn = np.random.default_rng(seed).integers(len(gray), size=size * len(gray) // len(lines))
        found = calibrate(charter, [gray[at] for at in drawn]).light
        high = light >= (found.light_admit if found.light_admit is not None else np.inf)
        low = light <= (found.light_reject if found.light_reject is not None else -np.inf)
        broken = high.any() and admits[high].mean() < targets.target_precision
        broken |= low.any() and 1 - admits[low].mean() < targets.target_recall
        rows.append([broken, (high | low).mean()])
    broken, saved = np.mean(rows, axis=0)
    print(f"  {size} documents, light tier: bound broken {broken:.1%}, {saved:.0%} of calls saved")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--cache", type=Path, help="keep embeddings here between runs")
    parser.add_argument("--trials", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for task in load_tasks(args.tasks, args.cache or Path(scratch)):
            print(task.name, flush=True)
            lines = population(task)
            for size, rate in STREAMS:
                simulate_people(task.charter, lines, size, rate, args.trials)
            for size in sorted({size for size, _ in STREAMS}):
                simulate_tiers(task.charter, lines, size, args.trials)


if __name__ == "__main__":
    main()
