"""A token of the team's server, and what each role may do."""

from typing import Literal

from pydantic import BaseModel

from copydesk.errors import Forbidden
from copydesk.records.actors import agent

Role = Literal["reader", "editor", "agent"]


class Token(BaseModel):
    """All about a token but its secret."""

    name: str
    role: Role
    created_at: str
    revoked_at: str | None = None

    @property
    def actor(self) -> str:
        """Whom the audit trail names."""
        return agent(self.name) if self.role == "agent" else f"human:{self.name}"

    def check_may_write(self) -> None:
        if self.role == "reader":
            raise Forbidden(f"{self.name} has a reader's token, which cannot write")

    def check_is_editor(self) -> None:
        if self.role != "editor":
            raise Forbidden(
                f"only an editor may do that, and the role of {self.name} is {self.role}"
            )


class NewToken(BaseModel):
    name: str
    role: Role
    token: str  # the secret, which is stored nowhere
