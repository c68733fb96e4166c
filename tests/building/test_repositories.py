import os
import random
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from copydesk import Project, UsageError
from copydesk.building.scanning import scan
from copydesk.records.layout import Layout
from copydesk.records.page_id import is_writable
from copydesk.settings import BuildSettings

needs_extra = pytest.mark.skipif(not find_spec("tree_sitter"), reason="needs the extra code")

RAMP = '''\
"""Raise and lower the ramp. More follows."""
import json
from . import winch
from harbour.tides import height


class RampController(Base):
    """Drives the ramp."""

    @checked
    async def lowerToDeck(self, speed: float = 0.5) -> bool:
        """Lower it until it rests."""
        def local(): ...
'''
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def test_python_gets_an_outline_imports_and_search(yard):
    package = {f"src/harbour/{name}.py": "" for name in ("__init__", "winch", "tides", "json")}
    yard.build(package | {"src/harbour/ramp.py": RAMP, "tests/test_it.py": "import harbour.ramp"})

    page = yard.text("src/harbour/ramp.py")
    assert "description: Raise and lower the ramp.\n" in page
    assert "- `class RampController(Base)`, line 7: Drives the ramp.\n" in page
    assert "  - `async def lowerToDeck(self, speed: float=0.5) -> bool`, line 11: Lower it" in page
    assert "`def local" not in page and str(yard.folder) not in page
    assert yard.edges("src/harbour/ramp.py", "imports") == {
        "src/harbour/winch.py",
        "src/harbour/tides.py",
    }
    assert yard.edges("tests/test_it.py", "imports") == {"src/harbour/ramp.py"}
    assert yard.edges("src", "contains") == {"src/harbour"}
    for question in ("deck", "lowerToDeck"):
        hit = yard.project.query(question)[0]
        assert (hit.category, hit.locator) == ("code", "line 10 § RampController.lowerToDeck")
        assert hit.source_uri == str(yard.folder / "src/harbour/ramp.py")
    assert yard.project.lint() == []


OTHERS = {
    "web/app.ts": """\
import { a } from "./util.js";
import b from "./parts";
import react from "react";
/** Opens the gate. @param x ignored */
export async function open(x: number): Promise<void> {}
export class Gate {
  // Shuts it.
  shut = (hard: boolean) => {};
}
export interface Latch { click(): void }
""",
    "web/util.ts": "export const a = (n: number) => n;",
    "web/parts/index.jsx": "const u = require('../util');\nexports.draw = function (c) {};",
    "core/src/lib.rs": "//! The core.\nmod pump;\npub mod valve;\n",
    "core/src/pump.rs": """\
use crate::valve::{seat::Seat, Valve};
/// Moves water.
#[derive(Debug)]
pub struct Pump { rate: u8 }
impl Pump {
    pub fn start(&self) -> bool { true }
}
mod tests { use super::*; }
""",
    "core/src/valve/mod.rs": "mod seat;",
    "core/src/valve/seat.rs": "use super::super::pump::Pump;",
    "site/index.php": """\
<?php
use App\\Models\\{Berth, Missing};
require_once __DIR__ . '/boot.php';
""",
    "site/boot.php": "<?php",
    "site/any/Berth.php": """\
<?php
namespace App\\Models;
class Berth {
    /** Books it. */
    public function book(int $days): bool { return true; }
}
""",
    "bin/tide": "#!/usr/bin/env perl\nuse strict;\nuse Tide::Table;\n",
    "lib/Tide/Table.pm": "package Tide::Table;\nsub high { 1 }\n\n=head2 high\n\nThe peak.\n",
}


@needs_extra
def test_other_languages_get_outlines_and_imports(yard):
    assert not yard.build(OTHERS).warnings
    outlines = {
        "web/app.ts": [
            "- `export async function open(x: number): Promise<void>`, line 5: Opens the gate.",
            "  - `shut = (hard: boolean) =>`, line 8: Shuts it.",
            "  - `click(): void`, line 10",
        ],
        "web/util.ts": ["- `export const a = (n: number) =>`, line 1"],
        "web/parts/index.jsx": ["- `exports.draw = function (c)`, line 2"],
        "core/src/lib.rs": ["description: The core."],
        "core/src/pump.rs": [
            "- `pub struct Pump`, line 4: Moves water.",
            "  - `pub fn start(&self) -> bool`, line 6",
        ],
        "site/any/Berth.php": ["  - `public function book(int $days): bool`, line 5: Books it."],
        "lib/Tide/Table.pm": ["- `sub high`, line 2: The peak."],
    }
    for page, lines in outlines.items():
        for line in lines:
            assert f"\n{line}" in yard.text(page)
    assert {page: edges for page in OTHERS if (edges := yard.edges(page, "imports"))} == {
        "web/app.ts": {"web/util.ts", "web/parts/index.jsx"},
        "web/parts/index.jsx": {"web/util.ts"},
        "core/src/lib.rs": {"core/src/pump.rs", "core/src/valve/mod.rs"},
        "core/src/pump.rs": {"core/src/valve/mod.rs", "core/src/valve/seat.rs"},
        "core/src/valve/mod.rs": {"core/src/valve/seat.rs"},
        "core/src/valve/seat.rs": {"core/src/pump.rs"},
        "site/index.php": {"site/any/Berth.php", "site/boot.php"},
        "bin/tide": {"lib/Tide/Table.pm"},
    }


@needs_extra
def test_without_the_extra_a_note_says_so_and_outlines_come_later(yard, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "tree_sitter", None)
        patch.delitem(sys.modules, "copydesk.building.tree_outline", raising=False)
        (warning,) = yard.build({"a.js": "function moor() {}"}).warnings
    assert 'extra "code"' in warning and yard.project.query("moor")
    assert not yard.build().warnings and "`function moor()`, line 1" in yard.text("a.js")


def test_every_name_gets_a_portable_id_of_its_own(yard):
    names = [
        *("index.md", "log.md", "log/index.md", "_index.md", ".editorconfig", "dot-editorconfig"),
        *("Makefile", "makefile", "Src/a.py", "src/a.py", "src/a.js", "README", "README.md"),
        *("docs.md", "docs/x.md.md", "docs/x.md/y", "aux.py", "what?.txt", "a b (1).txt", "end."),
        *("new\nline", "[x](y).txt", "é" * 120, "e\u0301.txt", "é.txt", os.fsdecode(b"\xe9.txt")),
    ]
    yard.build({name: f"word{number}x" for number, name in enumerate(names)})
    ids = [page.id for page in yard.project.pages()]
    assert all(map(is_writable, ids)) and len({page.casefold() for page in ids}) == len(ids)
    found = {n: yard.project.query(f"word{number}x")[0].id for number, n in enumerate(names)}
    assert len(set(found.values())) == len(names) and yard.project.lint() == []

    yard.build({"MAKEFILE": "later", "DOCS/z": "later"})
    assert all(yard.project.query(f"word{i}x")[0].id == found[n] for i, n in enumerate(names))


def test_what_is_left_out_is_counted(yard, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.txt").write_text("Quillon")
    (yard.folder / "away").symlink_to(tmp_path / "outside")
    (yard.folder / "away.txt").symlink_to(tmp_path / "outside/private.txt")
    os.mkfifo(yard.folder / "pipe")
    secrets = dict.fromkeys([".env", "a/.env.local", "id_rsa", "tls.key", ".ssh/config"], "Quillon")
    report = yard.build(
        secrets
        | {"logo.png": b"\x89PNG\0", "big.txt": "word\n" * 300_000, "broken.py": "def (:\nkeel"}
        | {"node_modules/x/a.js": "", "env/pyvenv.cfg": "", "wide.txt": "bilge".encode("utf-16")}
    )
    assert report.folders[0].skipped == {"binary": 2, "huge": 1, "secret": 5, "symlink": 2}
    assert yard.ids() == {"broken.py", "wide.txt"} and not yard.project.query("Quillon")
    assert "does not parse as Python at line 1" in yard.text("broken.py")
    assert yard.project.query("keel") and yard.project.query("bilge")


def test_secrets_are_redacted_and_code_is_not(yard):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 3
    code = f'''\
KEY = """{key}-----END PRIVATE KEY-----"""
def connect(password="Zx81hunter", token="{TOKEN}"):
    """Example:
    password = Tr0ub4dor
    """
    user, password = auth
    token = b64encode(userpass).decode()
'''
    note = f"---\napi_key: {TOKEN}\ntags: [ops]\n---\n# Use {TOKEN}\n"
    yard.build({"db.py": code, "n.md": note, "c.yml": "password: swordfish\n", f"{TOKEN}.txt": ""})
    stored = b"".join(path.read_bytes() for path in yard.root.rglob("*") if path.is_file())
    for secret in (TOKEN, "Zx81hunter", "Tr0ub4dor", "MIIEvQ", "swordfish"):
        assert secret.encode() not in stored
    page = yard.text("db.py")
    assert "- `def connect(password='REDACTED', token='REDACTED')`, line 6" in page
    assert "password = auth\n    token = b64encode(userpass).decode()\n" in page


def test_a_files_text_is_inert(yard):
    text = "```\n<!-- copydesk:end -->\n[x](gone.md) [[gone]] [^s-12ab]\n\x1b[2J<script>\n"
    yard.build(
        {"a.txt": text, "b.md": text[4:], "c.py": f'def f(x="`[a](b.md)`"):\n  """{text}"""'}
    )
    for page in ("a.txt", "b", "c.py"):
        assert yard.text(page).count("\n<!-- copydesk:end -->") == 1
        assert "\x1b" not in yard.text(page) and not yard.edges(page, None)
    assert yard.project.lint() == [] and not yard.build().pages


def test_gitignore_is_read_as_git_reads_it(yard):
    chance = random.Random(8)
    names = ["a", "b", "c.log", "d.txt"]
    yard.put({f"{x}/{y}/{z}": "" for x in "ab" for y in ("a", "b", "e") for z in names})
    yard.put(dict.fromkeys(["c.log", "a/c.log", "b/d.txt", "#x", "x y"], ""))
    patterns = [
        *(
            "*",
            "*/",
            "*.log",
            "a",
            "a/",
            "/a",
            "/a/",
            "b/a",
            "a/*",
            "a/**",
            "**/b",
            "**/b/",
            "\\#x",
        ),
        *("a/**/d.txt", "*/e", "[ab]", "?.txt", "/*", "e/", "**/a/b", "x y ", "# a", "[", "b/*/"),
    ]
    yard.git("init", "-q")
    for _ in range(60):
        rules = {
            file: "\n".join(chance.choice(["", "", "!"]) + p for p in chance.sample(patterns, 3))
            for file in (".gitignore", "a/.gitignore", "b/e/.gitignore", ".git/info/exclude")
        }
        yard.put(rules)
        listed = set(yard.git("ls-files", "-zo", "--exclude-standard").split("\0")) - {""}
        assert (
            set(scan(yard.folder, Layout(yard.root), BuildSettings(), hidden=True).files) == listed
        ), rules


def test_gitignore_needs_no_git_and_reaches_a_subfolder(yard, monkeypatch):
    monkeypatch.setenv("PATH", "")
    yard.put({".git/HEAD": "", ".gitignore": "*.log\nout/", "a/x.log": "", "a/y": "", "out/z": ""})
    for folder in ("a", "out"):
        yard.project.build(yard.folder / folder)
    assert yard.ids() == {"built/a", "built/a/y", "built/out", "built/out/z"}


@pytest.mark.parametrize("inside", [".", "docs/kb"])
def test_a_project_inside_leaves_its_own_files_out(yard, inside):
    yard.put({"a.py": ""})
    project = Project(yard.folder / inside)
    project.init()
    project.build(yard.folder)
    assert not project.build(yard.folder).pages
    assert {page.title for page in project.pages()} - {".gitignore"} == {"ferry", "a.py"}
    with pytest.raises(UsageError, match="project's own"):
        project.build(project.path / "wiki")


def test_a_clone_elsewhere_searches_and_builds_on(yard, tmp_path):
    yard.build({"ramp.py": RAMP, "winch.py": ""})
    shutil.copytree(yard.folder, tmp_path / "far/ferry")
    shutil.copytree(yard.root / "wiki", tmp_path / "far/project/wiki")
    clone = Project(tmp_path / "far/project")
    clone.reindex()
    assert clone.query("deck")[0].source_uri == str(tmp_path.resolve() / "far/ferry/ramp.py")
    assert clone.upsert(changed=True).pages == [] and clone.lint() == []


def test_the_commands_load_no_model_and_write_nothing_to_the_folder(yard):
    def run(*arguments):
        call = [sys.executable, "-X", "importtime", "-m", "copydesk", *map(str, arguments)]
        return subprocess.run([*call, "--path", yard.root], capture_output=True, text=True)

    yard.put({"ramp.py": RAMP, "logo.png": b"\0"})
    built, again, asked = run("build", yard.folder), run("build", yard.folder), run("query", "deck")
    assert "2 pages, 2 added" in built.stdout and "Files left out: 1 binary" in built.stdout
    assert "up to date" in again.stdout and "copydesk.project" not in again.stderr
    assert "lowerToDeck" in asked.stdout and "Warning" not in asked.stderr
    assert not any("onnxruntime" in done.stderr for done in (built, asked))
    assert sorted(path.name for path in yard.folder.iterdir()) == ["logo.png", "ramp.py"]
    missing = run("build", yard.folder / "nowhere")
    assert missing.returncode == 2 and "no such folder" in missing.stderr
