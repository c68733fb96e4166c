import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.newsroom import FAULT, MANUAL

from copydesk.prose.words import estimate_tokens

PROMPT = "Why did the dome shutter jam? Please write a check for it."


@pytest.fixture
def stocked(room):
    room.admit("manual.md", MANUAL)
    room.admit("fault.md", FAULT)
    return room


def test_context_has_the_pages_that_bear_on_a_prompt_within_its_budget(stocked):
    assert stocked.project.context(PROMPT).count("cracked Verdigrane roller") == 1
    for budget in (1, 40, 70, 120):
        assert estimate_tokens(stocked.project.context(PROMPT, budget=budget)) <= budget
    assert stocked.project.context(PROMPT, budget=120)


@pytest.mark.parametrize("prompt", ["yes, go on", "Fix the failure in the login test", "?", "the"])
def test_context_is_empty_for_any_other_prompt(stocked, prompt):
    assert stocked.project.context(prompt) == ""


def test_the_installed_hook_answers_in_the_agents_format_from_any_folder(
    stocked, tmp_path, monkeypatch
):
    stocked.run("gemini", "install")
    settings = json.loads((stocked.root / ".gemini/settings.json").read_text())
    command = settings["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "BeforeAgent", "prompt": PROMPT})
    monkeypatch.setenv("GEMINI_PROJECT_DIR", str(stocked.root))
    for folder, has_copydesk in ((Path(sys.executable).parent, True), (tmp_path, False)):
        monkeypatch.setenv("PATH", str(folder))
        done = subprocess.run(
            command, shell=True, input=event, text=True, capture_output=True, cwd=tmp_path
        )
        assert done.returncode == 0 and bool(done.stdout) == has_copydesk
        if has_copydesk:
            answer = json.loads(done.stdout)["hookSpecificOutput"]
            assert answer["hookEventName"] == "BeforeAgent"
            assert "Verdigrane" in answer["additionalContext"]


@pytest.mark.parametrize("event", ["not JSON", "[]", '{"prompt": "dome"}'])
def test_the_hook_never_fails(room, event):
    (room.root / "copydesk.toml").write_text("broken = ")
    out, err = room.run("context", "--hook", stdin=event)
    assert out == "" and "added no context" in err


def test_the_hook_gives_up_rather_than_hold_the_agent():
    script = "from copydesk.agents import hook; hook._DEADLINE = 0.1; hook.answer_hook(print)"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=120) == 0  # its input never ends
