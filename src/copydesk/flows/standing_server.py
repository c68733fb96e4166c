"""The local Prefect server that `copydesk schedule` keeps, and how other commands find it."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from copydesk.errors import UsageError
from copydesk.flows.private_server import Server, new_password, private_server
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout


def password_file(layout: Layout) -> Path:
    return layout.schedules / "password"


@contextmanager
def standing_server(layout: Layout, port: int | None) -> Iterator[Server]:
    """Its database, password and port outlast it, so history and bookmarks survive a restart."""
    settings = {
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(layout.cache / "prefect-ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    }
    with private_server(
        layout.schedules / "prefect",
        port=_choose_port(layout, port),
        password=_password(layout),
        settings=settings,
    ) as server:
        replace_file(_port_file(layout), server.url.split(":")[-1].removesuffix("/api").encode())
        with _sign_of_life(layout):
            yield server


def find_standing_server(layout: Layout) -> Server | None:
    if not (_port_file(layout).exists() and os.access(password_file(layout), os.R_OK)):
        return None
    try:
        with _sign_of_life(layout).acquire(timeout=0):
            return None
    except Timeout:
        return Server(f"http://127.0.0.1:{_last_port(layout)}/api", _password(layout))


def _sign_of_life(layout: Layout) -> FileLock:
    """Held while the server is up. Unlike a file, a lock goes with a process that is killed."""
    return FileLock(layout.schedules / "listening.lock")


def _password(layout: Layout) -> str:
    path = password_file(layout)
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text(new_password() + "\n")
    return path.read_text().strip()


def _port_file(layout: Layout) -> Path:
    return layout.schedules / "port"


def _last_port(layout: Layout) -> int:
    written = _port_file(layout).read_text().strip() if _port_file(layout).exists() else ""
    return int(written) if written.isdecimal() else 0


def _choose_port(layout: Layout, asked: int | None) -> int:
    port = asked or _last_port(layout)
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        if asked:
            cause = os.strerror(error.errno or 0)
            raise UsageError(f"port {port} cannot be used ({cause}); choose another") from error
        return 0  # any free one
    return port
