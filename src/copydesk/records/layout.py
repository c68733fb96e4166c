"""Where things are in a project folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.prose.decoding import decode

LINK = ".copydesk-link"  # in a folder that is no project, the project or server that it uses


def is_local(uri: str) -> bool:
    return re.match(r"(https?|agent)://", uri) is None


def user_folder(variable: str, default: str) -> Path:
    """copydesk's folder under one of the user's XDG folders."""
    base = os.environ.get(variable) or os.path.expanduser(default)  # noqa: PTH111 - pathlib raises where there is no home
    return Path(base, "copydesk")


def has_project(folder: Path) -> bool:
    """Whether it is a project, or links to one."""
    return Layout(folder).settings.is_file() or (folder / LINK).is_file()


def nearest_folder(path: str | os.PathLike[str] | None) -> Path:
    """`path`, else the nearest folder upward that has a project, else the current folder."""
    if path is None:
        here = Path.cwd()
        return next(filter(has_project, (here, *here.parents)), here)
    folder = Path(path).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise UsageError("is a file; a project is a folder", folder)
    return folder


@dataclass(frozen=True)
class Layout:
    root: Path

    @classmethod
    def find(cls, path: str | os.PathLike[str] | None) -> "Layout":
        """The project of `nearest_folder(path)`: that folder, or the one that it links to."""
        folder = nearest_folder(path)
        link = folder / LINK
        if cls(folder).settings.is_file() or not link.is_file():
            return cls(folder)
        lines = decode(link.read_bytes()).splitlines()
        named = next((line.strip() for line in lines if line.strip() and line[0] != "#"), "")
        if not is_local(named):  # never followed, or a cloned folder could say where a token goes
            raise UsageError(f"this folder uses a server; run `copydesk --server {named} …`", link)
        linked = cls(Path(os.path.normpath(folder / named)))
        if not linked.exists():
            raise UsageError(f"leads to {named!r}, where there is no project; mend the path", link)
        return cls(linked.root.resolve())

    @property
    def settings(self) -> Path:
        return self.root / "copydesk.toml"

    @property
    def charter(self) -> Path:
        return self.root / "charter.yaml"

    @property
    def manifests(self) -> Path:
        return self.root / "manifests"

    @property
    def wiki(self) -> Path:
        return self.root / "wiki"

    @property
    def uploads(self) -> Path:
        return self.root / "uploads"

    @property
    def state(self) -> Path:
        return self.root / ".copydesk"

    @property
    def ledger(self) -> Path:
        return self.state / "ledger.db"

    @property
    def cache(self) -> Path:
        return self.state / "cache"

    @property
    def schedules(self) -> Path:
        return self.state / "schedules"

    def exists(self) -> bool:
        """Whether there is a project, which can do without settings."""
        return any(map(os.path.exists, (self.settings, self.charter, self.state)))

    def key_of(self, uri: str) -> str:
        """How pages and the ledger name a source: relative to the project, so that it can move."""
        if not is_local(uri) or os.path.splitdrive(uri)[0] != self.root.drive:
            return uri
        return os.path.relpath(uri, self.root).replace(os.sep, "/")

    def resource_of(self, key: str, folder: Path) -> str:
        """A source's address as a page in `folder` gives it, since OKF follows it from there."""
        if not is_local(key):
            return key
        original = Path(self.uri_of(key))
        if original.drive != folder.drive:
            return original.as_uri()
        return os.path.relpath(original, folder).replace(os.sep, "/")

    def uri_of(self, key: str) -> str:
        return os.path.normpath(self.root / key) if is_local(key) else key
