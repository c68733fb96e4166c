"""Serves the desk, or the MCP server, on a socket."""

import errno
import ipaddress
import socket

import uvicorn
from starlette.types import ASGIApp

from copydesk.errors import UsageError


def listen(host: str, port: int) -> socket.socket:
    """Bound before anything is announced, so that a refusal is a plain error."""
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UsageError(f"port {port} is in use; choose another with --port") from error
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"copydesk cannot listen on {host}, port {port}: {cause}") from error
    # asyncio leaves this out for a socket made as above, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(app, log_level="warning", ws="none", server_header=False, log_config=None)
    )
