"""What is kept of a conversation with a coding agent."""

import datetime

from pydantic import BaseModel, Field

from copydesk.records.reports import Outcome

PROMPT = "> **Prompt:** "  # how a prompt opens in the document, where it is no claim


class Turn(BaseModel):
    prompt: str
    conclusion: str = ""  # what the agent said once it had finished with its tools


class Conversation(BaseModel):
    agent: str = Field(min_length=1, max_length=100)
    id: str = Field(min_length=1, max_length=200)  # the agent's, which stays when it is resumed
    date: datetime.date | None = None
    turns: list[Turn]


class Captured(Outcome):
    source_id: str | None = None  # None where the agent concluded nothing
    waiting: bool = False
    preferences: list[str] = Field(default_factory=list)  # the corrections that are now proposed
