from support.newsroom import TOPIC, block


def test_with_an_editors_token_too_an_agent_only_proposes_and_names_no_file(team):
    (team.room.root / "notes.md").write_text("# Notes\n\nThe dome is painted white.\n")
    with team.over_mcp("editor") as agent:
        assert "Ombrelune" in agent("query", question="Which brake is locked?")
        agent("remember", text="The Juniper winch is red.")
        diff = block("- The dome is white.", page=TOPIC, section="Care", mode="append")
        assert "waits in the review queue" in agent("apply_diff", diff=diff)
        assert "reads no file" in agent("ingest", source="notes.md", fails=True)
        assert "private" in agent("ingest", source=f"{team.url}/healthz", fails=True)
    assert team.room.project.audit()[0].by == "agent:the-editor"
    assert "The dome is white" not in team.room.text()


def test_each_role_keeps_to_its_own(team):
    with team.over_mcp("reader") as reader:
        assert all(tool.annotations.read_only_hint for tool in reader.tools().values())
        reader("remember", text="The Juniper winch is red.", fails=True)
    with team.over_mcp("agent") as agent, team.over_mcp("editor") as editor:
        assert "only an editor" in agent("resolve", id="x-1", side="incoming", fails=True)
        source_id = editor("ingest", text="# Dome paint\n\nThe dome is white.").split()[0]
        assert "not open here" in agent("ingest", source=source_id, fails=True)
    assert team.client(None).post("/mcp", json={}).status_code == 401
