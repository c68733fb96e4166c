"""Against real Prefect servers: one that is at hand, and the private one."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import httpx
import psutil
import pytest
from support.chat_server import KEY, chat_server, document_of, error, schema_of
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


def env_of(server):
    return {"PREFECT_API_URL": server.url, "PREFECT_API_AUTH_STRING": server.password}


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
    env = env_of(server)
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


def test_the_cascade_its_failures_and_its_retry_can_be_seen(filled, server, monkeypatch):
    schedule = 'sources = ["../inbox"]\ncron = "0 2 * * *"\nretry_delay = 0\n'
    (filled.root / "copydesk.toml").write_text(f"[schedules.seen]\n{schedule}")
    filled.drop("broken.pdf", b"%PDF-1.7 and no more")
    answered = []

    def refuse_one_draft_in_the_first_attempt(request):
        is_draft = "claims" in schema_of(request)["properties"]
        is_first = not any(filled.root.glob("manifests/*.jsonl"))
        if is_first and is_draft and "shutter" in document_of(request):
            return error(400, "No word on the Halden shutter")
        answered.append(json.dumps(request))
        return None

    with chat_server(monkeypatch) as model:
        model.model_scores = {"gpt-4o-mini": 0.55}
        model.scores = {"picnic": 0.05}
        model.failure = refuse_one_draft_in_the_first_attempt
        filled.run("schedule", "--run", "seen", env=env_of(server) | model.tiers_env, status=1)
    assert len(answered) == len(set(answered))

    api = client_of(server)

    def found(what, **filters):
        return api.post(f"/{what}/filter", json=filters).raise_for_status().json()

    (run,) = found("flow_runs", flow_runs={"name": {"any_": ["seen"]}})
    states = api.get("/flow_run_states/", params={"flow_run_id": run["id"]}).json()
    assert [s["name"] for s in states][1:] == ["Running", "AwaitingRetry", "Running", "Failed"]
    assert "1 corrupt" in run["state"]["message"]
    attempts = found("flow_runs", flow_runs={"parent_flow_run_id": {"any_": [run["id"]]}})
    first, second = sorted(attempts, key=lambda attempt: attempt["start_time"])
    assert (first["state_type"], second["state_type"]) == ("FAILED", "COMPLETED")

    def finished_tasks():
        tasks = found("task_runs", flow_runs={"id": {"any_": [first["id"]]}})
        is_over = all(task["end_time"] for task in tasks) and "publish-" in json.dumps(tasks)
        return is_over and sorted(tasks, key=lambda task: task["start_time"])

    tasks = eventually(finished_tasks)
    states = {task["name"].rpartition("-")[0]: task["state_type"] for task in tasks}
    cascade = ["read", "judge-light", "escalate", "draft", "check-conflicts", "apply"]
    assert [name for name in states if name in cascade] == cascade
    assert [name for name, state in states.items() if state == "FAILED"] == ["read", "draft"]
    for before, task in pairwise(tasks):
        assert [edge["id"] for edge in task["task_inputs"]["wait_for"]] == [before["id"]]

    logs = found("logs", logs={"flow_run_id": {"any_": [run["id"], first["id"]]}})
    told = "\n".join(record["message"] for record in logs)
    assert re.search(r"^read \| corrupt: s-\w+$", told, re.M)
    assert re.search(r"^draft \| model_failed: s-\w+$", told, re.M)
    assert "judge-light | documents judged: 3" in told
    assert "trying again in 0 s" in told
    stored = json.dumps([logs, tasks, attempts, run, found("artifacts")])
    assert not re.search(f"Halden|shutter|broken|{KEY}", stored)


def test_prefect_learns_only_the_type_of_an_error(filled, server):
    script = """
from copydesk import Project
def stage():
    raise LookupError("Halden" + "brake")
Project()._workspace.run("editor", "auto", lambda job: job.task("read", stage))
"""
    env = env_of(server)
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


def test_the_example_flow_runs_an_ingest_as_its_subflow(filled, server):
    script = Path(__file__).parents[2] / "flows/sweep.py"
    command = [sys.executable, script, filled.root, filled.inbox]
    run_id = subprocess.check_output(command, env=os.environ | env_of(server), text=True).strip()
    named = {"flow_runs": {"name": {"any_": [run_id]}}}
    (run,) = client_of(server).post("/flow_runs/filter", json=named).json()
    assert run["parent_task_run_id"]
    assert filled.project.status().sources.admitted == 2

    serving = subprocess.Popen([*command, "--cron", "0 2 * * *"], env=os.environ | env_of(server))
    try:
        (served,) = eventually(lambda: client_of(server).post("/deployments/filter").json())
    finally:
        serving.kill()
        serving.wait()
    assert served["parameters"]["sources"] == [str(filled.inbox)]
