import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import typer
from support.chat_server import chat_server
from support.newsroom import MANUAL, TOPIC, block

import copydesk
from copydesk.cli.main import app

ROOT = Path(__file__).parents[2]
HEAVY = {"prefect", "litellm", "onnxruntime"}


def imported(room, *words):
    log = room.run(*words, env={"PYTHONPROFILEIMPORTTIME": "1"})[1]
    return set(re.findall(r"^import time:.*\| +(\w+)", log, re.MULTILINE))


def test_the_public_names_are_few():
    assert copydesk.__all__ == [
        "CopydeskError",
        "Project",
        "StoreError",
        "UsageError",
        "__version__",
    ]


def test_every_command_flag_and_verb_is_documented():
    written = (path for path in (ROOT / "docs").glob("*.md") if path.name != "cli.md")
    manual = "".join(path.read_text("utf-8") for path in written)
    for name, command in typer.main.get_command(app).commands.items():
        assert f"copydesk {name}" in manual
        for flags in (
            parameter.opts for parameter in command.params if parameter.opts[0][0] == "-"
        ):
            assert any(flag in manual for flag in flags), flags
    assert [
        verb for verb in vars(copydesk.Project) if verb[0] != "_" and f".{verb}" not in manual
    ] == []


def test_looking_and_a_run_with_nothing_new_import_nothing_heavy(filled):
    assert not imported(filled, "--help") & (HEAVY | {"pydantic", "rich"})
    assert "onnxruntime" in imported(filled, "ingest", filled.inbox, "--dry-run")
    assert not imported(filled, "ingest", filled.inbox, "--dry-run") & HEAVY
    filled.propose(mode="auto")
    assert not imported(filled, "ingest", filled.inbox, "--auto") & (HEAVY | {"numpy"})
    assert not imported(filled, "status") & (HEAVY | {"numpy"})


def test_version_and_completion(room):
    assert room.run("--version")[0] == f"copydesk {copydesk.__version__}\n"
    asking = {
        "_COPYDESK_COMPLETE": "complete_bash",
        "COMP_WORDS": "copydesk ingest --dr",
        "COMP_CWORD": "2",
    }
    assert room.run(env=asking)[0].split() == ["--dry-run"]


def test_pages_are_named_in_utf8_under_a_locale_that_is_not(room):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    room.drop("télescope.md", MANUAL.replace("Halden Telescope manual", "Télescope 望遠鏡"))
    room.run("ingest", room.inbox, "--interactive", stdin="a\n", env=ascii_only)
    assert (room.wiki / "sources" / "télescope-望遠鏡.md").is_file()
    hits = json.loads(room.run("query", "望遠鏡", "--json", env=ascii_only)[0])
    assert "sources/télescope-望遠鏡" in [hit["id"] for hit in hits]

    program = [sys.executable, "-c", "import copydesk; copydesk.Project().status()"]
    refused = subprocess.run(
        program, cwd=room.root, env=os.environ | ascii_only, capture_output=True, check=False
    )
    assert b"UsageError: page names are UTF-8" in refused.stderr
    assert room.project.status().sources.admitted == 1


def test_init_keeps_what_is_there_and_the_project_is_found_from_below(room):
    (room.root / ".gitignore").write_text("*.log")
    charter = (room.root / "charter.yaml").read_text()
    room.run("init", "--charter", "research")
    assert (room.root / ".gitignore").read_text() == "*.log\n.copydesk/\nmanifests/\n"
    assert (room.root / "charter.yaml").read_text() == charter
    assert json.loads(room.run("status", "--json", cwd=room.wiki)[0])["path"] == str(room.root)
    assert json.loads(room.run("--path", "x", "status", "--json")[0])["path"] == str(
        room.root / "x"
    )
    assert not (room.root / "x").exists()


def test_the_summary_names_commands_that_work_from_where_the_user_is(filled):
    out = filled.run("ingest", "inbox", "--dry-run", "--path", "project", cwd=filled.folder)[0]
    assert "2 to admit" in out
    suggested = [line.split()[1:] for line in out.splitlines() if line.startswith("    copydesk ")]
    assert [words[0] for words in suggested] == ["diff", "topics", "ingest", "ingest"]
    assert f'"page":"{TOPIC}"' in filled.run(*suggested[0], cwd=filled.folder)[0]
    assert TOPIC in filled.run(*suggested[1], cwd=filled.folder)[0]
    assert "2 admitted" in filled.run(*suggested[2], "--accept-proposed", cwd=filled.folder)[0]


def test_json_is_all_that_standard_output_holds(filled):
    filled.drop("blank.txt", "")
    out, err = filled.run("ingest", filled.inbox, "--auto", "--json", status=1)
    assert Path(json.loads(out)["path"]).is_file()
    assert "blank.txt: empty" in err
    for words in (
        ["query", "mirror"],
        ["list"],
        ["audit"],
        ["related", TOPIC],
        ["page", TOPIC],
        ["calibrate"],
    ):
        assert json.loads(filled.run(*words, "--json")[0])


@pytest.mark.parametrize("closed", [[0], [0, 2], [0, 1, 2]])
def test_read_works_with_standard_streams_closed(room, closed):
    path = room.drop("manual.md", MANUAL)
    out, _ = room.run("read", path, preexec_fn=lambda: [*map(os.close, closed)])
    assert ("washed every 60 days" in out) == (1 not in closed)


def test_read_shows_locators_and_fails_for_a_bad_file(room):
    manual, blank = (
        room.drop("manual.md", MANUAL + "\n## Parking\n\nSlowly.\n"),
        room.drop("blank.txt", ""),
    )
    good, bad = map(json.loads, room.run("read", manual, blank, "--json", status=1)[0].splitlines())
    assert (good["title"], good["date"], bad["error"]["kind"]) == (
        "Halden Telescope manual",
        "2026-01-05",
        "empty",
    )
    assert good["markdown"][good["locators"][1]["offset"] :].startswith("## Parking")
    assert "<!-- § Parking -->\n## Parking" in room.run("read", manual)[0]
    assert not (room.root / ".copydesk").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ingest", "."], "choose one of"),
        (["ingest", "absent", "--auto"], "no such file"),
        (["ingest", "--review", "absent.jsonl"], "absent.jsonl: cannot be read"),
        (["ingest", ".", "--auto", "--workers", "0"], "workers"),
        (["query", "x", "--category", "sources"], "did you mean 'source'"),
        (["page", "../charter"], "there is no page"),
        (["resolve", "x-1", "--side", "current"], "there is no conflict"),
    ],
)
def test_a_bad_call_is_status_two_and_changes_nothing(room, words, message):
    assert message in room.run(*words, status=2)[1]
    assert [path.name for path in room.root.iterdir()] == ["charter.yaml"]


def test_lint_fails_only_for_an_error(room):
    room.project.apply_diff(block("Alone.", page="p"))
    assert "orphan" in room.run("lint")[0]
    room.edit("p", "Alone.", "[[nowhere]]")
    assert json.loads(room.run("lint", "--json", status=1)[0])[0]["rule"] == "broken-link"


def test_interactive_shows_edits_and_keeps_answers_before_the_input_ends(filled):
    out = filled.run(
        "ingest", filled.inbox, "--interactive", "--by", "night", stdin="?\nv\ns\nD: not ours\n"
    )[0]
    assert all(shown in out for shown in ("relevance", "Type one letter", "\n[§ ", "│ + The "))
    assert [(r.action, r.by, r.note) for r in filled.project.audit()] == [
        ("discard", "human:night", "not ours")
    ]
    filled.run("ingest", "--interactive", stdin="r\nq\n")
    assert filled.project.status().sources.model_dump() == {
        "admitted": 0,
        "archived": 1,
        "discarded": 1,
        "pending": 1,
    }


def test_interactive_writes_what_the_person_edited(room):
    script = "import pathlib, sys\np = pathlib.Path(sys.argv[1])\n"
    script += "p.write_text('The main'.join(p.read_text().rsplit('The primary', 1)))"
    editor = {"VISUAL": f"{sys.executable} {room.drop('editor.py', script)}"}
    room.run("ingest", room.drop("manual.md", MANUAL), "--interactive", stdin="e\na\n", env=editor)
    assert "The main mirror" in room.pages()[TOPIC]


def test_a_terminal_gets_a_progress_bar(filled):
    screen, terminal = pty.openpty()
    filled.run("ingest", filled.inbox, "--dry-run", env={"TERM": "xterm"}, stderr=terminal)
    assert "Reading" in os.read(screen, 4096).decode(errors="replace")


def test_ctrl_c_keeps_the_replies_that_were_paid_for(room):
    for n in range(12):
        room.drop(f"{n}.md", f"# Lens {n}\n\n" + " ".join(f"Part{n}x{k} fits." for k in range(9)))
    with chat_server() as model:
        model.delay, model.score = 0.2, 0.01
        env = model.tiers_env | {"COPYDESK_MODELS__CONCURRENCY": "1"}
        process = room.start("ingest", room.inbox, "--auto", env=env)
        while len(model.requests) < 4 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.communicate()[1]
        assert process.returncode == 130
        model.delay = 0
        room.run("ingest", room.inbox, "--auto", env=env)
    assert len(model.requests) <= 13
    assert room.project.status().sources.discarded == 12


def test_a_topic_that_the_run_has_just_made_is_not_said_to_be_waiting(room):
    examples = ROOT / "examples"
    told = room.run("ingest", examples / "inbox", "--charter", examples / "charter.yaml", "--auto")
    assert "pending" in "".join(told) and "new topic" not in "".join(told)
