import socket

import pytest
from support.newsroom import FAULT, TOPIC, Newsroom
from support.team import command

from copydesk.errors import NoSuchPage, UsageError
from copydesk.remote import client


@pytest.fixture
def laptop(tmp_path, unchanged, monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", unchanged.tokens["reader"])
    laptop = Newsroom(tmp_path / "laptop")
    laptop.project.remember(FAULT, title="Shutter")
    return laptop


def test_a_server_is_searched_beside_the_local_wiki(laptop, unchanged):
    words = ("--url", unchanged.url, "--token-env", "TEAM_TOKEN", "--path", laptop.root)
    command("ns", "add", "team", *words)
    project = laptop.project
    (theirs,) = unchanged.room.project.query("Ombrelune brake", 1, category="source")
    (ours,) = project.query("Ombrelune brake", 1, category="source")
    assert (ours.id, ours.source_uri) == (f"team::{theirs.id}", theirs.source_uri)
    assert project.query("Why did the shutter jam?")[0].id == "memories/shutter"
    answer = project.ask("How often is the primary mirror washed?")
    assert "60 days" in answer.text and answer.citations[0].page.startswith("team::")
    assert "Ombrelune" in project.page(ours.id).content
    assert f"team::{TOPIC}" in [other.id for other in project.related(ours.id)]
    with pytest.raises(NoSuchPage):
        project.page("team::archive/dome-minutes")
    assert laptop.files_with(unchanged.tokens["reader"]) == []


def test_a_silent_server_is_a_warning_and_no_other_secret_is_sent(laptop, monkeypatch, caplog):
    monkeypatch.setattr(client, "_NAMESPACE_SECONDS", 0.05)
    monkeypatch.setenv("OTHER_KEY", "not-for-copydesk")
    project = laptop.project
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        project.add_server_namespace("down", url, token_env="TEAM_TOKEN")
        project.add_server_namespace("greedy", f"{url}/other", token_env="OTHER_KEY")
        assert [hit.id for hit in project.query("shutter")] == ["memories/shutter"]
    assert "down is not searched" in caplog.text and "gave no answer" in caplog.text
    assert "greedy is not searched: OTHER_KEY holds no copydesk token" in caplog.text
    with pytest.raises(UsageError, match="not the token"):
        project.add_server_namespace("team", url, token_env="cdk_0123")
