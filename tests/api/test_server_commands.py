"""`--server`: the same commands, and the same output."""

import inspect
import json

import pytest
from support.newsroom import RIVAL, TOPIC, Newsroom
from support.team import command

from copydesk import Project
from copydesk.cli.server_project import CALLS, LOCAL_ARGUMENTS

LOOKS = [
    ("query", "Ombrelune brake", "--body", "-n", 2),
    ("ask", "How often is the mirror washed?"),
    ("page", "Halden Telescope", "--max-tokens", 60),
    ("page", "topics/halden-telescop"),
    ("list", "--category", "source"),
    ("related", TOPIC, "--direction", "out"),
    ("ground", "The primary mirror of the Halden Telescope is washed every 9 days."),
    ("audit", "sources/halden-telescope-manual"),
    *[(name,) for name in ("changes", "memories", "conflicts", "lint")],
]


@pytest.mark.parametrize("words", LOOKS, ids=lambda words: words[0])
def test_a_command_prints_what_it_prints_locally(unchanged, words):
    status = 2 if words[-1] == "topics/halden-telescop" else 0
    for form in ((), ("--json",)):
        here = command(*words, *form, "--path", unchanged.room.root, status=status)
        assert unchanged.run(*words, *form, status=status) == here


def test_every_argument_of_a_verb_reaches_its_route_or_is_refused(unchanged):
    document = unchanged.editor.get("/openapi.json").json()
    for verb, (method, route, _) in CALLS.items():
        operation = document["paths"][f"/api/v1{route}"][method.lower()]
        taken = {given["name"] for given in operation.get("parameters", ())}
        if body := operation.get("requestBody"):
            name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            taken |= document["components"]["schemas"][name]["properties"].keys()
        arguments = inspect.signature(getattr(Project, verb)).parameters.keys()
        assert arguments - taken <= {"self", "manifest", *LOCAL_ARGUMENTS}, verb


def test_what_cannot_run_remotely_says_so(unchanged, tmp_path):
    refused = [("backup", "x.zip"), ("serve",), ("token", "list"), ("ingest", "--interactive")]
    for words in (*refused, ("retract", "s-1", "--purge")):
        assert "cannot run remotely" in unchanged.run(*words, status=2)
    assert "from your token" in unchanged.run("remember", "x", "--by", "ana", status=2)
    assert "name the run" in unchanged.run("undo", status=2)
    by_variable = {"COPYDESK_REMOTE": unchanged.url, "token": unchanged.tokens["reader"]}
    assert unchanged.url in command("status", **by_variable)
    assert "COPYDESK_REMOTE" in command("reindex", status=2, **by_variable)
    assert "Pages:     0" in command("status", "--path", tmp_path, **by_variable)
    assert "COPYDESK_TOKEN" in command("--server", unchanged.url, "status", status=2)


def test_a_local_folder_is_proposed_reviewed_and_followed(team, tmp_path, monkeypatch):
    laptop = Newsroom(tmp_path / "laptop")
    monkeypatch.chdir(laptop.root)
    file = laptop.drop("Bob's: notes/storm.md", RIVAL)
    manifest = laptop.root / "run.jsonl"

    def sweep():
        team.run("ingest", laptop.inbox, "--dry-run", "--manifest", manifest)
        return [*map(json.loads, manifest.read_text().splitlines())]

    header, line = sweep()
    decided = f"{json.dumps(header)}\r\n{json.dumps(line | {'decision': 'admit'})}\r\n"
    manifest.write_text(decided, "utf-8-sig")
    assert "1 admitted" in team.run("ingest", "--review", manifest)
    assert "1 skipped" in team.run("ingest", "--review", manifest)
    assert team.room.project.audit()[0].by == "human:the-editor"

    (conflict,) = json.loads(team.run("conflicts", "--json", role="reader"))
    ruling = ("resolve", conflict["id"], "--side", "incoming", "--json")
    assert json.loads(team.run(*ruling))["run_id"] == json.loads(team.run(*ruling))["run_id"]

    file.write_text(RIVAL.replace("dimmed", "blurred"))
    assert [(x["source_id"], x["change"]) for x in sweep()[1:]] == [(line["source_id"], "changed")]
    assert '"admit"' in (laptop.root / "run.1.jsonl").read_text("utf-8-sig")
    file.unlink()
    assert [x["change"] for x in sweep()[1:]] == ["missing"]

    manifest.write_text(json.dumps({"source_uri": "charter.yaml", "decision": "admit"}))
    assert "AI-Parrot" in team.run("ingest", "--review", manifest, status=2)


def test_an_agents_file_waits_and_a_purge_deletes_the_copy(team, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "storm.md").write_text(RIVAL)
    assert "cannot write" in team.run("ingest", "storm.md", "--dry-run", role="reader", status=2)
    team.run("ingest", "storm.md", "--dry-run", role="agent")
    lines = (line["entry"] for line in team.editor.get("/queue").json())
    (line,) = (entry for entry in lines if entry["proposed_by"] == "agent:the-agent")
    assert line["needs_review"]
    team.room.project.retract(line["source_id"], purge=True)
    assert not [*team.room.root.rglob("storm.md")]
