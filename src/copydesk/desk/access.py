"""Who may use the desk, and under which host names."""

import hashlib
import hmac
import ipaddress
import os
import secrets
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from copydesk.errors import UsageError
from copydesk.sources.private_networks import is_loopback

PASSWORD_VARIABLE = "COPYDESK_DESK_PASSWORD"
SESSION_SECONDS = 12 * 3600

_SHORTEST_PASSWORD = 12
_GUESSES_A_MINUTE = 10


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _same(one: str, other: str) -> bool:
    """In constant time, whatever their lengths."""
    digests = [hashlib.sha256(text.encode(errors="replace")).digest() for text in (one, other)]
    return hmac.compare_digest(*digests)


class _Session(NamedTuple):
    name: str
    expiry: float
    token_hash: str | None  # of the token that opened it, where the password did not


class Access:
    """The password, the sessions and the forms' tokens. The last two end with the process."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        names: Iterable[str] = (),
        password: str | None = None,
        *,
        has_tokens: bool = False,
    ) -> None:
        self._names = {name.lower().strip("[]") for name in (host, *names)}
        for name in self._names:
            if not name or "/" in name or (":" in name and not _address(name)):
                raise UsageError(f"{name!r} is no host; give a name or an address, with no port")
        outside = sorted(name for name in self._names if not is_loopback(name))
        if outside and not (password or has_tokens):
            raise UsageError(
                f"others can reach the desk at {outside[0]}, so they must sign in: give each a"
                f" token with `copydesk token add`, or set {PASSWORD_VARIABLE} to a passphrase"
            )
        if password and len(password) < _SHORTEST_PASSWORD:
            raise UsageError(f"{PASSWORD_VARIABLE} needs {_SHORTEST_PASSWORD} characters or more")
        self.is_shared = bool(outside)
        if outside:
            self._names.add(socket.gethostname().lower())
        self._password, self._key = password, secrets.token_bytes(32)
        self._sessions: dict[str, _Session] = {}
        self._guesses: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    @classmethod
    def from_environment(cls, host: str, names: Iterable[str], *, has_tokens: bool) -> "Access":
        return cls(host, names, os.environ.get(PASSWORD_VARIABLE), has_tokens=has_tokens)

    @property
    def needs_password(self) -> bool:
        return bool(self._password)

    def answers_to(self, host: str) -> bool:
        """Another site can point a name of its own at us, but not an address."""
        is_address = self.is_shared and _address(host) is not None
        return is_loopback(host) or host in self._names or is_address

    def sign_in(self, name: str, password: str, client: str) -> str:
        """Returns a session, for a cookie."""
        with self._lock:
            while self._guesses and self._guesses[0][0] < time.monotonic() - 60:
                self._guesses.popleft()
            if sum(guesser == client for _, guesser in self._guesses) >= _GUESSES_A_MINUTE:
                raise UsageError("Too many wrong passwords. Try again in a minute.")
            if not (self._password and _same(password, self._password)):
                self._guesses.append((time.monotonic(), client))
                raise UsageError("That is not the password, nor a valid token.")
        return self.open_session(name)

    def open_session(self, name: str, token_hash: str | None = None) -> str:
        now = time.time()
        session = secrets.token_urlsafe(32)
        with self._lock:
            self._sessions = {key: s for key, s in self._sessions.items() if s.expiry > now}
            self._sessions[session] = _Session(name, now + SESSION_SECONDS, token_hash)
        return session

    def sign_out(self, session: str) -> None:
        with self._lock:
            self._sessions.pop(session, None)

    def name_in(self, session: str) -> str | None:
        found = self._sessions.get(session)
        return found.name if found and time.time() < found.expiry else None

    def token_hash_in(self, session: str) -> str | None:
        found = self._sessions.get(session)
        return found.token_hash if found else None

    def token_for(self, session: str) -> str:
        """What a form must send back, and another site cannot know."""
        return hmac.new(self._key, session.encode(), "sha256").hexdigest()

    def accepts_token(self, session: str, token: str) -> bool:
        return _same(token, self.token_for(session))
