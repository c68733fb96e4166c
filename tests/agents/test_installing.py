import asyncio
import json
import tomllib
from pathlib import Path

import pytest
import yaml

from copydesk import Project
from copydesk.agents import installing
from copydesk.agents.hosts import HOSTS
from copydesk.agents.server import create_server
from copydesk.errors import UsageError

# What `install` of release 0.1.0 wrote for the three agents.
OLD = json.loads((Path(__file__).parents[1] / "compat/wiring-0.1.0.json").read_text("utf-8"))
SERVER = "https://wiki.example.org"
OWN_HOOK = {"hooks": [{"type": "command", "command": "echo café"}]}
OWN_SETTINGS = {
    "mcpServers": {"tracker": {"command": "tracker"}},
    "permissions": {"allow": ["Bash(make:*)"]},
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
    for name in OLD if style else []:
        if "wiki" not in name:
            text = OWN_FILES["." + name.rpartition(".")[2]]
            text = text if style == "plain" else "\ufeff" + text.replace("\n", "\r\n")
            write(tmp_path, name, text)
    before = files(tmp_path)
    assert {part.state for part in installing.status(tmp_path, host)} == {"missing"}
    assert installing.install(tmp_path, host, capture=True)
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
    block = (tmp_path / ".claude/rules/copydesk.md").read_text()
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
    assert states == ["yours", "installed", "installed", "yours", "installed", "installed"]
    installing.uninstall(tmp_path, "claude")
    assert files(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", "{broken"),
        (".claude/settings.json", '{"hooks": {"UserPromptSubmit": "echo"}}'),
        (".claude/settings.json", '{"permissions": {"allow": "all"}}'),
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


def states(root, host):
    return {part.state for part in installing.status(root, host)}


def test_what_release_0_1_0_installed_is_upgraded_or_uninstalled(tmp_path):
    upgraded, removed, fresh = (tmp_path / name for name in ("upgraded", "removed", "fresh"))
    for name, text in OLD.items():
        write(upgraded, name, text)
        write(removed, name, text)
    for host in HOSTS:
        assert states(upgraded, host) == {"installed", "outdated", "missing"}
        installing.install(upgraded, host)
        installing.install(fresh, host)
        installing.uninstall(removed, host)
        assert states(upgraded, host) == {"installed"}
    assert files(upgraded).keys() == files(fresh).keys() and not files(removed)
    for name in (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"):
        assert json.loads(files(upgraded)[name]) == json.loads(files(fresh)[name])


def test_a_hook_that_the_user_has_changed_is_not_rewritten(tmp_path):
    changed = OLD[".claude/settings.json"].replace("--hook", "--hook --budget 200")
    write(tmp_path, ".claude/settings.json", changed)
    installing.install(tmp_path, "claude")
    (group,) = json.loads(files(tmp_path)[".claude/settings.json"])["hooks"]["UserPromptSubmit"]
    assert "--budget 200" in group["hooks"][0]["command"]


def test_no_claude_md_is_made_since_it_would_switch_agents_md_off(tmp_path):
    installing.install(tmp_path, "claude")
    assert not (tmp_path / "CLAUDE.md").exists()


def test_the_reading_tools_are_allowed_and_no_others(tmp_path):
    installing.install(tmp_path, "claude")
    allowed = json.loads(files(tmp_path)[".claude/settings.json"])["permissions"]["allow"]
    tools = asyncio.run(create_server(tmp_path).list_tools())
    assert allowed == [f"mcp__copydesk__{t.name}" for t in tools if t.annotations.read_only_hint]


def test_capture_is_off_until_asked_for_and_on_until_taken_off(tmp_path):
    for capture, is_on in ((None, False), (True, True), (None, True), (False, False)):
        installing.install(tmp_path, "codex", capture=capture)
        assert (b"capture --hook" in files(tmp_path)[".codex/hooks.json"]) == is_on


def test_geminis_comments_stay_in_their_places(tmp_path):
    text = """\
// Mine
{
  /* Looks,
     and so on */
  "ui": {
    "theme": "https://x/*y*/" // dark
  },
  "hooks": { // few
    // "AfterAgent": [],
    "BeforeTool": []
  }
}
// End
"""
    write(tmp_path, ".gemini/settings.json", text)
    installing.install(tmp_path, "gemini")
    assert states(tmp_path, "gemini") == {"installed"}
    installing.uninstall(tmp_path, "gemini")
    assert (tmp_path / ".gemini/settings.json").read_text() == text


def test_another_folder_is_linked_to_the_wiki_until_its_last_agent_leaves(room):
    room.project.remember("The dome is white.")
    code = room.folder / "code"
    (code / "src").mkdir(parents=True)
    room.run("claude", "install", "--into", code)
    installing.install(code, "codex", room.root)
    assert str(room.folder).encode() not in b"".join(filter(None, files(code).values()))
    assert not (room.root / ".mcp.json").exists()
    assert "dome-is-white" in room.run("memories", cwd=code / "src")[0]
    installing.uninstall(code, "codex")
    assert Project(code).path == room.root
    room.root.rename(room.folder / "moved")
    with pytest.raises(UsageError, match="copydesk-link"):
        Project(code)
    room.run("claude", "uninstall", cwd=code / "src")
    assert files(code) == {"src": False}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_link_is_followed_however_it_was_saved(tmp_path, encoding):
    Project(tmp_path / "café wiki").init()
    (tmp_path / ".copydesk-link").write_bytes("./café wiki\r\n".encode(encoding))
    assert Project(tmp_path).path == tmp_path / "café wiki"


def test_a_folder_is_not_linked_to_nothing_nor_away_from_its_own_project(room):
    with pytest.raises(UsageError, match="is no project"):
        installing.install(room.inbox, "claude", room.folder)
    Project(room.inbox).init()
    with pytest.raises(UsageError, match="ns add"):
        installing.install(room.inbox, "claude", room.root)


@pytest.mark.parametrize("host", HOSTS)
def test_wiring_moves_between_a_project_and_a_server(room, host):
    room.project.init()
    installing.install(room.inbox, host, room.root, capture=True)
    local = files(room.inbox)
    installing.install(room.inbox, host, SERVER)
    written = b"".join(filter(None, files(room.inbox).values())).decode()
    assert f"{SERVER}/api/v1/mcp" in written and "COPYDESK_TOKEN" in written
    assert f"--server {SERVER} capture" in written and "copydesk context" not in written
    assert states(room.inbox, host) == {"installed"} and installing.install(room.inbox, host) == []
    installing.install(room.inbox, host, room.root)
    assert files(room.inbox) == local
    with pytest.raises(UsageError, match="plain characters"):
        installing.install(room.inbox, host, f"{SERVER}/a;b")
    installing.install(room.inbox, host, SERVER)
    installing.uninstall(room.inbox, host)
    assert not files(room.inbox)
