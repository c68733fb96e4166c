import json

import pytest

from copydesk import Project
from copydesk.prose.words import estimate_tokens


def test_a_conversation_starts_with_the_preferences_and_nothing_else(room):
    project = room.project
    kept = project.remember("Run `make check`\nbefore a commit.", category="preference")
    project.note(kept.id, "Agreed in March.")
    project.remember("The dome is white.")
    out, _ = room.run("context", "--hook", stdin='{"hook_event_name": "SessionStart"}')
    answer = json.loads(out)["hookSpecificOutput"]
    assert answer["hookEventName"] == "SessionStart"
    assert answer["additionalContext"].split("\n")[1:] == ["- Run `make check` before a commit."]


def test_peoples_preferences_come_first_and_all_keep_within_the_budget(room, monkeypatch):
    room.project.remember("Write British English.", category="preference")
    room.project.remember("Long. " + "Very long. " * 300, category="preference")
    monkeypatch.setenv("GEMINI_CLI", "1")
    Project(room.root).remember("Answer in few words.", category="preference")
    assert room.project.preferences().split("\n")[1:] == [
        "- Write British English.",
        "- Answer in few words. (noted by agent:gemini-cli)",
        "(1 more did not fit; `copydesk memories` lists them.)",
    ]
    for budget in (0, 20, 40, 50):
        room.settings = {"agents": {"preference_tokens": budget}}
        assert estimate_tokens(room.project.preferences()) <= budget
    assert "British" in room.project.preferences()


@pytest.mark.parametrize(
    ("variable", "actor"),
    [
        ("CLAUDE_AGENT_ID", "agent:night-shift"),
        ("CLAUDECODE", "agent:claude-code"),
        ("CODEX_THREAD_ID", "agent:codex"),
    ],
)
def test_an_agent_in_a_shell_is_recorded_as_an_agent(room, monkeypatch, variable, actor):
    monkeypatch.setenv(variable, "Night shift")
    Project(room.root).remember("The dome is white.")
    Project(room.root, by="Ana").remember("The rail is steel.")
    assert [record.by for record in room.project.audit()][:2] == ["human:Ana", actor]
