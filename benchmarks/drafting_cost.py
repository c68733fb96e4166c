"""The CPU time of drafting and of applying a folder, against another checkout's.

    python benchmarks/drafting_cost.py FOLDER CHARTER --against OTHER/src

Every drafted document is admitted. Each checkout runs in a process of its own, and they take turns.
Applying is timed without the embedding model, whose cost would hide the rest. Times are per
drafted document, since two checkouts may turn different ones away.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

ROUNDS = 3


def measure(folder: Path, charter: Path) -> dict[str, float]:
    from copydesk import Project

    logging.disable(logging.WARNING)
    spent: Counter[str] = Counter()

    def timed(stage: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            started = time.process_time()
            result = work(*arguments)
            spent[stage] += time.process_time() - started
            return result

        return run

    first_home = "copydesk.pipeline.drafts"  # in 0.1.0
    home = first_home if find_spec(first_home) else "copydesk.pipeline.propose.draft"
    drafting = import_module(home).Drafting
    drafting.draft = timed("drafting", drafting.draft)
    drafting.plan = timed("drafting", drafting.plan)
    with tempfile.TemporaryDirectory() as root:
        project, manifest = Project(root), Path(root, "run.jsonl")
        project.ingest(folder, charter=charter, manifest=manifest)
        header, *lines = map(json.loads, manifest.read_text("utf-8").splitlines())
        decided = [line | {"decision": "admit" if line["drafted"] else "discard"} for line in lines]
        manifest.write_text("".join(json.dumps(line) + "\n" for line in [header, *decided]))
        without_model = Project(root, settings={"models": {"embedding": root}})
        timed("applying", without_model.review)(manifest)
    drafted = sum(line["drafted"] for line in lines)
    return {stage: 1000 * seconds / drafted for stage, seconds in spent.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("charter", type=Path)
    parser.add_argument("--against", type=Path, help="without it, print this checkout's times")
    given = parser.parse_args()
    if not given.against:
        print(json.dumps(measure(given.folder, given.charter)))
        return
    checkouts = {"ours": Path(__file__).parents[1] / "src", "theirs": given.against}
    times: dict[str, list[dict[str, float]]] = {name: [] for name in checkouts}
    for name in [*checkouts] * ROUNDS:
        command = [sys.executable, __file__, given.folder, given.charter]
        environment = os.environ | {"PYTHONPATH": str(checkouts[name])}
        times[name].append(json.loads(subprocess.check_output(command, env=environment)))
    for stage in ("drafting", "applying"):
        ours, theirs = (min(run[stage] for run in times[name]) for name in checkouts)
        print(
            f"{stage}: {ours:.1f} ms a document against {theirs:.1f} ms, {ours / theirs:.2f} times"
        )


if __name__ == "__main__":
    main()
