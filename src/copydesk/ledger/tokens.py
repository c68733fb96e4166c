"""The tokens of the team's server. Only their hashes are stored."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from typing import Any, get_args

from copydesk.errors import UsageError
from copydesk.ledger.database import Database
from copydesk.records.actors import agent
from copydesk.records.servers import TOKEN_PREFIX
from copydesk.records.tokens import NewToken, Role, Token
from copydesk.records.validation import suggest

_NAME = re.compile(r"[^\W_][\w.@+-]{0,39}")
_SELECT = "SELECT name, role, created_at, revoked_at FROM tokens"


def hash_of(secret: str) -> str:
    """A plain hash is enough, since a secret is 256 random bits and cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, name: str, role: Role, at: str) -> NewToken:
        if role not in get_args(Role):
            raise UsageError(f"there is no role {role!r}; {suggest(role, [*get_args(Role)])}")
        if not _NAME.fullmatch(name):
            raise UsageError(
                f"{name!r} cannot name a token; use up to 40 letters, digits and . _ - + @"
            )
        secret = TOKEN_PREFIX + secrets.token_hex(32)
        with self._db.transaction():
            # An agent's name is slugged in the audit trail, where no two may look the same.
            for other in self._valid():
                if agent(other.name) == agent(name):
                    raise UsageError(
                        f"{other.name} has a token already; revoke it first, or choose another name"
                    )
            insert = "INSERT INTO tokens VALUES (?, ?, ?, ?, NULL)"
            self._db.run(insert, hash_of(secret), name, role, at)
        return NewToken(name=name, role=role, token=secret)

    def revoke(self, name: str, at: str) -> Token:
        """Revoking a name again changes nothing."""
        tokens = self.all()
        if all(token.name != name for token in tokens):
            names = [token.name for token in tokens]
            hint = suggest(name, names) if names else "this project has none"
            raise UsageError(f"there is no token {name!r}; {hint}")
        self._db.run(
            "UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL", at, name
        )
        return [token for token in self.all() if token.name == name][-1]

    def all(self) -> list[Token]:
        """Oldest first, with those that were revoked."""
        return _tokens(self._db.rows(f"{_SELECT} ORDER BY rowid"))

    def were_issued(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM tokens LIMIT 1"))

    def with_hash(self, secret_hash: str) -> Token | None:
        """None for one that is unknown or revoked."""
        rows = self._db.rows(f"{_SELECT} WHERE hash = ? AND revoked_at IS NULL", secret_hash)
        return next(iter(_tokens(rows)), None)

    def replace_with(self, others: "Tokens") -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM tokens")
            rows = others._db.rows("SELECT * FROM tokens ORDER BY rowid")
            self._db.run_each("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", rows)

    def _valid(self) -> list[Token]:
        return [token for token in self.all() if token.revoked_at is None]


def _tokens(rows: Sequence[Any]) -> list[Token]:
    return [Token.model_validate(dict(row)) for row in rows]
