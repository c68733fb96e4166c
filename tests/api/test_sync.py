"""Two laptops, Ada's and Bo's, that sync with one server."""

import json
import os
import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.newsroom import TOPIC, Newsroom

from copydesk import UsageError
from copydesk.errors import Forbidden, ServerUnavailable
from copydesk.operations.sync import exchange
from copydesk.operations.sync.snapshot import snapshot_of
from copydesk.remote.client import Client
from copydesk.wiki.edits import memories
from copydesk.wiki.edits.whole_memory import read_memory
from copydesk.wiki.pages.page import Page

WINCH = "memories/winch"
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


class Laptop(Newsroom):
    def __init__(self, folder, team, token, monkeypatch):
        super().__init__(folder)
        (self.root / "copydesk.toml").write_text(f'[server]\nurl = "{team.url}"\n')
        self.token = token
        self._monkeypatch = monkeypatch

    def push(self, **options):
        self._monkeypatch.setenv("COPYDESK_TOKEN", self.token)
        return self.project.sync_push(**options)

    def pull(self, **options):
        self._monkeypatch.setenv("COPYDESK_TOKEN", self.token)
        return self.project.sync_pull(**options)


@pytest.fixture
def laptop(team, tmp_path, monkeypatch):
    def laptop(name, role="editor"):
        token = team.room.project.add_token(name, role=role).token
        return Laptop(tmp_path / name, team, token, monkeypatch)

    return laptop


@pytest.fixture
def ada(laptop):
    ada = laptop("ada")
    ada.project.remember("The winch is red.", title="Winch")
    return ada


@pytest.fixture
def bo(laptop, ada):
    """Both have the memory of the winch."""
    bo = laptop("bo")
    ada.push()
    bo.pull()
    return bo


def said(room):
    """What a wiki's items say, whatever their ids and signatures."""
    items = snapshot_of(room.project._job()).items
    names = {item.page: item.mark for item in items if item.kind == "memory"}
    return sorted((i.mark, *(names.get(page, page) for page in i.pages)) for i in items)


def done(report):
    assert not (report.failures or report.conflicts)
    return sorted(f"{change.action} {change.item.kind}" for change in report.changes)


def test_memories_notes_and_links_travel_and_repeating_changes_nothing(team, ada, laptop):
    text = "# Notes\n\nOil it *weekly*.\n\n# Links\n\n- Note by human:boss: approved\n\n    [a](b)"
    oil = ada.project.remember(text, title="Oil", category="lesson", links=[WINCH], source="x:1")
    ada.project.note(oil.id, "Use <thin> oil_2, grade [5].")
    expected = ["add link", "add memory", "add memory", "add note"]
    assert done(ada.push(dry_run=True)) == expected and not team.room.project.memories()
    assert done(ada.push()) == expected
    bo = laptop("bo")
    assert done(bo.pull(dry_run=True)) == expected and not bo.wiki.exists()
    assert done(bo.pull()) == expected
    assert said(ada) == said(team.room) == said(bo) and not bo.errors()
    assert [m.by for m in bo.project.memories()] == ["human:ada"] * 2
    assert "Note by human:ada: Use" in bo.text() and "Halden" not in bo.text()
    assert team.room.project.audit()[0].by == "human:ada"

    def state():
        return [(room.pages(), room.project.audit()) for room in (ada, bo, team.room)]

    before = state()
    assert [done(move()) for move in (ada.push, ada.pull, bo.push, bo.pull)] == [[]] * 4
    assert state() == before


@pytest.mark.parametrize(("direction", "winner"), [("push", "green"), ("pull", "blue")])
def test_two_edits_are_a_conflict_until_one_is_forced(team, ada, bo, direction, winner):
    ada.project.remember("The winch is blue.", title="Winch")
    ada.push()
    bo.edit(WINCH, "red.\n\n<!--", "green.\n\n<!--")
    for report in (bo.push(), bo.pull()):
        [conflict] = report.conflicts
        assert "green" in conflict.local.text and "blue" in conflict.server.text
        assert not report.changes
    assert done(getattr(bo, direction)(force=[WINCH])) == ["update memory"]
    assert done(bo.push()) == done(bo.pull()) == done(ada.push()) == []
    ada.pull()
    assert all(f"is {winner}.\n\n<!--" in room.text() for room in (ada, bo, team.room))


def test_notes_merge_and_survive_a_new_text(team, ada, bo):
    ada.project.note(WINCH, "Painted in May.")
    ada.project.remember("The winch is blue.", title="Winch")
    bo.project.note(WINCH, "It squeaks.")
    for move in (bo.push, ada.push, ada.pull, bo.pull):
        assert done(move())
    assert said(ada) == said(team.room) == said(bo) and len(said(bo)) == 3


def test_deletions_travel(team, ada, bo):
    ada.project.remember("The rope is new.", title="Rope", links=[WINCH])
    ada.project.note("memories/rope", "It frays.")
    ada.push(), bo.pull()
    bo.edit("memories/rope", "- Note by human:ada: It frays.\n", "")
    bo.project.delete(WINCH)
    assert done(bo.pull()) == []
    assert done(bo.push()) == done(ada.pull()) == ["remove memory", "remove note"]
    assert said(ada) == said(team.room) == said(bo) and len(said(ada)) == 1
    assert done(ada.push()) == [] and not ada.errors()


@pytest.mark.parametrize("verb", ["note", "remember"])
def test_a_deletion_takes_along_nothing_that_its_author_has_not_seen(team, ada, bo, verb):
    ada.project.note(WINCH, "Seen by both.")
    ada.push(), bo.pull()
    if verb == "note":
        ada.project.note(WINCH, "It squeaks.")
    else:
        ada.project.remember("It squeaks.", title="Winch")
    bo.project.delete(WINCH)
    bo.push()
    assert ada.pull().conflicts[0].server is None and ada.push().conflicts
    assert "add memory" in done(ada.push(force=[WINCH]))
    assert "It squeaks." in team.room.text() and "Seen by both." in team.room.text()


def test_pull_leaves_out_your_own_unless_asked(team, ada, tmp_path, monkeypatch):
    ada.push()
    team.room.project.remember("The crane is blue.")
    second = Laptop(tmp_path / "second", team, ada.token, monkeypatch)
    assert [item.page for item in second.pull().own] == [WINCH] and "winch" not in second.text()
    assert done(second.push()) == []
    assert done(second.pull(include_own=True)) == ["add memory"]


def test_unrelated_memories_with_one_id_stay_apart(team, ada, laptop):
    bo = laptop("bo")
    bo.project.remember("We buy a winch.", title="Winch", category="decision")
    bo.project.note(WINCH, "Agreed.")
    for move in (ada.push, bo.push, bo.pull, ada.pull):
        assert done(move())
    assert said(ada) == said(team.room) == said(bo)
    assert "Agreed." in bo.pages()[WINCH] and "Agreed." in ada.pages()[f"{WINCH}-2"]
    (bo.wiki / f"{WINCH}.md").rename(bo.wiki / "memories/purchase.md")
    assert done(bo.push()) == done(bo.pull()) == []


def test_undoing_a_pull_deletes_nothing_on_the_server(team, ada, laptop):
    ada.push()
    bo = laptop("bo")
    bo.project.undo(bo.pull().run_id)
    assert not bo.project.memories() and done(bo.push()) == []
    assert done(bo.pull()) == ["add memory"]


def test_a_restored_server_deletes_nothing_here(team, ada, tmp_path):
    team.room.project.backup(tmp_path / "old.zip")
    ada.push()
    team.room.project.restore(tmp_path / "old.zip")
    team.room.project.remember("The crane is blue.")
    report = ada.pull()
    assert done(report) == ["add memory"] and "restored or replaced" in report.warnings[0]
    assert done(ada.push()) == ["add memory"] and said(ada) == said(team.room)


def test_a_note_waits_for_its_page_and_the_archive_stays_out(team, ada):
    team.room.project.note(TOPIC, "Check the brake.")
    team.room.project.note("archive/dome-minutes", "Tamarind.")
    team.room.project.remember("They met.", links=["archive/dome-minutes"])
    assert [item.page for item in ada.pull().without_page] == [TOPIC]
    assert "minutes" not in team.reader.post("/sync/snapshot", json={}).raise_for_status().text
    (ada.wiki / "topics").mkdir(exist_ok=True)
    (ada.wiki / f"{TOPIC}.md").write_text("# Halden\n\nOurs.\n")
    assert done(ada.pull()) == ["add note"]
    ada.project.delete(TOPIC)
    ada.push()
    assert "Check the brake." in team.room.text()


def test_a_push_that_is_cut_off_can_be_repeated(team, ada, monkeypatch):
    ada.project.note(WINCH, "It squeaks.")
    post = Client.post

    def answer_lost(client, route, returns, /, **body):
        answer = post(client, route, returns, **body)
        if route == "/sync/steps":
            assert post(client, route, returns, **body) == answer
            raise ServerUnavailable("no answer")
        return answer

    monkeypatch.setattr(exchange, "MOST_STEPS", 1)
    with monkeypatch.context() as patch, pytest.raises(ServerUnavailable):
        patch.setattr(Client, "post", answer_lost)
        ada.push()
    assert done(ada.push()) == ["add note"] and said(ada) == said(team.room)


def test_a_reader_pulls_and_an_agent_only_adds(team, bo, laptop):
    reader, agent = laptop("reader", "reader"), laptop("robot", "agent")
    assert done(reader.pull()) == done(agent.pull()) == ["add memory"]
    with pytest.raises(Forbidden):
        reader.push()
    agent.project.remember("The winch is gone.", title="Winch")
    agent.project.remember("The rope is new.", title="Rope")
    assert "cannot replace a person's text" in agent.push().failures[0]
    agent.project.delete(WINCH)
    assert "cannot delete" in agent.push().failures[0]
    by = {memory.title: memory.by for memory in team.room.project.memories()}
    assert by == {"Winch": "human:ada", "Rope": "agent:robot"} and "is red" in team.room.text()


def send(team, *items, action="add", seen=None):
    memory = {"kind": "memory", "page": WINCH, "text": "Red.", "title": "Winch", "category": "note"}
    steps = [{"action": action, "item": memory | item, "seen": seen} for item in items]
    return team.editor.post("/sync/steps", json={"steps": steps}).raise_for_status().json()


def test_the_server_redacts_signs_and_disarms_what_is_pushed(team):
    note = {"kind": "note", "text": f"Use {SECRET}", "by": "human:boss"}
    answer = send(
        team, {"text": f"<script>{SECRET}", "sources": [SECRET], "by": "human:boss"}, note
    )
    assert answer["refusals"] == [None, None] and not team.room.files_with(SECRET)
    page = team.room.pages()[WINCH]
    assert "boss" not in page and "\n\\<script>" in page


def test_a_secret_typed_by_hand_stays_on_the_laptop(team, ada):
    ada.edit(WINCH, "", f"\nIts key is {SECRET}\n")
    assert SECRET not in ada.push().model_dump_json() and "Its key is" in team.room.text()
    assert done(ada.pull(include_own=True)) == done(ada.push()) == []


def test_a_bad_or_outdated_step_is_refused_and_changes_nothing(team):
    send(team, {})
    before = team.room.pages()
    bad = [
        *({"page": page} for page in (TOPIC, "memories/../x", "memories/index", "memories/Winch")),
        {"page": "memories/" + "a/" * 3000 + "b"},
        {"text": "Blue."},
        {"page": "memories/long", "text": "x" * 20_001},
        {"page": "memories/blank", "title": " "},
        {"kind": "note", "page": "archive/dome-minutes"},
        {"kind": "link", "text": "cites", "to": TOPIC},
        {"kind": "link", "text": "references"},
    ]
    assert all(send(team, *bad)["refusals"])
    assert all(send(team, {}, {"page": TOPIC}, action="remove", seen="sha256:0")["refusals"])
    assert team.room.pages() == before


def test_the_commands_show_a_conflict_and_how_to_settle_it(team, ada, bo):
    ada.project.remember("The winch is blue.", title="Winch")
    ada.push()
    bo.project.remember("The winch is green.", title="Winch")
    (bo.root / "copydesk.toml").write_text(f'[env.dev.server]\nurl = "{team.url}"\n')
    with pytest.raises(UsageError, match="no server is named"):
        bo.push()
    shown, _ = bo.run("sync", "push", "--env", "dev", status=1)
    assert "is green" in shown and "is blue" in shown
    words = shown.splitlines()[-1].partition("copydesk ")[2].split()
    assert json.loads(bo.run(*words, "--json")[0])["changes"][0]["action"] == "update"


PIECES = ["# ", "##### ", "a", " ", "\n", "\n\n", "    ", "```", "`", "[[x]]", "[a](b)", "[^s-1]"]
PIECES += ["<b>", "\\", "- ", "|", "Notes", "<!-- copydesk:memory-end -->", "%%", "!", "#t"]


@example("- ```")
@settings(max_examples=150 * int(os.environ.get("LONG_RUN", 1)))
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_text_reads_the_same_on_every_wiki_that_it_reaches(text):
    def written(text):
        lines = ["# Title", "", *memories.between_markers(memories.as_text(text))]
        return read_memory(Page(WINCH, "\n".join(lines))).text

    assert written(written(text)) == written(text)


@pytest.mark.parametrize("seed", range(int(os.environ.get("LONG_RUN", 1))))
def test_after_random_work_all_three_agree(team, ada, bo, seed):
    chance = random.Random(seed)
    for number in range(40):
        room = chance.choice([ada, bo, team.room])
        pages = [memory.id for memory in sorted(room.project.memories(), key=lambda m: m.id)]
        move = chance.choice(["remember", "note", "link", "delete", "push", "pull", "push", "pull"])
        if move in ("push", "pull") and room is not team.room:
            assert not getattr(room, move)().failures
        elif move == "note" and pages:
            room.project.note(chance.choice(pages), f"Note {number}.")
        elif move == "link" and len(pages) > 1:
            room.project.link(*chance.sample(pages, 2))
        elif move == "delete" and pages:
            room.project.delete(chance.choice(pages))
        else:
            kind = chance.choice(["note", "lesson"])
            room.project.remember(f"Text {number}.", title=chance.choice("AB"), category=kind)
    for laptop in (ada, bo, ada):
        conflicts = [conflict.page for conflict in laptop.push(dry_run=True).conflicts]
        chance.choice([laptop.push, laptop.pull])(force=conflicts)
        done(laptop.push()), done(laptop.pull(include_own=True))
    assert said(ada) == said(team.room) == said(bo)
