"""`copydesk schedule` on the real Prefect server that it starts. One story, as starts are slow."""

import json
import sqlite3
import time
from contextlib import closing, contextmanager

import httpx
import psutil
import pytest
from support.jira_server import TOKEN, jira_server, refusal
from support.newsroom import FAULT, MANUAL, Newsroom

pytestmark = pytest.mark.xdist_group("schedules")

QUICK = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "COPYDESK_JIRA__RETRIES": "0"}
SWEEP = '[schedules.sweep]\njira = "project = OBS"\ncron = "* * * * *"\ntimezone = "Asia/Tokyo"\n'
SWEEP += "retry_delay = 1\n"
DAILY = '[schedules.daily]\nlint = true\ncron = "0 {hour} * * *"\n'


def eventually(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def serving(room, env=QUICK):
    """Yields the process and what it printed on starting."""
    process, printed = room.start("schedule", env=env), ""
    try:
        while "Serving" not in printed:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            printed += line
        yield process, printed
    finally:
        process.kill()
        process.communicate()


class Server:
    def __init__(self, room, printed):
        self.url = printed.partition("Prefect UI: ")[2].split()[0]
        self.password = (room.root / ".copydesk/schedules/password").read_text().strip()
        auth = tuple(self.password.split(":"))
        self.api = httpx.Client(base_url=f"{self.url}/api", auth=auth, trust_env=False, timeout=60)

    def all(self, what, **filters):
        return self.api.post(f"/{what}/filter", json=filters).raise_for_status().json()

    def deployments(self):
        return sorted(found["name"].rpartition("-")[2] for found in self.all("deployments"))

    def runs(self, schedule, state):
        states = {"state": {"type": {"any_": [state]}}}
        return self.all("flow_runs", deployments={"name": {"like_": schedule}}, flow_runs=states)

    def summary(self, run):
        (artifact,) = self.all("artifacts", artifacts={"flow_run_id": {"any_": [run["id"]]}})
        return artifact["data"]


@pytest.fixture
def jira(monkeypatch):
    with jira_server(True, monkeypatch) as jira:
        jira.add("Halden Telescope manual", MANUAL.partition("05\n\n")[2])
        jira.add("Dome shutter failure", FAULT.partition("09\n\n")[2])
        jira.before = lambda *_: len(jira.requests) == 1 and refusal(503)  # the first attempt fails
        yield jira


def test_schedules_fire_follow_the_file_and_catch_up_after_a_kill(filled, jira, tmp_path):
    settings = filled.root / "copydesk.toml"
    daily = DAILY.format(hour=(time.gmtime().tm_hour + 12) % 24)
    settings.write_text(SWEEP + daily)
    with serving(filled) as (process, printed):
        server = Server(filled, printed)
        assert "Asia/Tokyo" in printed
        assert httpx.get(f"{server.url}/api/admin/settings", trust_env=False).status_code == 401
        assert server.api.get("/admin/settings").json()["server"]["analytics_enabled"] is False
        assert "already serves" in filled.run("schedule", status=2)[1]
        check_a_namesake_shares_the_server(Newsroom(tmp_path / "other"), server)
        check_the_sweep_fires(filled, server)
        settings.write_text(daily)
        eventually(lambda: server.deployments() == ["daily"])
        check_other_commands_find_the_server(filled, server)
        ticks = len(eventually(lambda: server.runs("daily", "SCHEDULED")))
        children = psutil.Process(process.pid).children()
    eventually(lambda: all(map(is_gone, children)))
    assert filled.propose().header.flow_run_id is None

    with closing(sqlite3.connect(filled.root / ".copydesk/schedules/prefect/prefect.db")) as db:
        for column in ("expected_start_time", "next_scheduled_start_time"):  # a week goes by
            db.execute(f"UPDATE flow_run SET {column} = datetime({column}, '-7 days')")
        db.execute(
            "UPDATE flow_run_state SET state_details = json_set(state_details, '$.scheduled_time',"
            " '2020-01-01T00:00:00Z') WHERE type = 'SCHEDULED'"
        )
        db.commit()
    with serving(filled) as (process, printed):
        assert Server(filled, printed).url == server.url
        (run,) = eventually(lambda: server.runs("daily", "COMPLETED"))
        assert ticks > 1
        assert f"| other missed ticks covered | {ticks - 1} |" in server.summary(run)
        assert any("| admitted | 2 |" in found["data"] for found in server.all("artifacts"))
        process.terminate()
        log = process.communicate()[1]
        assert (process.returncode, log.count("daily: Started"), "Traceback" in log) == (
            0,
            1,
            False,
        )


def check_a_namesake_shares_the_server(other, server):
    env = {"PREFECT_API_URL": f"{server.url}/api", "PREFECT_API_AUTH_STRING": server.password}
    (other.root / "copydesk.toml").write_text(DAILY.format(hour=0).replace("daily", "sweep"))
    with serving(other, env):
        assert server.deployments() == ["daily", "sweep", "sweep"]
    (other.root / "copydesk.toml").write_text("")
    assert "Removed the deployment" in other.run("schedule", env=env)[1]
    assert server.deployments() == ["daily", "sweep"]


def check_the_sweep_fires(room, server):
    (run,) = eventually(
        lambda: [r for r in server.runs("sweep", "COMPLETED") if r["run_count"] > 1]
    )
    assert run["auto_scheduled"]
    states = server.api.get("/flow_run_states/", params={"flow_run_id": run["id"]}).json()
    assert "Running AwaitingRetry Pending" in " ".join(state["name"] for state in states)
    assert "| attempts | 2 |" in server.summary(run)
    logs = eventually(lambda: server.all("logs", logs={"flow_run_id": {"any_": [run["id"]]}}))
    assert "it stopped with Refused; trying again in 1 s" in [log["message"] for log in logs]
    assert room.project.status().sources.admitted == 2
    manifest = min((room.root / "manifests").iterdir())
    assert "| admitted | 2 |" in server.summary(run)
    assert manifest.name in server.summary(run)
    header = json.loads(manifest.read_text().partition("\n")[0])
    (subflow,) = server.all("flow_runs", flow_runs={"parent_flow_run_id": {"any_": [run["id"]]}})
    assert subflow["id"] == header["flow_run_id"]
    stored = json.dumps([*map(server.all, ("deployments", "flow_runs", "artifacts", "logs"))])
    assert not any(word in stored for word in ("Halden", "project = OBS", TOKEN, server.password))


def check_other_commands_find_the_server(room, server):
    header = json.loads(room.run("ingest", room.inbox, "--dry-run", "--json")[0])
    assert server.api.get(f"/flow_runs/{header['flow_run_id']}").json()["state_type"] == "COMPLETED"
