"""The CPU time of indexing, of a warm query and of a warm `ask`, beside another version's.

    python benchmarks/search_cost.py FOLDER --against OTHER/src [--pages 10000]

Indexing is measured on the Markdown files in FOLDER and on invented manuals, and questions on
the manuals. Exits 1 where indexing costs over 1.5 times the other's, a query over twice, or an
answer over one second.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from workbench import ACTS, PARTS, invented_manual, invented_name

MEASURE = """
import json, sys, time
from copydesk import Project

def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started

project, questions = Project(sys.argv[1]), json.load(sys.stdin)
spent = {"indexing": seconds(project.reindex)}
for verb in ("query", "ask") if questions else ():
    if hasattr(project, verb):
        times = [seconds(getattr(project, verb), question) for question in questions]
        spent[verb] = sum(times[1:]) / len(times[1:])
print(json.dumps(spent))
"""


def started(texts: list[str], questions: list[str], folder: Path, source: Path) -> subprocess.Popen:
    (folder / "wiki").mkdir(parents=True)
    for number, text in enumerate(texts):
        (folder / f"wiki/{number}.md").write_text(text, "utf-8")
    (folder / "questions.json").write_text(json.dumps(questions))
    with (folder / "questions.json").open() as asked:
        return subprocess.Popen(
            [sys.executable, "-c", MEASURE, folder],
            env=os.environ | {"PYTHONPATH": str(source)},
            stdin=asked,
            stdout=subprocess.PIPE,
        )


def main(given: argparse.Namespace, scratch: Path) -> bool:
    real = [path.read_text("utf-8") for path in sorted(given.folder.rglob("*.md"))]
    manuals = [invented_manual(number) for number in range(given.pages)]
    questions = [
        f"When is the {PARTS[n % len(PARTS)]} of the {invented_name(n)} pump {ACTS[n % len(ACTS)]}?"
        for n in range(40)
    ]
    passed = True
    for name, texts, asked in (("documents", real, []), ("manuals", manuals, questions)):
        sources = (Path(__file__).parents[1] / "src", given.against)
        runs = [started(texts, asked, scratch / f"{name}{n}", s) for n, s in enumerate(sources)]
        ours, theirs = (json.loads(run.communicate()[0]) for run in runs)  # under the same load
        for work, limit in (("indexing", 1.5), ("query", 2.0)):
            if work in ours:
                ratio = ours[work] / theirs[work]
                print(f"{len(texts)} {name}, {work}: {ours[work]:.3f} s, ratio {ratio:.2f}")
                passed = passed and ratio <= limit
        if "ask" in ours:
            print(f"{len(texts)} {name}, ask: {ours['ask']:.3f} s")
            passed = passed and ours["ask"] <= 1
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path, required=True)
    parser.add_argument("--pages", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(parser.parse_args(), Path(folder)) else 1)
