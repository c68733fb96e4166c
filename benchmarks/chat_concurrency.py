"""How much sooner a dry run ends with chat calls in flight together than one at a time.

    python benchmarks/chat_concurrency.py [--documents 200] [--delay 1] [--concurrency 8 16]

Runs the `copydesk` command on generated documents, against the tests' stand-in model on loopback.
Each run has a new project, so nothing is cached. Times are wall time, start-up included.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.chat_server import ChatModel, chat_server

CHARTER = {"scope": {"include": [{"id": "upkeep", "description": "Upkeep of machines."}]}}
VERBS = ["greases", "inspects", "replaces", "drains", "tests", "cleans", "aligns", "tightens"]
PARTS = ["pump", "valve", "winch", "filter", "bearing", "hose", "seal", "gearbox", "fan", "brake"]


def write_inbox(inbox: Path, count: int) -> None:
    """Documents that differ enough for none to be set aside as a version of another."""
    chance = random.Random(0)

    def name() -> str:
        return "".join(chance.choice("bdklmrst") + chance.choice("aeiou") for _ in range(4))

    inbox.mkdir()
    for number in range(count):
        facts = (
            f"The {name()} crew {chance.choice(VERBS)} the {name().title()} "
            f"{chance.choice(PARTS)} every {chance.randint(2, 400)} days."
            for _ in range(5)
        )
        (inbox / f"{number}.md").write_text(f"# {name().title()} upkeep\n\n{' '.join(facts)}\n")


def dry_run(inbox: Path, model: ChatModel, concurrency: int) -> float:
    model.requests, model.most_at_once = [], 0
    env = os.environ | model.tiers_env | {"COPYDESK_MODELS__CONCURRENCY": str(concurrency)}
    command = [Path(sys.executable).with_name("copydesk"), "ingest", inbox, "--dry-run", "-q"]
    with tempfile.TemporaryDirectory() as project:
        Path(project, "charter.yaml").write_text(json.dumps(CHARTER))
        start = time.perf_counter()
        subprocess.run([*command, "--path", project], env=env, check=True, stdout=subprocess.PIPE)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=200)
    parser.add_argument("--delay", type=float, default=1.0, help="seconds that a call takes")
    parser.add_argument("--concurrency", type=int, nargs="+", default=[8, 16])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chat_server() as model:
        inbox = Path(folder, "inbox")
        write_inbox(inbox, options.documents)
        model.delay = options.delay
        seconds = {}
        for concurrency in [1, *options.concurrency]:
            seconds[concurrency] = dry_run(inbox, model, concurrency)
            print(
                f"{model.most_at_once:3} in flight: {len(model.requests)} calls in "
                f"{seconds[concurrency]:6.1f} s, {seconds[1] / seconds[concurrency]:4.1f} times "
                "as fast as one at a time",
                flush=True,
            )


if __name__ == "__main__":
    main()
