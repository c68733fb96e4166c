"""How an agent is named, and what it hands in."""

import os

from copydesk.prose.words import slug

# What each agent sets for the commands that it runs.
_SHELL_MARKS = {"CODEX_THREAD_ID": "codex", "GEMINI_CLI": "gemini-cli", "CLAUDECODE": "claude-code"}


def agent(name: str) -> str:
    """An actor. Whatever a client calls itself, it does not pass for a person."""
    return f"agent:{slug(name, 40) or 'unknown'}"


def agent_in_shell() -> str | None:
    """The agent that runs this process, if one does."""
    if name := os.environ.get("CLAUDE_AGENT_ID"):  # wikitoolkit's way to name one
        return agent(name)
    marked = [name for variable, name in _SHELL_MARKS.items() if os.environ.get(variable)]
    # A person's terminal can inherit CLAUDECODE, and Claude Code gives its commands no terminal.
    is_person = marked == ["claude-code"] and os.isatty(0)
    return agent(marked[0]) if marked and not is_person else None


def is_agent(actor: str) -> bool:
    return actor.startswith("agent:")


def agent_uri(actor: str, name: str) -> str:
    """The address of a diff or a text, which exists nowhere but in the ledger."""
    return f"agent://{actor.partition(':')[2]}/{name}"
