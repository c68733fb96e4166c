"""Git's ignore rules, applied with no need for git."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from copydesk.building.git import ask_git

# pathspec also matches all below what a pattern names, which `!folder` must not let in. With this
# at the end of both pattern and path, it matches just that.
_END = "/\x01"


class _Rule(NamedTuple):
    prefix: str  # the folder that its file stands in
    matches: Callable[[str], object]
    for_folders: bool
    ignores: bool


@dataclass(frozen=True)
class Ignores:
    """The rules in force in one folder."""

    rules: tuple[_Rule, ...] = ()

    def with_file(self, file: Path, base: Path) -> "Ignores":
        if not file.is_file():
            return self
        lines = os.fsdecode(file.read_bytes()).removeprefix("\ufeff").splitlines()
        return Ignores((*self.rules, *_rules(lines, base)))

    def covers(self, path: Path, *, is_folder: bool) -> bool:
        """The last rule that matches decides. The folders above it must have been let through."""
        whole = path.as_posix() + _END
        for prefix, matches, for_folders, ignores in reversed(self.rules):
            if (is_folder or not for_folders) and matches(whole.removeprefix(prefix)):
                return ignores
        return False


def inherited_ignores(folder: Path) -> tuple[Ignores, list[Path]]:
    """The rules that reach a folder from its repository, and the files that could hold them."""
    above = [folder, *folder.parents]
    top = next((place for place in above if (place / ".git").exists()), None)
    if top is None:
        return Ignores(), [folder / ".git"]
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    personal = ask_git(top, "config", "--path", "core.excludesFile") or settings / "git/ignore"
    local = ask_git(top, "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude"
    way = above[: above.index(top) + 1][::-1]
    files = [(top / personal, top), (top / local, top), *((p / ".gitignore", p) for p in way[:-1])]
    ignores = Ignores()
    for file, base in files:
        ignores = ignores.with_file(file, base)
    # Whoever names an ignored folder wants it built, and it is no part of that repository.
    is_ignored = any(ignores.covers(place, is_folder=True) for place in way[1:])
    return Ignores() if is_ignored else ignores, [file for file, _ in files]


def _rules(lines: list[str], base: Path) -> Iterator[_Rule]:
    from pathspec import GitIgnoreSpec

    for line in lines:
        text = re.sub(r"(?<!\\) +$", "", line).removeprefix("!")
        if not (name := text.removesuffix("/")) or line.startswith("#"):
            continue
        name = name.removeprefix("/") if "/" in name else f"**/{name}"
        try:
            spec = GitIgnoreSpec.from_lines([f"/{name}{'/*' * name.endswith('/**')}{_END}"])
        except ValueError:  # git too passes over a pattern that it cannot read
            continue
        prefix = base.as_posix().removesuffix("/") + "/"
        for pattern in spec.patterns:
            yield _Rule(prefix, pattern.match_file, text.endswith("/"), not line.startswith("!"))
