from copydesk.records.layout import Layout
from copydesk.workspace import Workspace


def test_a_reader_waits_for_no_commit_of_a_sweep(team, monkeypatch):
    """Asked while the sweep holds the lock, with a page recorded and not yet in place."""
    wiki = Workspace(Layout(team.room.root)).wiki()
    page = "sources/dome-shutter-failure"
    seen = []
    install = type(wiki)._install

    def read_then_install(self, writes):
        if not seen and any(write.path == f"{page}.md" for write in writes):
            seen.append(team.reader.get("/search?text=Verdigrane", timeout=60).json()[0]["id"])
            seen.append(team.reader.get("/page", params={"page_id": page}).json()["content"])
        install(self, writes)

    monkeypatch.setattr(type(wiki), "_install", read_then_install)
    team.room.review(team.room.project.pending(), {"fault.md": "admit"})
    assert "Verdigrane" in seen[1] and seen[0] in team.room.pages()
    assert not wiki.sweep.is_up()
