import json

from support.team import command
from support.transcripts import HIDDEN, transcript

KEY = "AKIA" + "Q3EGRZ7N4TXW2LMB"


def test_a_folder_is_wired_to_the_server_and_no_token_is_written(team, tmp_path, monkeypatch):
    (code := tmp_path / "code").mkdir()
    team.run("claude", "install", "--into", code, "--capture")
    server = json.loads((code / ".mcp.json").read_text())["mcpServers"]["copydesk"]
    assert server["url"] == f"{team.url}/api/v1/mcp"
    written = "".join(path.read_text() for path in code.rglob("*") if path.is_file())
    assert team.tokens["editor"] not in written
    assert f"--server {team.url}" in command("remember", "A fact.", "--path", code, status=2)
    monkeypatch.chdir(code)
    assert "Pages:" in team.run("status") and not (code / "wiki").exists()


def test_preferences_come_from_the_server_and_conversations_go_to_its_queue(team, tmp_path):
    team.room.project.remember("Write British English.", category="preference")
    assert "British" in team.run("context", "--preferences")
    path = transcript(tmp_path, (f"Log in with {KEY}.", "The dome's rail is greased monthly."))
    assert "waits for review" in team.run("capture", path)
    proposers = [entry.proposed_by for entry in team.room.project.pending().entries]
    assert "agent:the-editor" in proposers
    assert not team.room.files_with(KEY) and not team.room.files_with(HIDDEN)
