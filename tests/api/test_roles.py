"""What a token that is not an editor's can see and do, by every route."""

import re

import httpx
import pytest
from fastapi.openapi.utils import get_openapi
from support.desk_user import visit
from support.newsroom import TOPIC
from support.team import serving

from copydesk.desk.access import Access
from copydesk.desk.app import create_app
from copydesk.desk.desk import Desk
from copydesk.records.layout import Layout
from copydesk.workspace import Workspace

# A word of the text, and one of the title, of each document that is not admitted.
HIDDEN = re.compile(
    "Tamarind|minutes|Marzipane|picnic|Verdigrane|shutter|Quillfeather|appraisal", re.IGNORECASE
)
ARCHIVED = "archive/dome-minutes"
ASKED = "Who met in the dome, what jammed, and what about the staff and the cake?"


def leaks(text, asked):
    """An answer may repeat what it was asked."""
    return HIDDEN.findall(text.replace(asked, ""))


def addresses(paths, source_id):
    """Every route that reads, with values that lead to the hidden documents."""
    for path, methods in paths.items():
        for name in (ARCHIVED, "Dome minutes", "archive/dome-minute", TOPIC, source_id):
            for category in ({}, {"category": "archive"}) if "get" in methods else ():
                query = {
                    "page_id": name,
                    "text": ASKED,
                    "id": name,
                    "source": source_id,
                    "q": ASKED,
                } | category
                yield re.sub(r"\{.*?\}", name, path), query, name


@pytest.fixture
def linked(room):
    """The archived page is one step from a topic."""
    room.project.link(ARCHIVED, TOPIC)
    return next(e.source_id for e in room.project.pending().entries if e.sensitive)


@pytest.mark.parametrize("role", ["reader", "agent"])
def test_the_api_shows_only_what_was_admitted(team, linked, role):
    client = team.client(team.tokens[role])
    paths = client.get("/openapi.json").json()["paths"]
    for path, query, name in addresses(paths, linked):
        assert not leaks(client.get(team.url + path, params=query).text, name), path
    for route, field in {"/ask": "question", "/context": "prompt", "/ground": "claim"}.items():
        assert not leaks(client.post(route, json={field: ASKED}).raise_for_status().text, ASKED)
    refused = client.post("/notes", json={"page_id": ARCHIVED, "text": "Seen."})
    assert refused.status_code == (403 if role == "reader" else 404)
    assert "Tamarind" in team.editor.get("/page", params={"page_id": ARCHIVED}).text
    assert "Verdigrane" in team.editor.get("/queue").text


def test_mcp_shows_only_what_was_admitted(team, linked):
    with team.over_mcp("reader") as reader:
        said = [
            reader("list"),
            reader("status"),
            reader("conflicts"),
            reader("related", id=TOPIC),
            reader("ask", question=ASKED),
            reader("query", question=ASKED),
            reader("ground", claim="A committee met in the dome."),
            reader("query", question=ASKED, category="archive", fails=True),
            reader("list", category="archive", fails=True),
            reader("page", id=ARCHIVED, fails=True),
            reader("lint", fails=True),
        ]
    assert not leaks("\n".join(said), ARCHIVED)


def test_the_desk_shows_a_reader_only_what_was_admitted(team, linked):
    reader = team.at_the_desk("reader")
    assert reader.title == "Wiki" and reader.texts("//header/nav/a") == ["Wiki", "Graph"]
    routes = create_app(Desk(Workspace(Layout(team.room.root)))).routes
    paths = get_openapi(title="desk", version="1", routes=routes)["paths"]
    for path, query, name in addresses(paths, linked):
        text = reader.client.get(path, params=query).text.replace(name, "")
        assert not leaks(text, name.rpartition("/")[2].replace("-", " ")), path
    form = {"token": reader.tree.xpath("//*[@name='token']/@value")[0], "q": ASKED, "save": "1"}
    for path in (path for path in paths if "post" in paths[path] and "sign" not in path):
        assert reader.client.post(path, data=form).status_code == 403, path


def test_only_an_editor_decides_and_a_reader_writes_nothing(team):
    paths = team.reader.get("/openapi.json").json()["paths"]
    writes = [(m, path) for path in paths for m in paths[path] if m not in ("get", "head")]

    def allowed(client):
        answers = {path: client.request(m, team.url + path, json={}) for m, path in writes}
        return {p.removeprefix("/api/v1/") for p, a in answers.items() if a.status_code != 403}

    assert allowed(team.reader) == {"ask", "context", "ground"}
    assert not allowed(team.agent) & {"decisions", "rulings", "reviews", "retractions", "undos"}
    assert team.reader.post("/ask", json={"question": ASKED, "save": True}).status_code == 403


def test_the_desk_takes_a_token_until_it_is_revoked(team):
    assert httpx.get(f"{team.url}/wiki").headers["location"].startswith("/sign-in")
    queue = team.at_the_desk("editor").decide("discard")
    assert team.room.project.audit()[0].by == "human:the-editor"
    team.room.project.revoke_token("the-editor")
    assert visit(queue.client).title == "Sign in"
    assert "revoked" in team.at_the_desk("editor").text


def test_the_password_works_beside_tokens(room):
    with serving(room, Access(password="a long passphrase")) as team:
        door = visit(httpx.Client(base_url=team.url, follow_redirects=True))
        door.send("/sign-in", name="Ana", password="a long passphrase").decide("discard")
        assert team.at_the_desk("reader").title == "Wiki"
        assert team.client("a long passphrase").get("/me").status_code == 401
    assert room.project.audit()[0].by == "human:Ana"
