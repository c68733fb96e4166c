"""The other wikis that a query also searches: a project's own list, and the user's."""

import os
import re
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from copydesk.errors import UsageError
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout, user_folder
from copydesk.records.servers import TOKEN_PREFIX, TOKEN_VARIABLE, server_url
from copydesk.records.validation import explain, read_text

SEPARATOR = "::"
LOCAL, ALL = "local", "all"
_NAME = r"^\w[\w.-]*$"
_FILE = "namespaces.json"


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str = Field(pattern=_NAME)
    kind: Literal["project", "vault", "server"]
    path: Path | None = None
    weight: float = Field(1.0, gt=0)
    url: str | None = None
    token_env: str | None = None  # the variable that holds the server's token

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.url is None, self.path is None) != (self.kind != "server", self.kind == "server"):
            raise ValueError("a server has a url, and any other kind has a path")
        return self


class _File(BaseModel):
    format: Literal[1] = 1
    namespaces: list[_Stored] = []


class Namespace(_Stored):
    scope: Literal["project", "global"]
    trouble: str | None = None  # why it cannot be searched just now

    @property
    def folder(self) -> Path:
        if self.path is None:
            raise UsageError(f"the namespace {self.name} is a server, and has no folder")
        return self.path

    @property
    def pages(self) -> Path:
        return Layout(self.folder).wiki if self.kind == "project" else self.folder


class Registry:
    """A project's paths are stored relative to it, so that its list can be shared in git."""

    def __init__(self, layout: Layout) -> None:
        self._root = layout.root
        config = user_folder("XDG_CONFIG_HOME", "~/.config")
        self._files = {True: config / _FILE, False: layout.root / _FILE}

    def all(self) -> list[Namespace]:
        """A project's entry hides a global one of the same name."""
        found = {}
        for is_global, file in self._files.items():
            for stored in _read(file).namespaces:
                path = stored.path and (file.parent / stored.path.expanduser()).resolve()
                scope = "global" if is_global else "project"
                found[stored.name] = Namespace(
                    **stored.model_dump() | {"path": path, "scope": scope}
                )
        return [n.model_copy(update={"trouble": _trouble(n)}) for _, n in sorted(found.items())]

    def add(
        self, name: str, kind: str, folder: Path, weight: float, *, is_global: bool
    ) -> Namespace:
        """Adding a name again changes its weight; to lead it elsewhere, remove it first."""
        path = folder.expanduser().resolve()
        added = _checked(name, weight, is_global, kind=kind, path=path)
        if trouble := _trouble(added):
            raise UsageError(trouble)
        if path == self._root and not is_global:
            raise UsageError("that is this project, which every query searches already")
        self._store(added, path if is_global else Path(Layout(self._root).key_of(str(path))))
        return added

    def add_server(
        self, name: str, url: str, token_env: str, weight: float, *, is_global: bool
    ) -> Namespace:
        if not re.fullmatch(r"[A-Za-z_]\w*", token_env) or token_env.startswith(TOKEN_PREFIX):
            raise UsageError("give the name of the variable that holds the token, not the token")
        place = {"url": server_url(url), "token_env": token_env}
        added = _checked(name, weight, is_global, kind="server", **place)
        self._store(added, None)
        return added.model_copy(update={"trouble": _trouble(added)})

    def _store(self, added: Namespace, path: Path | None) -> None:
        file = self._files[added.scope == "global"]
        others = {stored.name: stored for stored in _read(file).namespaces}
        if earlier := others.get(added.name):
            place = (file.parent / earlier.path).resolve() if earlier.path else earlier.url
            if place != (added.path or added.url):
                where = earlier.path or earlier.url
                raise UsageError(f"{added.name} leads to {where} already; remove it first")
        fields = added.model_dump(exclude={"scope", "trouble"})
        others[added.name] = _Stored.model_validate(fields | {"path": path})
        _write(file, list(others.values()))

    def remove(self, name: str, *, is_global: bool) -> None:
        """The project's entry of that name, or else the global one."""
        for file in [self._files[True]] if is_global else reversed(self._files.values()):
            listed = _read(file).namespaces
            if any(stored.name == name for stored in listed):
                _write(file, [stored for stored in listed if stored.name != name])
                return
        raise UsageError(f"there is no namespace {name!r}; `copydesk ns list` shows them")


def _checked(name: str, weight: float, is_global: bool, **place: object) -> Namespace:
    if not re.fullmatch(_NAME, name) or name in (LOCAL, ALL):
        remedy = f"use letters, digits, dots and hyphens, and not {LOCAL!r} or {ALL!r}"
        raise UsageError(f"{name!r} cannot name a namespace; {remedy}")
    if not 0 < weight < float("inf"):
        raise UsageError(f"the weight is {weight}; give a number above 0, where 1 is neutral")
    scope = "global" if is_global else "project"
    return Namespace.model_validate({"name": name, "weight": weight, "scope": scope} | place)


def _trouble(namespace: Namespace) -> str | None:
    if namespace.path is None:
        variable = namespace.token_env or TOKEN_VARIABLE
        # The list may come with a clone, and must not be able to send some other secret away.
        is_token = os.environ.get(variable, "").strip().startswith(TOKEN_PREFIX)
        return None if is_token else f"{variable} holds no copydesk token for {namespace.url}"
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
    text = _File(namespaces=namespaces).model_dump_json(indent=2, exclude_none=True)
    replace_file(file, f"{text}\n".encode())
