"""A backfill of 10,000 invented tickets from a Jira on loopback, then a night with no changes.

    python benchmarks/jira_backfill.py [--tickets N]

The command runs in a process of its own, with --auto on the embedded default. Exits 1 where the
backfill passes 1 GB or 3 requests per 100 tickets, or the quiet night 5 requests.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from workbench import invented_manual, new_project, peak_megabytes

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.jira_server import MINUTE, START, Jira, jira_server

CHATTER = "Who brings the cake to the party on Friday? Lunch is at noon, as plan {} says."


def fill(jira: Jira, tickets: int) -> None:
    """Changes some minutes apart, but for one bulk edit of 500. One ticket in five is in scope."""
    chance, time = random.Random(1), START - tickets * 10 * MINUTE
    for number in range(tickets):
        time += 0 if 0 < number - tickets // 2 < 500 else chance.randint(1, 20 * MINUTE)
        title, text = f"Party and lunch {number}", CHATTER.format(number)
        if number % 5 == 0:
            title, _, text = invented_manual(number).removeprefix("# ").partition("\n\n")
        issue = jira.add(title, text, at=time)
        for _ in range(chance.randint(0, 6)):
            jira.comment(issue, text[:200])
        jira.edit(issue, at=time)


def sweep(jira: Jira, project: Path) -> tuple[dict[str, int], int, float]:
    """The run's counts, its requests, and its CPU seconds."""
    jira.requests.clear()
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "copydesk", "ingest-jira", "--json", "-q", "--path", project]
    done = subprocess.run(command, env=os.environ | jira.env, stdout=subprocess.PIPE, check=True)
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return json.loads(done.stdout)["counts"], len(jira.requests), spent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=10_000)
    tickets, is_within = parser.parse_args().tickets, True
    for name, cloud in {"Cloud": True, "Data Center": False}.items():
        with tempfile.TemporaryDirectory() as folder, jira_server(cloud) as jira:
            project, _ = new_project(Path(folder), {})
            fill(jira, tickets)
            counts, requests, first = sweep(jira, project.path)
            _, quiet_requests, quiet = sweep(jira, project.path)
        per_hundred, peak = 100 * requests / tickets, peak_megabytes(resource.RUSAGE_CHILDREN)
        print(
            f"{name}: {counts['documents']} tickets, {counts['applied']} applied,"
            f" {per_hundred:.2f} requests per 100, {first:.0f} s of CPU, peak {peak:.0f} MB;"
            f" a quiet night: {quiet_requests} requests, {quiet / first:.1%} of that CPU",
            flush=True,
        )
        is_within &= counts["documents"] == tickets and per_hundred <= 3
        is_within &= peak < 1000 and quiet_requests <= 5
    return 0 if is_within else 1


if __name__ == "__main__":
    sys.exit(main())
