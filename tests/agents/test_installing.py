import json
import tomllib

import pytest
import yaml

from copydesk.agents import installing
from copydesk.agents.hosts import HOSTS
from copydesk.errors import UsageError

OWN_HOOK = {"hooks": [{"type": "command", "command": "echo café"}]}
OWN_SETTINGS = {
    "mcpServers": {"tracker": {"command": "tracker"}},
    "hooks": {"UserPromptSubmit": [OWN_HOOK], "BeforeAgent": [OWN_HOOK]},
}
OWN_FILES = {
    ".json": json.dumps(OWN_SETTINGS, indent=4, ensure_ascii=False) + "\n",
    ".toml": '# Mine\nmodel = "x"\n\n[mcp_servers.tracker]\ncommand = "tracker"  # keep\n',
    ".md": "# Mine\n\nBe brief.",
}


def files(root):
    return {p.relative_to(root).as_posix(): p.is_file() and p.read_bytes() for p in root.rglob("*")}


def write(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(text.encode())


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("style", [None, "plain", "Windows"])
def test_installing_twice_changes_nothing_and_uninstalling_restores_all(tmp_path, host, style):
    for piece in HOSTS[host] if style else []:
        if piece.what != "command":
            text = OWN_FILES["." + piece.file.rpartition(".")[2]]
            write(
                tmp_path,
                piece.file,
                text if style == "plain" else "\ufeff" + text.replace("\n", "\r\n"),
            )
    before = files(tmp_path)
    assert {part.state for part in installing.status(tmp_path, host)} == {"missing"}
    assert installing.install(tmp_path, host)
    assert {part.state for part in installing.status(tmp_path, host)} == {"installed"}
    assert installing.install(tmp_path, host) == []
    assert installing.uninstall(tmp_path, host)
    assert files(tmp_path) == before
    assert installing.uninstall(tmp_path, host) == []


def test_each_file_is_in_its_agents_format(room):
    for host in HOSTS:
        room.run(host, "install")
    text = lambda name: (room.root / name).read_text()  # noqa: E731
    server = {"copydesk": {"command": "copydesk", "args": ["mcp"]}}
    assert json.loads(text(".mcp.json"))["mcpServers"] == server
    assert tomllib.loads(text(".codex/config.toml"))["mcp_servers"] == server
    assert json.loads(text(".gemini/settings.json"))["mcpServers"] == server
    assert "{{args}}" in tomllib.loads(text(".gemini/commands/wiki.toml"))["prompt"]
    assert yaml.safe_load(text(".agents/skills/wiki/SKILL.md").split("---")[1])["name"] == "wiki"
    assert yaml.safe_load(text(".claude/commands/wiki.md").split("---")[1])["description"]
    assert json.loads(room.run("claude", "status", "--json")[0])["parts"][0]["state"] == "installed"


def test_text_around_the_block_stays_and_an_old_block_is_renewed(tmp_path):
    installing.install(tmp_path, "claude")
    block = (tmp_path / "CLAUDE.md").read_text()
    write(tmp_path, "CLAUDE.md", f"Before.\n{block.replace('wiki_query', 'old')}After.\n")
    assert installing.status(tmp_path, "claude")[1].state == "outdated"
    installing.install(tmp_path, "claude")
    assert (tmp_path / "CLAUDE.md").read_text() == f"Before.\n{block}After.\n"
    installing.uninstall(tmp_path, "claude")
    assert (tmp_path / "CLAUDE.md").read_text() == "Before.\nAfter.\n"


def test_a_users_own_server_entry_and_command_are_left_alone(tmp_path):
    entry = {"command": "copydesk", "args": ["mcp", "--read-only"]}
    write(tmp_path, ".mcp.json", json.dumps({"mcpServers": {"copydesk": entry}}))
    write(tmp_path, ".claude/commands/wiki.md", "My own.\n")
    before = files(tmp_path)
    installing.install(tmp_path, "claude")
    states = [part.state for part in installing.status(tmp_path, "claude")]
    assert states == ["yours", "installed", "installed", "yours"]
    installing.uninstall(tmp_path, "claude")
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", "{broken"),
        (".claude/settings.json", '{"hooks": {"UserPromptSubmit": "echo"}}'),
        (".mcp.json", "[]"),
        ("CLAUDE.md", "<!-- copydesk:agents:begin -->\nMy own text, with no end marker.\n"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_changes_nothing(tmp_path, name, text):
    write(tmp_path, name, text)
    before = files(tmp_path)
    with pytest.raises(UsageError, match=name):
        installing.install(tmp_path, "claude")
    assert files(tmp_path) == before
