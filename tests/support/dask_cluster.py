"""A Dask cluster of real processes, which may not open anything of a project or its inbox."""

import os
import time
import uuid
from contextlib import contextmanager
from unittest.mock import patch

import dask.config
from distributed import Client, LocalCluster
from support.moody_reader import install

# This runs in each worker, and in each reader process that a worker starts.
NO_SHARED_DISK = """
import sys

def refuse(event, arguments):
    if event in ("open", "os.scandir", "os.listdir", "os.mkdir", "sqlite3.connect"):
        path = str(arguments[0])
        if path.startswith({tests!r}) and ("/inbox" in path or "/project" in path):
            raise RuntimeError(f"a worker touched {{path}}")

sys.addaudithook(refuse)
"""


@contextmanager
def local_cluster(folder, workers):
    """Yields a client. The workers are daemonic, are restarted, and have the moody reader."""
    install(folder)
    guard = folder / "guard/sitecustomize.py"
    guard.parent.mkdir()
    guard.write_text(NO_SHARED_DISK.format(tests=str(folder.parent)))
    paths = f"import sys; sys.path[:0] = {[str(guard.parent), str(folder)]!r}"
    with (
        patch.dict(os.environ),  # which starting a worker changes
        # By default Dask gives up on a killed worker that takes 15 s to restart, as on a busy host.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"}),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            local_directory=str(folder),
            silence_logs=60,
            scheduler_kwargs={"allowed_failures": 1, "dashboard_address": "127.0.0.1:0"},
            preload=[f"{paths}\n{guard.read_text()}"],
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def threaded_cluster(threads):
    """One worker inside this process, which starts at once."""
    return LocalCluster(
        n_workers=1,
        threads_per_worker=threads,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=60,
        memory_limit=0,
    )


def wait_for_files(batch):
    """Given a number, wait until the folder has so many files. Given bytes, add one."""
    ((folder, item),) = batch
    if isinstance(item, bytes):
        (folder / f"{uuid.uuid4()}.done").touch()
    else:
        deadline = time.monotonic() + 60
        while len(list(folder.glob("*.done"))) < item and time.monotonic() < deadline:
            time.sleep(0.05)
    return [item]


def die_of_poison(batch):
    if "poison" in batch:
        os._exit(1)
    return batch
