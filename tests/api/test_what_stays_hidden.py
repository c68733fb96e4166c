"""Side doors to what only editors may see, and what a purge or a backup must reach on a server."""

from support.newsroom import FAULT, RIVAL, Newsroom, block

ARCHIVED = "archive/dome-minutes"
LENS = (
    "# Lens\n\nThe Wrenhollow lens of the Halden Telescope is polished with a cloth each spring.\n"
)


def upload(client, name, text):
    client.put("/uploads", params={"name": name}, content=text).raise_for_status()


def propose(client, name, text):
    upload(client, name, text)
    return client.post("/runs", json={"sources": [name]}).raise_for_status().json()["entries"]


def test_a_token_that_is_pasted_into_a_memory_reaches_no_reader(team):
    memory = {"title": "Winch", "text": f"Sign in with {team.tokens['editor']} to use the winch."}
    team.editor.post("/memories", json=memory).raise_for_status()
    assert "[redacted" in team.reader.get("/page", params={"page_id": "Winch"}).text
    assert team.room.files_with(team.tokens["editor"]) == []


def test_only_an_editor_sees_a_conflict_in_the_archive_or_the_note_on_a_decision(team):
    team.room.project.apply_diff(block("- Met twice.", page=ARCHIVED, action="create"))
    assert "Tamarind" in team.editor.get("/conflicts").text
    assert team.reader.get("/conflicts").json() == []
    with team.over_mcp("reader") as reader:
        assert reader("conflicts") == "No open conflicts."
    team.room.admit("rival.md", RIVAL, note="Its author is careless.")
    page = "/wiki/page/sources/mirror-damage-after-a-dust-storm"
    for role in ("reader", "editor"):
        shown = team.at_the_desk(role).client.get(page).raise_for_status().text
        assert ("careless" in shown) == (role == "editor")


def test_an_agent_learns_no_waiting_name_and_proposes_nothing_for_the_archive(team):
    (copy,) = propose(team.agent, "copy.md", FAULT)
    assert copy["reason"] == "duplicate: the same text as another document"
    with team.over_mcp("agent") as agent:
        diff = block("- Met twice.", page=ARCHIVED.capitalize())
        assert "for editors" in agent("apply_diff", diff=diff, fails=True)


def test_a_purge_deletes_a_copy_that_was_sent_and_never_read(team):
    (line,) = propose(team.editor, "lens.md", LENS)
    upload(team.agent, "unread.md", LENS)
    upload(team.agent, "other.md", RIVAL)
    assert team.room.project.retract(line["source_id"], purge=True).failures == []
    assert team.room.files_with("Wrenhollow") == []
    assert [file.name for file in (team.room.root / "uploads").rglob("*.md")] == ["other.md"]


def test_a_conversation_can_be_purged_after_its_correction_became_a_proposal(team):
    endings = (" from the Zephyrine canteen", "", " from a kitchen")
    sources = []
    for number, ending in enumerate(endings):
        prompts = (f"Why is drive {number} stuck?", f"No, never use olive oil{ending} as grease.")
        turns = [{"prompt": prompt, "conclusion": "It was ice."} for prompt in prompts]
        talk = {"agent": "claude", "id": str(number), "turns": turns}
        sources.append(team.agent.post("/conversations", json=talk).json()["source_id"])
    (diff,) = (x for x in team.editor.get("/queue").json() if x["entry"]["kind"] == "diff")
    assert "zephyrine" in diff["entry"]["title"]
    team.editor.post("/decisions", json={"seen": diff["seen"], "action": "discard"})
    assert team.room.project.retract(sources[0], purge=True).failures == []
    assert team.room.files_with("zephyrine") == team.room.files_with("Zephyrine") == []


def test_a_purge_reaches_the_id_of_a_memory_that_was_synced(team, tmp_path, monkeypatch):
    monkeypatch.setenv("COPYDESK_TOKEN", team.tokens["editor"])
    laptop = Newsroom(tmp_path / "laptop")
    laptop.settings = {"server": {"url": team.url}}
    source_id = laptop.propose(laptop.drop("lens.md", LENS)).entries[0].source_id
    memory = team.room.project.remember(LENS.splitlines()[-1]).id
    laptop.project.sync_pull()
    team.room.project.delete(memory)
    laptop.project.sync_pull()
    assert laptop.project.retract(source_id, purge=True).failures == []
    assert laptop.files_with("wrenhollow") == []


def test_a_backup_brings_the_namespaces_and_the_id_to_a_new_machine(room, tmp_path):
    (room.root / ".copydesk-id").write_text("0123456789ab\n")
    room.project.add_namespace("notes", room.inbox, vault=True)
    room.project.backup(tmp_path / "night.zip")
    new = Newsroom(tmp_path / "new")
    new.project.restore(tmp_path / "night.zip")
    assert [namespace.name for namespace in new.project.namespaces()] == ["notes"]
    assert (new.root / ".copydesk-id").read_text() == "0123456789ab\n"
