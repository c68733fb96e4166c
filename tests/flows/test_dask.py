"""Against a real Dask cluster on this machine, whose workers cannot open the project's files."""

import json
import multiprocessing
import os
import shutil
import signal
import socket
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from distributed import LocalCluster
from support.dask_cluster import die_of_poison, local_cluster, threaded_cluster, wait_for_files
from support.newsroom import FAULT, MANUAL, by_name

from copydesk import version
from copydesk.cluster.protocol import Undone
from copydesk.errors import CopydeskError, UsageError
from copydesk.flows.dask_connection import on_cluster
from copydesk.flows.private_server import private_server
from copydesk.job import BATCH
from copydesk.models import embedding
from copydesk.readers import registry
from copydesk.records.document import Failure

pytestmark = [
    pytest.mark.xdist_group("dask"),
    pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals"),
]

EXAMPLES = Path(__file__).parents[2] / "examples"
SECRET = "ghp_" + "x7Kq2LmP9vRt4WzA8bNc3YdF6hJs1GuE5oTi"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("workers").resolve()


@pytest.fixture(scope="module")
def cluster(site):
    with local_cluster(site, workers=2) as client:
        yield client


@pytest.fixture
def dask(cluster, site, room, monkeypatch):
    """`room` works on the cluster, with no flow, and has the workers' plug-ins."""
    cluster.wait_for_workers(2, timeout=120)
    monkeypatch.syspath_prepend(site)
    registry._plugin_targets.cache_clear()
    room.settings = {"engine": "inline", "dask": {"scheduler": cluster.scheduler.address}}
    yield cluster
    registry._plugin_targets.cache_clear()
    registry._plugins.cache_clear()


@contextmanager
def connected(room, **settings):
    room.settings["dask"] |= settings
    with on_cluster(room.project._job()) as job:
        yield job.cluster


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def lines(report):
    return [entry.model_dump(exclude={"proposal_id"}) for entry in report.entries]


def vectors(room):
    with closing(sqlite3.connect(room.project._workspace.layout.ledger)) as ledger:
        return ledger.execute("SELECT page, text, vector FROM passages ORDER BY 1, 2").fetchall()


def forget(room):
    shutil.rmtree(room.root / ".copydesk")
    if room.wiki.exists():
        shutil.rmtree(room.wiki)


def assert_refused(room, message):
    with pytest.raises(UsageError, match=message):
        room.propose(mode="auto")
    assert room.pages() == {}
    assert not list(room.root.glob("manifests/*"))
    assert room.project.status().sources.pending == 0


def test_the_manifest_and_the_vectors_are_those_of_a_run_in_process(room, dask, monkeypatch):
    shutil.copytree(EXAMPLES / "inbox", room.inbox, dirs_exist_ok=True)
    shutil.copy(EXAMPLES / "charter.yaml", room.root)
    room.drop("keys.md", f"# Telemetry gateway\n\nThe gateway signs in with {SECRET}.\n")
    room.drop("broken.pdf", b"%PDF-1.7 and nothing else")
    with monkeypatch.context() as here:
        here.setattr(embedding, "load_encoder", lambda *_: pytest.fail("embedded here"))
        here.setattr("copydesk.readers.pool._Worker", lambda _: pytest.fail("read here"))
        spread, spread_vectors = room.propose(mode="auto", audit_rate=0), vectors(room)
        again = room.propose(mode="auto", audit_rate=0).header.counts
    assert by_name(spread)["broken.pdf"].error.kind == "corrupt"
    assert "redacted a credential" in by_name(spread)["keys.md"].warnings[0]
    assert (spread.warnings, room.files_with(SECRET)) == ([], [])
    assert (again.unchanged, again.known_failures) == (sum(spread.applied.values()), 1)

    forget(room)
    room.settings = {}
    assert lines(room.propose(mode="auto", audit_rate=0)) == lines(spread)
    assert vectors(room) == spread_vectors
    assert spread_vectors
    assert all(vector for *_, vector in spread_vectors)


def test_the_workers_are_daemonic_and_cannot_open_the_inbox(filled, dask):
    assert all(dask.run(lambda: multiprocessing.current_process().daemon).values())
    with pytest.raises(RuntimeError, match="a worker touched"):
        dask.run((filled.inbox / "manual.md").read_bytes)


def test_a_limit_holds(filled, dask):
    counts = filled.propose(limit=2).header.counts
    assert (counts.documents, counts.deferred) == (2, 1)


def test_a_reader_that_crashes_hangs_or_swells_costs_one_line(filled, dask):
    for mood in ("crash", "hang", "swell"):
        filled.drop(f"{mood}.mood", mood)
    filled.settings["readers"] = {"timeout": 3, "memory_mb": 300}
    workers = dask.run(os.getpid)
    errors = {name: e.error.message for name, e in by_name(filled.propose()).items() if e.error}
    assert errors.keys() == {"crash.mood", "hang.mood", "swell.mood"}
    assert "crashed" in errors["crash.mood"]
    assert "longer than 3 s" in errors["hang.mood"]
    assert "more than 300 MB" in errors["swell.mood"]
    assert dask.run(os.getpid) == workers


def test_a_flow_lists_the_batches_and_stores_no_text(filled, dask, site, tmp_path):
    with private_server(tmp_path / "prefect") as server:
        env = {
            "PREFECT_API_URL": server.url,
            "PREFECT_API_AUTH_STRING": server.password,
            "COPYDESK_DASK__SCHEDULER": dask.scheduler.address,
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        out, err = filled.run("ingest", filled.inbox, "--auto", "--json", env=env)
        assert err == f"Working on 2 Dask thread(s) at {dask.scheduler.address}.\n"
        of_the_run = {"flow_runs": {"id": {"any_": [json.loads(out)["flow_run_id"]]}}}
        auth = tuple(server.password.split(":"))

        def completed():
            tasks = httpx.post(f"{server.url}/task_runs/filter", json=of_the_run, auth=auth).json()
            return {t["name"].rpartition("-")[0] for t in tasks if t["state_type"] == "COMPLETED"}

        eventually(
            lambda: completed() >= {"dask-read", "dask-profile", "dask-embed", "judge-light"}
        )
    assert filled.project.status().sources.admitted == 2
    homes = tmp_path / "prefect", Path(os.environ["PREFECT_HOME"])
    stored = b"".join(f.read_bytes() for home in homes for f in home.rglob("*") if f.is_file())
    assert b"dask-read" in stored
    assert b"Halden" not in stored
    assert b"manual.md" not in stored


def test_workers_without_the_model_leave_embedding_to_this_machine(filled, dask, monkeypatch):
    model = embedding.load_encoder("Xenova/all-MiniLM-L6-v2", "embedding model")
    monkeypatch.setattr(embedding, "load_encoder", lambda *_: model)
    filled.settings["models"] = {"embedding": str(filled.folder)}  # for them, an empty folder
    report = filled.propose(mode="auto")
    (warning,) = report.warnings
    assert "this machine embeds instead" in warning
    assert report.applied["admit"] == 2
    assert all(vector for *_, vector in vectors(filled))


def test_a_slow_batch_holds_up_no_others_but_the_buffer_bounds_them(room, dask, tmp_path):
    drawn = []

    def batches():
        yield [(tmp_path, 12)]  # ends only when twelve later ones have
        for number in range(100):
            drawn.append(number)
            yield [(tmp_path, bytes(100_000))]

    with connected(room, buffer_mb=3) as cluster:
        results = cluster.map("test", wait_for_files, batches())
        assert next(results) == [12]
        assert 12 <= len(drawn) <= 30
        assert len(list(results)) == 100


def test_a_worker_killed_mid_run_loses_nothing(room, dask):
    for number in range(8):
        room.drop(f"fault-{number}.md", FAULT.replace("comet", f"comet {number}"))
    marker = room.folder / "reader.pid"
    room.drop("fault-3.mood", f"stall {marker}")
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(room.propose)
        reader = psutil.Process(int(eventually(lambda: marker.exists() and marker.read_text())))
        worker = reader.parent()
        assert worker.pid in dask.run(os.getpid).values()
        worker.send_signal(signal.SIGKILL)
        report = run.result()
    assert (len(report.entries), report.failures) == (9, [])
    eventually(lambda: not reader.is_running() or reader.status() == psutil.STATUS_ZOMBIE)
    forget(room)
    room.settings = {}
    assert lines(room.propose()) == lines(report)


def test_an_item_that_kills_every_worker_takes_no_other_with_it(room, dask, monkeypatch):
    monkeypatch.setattr(dask.cluster.scheduler, "allowed_failures", 0)
    with connected(room) as cluster:
        (results,) = cluster.map("test", die_of_poison, [["bread", "poison", "wine"]])
    assert results == ["bread", Undone("every Dask worker that took it died"), "wine"]


def test_a_worker_of_another_version_is_refused_also_if_it_joins_later(filled, dask):
    def pretend(number):
        dask.run(exec, f"import copydesk.version as v; v.__version__ = {number!r}")

    try:
        with connected(filled) as cluster:
            pretend("0.0.1")
            with pytest.raises(CopydeskError, match=r"worker on .* has copydesk 0\.0\.1"):
                list(cluster.map("test", sorted, [[1]]))
        assert_refused(filled, r"worker tcp://\S+ has copydesk 0\.0\.1 and this machine has")
    finally:
        pretend(version.__version__)


def test_an_error_on_a_worker_stops_the_run_and_is_named(room, dask):
    with connected(room) as cluster, pytest.raises(CopydeskError, match=r"failed \(TypeError: '<'"):
        list(cluster.map("test", sorted, [[1, "one"]]))


def test_workers_with_other_readers_are_refused(filled, cluster):
    filled.settings = {"dask": {"scheduler": cluster.scheduler.address}}
    assert_refused(filled, "has other readers than this machine")


def test_a_cluster_with_no_workers_is_refused(filled):
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        filled.settings = {"dask": {"scheduler": empty.scheduler_address, "timeout": 1}}
        assert_refused(filled, "has had no workers for 1 s; start one with `dask worker")


def test_a_scheduler_that_is_down_or_misspelt_is_refused(filled):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        for address in (f"tcp://127.0.0.1:{port}", f"htp://127.0.0.1:{port}", "tcp://127.0.0.1:x"):
            filled.settings = {"dask": {"scheduler": address, "timeout": 0.5}}
            assert_refused(filled, "cannot be reached .*; start it, or correct dask.scheduler")


def test_tls_without_certificates_is_one_line_of_error(filled):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        env = {"COPYDESK_DASK__SCHEDULER": f"tls://127.0.0.1:{silent.getsockname()[1]}"}
        _, err = filled.run("reindex", env=env, status=2)
    assert "names no TLS certificates" in err
    assert err.count("\n") == 1


def test_a_missing_extra_is_named(filled, monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_dask", None)
    filled.settings = {"dask": {"scheduler": "tcp://127.0.0.1:8786"}}
    assert_refused(filled, 'the extra "dask" is missing')


def test_more_workers_than_a_batch_has_documents_all_read_at_once(room, monkeypatch):
    count = BATCH + 16
    together = threading.Barrier(count, timeout=60)

    def read_with_all_the_others(pool, payload):
        together.wait()
        return Failure(kind="empty", message=payload.data.decode())

    monkeypatch.setattr(
        "copydesk.pipeline.propose.on_cluster.read_redacted", read_with_all_the_others
    )
    for number in range(count):
        room.drop(f"{number}.md", f"{number}.md")
    with threaded_cluster(threads=count) as wide:
        room.settings = {"engine": "inline", "dask": {"scheduler": wide.scheduler_address}}
        entries = by_name(room.propose())
    assert len(entries) == count
    assert all(entry.error.message == name for name, entry in entries.items())


@pytest.mark.parametrize("loss", ["has had no workers", "was lost"])
def test_a_run_that_loses_its_cluster_stops_and_keeps_what_was_read(room, loss):
    room.drop("a.md", MANUAL)
    room.drop("b.md", FAULT)
    with threaded_cluster(threads=2) as fleeting:
        room.settings = {
            "engine": "inline",
            "dask": {"scheduler": fleeting.scheduler_address, "timeout": 2},
        }
        project = room.project
        stage = project._workspace.monitor.stage

        def lose_it_after_reading(name, total):
            if name == "Embedding":
                fleeting.close() if loss == "was lost" else fleeting.scale(0)
                eventually(lambda: not fleeting.workers)
            return stage(name, total)

        project._workspace.monitor.stage = lose_it_after_reading
        with pytest.raises(CopydeskError, match=f"{loss}.*run the command again"):
            project.ingest(room.inbox, mode="auto")
    room.settings = {}
    with closing(sqlite3.connect(room.project._workspace.layout.ledger)) as ledger:
        assert ledger.execute("SELECT count(document) FROM versions").fetchone() == (2,)
    assert room.propose(mode="auto").applied == {"admit": 2}
