"""What a coding agent gets as a conversation starts, and what it hands in at the end."""

from fastapi import APIRouter

from copydesk.api.callers import CallersProject, TheDesk, Writer
from copydesk.operations.capture import capture
from copydesk.records.actors import agent
from copydesk.records.conversation import Captured, Conversation

router = APIRouter(tags=["Coding agents"])


@router.get("/preferences")
def preferences(project: CallersProject) -> str:
    """The memories of the category `preference`, as text for an agent, within their budget."""
    return project.preferences()


@router.post("/conversations")
def conversations(desk: TheDesk, token: Writer, body: Conversation) -> Captured:
    """Queue a conversation as one document. It is an agent's, even with an editor's token."""
    with desk.proposing:
        return capture(desk.job(agent(token.name)), body)
