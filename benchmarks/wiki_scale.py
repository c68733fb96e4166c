"""Applying one document, and a warm query, in a wiki of 1,000 pages and in one of 10,000.

    python benchmarks/wiki_scale.py [--keep FOLDER]

Both wikis are built by the real pipeline from invented manuals, which takes several minutes;
--keep saves them for the next run. The two are then measured in turns. Exits 1 where applying
costs over twice as much in the larger wiki, a query over three times a bare FTS5 query plus
embedding the question, or memory passes 1 GB.
"""

import argparse
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from workbench import (
    ACTS,
    PARTS,
    admit_all,
    decide_all,
    invented_manual,
    invented_name,
    new_project,
    peak_megabytes,
)

from copydesk import Project
from copydesk.ledger.ranking import any_of
from copydesk.models.embedding import Embedder
from copydesk.prose.words import terms
from copydesk.settings import ModelSettings

SIZES, APPLIED, QUESTIONS = (1_000, 10_000), 7, 100


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def built(folder: Path, pages: int) -> Project:
    if not folder.exists():  # each manual gives its own page and a topic page
        project, inbox = new_project(
            folder, {str(n): invented_manual(n) for n in range(pages // 2)}
        )
        admit_all(project, project.ingest(inbox).manifest)
    return Project(folder / "project")


def next_manifest(project: Project) -> Path:
    number = project.status().pages
    path = project.path.parent / f"inbox/{number}.md"
    path.write_text(invented_manual(number))
    manifest = project.ingest(path).manifest
    decide_all(manifest)
    return manifest


def apply_seconds(project: Project) -> tuple[float, float]:
    """A review of one line: through a project that is open, and as a whole command."""
    in_process = timed(partial(project.review, next_manifest(project)))
    review = ["ingest", "--review", next_manifest(project), "--path", project.path, "-q"]
    return in_process, timed(
        partial(subprocess.check_call, [sys.executable, "-m", "copydesk", *review])
    )


def query_seconds(project: Project) -> tuple[float, float]:
    embedder = Embedder(ModelSettings().embedding, None)
    ledger = sqlite3.connect(project.path / ".copydesk/ledger.db")

    def bare(question: str) -> None:
        best = "SELECT rowid FROM passage_terms WHERE passage_terms MATCH ? ORDER BY rank LIMIT 12"
        ledger.execute(best, [any_of(terms(question))]).fetchall()
        embedder.embed_once(question)

    project.query("warm up")
    questions = [
        f"When is the {PARTS[n % len(PARTS)]} of the {invented_name(n)} pump {ACTS[n % len(ACTS)]}?"
        for n in range(QUESTIONS)
    ]
    pairs = [(timed(partial(project.query, q)), timed(partial(bare, q))) for q in questions]
    ours, baseline = map(statistics.mean, zip(*pairs, strict=True))
    return ours, baseline


def main(folder: Path) -> bool:
    projects = [built(folder / str(size), size) for size in SIZES]
    rounds = [[apply_seconds(project) for project in projects] for _ in range(APPLIED)]
    passed = True
    for kind, name in enumerate(("in an open project", "as a command")):
        small, large = (statistics.median(each[size][kind] for each in rounds) for size in (0, 1))
        print(
            f"applying one document {name}: {small:.3f} s and {large:.3f} s,"
            f" ratio {large / small:.2f}"
        )
        passed = passed and large <= 2 * small
    for project in projects:
        ours, baseline = query_seconds(project)
        print(
            f"a warm query at {project.status().pages} pages: {ours * 1000:.1f} ms,"
            f" bare {baseline * 1000:.1f} ms, ratio {ours / baseline:.2f}"
        )
        passed = passed and ours <= 3 * baseline
    peak = max(peak_megabytes(), peak_megabytes(resource.RUSAGE_CHILDREN))
    print(f"peak memory {peak:.0f} MB")
    return passed and peak < 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(parser.parse_args().keep or Path(scratch)) else 1)
