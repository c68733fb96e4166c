"""Twenty clients read from `copydesk serve`, while it is idle and while a sweep is applied.

    python benchmarks/server_load.py [--documents 1000] [--sweep 150]

Each client has a reader's token. It searches, reads the best page and lists what that is related
to, either with pauses, as busy agents would, or flat out. The sweep is applied by another process,
as a schedule's is, and then through the API. The idle times are from just before and after each.
Exits 1 where a request fails, or the 95th percentile is over three times that of the idle server.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
from flat_memory import question
from synthetic_wiki import fill, text_of
from workbench import decide_all, new_project

from copydesk import Project

CLIENTS = 20
IDLE_SECONDS = 10
PACES = {"with pauses": 2.0, "flat out": 0.0}  # the mean seconds between one client's visits
COPYDESK = [sys.executable, "-m", "copydesk"]


class Readers:
    def __init__(self, url: str, tokens: list[str], documents: int) -> None:
        self._documents = documents
        self._chance = random.Random(0)
        self._clients = [
            httpx.Client(
                base_url=f"{url}api/v1", headers={"Authorization": f"Bearer {token}"}, timeout=60
            )
            for token in tokens
        ]
        self.failures: list[str] = []

    def during(self, work: Callable[[], object], pause: float) -> list[float]:
        """The seconds that each request took."""
        done = threading.Event()
        with ThreadPoolExecutor(CLIENTS) as threads:
            visits = [threads.submit(self._read, client, pause, done) for client in self._clients]
            try:
                work()
            finally:
                done.set()
        return [seconds for visit in visits for seconds in visit.result()]

    def _read(self, client: httpx.Client, pause: float, done: threading.Event) -> list[float]:
        took = []

        def get(route: str, **query: str) -> httpx.Response:
            started = time.perf_counter()
            answer = client.get(route, params=query).raise_for_status()
            took.append(time.perf_counter() - started)
            return answer

        while not done.wait(self._chance.uniform(0, 2 * pause)):
            try:
                hits = get("/search", text=question(self._chance.randrange(self._documents)))
                get("/page", page_id=hits.json()[0]["id"])
                get("/related", page_id=hits.json()[0]["id"])
            except httpx.HTTPError as error:
                self.failures.append(repr(error))
        return took


def proposed(project: Project, numbers: range) -> Path:
    """A manifest that admits these documents."""
    inbox = Path(tempfile.mkdtemp(dir=project.path.parent / "inbox"))
    for number in numbers:
        (inbox / f"{number}.md").write_text(text_of(number))
    manifest = inbox.with_suffix(".jsonl")
    project.ingest(inbox, manifest=manifest)
    decide_all(manifest)
    return manifest


def p95(seconds: list[float]) -> float:
    return 1000 * statistics.quantiles(seconds, n=20)[-1]


def compare(project: Project, readers: Readers, url: str, size: int) -> bool:
    ways = {"another process": ["--path", str(project.path)], "the API": ["--server", url]}
    idle = partial(time.sleep, IDLE_SECONDS)
    first = 10**6
    ratios = []
    print("| Clients | Applied by | Requests | Idle p95 | During the sweep | Ratio |")
    for pace, pause in PACES.items():
        for way, options in ways.items():
            manifest = proposed(project, range(first, first + size))
            first += size
            review = [*COPYDESK, *options, "ingest", "--review", manifest, "-q"]
            quiet = readers.during(idle, pause)
            busy = readers.during(partial(subprocess.run, review, check=True), pause)
            quiet += readers.during(idle, pause)
            ratios.append(p95(busy) / p95(quiet))
            print(
                f"| {pace} | {way} | {len(quiet) + len(busy):,} | {p95(quiet):.0f} ms"
                f" | {p95(busy):.0f} ms | {ratios[-1]:.2f} |",
                flush=True,
            )
    print(f"{len(readers.failures)} failed", *readers.failures[:5], sep="\n")
    return max(ratios) <= 3 and not readers.failures


def main(folder: Path, documents: int, size: int) -> bool:
    os.environ["COPYDESK_ENGINE"] = "inline"
    os.environ["COPYDESK_API__REQUESTS_PER_MINUTE"] = "1000000"
    root = new_project(folder, {})[0].path
    fill(root, range(documents))
    project = Project(root)
    project.review(proposed(project, range(documents, documents + 1)))  # builds the indexes
    tokens = [project.add_token(f"reader-{number}").token for number in range(CLIENTS)]
    os.environ["COPYDESK_TOKEN"] = project.add_token("editor", role="editor").token
    serve = [*COPYDESK, "serve", "--port", "0", "--path", root]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[4]
            readers = Readers(url, tokens, documents)
            readers.during(partial(time.sleep, 5), 1.0)  # loads the model
            return compare(project, readers, url, size)
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--documents", type=int, default=1000)
    parser.add_argument("--sweep", type=int, default=150)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch), given.documents, given.sweep))
