"""An agent's JSON or TOML settings, written back in the style that they came in."""

import json
import re
from collections import defaultdict
from collections.abc import MutableMapping
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

Table = MutableMapping[str, Any]

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|(?P<comment>//[^\n]*|/\*.*?\*/)|[\w.+-]+|\S', re.DOTALL)
_MAY_HAVE_COMMENTS = ".gemini/settings.json"


class Unusable(ValueError):
    """The file is not in a shape that can be edited safely."""


class SettingsFile:
    def __init__(self, file: str, text: str | None) -> None:
        self._text = text or ""
        self._is_toml = file.endswith(".toml")
        self._opened: set[str] = set()
        self._bare = _TOKEN.sub(_blanked, self._text) if file == _MAY_HAVE_COMMENTS else self._text
        try:
            self.root: Table = (
                tomlkit.parse(self._text)
                if self._is_toml
                else json.loads(self._bare.rstrip() or "{}")
            )
        except (ValueError, TOMLKitError) as error:
            kind = "TOML" if self._is_toml else "JSON"
            raise Unusable(f"is not valid {kind} ({error}); mend it") from error
        if not isinstance(self.root, dict):
            raise Unusable("holds no JSON object; mend it")

    def table(self, key: str) -> Table:
        """Made if it is missing, and left out again if it ends up empty."""
        self._opened.add(key)
        if key not in self.root:
            self.root[key] = tomlkit.table(is_super_table=True) if self._is_toml else {}
        if not isinstance(table := self.root[key], dict):
            raise Unusable(f"{key} is no table of settings; mend it")
        return table

    def text(self) -> str | None:
        """None where nothing is left."""
        for key in self._opened:
            if not self.root[key]:
                del self.root[key]
        ending = self._text[len(self._text.rstrip()) :] if self._text.strip() else "\n"
        if self._is_toml:
            written = tomlkit.dumps(self.root).rstrip()
            return written + ending if written else None
        indent = re.search(r'\n([ \t]+)"', self._text)
        written = json.dumps(self.root, indent=indent[1] if indent else 2, ensure_ascii=False)
        if self._bare != self._text:
            return _with_comments(written, self._text) + ending
        return written + ending if self.root else None


def _blanked(token: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", token[0]) if token["comment"] else token[0]


def _with_comments(new: str, old: str) -> str:
    """Put each comment of the old JSON beside or above the line that its neighbour is now on."""
    lines = new.split("\n")
    new_tokens = [(n, token[0]) for n, line in enumerate(lines) for token in _TOKEN.finditer(line)]
    old_tokens = [token for token in _TOKEN.finditer(old) if not token["comment"]]
    matcher = SequenceMatcher(
        a=[token[0] for token in old_tokens], b=[word for _, word in new_tokens], autojunk=False
    )
    line_at = {
        old_tokens[in_old + step].start(): new_tokens[in_new + step][0]
        for in_old, in_new, size in matcher.get_matching_blocks()
        for step in range(size)
    }
    above = defaultdict(list)
    for comment in (token for token in _TOKEN.finditer(old) if token["comment"]):
        line_start = old.rfind("\n", 0, comment.start()) + 1
        beside = [n for at, n in line_at.items() if line_start <= at < comment.start()]
        if beside and "\n" not in comment[0]:
            lines[beside[0]] += f" {comment[0]}"
            continue
        following = next((n for at, n in line_at.items() if at > comment.start()), len(lines))
        margin = re.split(r"\S", old[line_start : comment.end()], maxsplit=1)[0]
        above[following].append(margin + comment[0])
    return "\n".join(x for n, line in enumerate([*lines, ""]) for x in (*above[n], line)).rstrip()
