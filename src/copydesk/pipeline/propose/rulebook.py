"""Find the first of the charter's `rules` that a document matches."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from copydesk.ledger.sources import STATE_AFTER, SourceRow, Sources
from copydesk.records.charter import ActionRule, path_patterns
from copydesk.records.fields import stated_fields
from copydesk.sources.urls import is_url

Fields = dict[str, list[str]]


class Rulebook:
    def __init__(self, rules: Sequence[ActionRule], sources: Sources) -> None:
        self.rules = rules
        self._sources = sources
        self._paths = {rule.id: path_patterns(rule.path) for rule in rules if rule.path}
        self._places: dict[str, str] = {}
        self.matches: dict[str, list[ActionRule]] = {}  # all of them, by each source looked up

    def place(self, source: SourceRow, within: str) -> None:
        """Note a file's path within the folder that is swept."""
        if self._paths:
            self._places[source.id] = within

    def follow(self, file: SourceRow, to: SourceRow) -> None:
        """A new file has turned out to be a known source, renamed."""
        if file.id in self._places:
            self._places[to.id] = self._places.pop(file.id)

    def rule_for(self, source: SourceRow) -> ActionRule | None:
        if not self.rules or not self._sources.has_text(source.version):
            return None
        paths = _paths_of(source.uri, self._places.get(source.id))
        fields = cache(lambda: stated_fields(self._sources.document(source.version)))
        found = [rule for rule in self.rules if self._holds(rule, paths, source.title, fields)]
        self.matches[source.id] = found
        return found[0] if found else None

    def turns_away(self, url: str) -> bool:
        """Whether a page's address alone shows that it will be discarded."""
        paths = _paths_of(url, None)
        first = next((rule for rule in self.rules if self._path_holds(rule, paths)), None)
        return first is not None and first.action == "discard" and not (first.title or first.fields)

    def disputes(self, source: SourceRow) -> bool:
        """Whether today's rules would not leave a decided source where it stands."""
        standing = source.standing
        rule = self.rule_for(source)
        if standing.by_person or standing.duplicate or standing.kept_missing or standing.sensitive:
            return False
        if standing.held_version not in (None, source.version):  # a change to it was turned down
            return False
        if rule is None:
            return standing.rule is not None and standing.state != "admitted"
        if rule.action == "review":
            return standing.state != "admitted"
        return standing.state != STATE_AFTER[rule.action]

    def _path_holds(self, rule: ActionRule, paths: list[str]) -> bool:
        return not rule.path or any(map(self._paths[rule.id].match_file, paths))

    def _holds(
        self, rule: ActionRule, paths: list[str], title: str, fields: Callable[[], Fields]
    ) -> bool:
        if not self._path_holds(rule, paths):
            return False
        if rule.title and not re.search(rule.title, title):
            return False
        return all(
            _folded(wanted) & _folded(fields().get(name.casefold(), []))
            for name, wanted in rule.fields.items()
        )


def _paths_of(uri: str, within: str | None) -> list[str]:
    """What a pattern may match: the document's path, or, as in git, any folder above it."""
    if is_url(uri):
        parts = urlsplit(uri)
        own = [f"{host}{unquote(parts.path)}" for host in {parts.hostname, parts.netloc}]
    else:
        own = [within or re.split(r"[/\\]", uri)[-1]]
    folders = [f"{folder}/" for path in own for folder in PurePosixPath(path).parents[:-1]]
    return [unicodedata.normalize("NFC", path) for path in (*own, *folders)]


def _folded(values: list[str]) -> set[str]:
    return {unicodedata.normalize("NFC", value).casefold() for value in values}
