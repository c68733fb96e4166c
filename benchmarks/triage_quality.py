"""How well the embedded default judges labelled documents, alone and under a strong model.

    python benchmarks/triage_quality.py TASKS... [--cache DIR] [--words-only | --cascade | --scale]

Each of TASKS holds a folder per task: `scope.json` is a charter's scope, and each line of
`docs.jsonl` has `id`, `title`, `text` and `admit`. With --cascade the labels play the strong model:
once without a mistake, and once wrong on one document in ten.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from copydesk.models.chat import Chat
from copydesk.models.embedding import Embedder
from copydesk.records.charter import Charter
from copydesk.records.document import Document, Segment
from copydesk.records.verdict import Verdict
from copydesk.settings import ModelSettings
from copydesk.triage.agreement import Review
from copydesk.triage.cascade import Cascade
from copydesk.triage.error_rate import error_rate
from copydesk.triage.judge import Assessment, Case
from copydesk.triage.profile import build_profiles

REVIEWS_PER_ROUND, ROUNDS = 25, 2
STRONG_ERRORS = 0.0, 0.1
NIGHTLY = 20  # documents in a small run


@dataclass
class Task:
    name: str
    charter: Charter
    cases: list[Case]
    wanted: dict[str, bool]
    cascade: Cascade
    embedder: Embedder | None

    def judge(self, cases: Sequence[Case], history: Sequence[Case] = ()) -> list[Verdict]:
        return self.cascade.judge(cases, history, lambda: None)

    def labels(self, cases: Sequence[Case]) -> np.ndarray:
        return np.array([self.wanted[case.source_id] for case in cases])


@dataclass
class LabelJudge:
    """A strong model that knows the labels, and contradicts them on a share of the documents."""

    task: Task
    error: float

    def assess(self, cases, history, advance) -> list[Assessment]:
        return [self._assess(case.source_id) for case in cases]

    def _assess(self, name: str) -> Assessment:
        errs = random.Random(name).random() < self.error
        score = 0.95 if self.task.wanted[name] != errs else 0.05
        return Assessment(score, score, score, self.task.charter.scope.include[0].id)


def make_cases(rows: Sequence[dict], embedder: Embedder | None) -> list[Case]:
    documents = [
        Document(
            title=row["title"],
            segments=[Segment(locator="text", text=f"# {row['title']}\n\n{row['text']}")],
        )
        for row in rows
    ]
    profiles = build_profiles(documents, embedder)
    return [
        Case(row["id"], profile, lambda document=document: document)
        for row, profile, document in zip(rows, profiles, documents, strict=True)
    ]


def load_tasks(folder: Path, cache: Path, words_only: bool = False) -> Iterator[Task]:
    models = ModelSettings()
    embedder = None if words_only else Embedder(models.embedding, cache)
    for scope in sorted(folder.glob("*/scope.json")):
        with scope.with_name("docs.jsonl").open(encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        charter = Charter(scope=json.loads(scope.read_text(encoding="utf-8")))
        wanted = {row["id"]: row["admit"] for row in rows}
        cascade = Cascade(charter, models, embedder, Chat(models, cache))
        yield Task(
            scope.parent.name, charter, make_cases(rows, embedder), wanted, cascade, embedder
        )


def auc(verdicts: Sequence[Verdict], wanted: np.ndarray) -> float:
    relevance = np.array([verdict.scores.relevance for verdict in verdicts])
    gaps = relevance[wanted][:, None] - relevance[~wanted]
    return (np.sign(gaps).mean() + 1) / 2 if gaps.size else np.nan


def unattended(verdicts: Sequence[Verdict], admit: bool) -> np.ndarray:
    return np.array([not v.needs_review and (v.action == "admit") == admit for v in verdicts])


def after_reviews(task: Task) -> float:
    """Review the top of the manifest for 60% of the documents, then rank the other 40%."""
    cut = len(task.cases) * 6 // 10
    pending, unseen, reviewed = task.cases[:cut], task.cases[cut:], []
    for _ in range(ROUNDS):
        priorities = [-verdict.priority for verdict in task.judge(pending, reviewed)]
        pending = [pending[at] for at in np.argsort(priorities, kind="stable")]
        for case in pending[:REVIEWS_PER_ROUND]:
            decision = "admit" if task.wanted[case.source_id] else "discard"
            reviewed.append(replace(case, decided=decision, by_person=True))
        pending = pending[REVIEWS_PER_ROUND:]
    return auc(task.judge(unseen, reviewed + pending), task.labels(unseen))


def measure_alone(task: Task) -> dict[str, float]:
    verdicts, wanted = task.judge(task.cases), task.labels(task.cases)
    admitted = unattended(verdicts, admit=True)
    inside = [case for case in task.cases if task.wanted[case.source_id]][:30]
    outside = [case for case in task.cases if not task.wanted[case.source_id]][:60]
    return {
        "auc": auc(verdicts, wanted),
        "precision": wanted[admitted].mean() if admitted.any() else np.nan,
        "lost": unattended(verdicts, admit=False)[wanted].mean(),
        "asked": np.mean([verdict.needs_review for verdict in verdicts]),
        "lost|all in": unattended(task.judge(inside), admit=False).mean(),
        "in|all out": unattended(task.judge(outside), admit=True).mean(),
        "lost|single": np.mean([unattended(task.judge([c]), admit=False) for c in inside]),
        "in|single": np.mean([unattended(task.judge([c]), admit=True) for c in outside]),
        "auc|50": after_reviews(task),
    }


def checked_in_runs(task: Task, error: float, size: int) -> list[Verdict]:
    """Judge the documents under a strong model, `size` in each run."""
    models = ModelSettings(strong="openai/labels")
    strong = LabelJudge(task, error)
    cascade = Cascade(
        task.charter,
        models,
        task.embedder,
        chat=None,
        watched=lambda judge, tier: strong if tier == "strong" else judge,
    )
    history, verdicts = [], []
    for start in range(0, len(task.cases), size):
        cases = task.cases[start : start + size]
        found = cascade.judge(cases, history, lambda: None)
        verdicts += found
        history += [
            replace(case, checked=verdict.scores.relevance if verdict.tier == "strong" else None)
            for case, verdict in zip(cases, found, strict=True)
        ]
    return verdicts


def is_within_bound(task: Task, verdicts: Sequence[Verdict]) -> bool:
    """Whether the wanted documents that the strong model never read are as few as the run says."""
    reviews = [
        Review(
            scores=verdict.scores,
            composite=verdict.composite,
            light_composite=verdict.light_composite,
            tier=verdict.tier,
            proposed=verdict.action,
            needs_review=verdict.needs_review,
            decision=None,
            audit_stratum=None,
            by_chat_model=verdict.tier == "strong",
        )
        for verdict in verdicts
    ]
    told = error_rate(task.charter, reviews).missed_by_light
    unread = unattended(verdicts, admit=False) & [v.tier == "light" for v in verdicts]
    return told is None or task.labels(task.cases)[unread].sum() <= told.high


def measure_cascade(error: float, task: Task) -> dict[str, float]:
    wanted = task.labels(task.cases)
    verdicts = checked_in_runs(task, error, len(task.cases))
    nightly = checked_in_runs(task, error, NIGHTLY)
    return {
        "proposed": wanted[[verdict.action == "admit" for verdict in verdicts]].mean(),
        "precision": wanted[unattended(verdicts, admit=True)].mean(),
        "lost": unattended(verdicts, admit=False)[wanted].mean(),
        "read": np.mean([verdict.tier == "strong" for verdict in verdicts]),
        "asked": np.mean([verdict.needs_review for verdict in verdicts]),
        "in bound": is_within_bound(task, verdicts),
        "lost|small": unattended(nightly, admit=False)[wanted].mean(),
        "read|small": np.mean([verdict.tier == "strong" for verdict in nightly]),
    }


def report_quality(tasks: Iterable[Task], measure: Callable[[Task], dict[str, float]]) -> None:
    rows = []
    for task in tasks:
        row = measure(task)
        if not rows:
            print(" " * 28, *(f"{name:>11}" for name in row))
        rows.append(list(row.values()))
        print(f"{task.name:28}", *(f"{value:11.3f}" for value in rows[-1]), flush=True)
    means = np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan)
    print(f"{'mean':28}", *(f"{value:11.3f}" for value in means))


def report_scale(tasks: Sequence[Task]) -> None:
    """Time judging alone. Shuffled words make documents that are no copies of each other."""
    chance, originals = random.Random(0), [case for task in tasks for case in task.cases]
    seconds = {}
    for count in (500, 5000):
        drawn = chance.choices(originals, k=count)
        texts = (case.load().markdown.split() for case in drawn)
        rows = [
            {"id": str(at), "title": str(at), "text": " ".join(chance.sample(text, len(text)))}
            for at, text in enumerate(texts)
        ]
        start = time.process_time()
        cases = [
            replace(case, profile=replace(case.profile, vector=like.profile.vector), load=like.load)
            for case, like in zip(make_cases(rows, None), drawn, strict=True)
        ]
        profiled = time.process_time()
        tasks[0].judge(cases)  # fills the embedding cache
        warm = time.process_time()
        tasks[0].judge(cases)
        seconds[count] = profiled - start, time.process_time() - warm
        print(f"{count}: {seconds[count][0]:.2f} s to profile, {seconds[count][1]:.2f} s to judge")
    print(f"ratio {sum(seconds[5000]) / sum(seconds[500]):.1f}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, help="keep embeddings here between runs")
    parser.add_argument("--words-only", action="store_true", help="use no embedding model")
    parser.add_argument("--cascade", action="store_true", help="add a simulated strong model")
    parser.add_argument("--scale", action="store_true", help="time 500 and 5,000 documents")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = args.cache or Path(scratch)
        tasks = [t for folder in args.tasks for t in load_tasks(folder, cache, args.words_only)]
        if args.scale:
            report_scale(tasks)
        elif args.cascade:
            for error in STRONG_ERRORS:
                print(f"A strong model that is wrong on {error:.0%} of documents")
                report_quality(tasks, partial(measure_cascade, error))
        else:
            report_quality(tasks, measure_alone)


if __name__ == "__main__":
    main()
