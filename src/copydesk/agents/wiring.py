"""The pieces that `install` puts into an agent's files, and how each is taken out again.

A piece turns a file's text into its new text, where None is no file.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from copydesk.agents.settings_file import SettingsFile, Unusable

MANAGED = "Managed by `copydesk install`"
_BEGIN = f"<!-- copydesk:agents:begin. {MANAGED}; write your own text outside this block. -->"
_END = "<!-- copydesk:agents:end -->"
_BLOCK = re.compile(
    rf"^<!-- copydesk:agents:begin\b.*?^{_END}[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE
)
# A hook's command as any release has written it, and so as no user has changed it.
_AS_WRITTEN = re.compile(r"copydesk(?: --server \S+)? \w+ --hook(?: \|\||;) exit 0")
_SERVER_ADDRESS = re.compile(r"""["'](https?://[^"'\s]+)/api/v1/mcp["']""")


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
    entry_for: Callable[[str | None], dict[str, Any]]  # a team's server, or None for this machine
    server: str | None
    what = "MCP server"

    def added(self, text: str | None) -> str:
        settings = SettingsFile(self.file, text)
        servers = settings.table(self.table)
        entry = self.entry_for(self.server)
        if text and (self.is_foreign(text) or servers.get("copydesk") == entry):
            return text
        servers["copydesk"] = entry
        return settings.text() or ""

    def removed(self, text: str) -> str | None:
        settings = SettingsFile(self.file, text)
        if self.is_foreign(text) or settings.table(self.table).pop("copydesk", None) is None:
            return text
        return settings.text()

    def is_foreign(self, text: str) -> bool:
        return self._entry_in(text) not in (None, self.entry_for(self.server_in(text)))

    def server_in(self, text: str | None) -> str | None:
        """The team's server that the file names now."""
        found = _SERVER_ADDRESS.search(str(self._entry_in(text)))
        return found[1] if found else None

    def _entry_in(self, text: str | None) -> object:
        return SettingsFile(self.file, text).table(self.table).get("copydesk")


@dataclass(frozen=True)
class Default:
    """A top-level setting, unless the user has set it."""

    what: str
    file: str
    key: str
    value: int

    def added(self, text: str | None) -> str:
        settings = SettingsFile(self.file, text)
        if text and self.key in settings.root:
            return text
        settings.root[self.key] = self.value
        return settings.text() or ""

    def removed(self, text: str) -> str | None:
        settings = SettingsFile(self.file, text)
        return settings.text() if settings.root.pop(self.key, None) == self.value else text

    def is_foreign(self, text: str) -> bool:
        return bool(SettingsFile(self.file, text).root.get(self.key, self.value) != self.value)


@dataclass(frozen=True)
class Allowed:
    """Names in a list of tools that the agent may call without asking."""

    file: str
    table: str
    key: str
    names: Sequence[str]
    what = "reading allowed"

    def added(self, text: str | None) -> str:
        settings = SettingsFile(self.file, text)
        listed = self._listed(settings)
        missing = [name for name in self.names if name not in listed]
        listed += missing
        return (settings.text() if missing else text) or ""

    def removed(self, text: str) -> str | None:
        settings = SettingsFile(self.file, text)
        listed = self._listed(settings)
        if not any(name in listed for name in self.names):
            return text
        listed[:] = [name for name in listed if name not in self.names]
        if not listed:
            del settings.table(self.table)[self.key]
        return settings.text()

    def is_foreign(self, text: str) -> bool:
        return False

    def _listed(self, settings: SettingsFile) -> list[object]:
        listed = settings.table(self.table).setdefault(self.key, [])
        if not isinstance(listed, list):
            raise Unusable(f"{self.table}.{self.key} is not a list; mend it")
        return listed


@dataclass(frozen=True)
class Hook:
    what: str
    file: str
    event: str
    verb: str  # copydesk's command
    entry: dict[str, Any]

    def added(self, text: str | None) -> str:
        """A command that the user has changed stays as it is, and so does a hook's timeout."""
        settings = SettingsFile(self.file, text)
        groups = self._groups(settings)
        ours = [hook for group in groups for hook in group.get("hooks", []) if self._is_ours(hook)]
        outdated = [
            hook
            for hook in ours
            if hook["command"] != self.entry["command"] and _AS_WRITTEN.fullmatch(hook["command"])
        ]
        if ours and not outdated:
            return text or ""
        for hook in outdated:
            hook.update({key: value for key, value in self.entry.items() if key != "timeout"})
        if not ours:
            groups.append({"hooks": [self.entry]})
        return settings.text() or ""

    def removed(self, text: str) -> str | None:
        settings = SettingsFile(self.file, text)
        groups = self._groups(settings)
        with_ours = [group for group in groups if any(map(self._is_ours, group.get("hooks", [])))]
        for group in with_ours:
            group["hooks"] = [hook for hook in group["hooks"] if not self._is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
        if not groups:
            del settings.table("hooks")[self.event]
        return settings.text() if with_ours else text

    def is_foreign(self, text: str) -> bool:
        return False

    def _groups(self, settings: SettingsFile) -> list[dict[str, Any]]:
        groups = settings.table("hooks").setdefault(self.event, [])
        if not isinstance(groups, list) or not all(
            isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups
        ):
            raise Unusable(f"hooks.{self.event} is not a list of hooks; mend it")
        return groups

    def _is_ours(self, hook: object) -> bool:
        command = str(hook.get("command")) if isinstance(hook, dict) else ""
        return re.search(rf"copydesk(?: --\w+ \S+)* {self.verb} --hook", command) is not None
