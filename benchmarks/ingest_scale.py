"""What a dry run costs on the embedded default, in CPU time with imports and child processes.

    python benchmarks/ingest_scale.py FOLDER

FOLDER is searched for docs.jsonl files (id, title, text). Where they hold too few documents, more
are made by joining halves of two. Exits 1 where a dry run costs over 1.5 times reading plus the
embedding that it needs, a repeat 5% of the first run or more, 5,000 documents over 12 times as
much as 500, or memory passes 1 GB.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from workbench import new_project, peak_megabytes

SIZES = (500, 5_000)
# The command, with a clock on the embedding model. Its threads run nothing else.
CLOCKED = """
import atexit, sys, time
from copydesk.cli.main import main
from copydesk.models.encoder import Encoder

spent = []

def clocked(method):
    def run(*arguments):
        started = time.thread_time()
        result = method(*arguments)
        spent.append(time.thread_time() - started)
        return result
    return run

Encoder.__init__ = clocked(Encoder.__init__)
Encoder.run = clocked(Encoder.run)
atexit.register(lambda: print(sum(spent)))
main()
"""


def cpu_seconds(*arguments: object) -> tuple[float, str]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output([sys.executable, *map(str, arguments)], text=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, output


def documents(data: Path, count: int) -> dict[str, str]:
    files = sorted(data.rglob("docs.jsonl"))
    real = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    real, chance = [doc for doc in real if doc["text"].strip()], random.Random(0)
    texts = [f"# {doc['title']}\n\n{doc['text']}\n" for doc in real]
    while len(texts) < max(SIZES):
        one, other = (doc["text"] for doc in chance.sample(real, 2))
        texts.append(
            f"# Note {len(texts)}\n\n{one[len(one) // 2 :]}\n\n{other[: len(other) // 2]}\n"
        )
    chance.shuffle(texts)
    return {str(number): text for number, text in enumerate(texts[:count])}


def main(data: Path, scratch: Path) -> bool:
    scope, first, passed = min(data.rglob("scope.json")).read_text("utf-8"), {}, True
    for size in SIZES:
        project, inbox = new_project(scratch / str(size), documents(data, size))
        (project.path / "charter.yaml").write_text(json.dumps({"scope": json.loads(scope)}))
        dry_run = ("ingest", inbox, "--dry-run", "-q", "--path", project.path)
        reading, _ = cpu_seconds("-m", "copydesk", "read", inbox, "--json")
        first[size], printed = cpu_seconds("-c", CLOCKED, *dry_run)
        repeat, _ = cpu_seconds("-m", "copydesk", *dry_run)
        overhead = first[size] / (reading + float(printed))
        print(
            f"{size} documents: dry run {first[size]:.1f} s, reading {reading:.1f} s,"
            f" embedding {float(printed):.1f} s, ratio {overhead:.2f};"
            f" repeat {repeat:.2f} s, {repeat / first[size]:.1%} of the first"
        )
        passed = passed and overhead <= 1.5 and repeat < 0.05 * first[size]
    growth, peak = first[SIZES[1]] / first[SIZES[0]], peak_megabytes(resource.RUSAGE_CHILDREN)
    print(f"ten times the documents: {growth:.1f} times the time; peak memory {peak:.0f} MB")
    return passed and growth <= 12 and peak < 1000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(sys.argv[1]), Path(folder)) else 1)
