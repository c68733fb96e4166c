"""The desk's queue and a decision, with 50 documents pending and with 5,000.

    python benchmarks/desk_scale.py [--keep FOLDER]

Both queues are filled by the real pipeline from invented manuals, which takes a few minutes;
--keep saves them for the next run. Two desks are then asked in turns, over HTTP. A decision is
timed until the next document has arrived, and is then undone. Exits 1 where the queue or a
decision takes over twice as long with 5,000.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from lxml import html
from workbench import invented_manual, new_project

SIZES, ROUNDS = (50, 5_000), 40


@contextmanager
def desk(folder: Path, pending: int) -> Iterator[httpx.Client]:
    if not folder.exists():
        project, inbox = new_project(folder, {str(n): invented_manual(n) for n in range(pending)})
        project.ingest(inbox)
    command = [sys.executable, "-m", "copydesk", "serve", "--port=0", f"--path={folder}/project"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(word for word in server.stdout.readline().split() if "://" in word)
            with httpx.Client(
                base_url=address, follow_redirects=True, trust_env=False, timeout=120
            ) as client:
                yield client
        finally:
            server.terminate()


def send(client: httpx.Client, page: httpx.Response, path: str, **more: str) -> httpx.Response:
    form = next(form for form in html.fromstring(page.text).forms if form.action == path)
    return client.post(path, data=dict(form.form_values()) | more).raise_for_status()


def one_round(client: httpx.Client) -> dict[str, float]:
    def seconds(answer: httpx.Response) -> float:
        return sum(step.elapsed.total_seconds() for step in (*answer.history, answer))

    filtered = client.get("/", params={"rule": "upkeep"}).raise_for_status()
    queue = client.get("/").raise_for_status()
    decided = send(client, queue, "/queue/decide", action="admit")
    undone = send(client, decided, "/undo")
    if "Admitted" not in decided.text or "Undone" not in undone.text:
        sys.exit("The desk did not do as it was asked.")
    answers = {"queue": queue, "filtered": filtered, "decision": decided, "undo": undone}
    return {name: seconds(answer) for name, answer in answers.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path)
    times = defaultdict(list)
    with ExitStack() as stack:
        folder = parser.parse_args().keep or Path(
            stack.enter_context(tempfile.TemporaryDirectory())
        )
        desks = {size: stack.enter_context(desk(folder / str(size), size)) for size in SIZES}
        for _ in range(ROUNDS):
            for size, client in desks.items():
                for name, took in one_round(client).items():
                    times[name, size].append(took)
                time.sleep(0.05)  # what a desk does after its answer is not the other's to pay
    ratios = []
    for name in dict.fromkeys(name for name, _ in times):
        small, large = (statistics.median(times[name, size]) * 1000 for size in SIZES)
        ratios.append(large / small)
        print(f"{name:9} {small:5.0f} ms with 50, {large:5.0f} ms with 5,000: {ratios[-1]:.2f}x")
    sys.exit(max(ratios) > 2)


if __name__ == "__main__":
    main()
