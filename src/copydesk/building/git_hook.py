"""A post-commit hook that keeps a project's built pages current, beside whatever hook there is."""

import os
import re
import shlex
import sys
from pathlib import Path

from copydesk.building.git import REPOSITORY_VARIABLES, ask_git
from copydesk.errors import UsageError
from copydesk.records.edit import short_id
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout

_SHELL = re.compile(rb"#!\s*\S*/(?:env\s+)?(?:sh|bash|dash|ksh|zsh)(?:[ \t][^\r\n]*)?\n")
_EARLIER = "before-copydesk"
_CALLING_EARLIER = f"""\
#!/bin/sh
earlier="$(dirname "$0")/{_EARLIER}/post-commit"
if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi
"""
_FORWARDING = """\
#!/bin/sh
kept="$(dirname "$0")/../{name}"
if [ -x "$kept" ]; then exec "$kept" "$@"; fi
"""
# Hooks can be shared by worktrees and repositories, and a rebase needs its files left alone.
# The outer shell ends at once, so that a `wait` further down does not wait for us.
_BLOCK = """\
# >>> copydesk {name}
( (
  [ "$(git rev-parse --show-toplevel)" -ef {top} ] && [ -d {state} ] || exit 0
  for busy in rebase-merge rebase-apply sequencer; do
    [ ! -d "$(git rev-parse --git-path "$busy")" ] || exit 0
  done
  unset {variables}
  {python} -P -m copydesk upsert --changed --path {project} >{state}/hook.log 2>&1
) </dev/null >/dev/null 2>&1 & )
# <<< copydesk {name}
"""


class GitHook:
    def __init__(self, folder: Path) -> None:
        """Refuses a folder that can have no hook, before anything is written."""
        top = ask_git(folder, "rev-parse", "--show-toplevel")
        hooks = top and ask_git(Path(top), "rev-parse", "--git-path", "hooks")
        if not (top and hooks):
            raise UsageError("--git-hook needs git, and a folder in a git repository", folder)
        self._top, self.path = top, Path(top, hooks, "post-commit")
        if self.path.parent.exists() and not self.path.parent.is_dir():
            raise UsageError("core.hooksPath is no folder, so git runs no hooks", self.path.parent)

    def install(self, layout: Layout) -> None:
        """Our lines go first, where no `exit` or `exec` can pass them by."""
        script = self.path.read_bytes() if self.path.is_file() else b"#!/bin/sh\n"
        is_off = self.path.exists() and not os.access(self.path, os.X_OK)
        if self.path.is_symlink() or is_off or not _SHELL.match(script):
            self._set_aside()
            script = _CALLING_EARLIER.encode()
        name = short_id("hook", self._top, str(layout.root))
        places = {"top": self._top, "state": layout.state, "project": layout.root}
        quoted = {k: shlex.quote(str(v)) for k, v in (places | {"python": sys.executable}).items()}
        block = _BLOCK.format(name=name, variables=" ".join(REPOSITORY_VARIABLES), **quoted)
        ours = re.compile(f"# >>> copydesk {name}\n.*?# <<< copydesk {name}\n".encode(), re.DOTALL)
        written, found = ours.subn(lambda _: os.fsencode(block), script)
        if not found:
            written = script.replace(b"\n", b"\n" + os.fsencode(block), 1)
        if written != script:
            replace_file(self.path, written)
            self.path.chmod(self.path.stat().st_mode | 0o111)

    def _set_aside(self) -> None:
        """It stays in its folder and is called by its name, since hooks go by both."""
        kept = self.path.with_name(f"post-commit.{_EARLIER}")
        if os.path.lexists(kept):  # its own installer has since replaced our script
            older = (kept.with_name(f"{kept.name}.{number}") for number in range(1, 1000))
            kept.rename(next(path for path in older if not os.path.lexists(path)))
        called = self.path.parent / _EARLIER / "post-commit"
        called.parent.mkdir(exist_ok=True)
        called.unlink(missing_ok=True)
        try:
            called.symlink_to(f"../{kept.name}")
        except OSError:  # Windows allows links only to the privileged
            called.write_bytes(_FORWARDING.format(name=kept.name).encode())
            called.chmod(0o755)
        self.path.rename(kept)
