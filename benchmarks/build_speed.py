"""CPU time of `build` and `query` beside AI-Parrot's wikitoolkit, in one run.

    python benchmarks/build_speed.py WIKITOOLKIT [SOURCE]

WIKITOOLKIT is that command, from an environment of its own (`pip install ai-parrot`). SOURCE is by
default the installed httpx. Each tool gets a fresh copy in each round, and each call is a new
process. Exits 1 where a ratio misses its bar.
"""

import compileall
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import copydesk

BARS = {"build": 1 / 5, "unchanged rebuild": 1 / 20, "cold query": 1 / 2}
ROUNDS = 5
QUESTION = "how are redirects followed"


def cpu_seconds(call: list[str | Path], folder: Path, environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(call, cwd=folder, env=environment, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode or not done.stdout:
        sys.exit(f"{call} failed:\n{done.stdout}{done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def one_round(toolkit: Path, source: Path, scratch: Path) -> dict[str, tuple[float, float]]:
    ours, theirs = scratch / "ours" / source.name, scratch / "theirs" / source.name
    for copy in (ours, theirs):
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    time.sleep(2)  # neither tool is to take the copies for files that are still being written
    (scratch / "env/dev").mkdir(parents=True)  # wikitoolkit does not start without this file
    (scratch / "env/dev/.env").touch()
    environment = os.environ | {"HOME": str(scratch), "SITE_ROOT": str(scratch)}
    desk = [sys.executable, "-m", "copydesk", "--path", scratch / "project"]
    build = ([*desk, "build", ours], [toolkit, "build", "--path", theirs])
    query = ([*desk, "query", QUESTION], [toolkit, "query", QUESTION, "--path", theirs])
    return {
        name: (cpu_seconds(own, scratch, environment), cpu_seconds(other, theirs, environment))
        for name, (own, other) in zip(BARS, (build, build, query), strict=True)
    }


def main(toolkit: Path, source: Path) -> bool:
    compileall.compile_dir(Path(copydesk.__file__).parent, quiet=1)  # as an installer would
    rounds, passed = [], True
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            rounds.append(one_round(toolkit, source, Path(scratch)))
    for name, bar in BARS.items():
        ours, theirs = (statistics.median(times[name][n] for times in rounds) for n in (0, 1))
        ratio = ours / theirs
        print(f"{name:18} {ours:5.2f} s beside {theirs:5.2f} s  ratio {ratio:.3f}  bar {bar:.2f}")
        passed = passed and ratio <= bar
    return passed


if __name__ == "__main__":
    given = Path(sys.argv[2]) if sys.argv[2:] else Path(find_spec("httpx").origin).parent
    sys.exit(0 if main(Path(sys.argv[1]).absolute(), given.resolve()) else 1)
