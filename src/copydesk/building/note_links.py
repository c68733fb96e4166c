"""Find the file that a link means, by Obsidian's rules."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename, dirname

from copydesk.building.digest import Reference
from copydesk.building.imports import join


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class NoteLinks:
    def __init__(self, files: Mapping[str, Sequence[str]], *, in_vault: bool) -> None:
        """`files` has each file's aliases."""
        self._in_vault = in_vault
        self._named: dict[str, list[str]] = {}
        self._aliased: dict[str, str] = {}
        for path in sorted(files, key=lambda path: (len(path), path)):
            self._named.setdefault(_folded(basename(path)), []).append(path)
            for alias in files[path] if in_vault else ():
                self._aliased.setdefault(_folded(alias), path)

    def edges(self, origin: str, link: Reference) -> Iterator[tuple[str, str]]:
        """A link that only an alias answers is an `alias` edge as well."""
        if found := self._file(origin, link, link.target + ".md") or self._file(
            origin, link, link.target
        ):
            yield link.rel, found
        elif found := self._aliased.get(_folded(link.target)):
            yield from ((link.rel, found), ("alias", found))

    def _file(self, origin: str, link: Reference, target: str) -> str | None:
        """The path from the top wins; then a match in the note's own folder; then the shortest."""
        namesakes = self._named.get(_folded(basename(target)), [])
        beside, from_top = join(dirname(origin), target), join(target.lstrip("/"))
        if target.startswith(("./", "../")):
            return _exactly(namesakes, beside)
        if target.startswith("/"):
            return _exactly(namesakes, from_top)
        if link.syntax == "path" and ((found := _exactly(namesakes, beside)) or not self._in_vault):
            return found
        ending = [path for path in namesakes if _folded(path).endswith(_folded(f"/{target}"))]
        near = (path for path in ending if path.startswith(f"{dirname(origin)}/"))
        found = _exactly(namesakes, from_top) or _exactly(ending, beside)
        return found or next(near, None) or next(iter(ending), None)


def _exactly(paths: list[str], wanted: str) -> str | None:
    alike = (path for path in paths if _folded(path) == _folded(wanted))
    return wanted if wanted in paths else next(alike, None)
