"""The hooks of Claude Code, Codex and Gemini CLI. None of them fails or holds up the agent."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from copydesk.records.layout import has_project, nearest_folder, user_folder
from copydesk.records.processes import OWN_GROUP

_DEADLINE = 8  # seconds
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")
_LONGEST_LOG = 1_000_000  # bytes


def answer_hook(context: Callable[[str | None, Path | None], str]) -> None:
    """Print what `context(prompt, project)` adds. As a conversation starts, the prompt is None."""
    with _harmless("added no context"):
        event = json.loads(sys.stdin.buffer.read())
        name = event.get("hook_event_name") or "UserPromptSubmit"
        prompt = None if name == "SessionStart" else str(event.get("prompt") or "").strip()
        if prompt != "" and (text := context(prompt, _project())):
            output = {"hookEventName": name, "additionalContext": text}
            print(json.dumps({"hookSpecificOutput": output}), flush=True)


def capture_later(options: Callable[[Path | None], Sequence[str]]) -> None:
    """Start `copydesk OPTIONS capture` on the event's transcript, to outlive the agent."""
    with _harmless("captured nothing"):
        event = json.loads(sys.stdin.buffer.read())
        transcript = Path(event["transcript_path"] or "").expanduser().absolute()
        if not transcript.is_file():  # nothing was said, or the agent was told to keep no record
            return
        log = user_folder("XDG_STATE_HOME", "~/.local/state") / "capture.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        is_long = log.exists() and log.stat().st_size > _LONGEST_LOG
        command = [sys.executable, "-P", "-m", "copydesk", *options(_project())]
        with log.open("wb" if is_long else "ab") as output:
            subprocess.Popen(
                [*command, "capture", transcript],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=OWN_GROUP,
            )


@contextmanager
def _harmless(failure: str) -> Iterator[None]:
    timer = threading.Timer(_DEADLINE, _give_up, [failure])
    timer.daemon = True
    timer.start()
    try:
        yield
    except Exception as error:  # noqa: BLE001 - whatever went wrong, the agent must go on
        print(f"copydesk {failure}: {type(error).__name__}: {error}", file=sys.stderr)
    finally:
        timer.cancel()


def _project() -> Path | None:
    """The wired folder, which outranks COPYDESK_REMOTE. The agent may have moved out of it."""
    named = (Path(os.environ[name]) for name in _PROJECT_VARIABLES if os.environ.get(name))
    return next(filter(has_project, (*named, nearest_folder(None))), None)


def _give_up(failure: str) -> None:
    print(f"copydesk {failure}: it took over {_DEADLINE} s", file=sys.stderr, flush=True)
    os._exit(0)  # a commit survives this as it survives any kill
