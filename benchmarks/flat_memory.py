"""A query and a sweep of 50 new documents, in a wiki of 5,000 documents and in one of 50,000.

    python benchmarks/flat_memory.py [--keep FOLDER]

Filling the wikis takes a few minutes; --keep saves them for the next run. Each piece of work is a
process of its own, with its CPU time and its peak resident memory, mapped files included. Exits 1
where the larger wiki takes over 1.5 times the memory or twice the time, where a query finds under
95% of the ten pages that an exhaustive search finds, or where a sweep misses that a document is
an edited copy of one of the oldest.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from synthetic_wiki import SUBJECTS, fill, paragraphs_of, text_of
from workbench import decide_all, new_project

from copydesk import Project
from copydesk.search.vector_index import VectorIndex

SIZES = 5_000, 50_000
NEW, COPIES, QUESTIONS = 50, 5, 100
# A child's peak memory starts at that of its parent, so the parent must be a small one.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def cost(project: Path, *arguments: object) -> tuple[float, float]:
    return measured([sys.executable, "-m", "copydesk", *map(str, [*arguments, "--path", project])])


def measured(command: list[str]) -> tuple[float, float]:
    """The CPU seconds and the megabytes of a command."""
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, *command])
    seconds, megabytes = map(float, printed.split())
    return seconds, megabytes


def question(number: int) -> str:
    """Three words that are in a tenth of the passages or more, and three of an old document."""
    words = paragraphs_of(number)[0].rstrip(".").split()[-16:]
    own = " ".join(random.Random(number).sample(words, 3))
    return f"When {SUBJECTS[number % len(SUBJECTS)]} with {own}?"


def built(folder: Path, size: int) -> Path:
    project = folder / "project"
    if not folder.exists():
        new_project(folder, {})
        fill(project, range(size))
    if not (folder / "swept").exists():  # the first run builds the indexes, and index.md
        sweep(project, 1)
        (folder / "swept").touch()
    return project


def sweep(project: Path, count: int) -> tuple[dict[str, tuple[float, float]], int]:
    """The costs of proposing and admitting new documents, and how many copies were recognised."""
    inbox = Path(tempfile.mkdtemp(dir=project.parent / "inbox"))
    first = NEW * len(list(inbox.parent.iterdir()))
    for number in range(first, first + count):
        is_copy = number < first + COPIES
        text = text_of(number).replace("It is", "It was", 1) if is_copy else text_of(10**6 + number)
        (inbox / f"{'copy' if is_copy else 'new'}-{number}.md").write_text(text)
    manifest = inbox.with_suffix(".jsonl")
    proposing = cost(project, "ingest", inbox, "--dry-run", "--manifest", manifest, "-q")
    lines = map(json.loads, manifest.read_text().splitlines()[1:])
    recognised = sum("copy-" in x["source_uri"] and x["scores"]["novelty"] < 0.15 for x in lines)
    decide_all(manifest)
    admitting = cost(project, "ingest", "--review", manifest, "-q")
    return {"proposing 50 documents": proposing, "admitting them": admitting}, recognised


def top_ten(project: Project) -> tuple[list[set[str]], float]:
    """The pages found for each question, and the mean CPU seconds of a question after the first."""
    project.query("warm up")
    started = time.process_time()
    found = [{hit.id for hit in project.query(question(n), 10)} for n in range(QUESTIONS)]
    return found, (time.process_time() - started) / QUESTIONS


def share_of_exact(project: Path) -> tuple[float, float]:
    found, seconds = top_ten(Project(project))
    with (
        patch.object(VectorIndex, "parts", return_value=[]),
        patch("copydesk.ledger.ranking.MOST_SCORED", 10**9),
    ):
        exact, _ = top_ten(Project(project))
    shared = sum(len(ours & true) for ours, true in zip(found, exact, strict=True))
    return shared / sum(map(len, exact)), seconds


def main(folder: Path) -> bool:
    os.environ["COPYDESK_ENGINE"] = "inline"
    costs, warm, passed = [], [], True
    for size in SIZES:
        project = built(folder / str(size), size)
        asked = [cost(project, "query", question(number)) for number in range(5)]
        spent, recognised = sweep(project, NEW)
        costs.append({"a query": tuple(map(statistics.median, zip(*asked, strict=True))), **spent})
        share, seconds = share_of_exact(project)
        warm.append(seconds)
        print(f"{size}: {share:.1%} of the exact top ten; {recognised} of {COPIES} copies found")
        passed = passed and share >= 0.95 and recognised == COPIES
    for work in costs[0]:
        (seconds, memory), (more_seconds, more_memory) = (each[work] for each in costs)
        print(
            f"{work}: {seconds:.2f} s and {more_seconds:.2f} s, ratio {more_seconds / seconds:.2f};"
            f" {memory:.0f} MB and {more_memory:.0f} MB, ratio {more_memory / memory:.2f}"
        )
        passed = passed and more_seconds <= 2 * seconds and more_memory <= 1.5 * memory
    print(
        f"a further query in an open project, which has no limit here: {warm[0] * 1000:.0f} ms"
        f" and {warm[1] * 1000:.0f} ms, ratio {warm[1] / warm[0]:.2f}"
    )
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(parser.parse_args().keep or Path(scratch)) else 1)
