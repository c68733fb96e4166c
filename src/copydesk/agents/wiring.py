"""The pieces that `install` puts into an agent's files, and how each is taken out again.

A piece turns a file's text into its new text, where None is no file.
"""

import json
import re
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any, Protocol

import tomlkit
from tomlkit.exceptions import TOMLKitError

MANAGED = "Managed by `copydesk install`"
_BEGIN = f"<!-- copydesk:agents:begin. {MANAGED}; write your own text outside this block. -->"
_END = "<!-- copydesk:agents:end -->"
_BLOCK = re.compile(
    rf"^<!-- copydesk:agents:begin\b.*?^{_END}[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE
)

Table = MutableMapping[str, Any]


class Unusable(ValueError):
    """The file is not in a shape that can be edited safely."""


class Piece(Protocol):
    @property
    def file(self) -> str: ...

    @property
    def what(self) -> str: ...

    def added(self, text: str | None) -> str: ...

    def removed(self, text: str) -> str | None: ...

    def is_foreign(self, text: str) -> bool:
        """Whether the user has something of their own in its place, which is left alone."""


@dataclass(frozen=True)
class Instructions:
    file: str
    body: str
    what = "instructions"

    def added(self, text: str | None) -> str:
        block, text = f"{_BEGIN}\n{self.body}{_END}\n", text or ""
        if found := self._find(text):
            return text[: found.start()] + block + text[found.end() :]
        return f"{text}\n{block}" if text else block

    def removed(self, text: str) -> str | None:
        if (found := self._find(text)) is None:
            return text
        before, after = text[: found.start()], text[found.end() :]
        is_spaced = before.endswith("\n\n") or not after
        return ((before.removesuffix("\n") if is_spaced else before) + after) or None

    def is_foreign(self, text: str) -> bool:
        return False

    def _find(self, text: str) -> re.Match[str] | None:
        found = _BLOCK.search(text)
        if len(re.findall(r"(?m)^<!-- copydesk:agents:", text)) != (2 if found else 0):
            raise Unusable("copydesk's block has lost a marker or stands twice; delete it by hand")
        return found


@dataclass(frozen=True)
class Command:
    file: str
    body: str
    what = "command"

    def added(self, text: str | None) -> str:
        return text if text and self.is_foreign(text) else self.body

    def removed(self, text: str) -> str | None:
        return text if self.is_foreign(text) else None

    def is_foreign(self, text: str) -> bool:
        return bool(text) and MANAGED not in text


@dataclass(frozen=True)
class Server:
    file: str
    table: str
    entry: dict[str, Any]
    what = "MCP server"

    def added(self, text: str | None) -> str:
        settings = _Settings(self.file, text)
        servers = settings.table(self.table)
        if "copydesk" in servers:
            return text or ""
        servers["copydesk"] = self.entry
        return settings.text() or ""

    def removed(self, text: str) -> str | None:
        settings = _Settings(self.file, text)
        if settings.table(self.table).get("copydesk") != self.entry:
            return text
        del settings.table(self.table)["copydesk"]
        return settings.text()

    def is_foreign(self, text: str) -> bool:
        return bool(
            _Settings(self.file, text).table(self.table).get("copydesk", self.entry) != self.entry
        )


@dataclass(frozen=True)
class Hook:
    file: str
    event: str
    entry: dict[str, Any]
    what = "prompt hook"

    def added(self, text: str | None) -> str:
        settings = _Settings(self.file, text)
        groups = self._groups(settings)
        if any(self._is_ours(hook) for group in groups for hook in group.get("hooks", [])):
            return text or ""
        groups.append({"hooks": [self.entry]})
        return settings.text() or ""

    def removed(self, text: str) -> str | None:
        settings, was_there = _Settings(self.file, text), False
        groups = self._groups(settings)
        for group in [group for group in groups if any(map(self._is_ours, group.get("hooks", [])))]:
            group["hooks"], was_there = [h for h in group["hooks"] if not self._is_ours(h)], True
            if not group["hooks"]:
                groups.remove(group)
        if not groups:
            del settings.table("hooks")[self.event]
        return settings.text() if was_there else text

    def is_foreign(self, text: str) -> bool:
        return False

    def _groups(self, settings: "_Settings") -> list[dict[str, Any]]:
        groups = settings.table("hooks").setdefault(self.event, [])
        if not isinstance(groups, list) or not all(
            isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups
        ):
            raise Unusable(f"hooks.{self.event} is not a list of hooks; mend it")
        return groups

    @staticmethod
    def _is_ours(hook: object) -> bool:
        return isinstance(hook, dict) and "copydesk context --hook" in str(hook.get("command"))


class _Settings:
    """A JSON or TOML file, written back in the style that it came in."""

    def __init__(self, file: str, text: str | None) -> None:
        self._text, self._is_toml = text or "", file.endswith(".toml")
        self._opened: set[str] = set()
        try:
            self._root: Table = (
                tomlkit.parse(self._text)
                if self._is_toml
                else json.loads(self._text.strip() or "{}")
            )
        except (ValueError, TOMLKitError) as error:
            kind = "TOML" if self._is_toml else "JSON without comments"
            raise Unusable(f"is not valid {kind} ({error}); mend it") from error
        if not isinstance(self._root, dict):
            raise Unusable("holds no JSON object; mend it")

    def table(self, key: str) -> Table:
        self._opened.add(key)
        if key not in self._root:
            self._root[key] = tomlkit.table(is_super_table=True) if self._is_toml else {}
        if not isinstance(table := self._root[key], dict):
            raise Unusable(f"{key} is no table of settings; mend it")
        return table

    def text(self) -> str | None:
        for key in self._opened:
            if not self._root[key]:
                del self._root[key]
        ending = self._text[len(self._text.rstrip()) :] if self._text.strip() else "\n"
        if self._is_toml:
            written = tomlkit.dumps(self._root).rstrip()
            return written + ending if written else None
        indent = re.search(r"\n([ \t]+)", self._text)
        written = json.dumps(self._root, indent=indent[1] if indent else 2, ensure_ascii=False)
        return written + ending if self._root else None
