"""What a token that is not an editor's can see and do, by every route."""

import re
from itertools import product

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
NAMES = (ARCHIVED, "Dome minutes", "archive/dome-minute", TOPIC)
ASKED = "Who met in the dome, what jammed, and what about the staff and the cake?"


def leaks(text, asked):
    """An answer may repeat what it was asked."""
    return HIDDEN.findall(text.replace(asked, ""))


def requests(paths, source_id):
    """Every route that reads, with the values for its parameters that lead to hidden documents."""
    found = {}
    for path, methods in paths.items():
        taken = {given["name"] for given in methods.get("get", {}).get("parameters", ())}
        for name, category in product([*NAMES, source_id], [None, "archive"]):
            values = {"page_id": name, "source": source_id, "category": category}
            values |= {"q": ASKED, "text": ASKED}
            query = tuple((key, value) for key, value in values.items() if value and key in taken)
            found[re.sub(r"\{.*?\}", name, path), query] = name
    return [(path, dict(query), name) for (path, query), name in found.items()]


@pytest.fixture
def team(unchanged):
    return unchanged


@pytest.fixture(scope="module")
def sensitive(unchanged):
    lines = unchanged.editor.get("/queue").json()
    return next(line["entry"]["source_id"] for line in lines if line["entry"]["sensitive"])


@pytest.mark.parametrize("role", ["reader", "agent"])
def test_the_api_shows_only_what_was_admitted(team, sensitive, role):
    client = team.client(team.tokens[role])
    paths = client.get("/openapi.json").json()["paths"]
    for path, query, name in requests(paths, sensitive):
        answer = client.get(team.url + path, params=query)
        assert answer.status_code != 422 and not leaks(answer.text, name), path
    for route, field in {"/ask": "question", "/context": "prompt", "/ground": "claim"}.items():
        assert not leaks(client.post(route, json={field: ASKED}).raise_for_status().text, ASKED)
    refused = client.post("/notes", json={"page_id": ARCHIVED, "text": "Seen."})
    assert refused.status_code == (403 if role == "reader" else 404)
    assert "Tamarind" in team.editor.get("/page", params={"page_id": ARCHIVED}).text
    assert ARCHIVED in team.editor.get("/related", params={"page_id": TOPIC}).text


def test_mcp_shows_only_what_was_admitted(team):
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


def test_the_desk_shows_a_reader_only_what_was_admitted(team, sensitive):
    assert httpx.get(f"{team.url}/wiki").headers["location"].startswith("/sign-in")
    reader = team.at_the_desk("reader")
    assert reader.title == "Wiki" and reader.texts("//header/nav/a") == ["Wiki", "Graph"]
    routes = create_app(Desk(Workspace(Layout(team.room.root)))).routes
    paths = get_openapi(title="desk", version="1", routes=routes)["paths"]
    for path, query, name in requests(paths, sensitive):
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

    assert allowed(team.reader) == {"ask", "context", "ground", "sync/snapshot"}
    proposing = {"memories", "notes", "links", "uploads", "uploads/inventory", "runs"}
    assert allowed(team.agent) - allowed(team.reader) == proposing | {"sync/steps", "conversations"}
    assert team.agent.post("/runs", json={"sources": ["a"], "mode": "auto"}).status_code == 403
    assert team.reader.post("/ask", json={"question": ASKED, "save": True}).status_code == 403


def test_the_desk_takes_a_token_until_it_is_revoked_and_the_password_too(room):
    with serving(room, Access(password="a long passphrase")) as team:
        queue = team.at_the_desk("editor").decide("discard")
        room.project.revoke_token("the-editor")
        door = visit(queue.client)
        assert door.title == "Sign in" and "revoked" in team.at_the_desk("editor").text
        door.send("/sign-in", name="Ana", password="a long passphrase").decide("discard")
        assert team.client("a long passphrase").get("/me").status_code == 401
    assert [record.by for record in room.project.audit(limit=2)] == [
        "human:Ana",
        "human:the-editor",
    ]
