import json

import pytest
from support.loopback import Response, serve
from support.team import command

from copydesk.errors import Forbidden, NoSuchPage, ServerUnavailable, UsageError
from copydesk.records.reports import PageView, Remembered
from copydesk.records.tokens import Token
from copydesk.remote.client import Client


def test_a_token_is_shown_once_and_stored_nowhere(room):
    made = json.loads(
        command("token", "add", "ana", "--role", "editor", "--json", "--path", room.root)
    )
    assert made.keys() == {"name", "role", "token"}
    assert room.files_with(made["token"]) == []
    assert [(token.name, token.role) for token in room.project.tokens()] == [("ana", "editor")]
    for name in ("Ana", "", "a\nb"):
        with pytest.raises(UsageError):
            room.project.add_token(name)


def test_a_restored_backup_does_not_revive_a_revoked_token(room, tmp_path):
    room.project.add_token("ana")
    room.project.backup(tmp_path / "old.zip")
    room.project.revoke_token("ana")
    room.project.restore(tmp_path / "old.zip")
    assert room.project.tokens()[0].revoked_at


def test_the_client_raises_what_the_server_refuses(team, monkeypatch):
    monkeypatch.setenv("COPYDESK_TOKEN", team.tokens["reader"])
    with Client(f"{team.url}/") as client:
        assert client.get("/me", Token).name == "the-reader"
        with pytest.raises(NoSuchPage, match="no page 'nothing'"):
            client.get("/page", PageView, page_id="nothing")
        with pytest.raises(Forbidden, match="cannot write"):
            client.post("/memories", Remembered, text="The winch is red.")
        team.room.project.revoke_token("the-reader")
        with pytest.raises(Forbidden, match="revoked; check COPYDESK_TOKEN"):
            client.get("/me", Token)


def test_the_client_names_an_address_that_is_no_server(monkeypatch):
    monkeypatch.setenv("COPYDESK_TOKEN", "x")
    for answer, said in [
        (Response(b"<html>"), "does not answer as"),
        (Response(status=502), "502"),
    ]:
        with (
            serve(lambda _, answer=answer: answer) as url,
            pytest.raises(ServerUnavailable, match=said),
        ):
            Client(url).get("/me", Token)
    with pytest.raises(ServerUnavailable, match="cannot be reached"):
        Client(url).get("/me", Token)
    for address in ("wiki", "ftp://wiki", "https://ana:secret@wiki", "http://[", "http://a:b"):
        with pytest.raises(UsageError, match="looks like"):
            Client(address)
