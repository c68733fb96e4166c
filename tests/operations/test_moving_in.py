"""Moving in from wikitoolkit, with a store that the real program made."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from copydesk import Project, UsageError
from copydesk.cli.main import app

MADE = Path(__file__).parent / "wikitoolkit"
COLD_STARTS = "mem-7b8d780207ed"
FILES = {
    "deck/winch.py": '"""Controls the Juniper winch."""\n',
    "deck/lift.py": '"""Raises the ramp."""\n',
    "docs/greasing.md": "> **Note (2020-01-01, human:nobody):** This line is part of the file.\n",
    "vendor/lib.py": "x = 1\n",
    "../notes/.obsidian/app.json": "{}",
    "../notes/Tides.md": "Spring tides stop the ferry.\n",
    "../tolls/.parrot/wiki/index.md": "# tolls\n",
    "../tolls/.parrot/wiki/modules/booth.md": "Lorries pay double.\n",
}


@pytest.fixture
def ramp(tmp_path, monkeypatch):
    """Its deck/brake.py, which has a note, has since been deleted."""
    monkeypatch.setenv("PARROT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("ENV", raising=False)
    root = tmp_path.resolve() / "ramp"
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / ".parrot/wiki").mkdir(parents=True)
    shutil.copy(MADE / "log.md", root / ".parrot/wiki")
    for name in ("wiki.json", "wiki.local.json"):
        shutil.copy(MADE / name, root / ".parrot")
    change_store(root, (MADE / "wiki.sql").read_text("utf-8"))
    return root


def change_store(root, script):
    with closing(sqlite3.connect(root / ".parrot/wiki/wiki.db")) as database:
        database.executescript(script)


def rewrite(root, page, old, new):
    where = f"WHERE concept_id = '{page}'"
    change_store(root, f"UPDATE pages SET body = replace(body, '{old}', '{new}') {where}")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_all_that_was_written_comes_with_its_authors_and_dates(ramp):
    change_store(ramp, "UPDATE pages SET updated_at = '2024-05-06T07:08:09+02:00'")
    before, project = files_in(ramp / ".parrot"), Project(ramp, by="mover")
    report = project.import_wiki(ramp)
    assert (report.memories, report.notes, report.links) == (5, 7, 3)
    assert files_in(ramp / ".parrot") == before
    signed = {m.title: (m.kind, m.by, m.at) for m in project.memories()}
    assert signed["One ramp"] == ("decision", "agent:reviewer", "2024-05-06T05:08:09Z")
    # The store names the writer of its last note.
    assert signed["Cold starts"] == ("lesson", "human:ines", "2026-12-31T04:09:22Z")
    assert signed["The cable is replaced every two years."][1] == "human:ines"
    assert "resource: https://ferry.example/incidents/7" in project.page(COLD_STARTS).content
    winch = project.page("file:deck/winch.py").content
    assert "Note by human:tomas: The limit switch sticks. Tap it once. (2026-12-31)" in winch
    assert "Note by human:ines: haul: Never more than 40 metres." in winch
    assert "Note by human:ines: All of this runs" in project.page("dir:deck").content
    assert "Note by human:nobody" not in project.page("file:docs/greasing.md").content
    assert "(human:tomas, 2026-12-31)" in project.page("file:deck/lift.py").content
    edges = {(edge.rel, edge.id) for edge in project.related(COLD_STARTS)}
    assert edges == {("explains", "built/ramp/deck/winch.py"), ("supports", "memories/one-ramp")}
    assert "Nobody uses this." in project.page("file:deck/brake.py").content
    assert [left.what for left in report.left] == [
        "the page file:deck/brake.py",
        "the namespace legal",
    ]
    assert not [page for page in project.pages() if "vendor" in page.id or "parrot" in page.id]
    assert [finding for finding in project.lint() if finding.severity == "error"] == []


def test_repeating_brings_only_what_is_new_and_respects_what_was_done_here(ramp):
    project = Project(ramp)
    project.remember("Ours has two lanes.", title="One ramp", category="decision")
    project.import_wiki(ramp)
    assert "Ours has two lanes." in project.page("memories/one-ramp").content
    project.delete("memories/sea-trials")
    project.remember("Warm it for an hour.", title="Cold starts", category="lesson")
    before = files_in(ramp / "wiki")
    assert project.import_wiki(ramp).pages == []
    assert files_in(ramp / "wiki") == before

    rewrite(ramp, COLD_STARTS, "ten minutes", "twelve minutes")
    rewrite(ramp, "mem-0b8b0c006066", "two years", "three years")
    assert project.import_wiki(ramp).memories == 2
    both = project.page(COLD_STARTS).content
    assert both.index("Warm it for an hour.") < both.index("twelve minutes")
    cable = project.page("mem-0b8b0c006066").content.partition("<!-- copydesk:memory")[2]
    assert "three years" in cable
    assert "two years" not in cable


def test_it_can_be_undone_and_done_again_also_in_a_clone_with_no_ledger(ramp):
    project = Project(ramp)
    project.undo(project.import_wiki(ramp).run_id)
    assert project.pages() == []
    assert project.import_wiki(ramp).memories == 5
    shutil.rmtree(ramp / ".copydesk")
    assert Project(ramp).import_wiki(ramp).pages == []


def test_namespaces_are_searched_at_once_and_follow_a_project_that_moves_in(ramp):
    (ramp.parent / "home").mkdir()
    mine = {"namespaces": {"mine": {"vault": "../notes"}}}
    (ramp.parent / "home/wikis.json").write_text(json.dumps(mine))
    project = Project(ramp)
    assert project.import_wiki(ramp).namespaces == ["tolls", "notes", "mine"]
    assert project.query("lorries", ns="tolls")[0].id == "tolls::modules/booth"
    Project(ramp.parent / "tolls").init()
    assert project.import_wiki(ramp).namespaces == ["tolls"]
    assert [(n.name, n.kind, n.weight, n.scope) for n in project.namespaces()] == [
        ("mine", "vault", 1, "global"),
        ("notes", "vault", 1, "project"),
        ("tolls", "project", 0.5, "project"),
    ]
    assert Project(ramp).sync_obsidian()[0].path == ramp.parent / "notes/copydesk"


def test_secrets_and_markup_stay_out_of_pages(ramp):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    rewrite(ramp, COLD_STARTS, "ten minutes", f"{token} <script>x</script>")
    rewrite(ramp, "file:deck/winch.py", "Tap it once.", f"{token} [[elsewhere]]")
    change_store(ramp, "UPDATE edges SET rel = 'cites' WHERE rel = 'supports'")
    project = Project(ramp)
    project.import_wiki(ramp)
    text = b"".join(files_in(ramp / "wiki").values()).decode()
    assert token not in text
    assert " <script>" not in project.page(COLD_STARTS).content.partition("# Cold starts")[2]
    assert {edge.rel for edge in project.related("mem-dfb76d225c8e")} == {"references"}
    assert "broken-link" not in {finding.rule for finding in project.lint()}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("wiki/wiki.db", "not a database" * 20, "cannot be read as wikitoolkit's store"),
        ("wiki.json", "{", "not valid JSON"),
        ("wiki.json", '{"storage_dir": "moved"}', "there is no .*moved/wiki.db"),
        ("wiki.local.json", '\ufeff{"backend": "arangodb"}\r\n', "only sqlite can be read"),
    ],
)
def test_a_store_that_cannot_be_read_is_refused_before_a_project_is_made(ramp, name, text, cause):
    (ramp / ".parrot" / name).write_text(text, "utf-8")
    with pytest.raises(UsageError, match=cause):
        Project(ramp).import_wiki(ramp)
    assert not (ramp / ".copydesk").exists()


def test_the_everyday_calls_work_as_typed(ramp, monkeypatch):
    def run(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    (ramp / ".git").mkdir()
    monkeypatch.chdir(ramp / "deck")
    run("build")
    assert "Juniper" in run("page file:deck/winch.py")
    assert "## Full text" in run("query -b Juniper")
    run("export")
    assert (ramp / "docs/wiki/index.md").is_file()
    (ramp / "deck/horn.py").write_text("loud = True\n")
    assert run("upsert --changed --quiet") == ""
    assert "horn.py" in run("list")
    assert "docs/wiki" not in run("list")
    run("remember Loud. --category lesson --link file:deck/horn.py --rel explains")
    assert "explains" in run("related file:deck/horn.py")
    assert "Left the namespace legal" in run("import-wiki ..")
    assert len(json.loads(run("memories --category lesson --json"))) == 2
    assert len(json.loads(run("memories --category lesson --limit 1 --json"))) == 1
    assert "+ memories/loud.md" in run("sync obsidian -v")
