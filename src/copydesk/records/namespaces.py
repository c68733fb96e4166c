"""The other wikis that a query also searches: a project's own list, and the user's."""

import os
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from copydesk.errors import UsageError
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout
from copydesk.records.validation import explain, read_text

SEPARATOR = "::"
LOCAL, ALL = "local", "all"
_NAME = r"^\w[\w.-]*$"
_FILE = "namespaces.json"


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str = Field(pattern=_NAME)
    kind: Literal["project", "vault"]
    path: Path
    weight: float = Field(1.0, gt=0)


class _File(BaseModel):
    format: Literal[1] = 1
    namespaces: list[_Stored] = []


class Namespace(_Stored):
    scope: Literal["project", "global"]
    trouble: str | None = None  # why it cannot be searched just now

    @property
    def pages(self) -> Path:
        return Layout(self.path).wiki if self.kind == "project" else self.path


class Registry:
    """A project's paths are stored relative to it, so that its list can be shared in git."""

    def __init__(self, layout: Layout) -> None:
        self._root = layout.root
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")  # noqa: PTH111 - pathlib raises where there is no home
        self._files = {True: Path(config, "copydesk", _FILE), False: layout.root / _FILE}

    def all(self) -> list[Namespace]:
        """A project's entry hides a global one of the same name."""
        found = {}
        for is_global, file in self._files.items():
            for stored in _read(file).namespaces:
                path = (file.parent / stored.path.expanduser()).resolve()
                scope = "global" if is_global else "project"
                found[stored.name] = Namespace(
                    **stored.model_dump() | {"path": path, "scope": scope}
                )
        return [n.model_copy(update={"trouble": _trouble(n)}) for _, n in sorted(found.items())]

    def add(
        self, name: str, kind: str, folder: Path, weight: float, *, is_global: bool
    ) -> Namespace:
        """Adding a name again changes its weight; to lead it elsewhere, remove it first."""
        if not re.fullmatch(_NAME, name) or name in (LOCAL, ALL):
            remedy = f"use letters, digits, dots and hyphens, and not {LOCAL!r} or {ALL!r}"
            raise UsageError(f"{name!r} cannot name a namespace; {remedy}")
        if not 0 < weight < float("inf"):
            raise UsageError(f"the weight is {weight}; give a number above 0, where 1 is neutral")
        file, path = self._files[is_global], folder.expanduser().resolve()
        fields = {"name": name, "kind": kind, "path": path, "weight": weight}
        added = Namespace.model_validate(fields | {"scope": "global" if is_global else "project"})
        if trouble := _trouble(added):
            raise UsageError(trouble)
        if path == self._root and not is_global:
            raise UsageError("that is this project, which every query searches already")
        others = {stored.name: stored for stored in _read(file).namespaces}
        if (earlier := others.get(name)) and (file.parent / earlier.path).resolve() != path:
            raise UsageError(f"{name} leads to {earlier.path} already; remove it first")
        where = path if is_global else Layout(self._root).key_of(str(path))
        others[name] = _Stored.model_validate(fields | {"path": where})
        _write(file, list(others.values()))
        return added

    def remove(self, name: str, *, is_global: bool) -> None:
        """The project's entry of that name, or else the global one."""
        for file in [self._files[True]] if is_global else reversed(self._files.values()):
            listed = _read(file).namespaces
            if any(stored.name == name for stored in listed):
                _write(file, [stored for stored in listed if stored.name != name])
                return
        raise UsageError(f"there is no namespace {name!r}; `copydesk ns list` shows them")


def _trouble(namespace: Namespace) -> str | None:
    layout = Layout(namespace.path)
    if not os.access(namespace.path, os.R_OK | os.X_OK) or not namespace.path.is_dir():
        return f"{namespace.path} is no folder that can be read"
    if namespace.kind == "project" and not (layout.wiki.is_dir() or layout.settings.is_file()):
        return f"{namespace.path} is no copydesk project; for a folder of notes, use --vault"
    return None


def _read(file: Path) -> _File:
    if not os.path.exists(file):  # noqa: PTH110 - pathlib raises where a folder may not be entered
        return _File()
    try:
        return _File.model_validate_json(read_text(file))
    except ValidationError as error:
        raise UsageError(explain(error, _File)[1], file) from error


def _write(file: Path, namespaces: list[_Stored]) -> None:
    replace_file(file, f"{_File(namespaces=namespaces).model_dump_json(indent=2)}\n".encode())
