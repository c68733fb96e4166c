import sys
import time

import pytest

SHELL = '#!/bin/sh\nbasename "$0" > ran\nexec true\n'
PYTHON = f"#!{sys.executable}\nimport sys\nopen('ran', 'w').write(sys.argv[0].split('/')[-1])\n"


def commit(yard, folder=None):
    (folder or yard.folder).joinpath("new.py").write_text("def belay(): ...\n")
    yard.git("add", "new.py", folder=folder)
    yard.git("commit", "-qm", "Add", folder=folder)


def wait_for_update(yard):
    log, deadline = yard.root / ".copydesk/hook.log", time.monotonic() + 120
    while not (log.exists() and "undo" in log.read_text()):
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    assert yard.project.query("belay")


@pytest.mark.parametrize(("script", "hooks"), [(SHELL, ".git/hooks"), (PYTHON, "my hooks")])
def test_it_runs_beside_an_earlier_hook(yard, script, hooks):
    yard.git("init", "-q")
    if hooks != ".git/hooks":
        yard.git("config", "core.hooksPath", hooks)
    yard.put({f"{hooks}/post-commit": script})
    hook = yard.folder / hooks / "post-commit"
    hook.chmod(0o755)
    assert yard.build(git_hook=True).hook == hook
    installed = hook.read_text()
    yard.build(git_hook=True)
    assert hook.read_text() == installed

    commit(yard)
    assert (yard.folder / "ran").read_text().strip() == "post-commit"
    wait_for_update(yard)


def test_an_earlier_hook_still_runs_where_no_link_can_be_made(yard, monkeypatch):
    def refuse(*_):
        raise OSError(1314, "A required privilege is not held by the client")

    yard.git("init", "-q")
    yard.put({".git/hooks/post-commit": PYTHON})
    (yard.folder / ".git/hooks/post-commit").chmod(0o755)
    monkeypatch.setattr("pathlib.Path.symlink_to", refuse)
    yard.build(git_hook=True)
    commit(yard)
    assert (yard.folder / "ran").exists()
    wait_for_update(yard)


def test_a_worktree_gets_it_and_a_disabled_hook_stays_off(yard, tmp_path):
    main = tmp_path / "main"
    yard.git("init", "-q", main)
    yard.git("commit", "-qm", "Start", "--allow-empty", folder=main)
    yard.git("worktree", "add", "-q", yard.folder, folder=main)
    (main / ".git/hooks/post-commit").write_text(SHELL)
    yard.build(git_hook=True)
    commit(yard)
    wait_for_update(yard)
    assert not (yard.folder / "ran").exists()


def test_a_commit_goes_through_when_copydesk_is_gone(yard, monkeypatch):
    yard.git("init", "-q")
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    yard.build(git_hook=True)
    commit(yard)
    assert "Add" in yard.git("log", "--oneline")
