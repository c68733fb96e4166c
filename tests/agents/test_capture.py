import json
import time

import pytest
from support.transcripts import HIDDEN, codex, gemini, transcript

from copydesk.errors import UsageError

KEY = "AKIA" + "Q3EGRZ7N4TXW2LMB"
CAUSE = "The dome shutter of the Halden Telescope jammed because a Verdigrane roller had cracked."
REPAIR = (
    f"The dome shutter is stuck again. Use the key {KEY} for its logs.",
    f"# Cause\n\n{CAUSE}\n\nWant me to open a ticket?",
)
WORDINGS = ["No, use uv instead of pip.", "Don't use pip, use uv.", "I told you: use uv, not pip."]


def correct(room, prompt, name, **options):
    turns = [(f"Install {name}.", "Installed with pip."), (prompt, "Done.")]
    return room.project.capture(transcript(room.folder, *turns, name=name, **options))


def diffs(room):
    return [entry for entry in room.project.pending().entries if entry.kind == "diff"]


def test_a_conversation_is_judged_and_waits_with_no_secret_and_no_tool_output(room):
    room.settings = {"agents": {"trust_documents": True}}
    captured = room.project.capture(transcript(room.folder, REPAIR))
    report = room.project.pending()
    (entry,) = report.entries
    assert (entry.source_id, entry.proposed_by) == (captured.source_id, "agent:claude-code")
    assert (entry.proposed_action, entry.needs_review) == ("admit", True)
    assert [claim.text for claim in entry.claims] == [CAUSE]  # not the prompt, nor the offer
    assert not room.pages() and not room.files_with(KEY) and not room.files_with(HIDDEN)
    room.review(report, {entry.source_uri.rpartition("/")[2]: "admit"})
    assert "Verdigrane" in room.project.query("dome shutter roller")[0].snippet
    assert not room.errors()


def test_a_resumed_conversation_replaces_its_line(room):
    first = room.project.capture(transcript(room.folder, REPAIR))
    more = ("And the rail?", "The shutter rail of the dome is greased every 30 days.")
    for _ in range(2):
        assert (
            room.project.capture(transcript(room.folder, REPAIR, more)).source_id == first.source_id
        )
    (entry,) = room.project.pending().entries
    assert len(entry.claims) == 2


def test_nothing_is_made_of_an_empty_conversation_or_without_a_charter(room):
    (room.root / "charter.yaml").rename(room.folder / "charter.yaml")
    with pytest.raises(UsageError, match="charter"):
        room.project.capture(transcript(room.folder, REPAIR))
    assert not list(room.root.iterdir())
    (room.folder / "charter.yaml").rename(room.root / "charter.yaml")
    assert room.project.capture(transcript(room.folder)).source_id is None


def test_the_third_correction_is_proposed_and_once_admitted_starts_each_conversation(room):
    assert not correct(room, WORDINGS[0], "flask").preferences
    assert not correct(room, WORDINGS[0], "flask").preferences  # the same conversation
    assert not correct(room, "No, use pip instead of uv.", "numpy").preferences
    assert not correct(room, WORDINGS[1], "httpx", agent=codex).preferences
    assert correct(room, WORDINGS[2], "rich", agent=gemini).preferences == [
        "Use uv instead of pip."
    ]
    assert room.project.preferences() == ""
    (entry,) = diffs(room)
    room.review(room.project.pending(), {entry.source_id: "admit"})
    assert "- Use uv instead of pip." in room.project.preferences()
    assert [memory.kind for memory in room.project.memories()] == ["preference"]
    assert not room.errors()
    assert not correct(room, WORDINGS[1], "typer").preferences


def test_a_refused_preference_is_not_proposed_again(room):
    room.project.capture(transcript(room.folder, *((words, "Done.") for words in WORDINGS)))
    (entry,) = diffs(room)
    room.review(room.project.pending(), {entry.source_id: "discard"})
    assert not correct(room, WORDINGS[1], "typer").preferences and not diffs(room)


def test_a_purged_conversation_counts_no_more(room):
    first = correct(room, WORDINGS[0], "flask")
    correct(room, WORDINGS[1], "httpx")
    room.project.retract(first.source_id, purge=True)
    assert not correct(room, WORDINGS[2], "rich").preferences


def test_the_hook_returns_and_leaves_the_work_to_another_process(room):
    event = json.dumps({"transcript_path": str(transcript(room.folder, REPAIR))})
    environment = {"XDG_STATE_HOME": str(room.folder)}
    assert room.run("capture", "--hook", stdin=event, env=environment) == ("", "")
    log = room.folder / "copydesk/capture.log"
    deadline = time.monotonic() + 120
    while "waits for review" not in log.read_text():
        assert time.monotonic() < deadline and "Error" not in log.read_text()
        time.sleep(0.1)
    assert len(room.project.pending().entries) == 1
    assert "captured nothing" in room.run("capture", "--hook", stdin="not JSON")[1]
