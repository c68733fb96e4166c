"""A Prefect server for one command, which cannot outlive it.

The server's process holds one end of a pipe and stops when the other end closes. The operating
system closes that end however the run dies, so even SIGKILL leaves no server behind.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from copydesk.errors import CopydeskError
from copydesk.records.processes import OWN_GROUP

_START_SECONDS = 300  # with no compiled bytecode, Prefect's own 20 s are not enough
_STOP_SECONDS = 10
_BARE = {"PREFECT_SERVER_UI_ENABLED": "false", "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": "false"}


class Server(NamedTuple):
    url: str
    password: str


def new_password() -> str:
    return f"copydesk:{secrets.token_urlsafe(24)}"


@contextmanager
def private_server(
    home: Path, *, port: int = 0, password: str | None = None, settings: Mapping[str, str] = _BARE
) -> Iterator[Server]:
    """`home` keeps the server's database, so that only the first start has to migrate it."""
    home.parent.mkdir(parents=True, exist_ok=True)
    password, ready = password or new_password(), home / "migrated"
    with FileLock(home.with_suffix(".lock")):  # two first migrations would race
        if home.exists() and not ready.exists():  # a first start was killed halfway
            shutil.rmtree(home)
        home.mkdir(exist_ok=True)
        process = _launch(home, port, password, settings)
        try:
            port = _wait_until_up(process, home)
        except BaseException:
            process.kill()
            raise
        ready.touch()
    try:
        yield Server(f"http://127.0.0.1:{port}/api", password)
    finally:
        try:
            process.communicate(timeout=_STOP_SECONDS)  # closes the pipe
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _launch(
    home: Path, port: int, password: str, settings: Mapping[str, str]
) -> "subprocess.Popen[bytes]":
    # The user's own Prefect settings could point this server at their real database.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
    own = {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
        **settings,
    }
    with (home / "server.log").open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-m", __name__, str(port)],
            cwd=home,
            env=inherited | own,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # Ctrl-C is for the run, which still has states to report
            creationflags=OWN_GROUP,
        )


def _wait_until_up(process: "subprocess.Popen[bytes]", home: Path) -> int:
    timer = threading.Timer(_START_SECONDS, process.kill)
    timer.daemon = True
    timer.start()
    for line in process.stdout or ():
        if line.startswith(b"port "):
            timer.cancel()
            return int(line.split()[1])
    timer.cancel()
    raise CopydeskError(f"copydesk's Prefect server did not start; see {home / 'server.log'}")


def _serve(port: int) -> None:
    stop = threading.Event()

    def stop_with_the_run() -> None:
        while os.read(0, 1024):
            pass
        stop.set()
        time.sleep(_STOP_SECONDS / 2)
        os._exit(0)

    threading.Thread(target=stop_with_the_run, daemon=True).start()

    from copydesk.flows.environment import prepare_environment

    prepare_environment()
    import uvicorn
    from prefect.server.api.server import create_app

    listener = socket.create_server(("127.0.0.1", port))
    server = uvicorn.Server(
        uvicorn.Config(create_app(), log_level="error", timeout_graceful_shutdown=2)
    )

    def announce_then_stop() -> None:
        while not server.started and not stop.is_set():
            time.sleep(0.05)
        os.write(1, f"\nport {listener.getsockname()[1]}\n".encode())
        stop.wait()
        server.should_exit = True

    threading.Thread(target=announce_then_stop, daemon=True).start()
    server.run([listener])
    os._exit(0)  # the interpreter's own clean-up would keep the run waiting


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
