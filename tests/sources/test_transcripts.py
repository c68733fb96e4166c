import json

import pytest
from support.transcripts import claude, codex, gemini, transcript

from copydesk.errors import UsageError
from copydesk.sources.transcripts import read_transcript

TURNS = [("Why does <b> break the café page?", "It was unclosed.\n\n- Closed."), ("Go on", "Done.")]


def said(conversation):
    return [(turn.prompt, turn.conclusion) for turn in conversation.turns]


@pytest.mark.parametrize(
    ("agent", "name"), [(claude, "claude-code"), (codex, "codex"), (gemini, "gemini-cli")]
)
def test_only_prompts_and_conclusions_are_read(tmp_path, agent, name):
    path = transcript(tmp_path, *TURNS, agent=agent)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b'{"cut sho')
    warnings = []
    read = read_transcript(path, warnings.append)
    assert (read.agent, read.id, str(read.date)) == (name, "one", "2026-03-02")
    assert said(read) == TURNS
    assert len(warnings) == 1 and "not JSON" in warnings[0]


def test_a_copy_that_powershell_saved_is_read(tmp_path):
    path = transcript(tmp_path, *TURNS)
    path.write_text(path.read_text(), "utf-16")
    assert said(read_transcript(path, pytest.fail)) == TURNS


def test_a_copy_in_a_code_page_keeps_its_accents(tmp_path):
    path = transcript(tmp_path, *TURNS)
    path.write_text(path.read_text().replace("\\u00e9", "é"), "cp1252")
    assert said(read_transcript(path, pytest.fail)) == TURNS


def test_a_slash_command_and_a_prompt_typed_meanwhile_are_prompts(tmp_path):
    typed = "<command-message>wiki</command-message>\n<command-name>/wiki</command-name>\n"
    path = transcript(tmp_path, (f"{typed}<command-args>what is up</command-args>", "Nothing."))
    queued = {"type": "queued_command", "prompt": "No, use uv.", "commandMode": "prompt"}
    with path.open("a") as file:
        file.write(json.dumps({"type": "attachment", "attachment": queued}))
    read = read_transcript(path, pytest.fail)
    assert said(read) == [("/wiki what is up", "Nothing."), ("No, use uv.", "")]


@pytest.mark.parametrize("text", ["", "# Notes", "[1]", '{"type": "user", "message": 3}'])
def test_any_other_file_is_refused_by_name(tmp_path, text):
    (tmp_path / "other.jsonl").write_text(text)
    with pytest.raises(UsageError, match=r"other\.jsonl"):
        read_transcript(tmp_path / "other.jsonl", print)
