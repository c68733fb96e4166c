"""Against real Prefect servers: one that is at hand, and the private one."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest
from support.loopback import Response, serve

from copydesk.flows.private_server import private_server

pytestmark = pytest.mark.xdist_group("prefect")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with private_server(tmp_path_factory.mktemp("server") / "prefect") as running:
        yield running


def client_of(server):
    return httpx.Client(
        base_url=server.url, auth=tuple(server.password.split(":")), trust_env=False
    )


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def servers_of(process):
    children = psutil.Process(process.pid).children()
    return [child for child in children if "copydesk.flows.private_server" in child.cmdline()]


def test_every_mode_is_a_flow_with_tasks_and_a_summary_free_of_text(filled, server):
    env = {"PREFECT_API_URL": server.url, "PREFECT_API_AUTH_STRING": server.password}
    api = client_of(server)

    def as_flow(*words, stdin=""):
        header = json.loads(filled.run("ingest", *words, "--json", env=env, stdin=stdin)[0])
        assert api.get(f"/flow_runs/{header['flow_run_id']}").json()["state_type"] == "COMPLETED"
        return header

    dry = as_flow(filled.inbox, "--dry-run")
    as_flow(filled.inbox / "manual.md", "--interactive", stdin="a\n")
    as_flow(filled.inbox / "fault.md", "--auto")
    as_flow("--review", dry["path"], "--accept-proposed")
    assert filled.project.status().sources.model_dump() == {
        "admitted": 2,
        "archived": 0,
        "discarded": 1,
        "pending": 0,
    }

    def tasks():
        return api.post("/task_runs/filter", json={}).json()

    stages = {"read", "embed", "judge-light", "draft", "apply", "publish"}
    eventually(lambda: {task["name"].rpartition("-")[0] for task in tasks()} >= stages)
    artifacts = api.post("/artifacts/filter", json={}).json()
    assert sum("| documents | 3 |" in artifact["data"] for artifact in artifacts) >= 2
    seen = json.dumps([artifacts, tasks(), api.post("/flow_runs/filter", json={}).json()])
    assert "Halden" not in seen
    assert "manual.md" not in seen
    assert httpx.post(f"{server.url}/flow_runs/filter", trust_env=False).status_code == 401


def test_prefect_learns_only_the_type_of_an_error(filled, server):
    script = """
from copydesk import Project
def stage():
    raise LookupError("Halden" + "brake")
Project()._workspace.run("editor", "auto", lambda job: job.task("read", stage))
"""
    env = {"PREFECT_API_URL": server.url, "PREFECT_API_AUTH_STRING": server.password}
    env |= {"PREFECT_LOGGING_LEVEL": "INFO"}
    ended = subprocess.run(
        [sys.executable, "-c", script], cwd=filled.root, env=os.environ | env, capture_output=True
    )
    assert b"LookupError: Haldenbrake\n" in ended.stderr
    api = client_of(server)
    stored = [api.post(f"/{what}/filter", json={}).text for what in ("flow_runs", "logs")]
    assert all("Withheld" in text and "Haldenbrake" not in text for text in stored)


def test_a_private_server_gives_the_same_manifest_and_is_stopped(filled):
    def lines(path):
        return [
            json.loads(line) | {"proposal_id": ""} for line in path.read_text().splitlines()[1:]
        ]

    process = filled.start(
        "ingest", filled.inbox, "--dry-run", "--prefect", "--json", "--manifest", "flow.jsonl"
    )
    (private,) = eventually(lambda: servers_of(process))
    out, err = process.communicate()
    assert json.loads(out)["flow_run_id"]
    assert err == "Starting a private Prefect server for this run.\n"
    assert not private.is_running()
    shutil.rmtree(filled.root / ".copydesk")
    assert lines(filled.propose().manifest) == lines(filled.root / "flow.jsonl")


def test_a_private_server_does_not_outlive_a_killed_run(filled):
    process = filled.start("ingest", filled.inbox, "--interactive", "--prefect")
    (private,) = eventually(lambda: servers_of(process))
    assert process.stdout.readline()
    os.kill(process.pid, signal.SIGKILL)
    process.communicate()
    eventually(lambda: not private.is_running() or private.status() == psutil.STATUS_ZOMBIE)


def test_a_server_that_is_down_stops_only_a_run_that_insists(filled):
    with serve(lambda request: Response(status=404)) as url:
        env = {"PREFECT_API_URL": f"{url}/api"}
        out, err = filled.run("ingest", filled.inbox, "--dry-run", "--json", env=env)
        assert (json.loads(out)["flow_run_id"], "does not answer" in err) == (None, True)
        assert (
            "does not answer"
            in filled.run("ingest", ".", "--dry-run", "--prefect", env=env, status=2)[1]
        )


def test_the_entry_point_runs_an_ingest_as_its_subflow(filled, server):
    env = {"PREFECT_API_URL": server.url, "PREFECT_API_AUTH_STRING": server.password}
    call = "import sys, sweep; print(sweep.sweep(sys.argv[1], sys.argv[2:]))"
    run_id = subprocess.check_output(
        [sys.executable, "-c", call, filled.root, filled.inbox],
        cwd=Path(__file__).parents[2] / "flows",
        env=os.environ | env,
        text=True,
    ).strip()
    named = {"flow_runs": {"name": {"any_": [run_id]}}}
    (run,) = client_of(server).post("/flow_runs/filter", json=named).json()
    assert run["parent_task_run_id"]
    assert filled.project.status().sources.admitted == 2
