import json
import sys

import pytest
from support.agent import agent_in
from support.newsroom import MANUAL, RIVAL, TOPIC, block, by_name

from copydesk import UsageError
from copydesk.ledger.ledger import Ledger

KEY = "AKIA" + "Q3EGRZ7N4TXW2LMB"
OLD, NEW = "Wash the mirror with rainwater.", "Wash the mirror with Quillwort soap."
REPLACE = block(f"- {NEW}", page=TOPIC, section="Rules", mode="replace")


def declared(existing, incoming):
    line = json.dumps({"page": TOPIC, "existing": existing, "incoming": incoming})
    return f"WIKI_DIFF_CONFLICTS\n{line}\nWIKI_DIFF_CONFLICTS_END\n"


@pytest.fixture
def agent(room):
    room.project.apply_diff(block(f"- {OLD}", page=TOPIC, section="Rules"))
    with agent_in(room) as agent:
        yield agent


def decide(room, decision, report=None, **fields):
    """Give every line that waits this decision."""
    report = report or room.project.pending(room.root / "waiting.jsonl")
    return room.review(report, {name: {"decision": decision, **fields} for name in by_name(report)})


def test_a_diff_waits_until_a_person_admits_it_and_can_be_undone(room, agent):
    before = room.pages()
    diff = REPLACE + block("- It is mild.", page="topics/soap")
    assert agent("apply_diff", diff=diff) == agent("apply_diff", diff=diff)
    assert room.pages() == before and room.project.status().sources.pending == 1

    report = room.project.pending()
    assert NEW in room.project.diff(report.manifest)
    shown = room.project.diff(report.manifest, unified=True)
    assert f"-- {OLD}" in shown and f"+- {NEW}" in shown
    room.review(report, accept_proposed=True)
    room.project.ingest(room.root, mode="auto")
    assert room.pages() == before and room.project.status().sources.pending == 1

    decide(room, "admit", report)
    assert NEW in room.text() and OLD not in room.text()
    assert "by: agent:scout" in room.pages()["topics/soap"]
    last = room.project.audit()[0]
    assert (last.action, last.by, last.proposed_by) == ("admit", "human:editor", "agent:scout")
    assert set(room.project.status().sources.model_dump().values()) == {0}
    assert agent("apply_diff", diff=diff) == "No page changed."

    room.project.undo()
    assert room.pages() == before
    decide(room, "admit")
    assert NEW in room.text()


def test_a_changed_decision_is_applied_and_teaches_triage_nothing(room, agent):
    ledger = Ledger(room.root / ".copydesk/ledger.db")
    before, mark = room.pages(), ledger.history.review_mark()
    agent("apply_diff", diff=REPLACE)
    report = room.project.pending()
    for decision in ("admit", "discard", "admit", "discard"):
        assert decide(room, decision, report, note="no soap").failures == []
        assert (NEW in room.text()) == (decision == "admit")
    assert room.pages() == before
    assert "turned this very diff down: no soap" in agent("apply_diff", diff=REPLACE, fails=True)
    assert ledger.history.review_mark() == mark
    assert (
        list(ledger.history.reviews()) == []
        and ledger.sources.precedents(s.id for s in ledger.sources.all()) == []
    )
    with pytest.raises(UsageError, match="an agent's diff"):
        room.project.retract(report.entries[0].source_id)


def test_a_page_that_changed_meanwhile_is_a_conflict_which_the_agent_cannot_settle(room, agent):
    agent("apply_diff", diff=REPLACE + block("- Theirs.", page="topics/new", mode="replace"))
    agent("apply_diff", diff=block("- Dry it at once.", page=TOPIC, section="Drying"))
    report = room.project.pending()
    room.edit(TOPIC, "rainwater", "distilled water")
    (room.wiki / "topics/new.md").write_text("# New\n\n- Mine.\n")
    assert len(decide(room, "admit", report).conflicts) == 2
    assert all(text in room.text() for text in ("distilled water", "Mine.", "Dry it at once."))
    for conflict in room.project.conflicts():
        assert "for a person" in agent("resolve", id=conflict.id, side="incoming", fails=True)
    assert NEW not in room.text() and "Theirs." not in room.text()


def test_the_terminal_shows_the_exact_change_and_applies_it_as_edited(room, agent):
    agent("apply_diff", diff=REPLACE + declared("It is blue.", "It is red."), reason="Kinder.")
    editor = room.folder / "editor.py"
    editor.write_text(
        "import sys, pathlib\nfile = pathlib.Path(sys.argv[1])\n"
        "file.write_text(file.read_text().replace('Quillwort', 'plain'))"
    )
    env = {"VISUAL": f"{sys.executable} {editor}", "COLUMNS": "200"}
    out = room.run("ingest", "--interactive", stdin="r\ne\na\n", env=env)[0]
    for shown in (f"-- {OLD}", f"+- {NEW}", "incoming: It is red.", "agent:scout", "Kinder."):
        assert shown in out
    assert "cannot be archived" in out
    assert "plain soap" in room.text() and "Quillwort" not in room.text()
    (conflict,) = room.project.conflicts()
    assert "from a diff" in agent("resolve", id=conflict.id, side="merged", fails=True)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"decision": "archive"}, "cannot be archived"),
        ({"decision": "admit", "diff": "WIKI_DIFF_START"}, "not closed"),
        ({"decision": "admit", "kind": "doc"}, "restore its kind"),
        ({"decision": None, "needs_review": False}, "was edited"),
    ],
)
def test_a_spoilt_line_is_refused(room, agent, fields, cause):
    agent("apply_diff", diff=REPLACE)
    report = room.project.pending()
    with pytest.raises(UsageError, match=f"line 2.*{cause}"):
        room.review(report, {report.entries[0].source_id: fields}, accept_proposed=True)
    assert NEW not in room.text()


def test_a_bad_diff_is_a_tool_error_and_a_secret_is_never_stored(room, agent):
    for diff, cause in [
        ("Please change it.", "holds no block"),
        (block("x", page="../outside"), "not a visible path"),
        (block("x", page="SCHEMA"), "reserved"),
        (block("x", page=TOPIC, base="0123456789"), "has changed"),
        (block("x", page=TOPIC, action="create"), "exists already"),
        (block("x", page=f"topics/{KEY}"), "credential"),
    ]:
        assert cause in agent("apply_diff", diff=diff, fails=True)
    assert room.project.status().sources.pending == 0
    base = agent("page", id=TOPIC).partition("base ")[2][:16]
    diff = block(f"- Use {KEY}.", page=TOPIC, base=base) + declared("None.", f"It is {KEY}.")
    assert "redacted" in agent("apply_diff", diff=diff, reason=KEY)
    decide(room, "admit")
    assert "Use [redacted" in room.text() and room.files_with(KEY) == []


def test_an_agent_chooses_between_peoples_documents_but_writes_no_text(room, agent):
    room.admit("manual.md", MANUAL)
    (conflict,) = room.admit("rival.md", RIVAL).conflicts
    assert conflict in agent("conflicts") and "21 days" in agent("conflicts")
    assert "only a person" in agent("resolve", id=conflict, side="merged", text="Mine.", fails=True)
    agent("resolve", id=conflict, side="incoming")
    assert "21 days" in room.pages()[TOPIC] and room.project.audit()[0].by == "agent:scout"

    room.project.undo()
    room.edit(TOPIC, "every 60 days.", "every 60 days!")
    assert "own wording" in agent("resolve", id=conflict, side="incoming", fails=True)


def test_an_agent_does_not_let_its_own_document_win(room, agent):
    room.admit("manual.md", MANUAL)
    agent("ingest", text=RIVAL)
    (conflict,) = decide(room, "admit").conflicts
    assert "an agent brought" in agent("resolve", id=conflict, side="incoming", fails=True)


def test_a_trusted_agent_writes_at_once_in_its_own_name(room):
    with agent_in(room, "trust_diffs = true", name="human:editor") as agent:
        agent("apply_diff", diff=REPLACE + declared(NEW, "Do not wash it."))
        assert NEW in room.text() and room.project.status().sources.pending == 0
        agent("resolve", id=room.project.conflicts()[0].id, side="merged", text=f"Ask for {KEY}.")
    assert "Ask for [redacted" in room.text()
    assert {record.by for record in room.project.audit()} == {"agent:human-editor"}


def test_an_agents_memory_does_not_replace_a_persons(room, agent):
    room.project.remember("It is in shed 4.", title="Spare pump")
    assert "a person's" in agent("remember", text="It is in shed 9.", title="Spare pump")
    agent("remember", text="It is in shed 12.", title="Spare pump")
    page = room.pages()["memories/spare-pump"]
    assert "\nIt is in shed 4." in page and "shed 12" in page and "shed 9" not in page
