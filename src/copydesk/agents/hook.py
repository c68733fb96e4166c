"""The prompt hook of Claude Code, Codex and Gemini CLI. It never fails or holds up the agent."""

import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

_DEADLINE = 8  # seconds
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")


def answer_hook(context: Callable[[str, Path | None], str]) -> None:
    """Read the event from standard input, and print what `context(prompt, project)` adds."""
    timer = threading.Timer(_DEADLINE, _give_up)
    timer.daemon = True
    timer.start()
    try:
        event = json.loads(sys.stdin.buffer.read())
        prompt = str(event.get("prompt") or "").strip()
        text = context(prompt, _project()) if prompt else ""
        timer.cancel()
        if text:
            name = event.get("hook_event_name") or "UserPromptSubmit"
            print(
                json.dumps(
                    {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
                )
            )
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the prompt must go through
        print(f"copydesk added no context: {type(error).__name__}: {error}", file=sys.stderr)


def _project() -> Path | None:
    """The agent may have moved to a folder outside the project."""
    named = (Path(os.environ[name]) for name in _PROJECT_VARIABLES if os.environ.get(name))
    return next((folder for folder in named if (folder / "copydesk.toml").is_file()), None)


def _give_up() -> None:
    print(f"copydesk added no context: it took over {_DEADLINE} s", file=sys.stderr, flush=True)
    os._exit(0)  # a commit survives this as it survives any kill
