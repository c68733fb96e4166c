"""What `sync` exchanges with a server, and what it reports."""

import hashlib
import json
from typing import Literal

from pydantic import BaseModel, Field

MEMORIES = "memories/"
MOST_STEPS = 100  # in one commit


class Item(BaseModel):
    """A memory, or a note or a link on a page."""

    kind: Literal["memory", "note", "link"]
    page: str
    text: str = Field(description="A memory's Markdown, a note's words or a link's relation.")
    to: str | None = Field(default=None, description="The page that a link leads to.")
    title: str = ""
    category: str = ""
    sources: list[str] = []
    by: str | None = Field(default=None, description="A server ignores it, and signs by the token.")

    @property
    def pages(self) -> list[str]:
        return [self.page, self.to] if self.to else [self.page]

    @property
    def key(self) -> str:
        """What makes it the same item on both sides. Only a memory can change and keep it."""
        return self.page if self.kind == "memory" else _digest(self.kind, self.pages, self.text)

    @property
    def mark(self) -> str:
        """Changes with what it says, but not with who signed it."""
        return _digest(self.text, self.title, self.category, self.sources)


class Snapshot(BaseModel):
    """All of a wiki's memories, notes and links."""

    items: list[Item]
    hashes: dict[str, str] = Field(description="Of each memory's page.")


class ServerSnapshot(Snapshot):
    missing: list[str] = Field(description="Of the pages asked about, those that are not here.")
    position: str = Field(description="How far the history goes. Send it as `since` next time.")
    continues: bool = Field(description="False if `since` is not in it, as after a restore.")
    you: str = Field(description="The name in which the token writes.")


class Step(BaseModel):
    action: Literal["add", "update", "remove"]
    item: Item
    seen: str | None = Field(default=None, description="The hash of the memory that it changes.")


class Applied(BaseModel):
    refusals: list[str | None] = Field(description="For each step, null if it is done.")
    position: str
    warnings: list[str]


class SyncConflict(BaseModel):
    """A memory that both sides have changed. None stands for one that was deleted."""

    page: str
    local: Item | None
    server: Item | None


class SyncChange(BaseModel):
    action: Literal["add", "update", "remove"]
    item: Item


class SyncReport(BaseModel):
    """Pages are named as in this wiki."""

    direction: Literal["push", "pull"]
    server: str
    environment: str | None
    dry_run: bool
    run_id: str | None = None  # of a pull that changed this wiki
    changes: list[SyncChange] = []
    conflicts: list[SyncConflict] = []
    own: list[Item] = []  # what a pull left out because you wrote it
    without_page: list[Item] = []  # notes and links whose pages the receiving side lacks
    warnings: list[str] = []
    failures: list[str] = []


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
