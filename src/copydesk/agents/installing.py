"""Wire a folder's coding agent to a wiki, and out again, around what the user has there."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from copydesk.agents.hosts import HOSTS, Host
from copydesk.agents.settings_file import Unusable
from copydesk.agents.wiring import MANAGED, Command, Piece
from copydesk.errors import UsageError
from copydesk.records.files import replace_file
from copydesk.records.layout import LINK, Layout
from copydesk.records.validation import read_text
from copydesk.wiki.pages.page_bytes import encoded_like

# It stands unquoted in commands for sh, PowerShell and cmd.exe.
_PLAIN_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+(/[\w.~/-]*)?", re.ASCII)


class Part(BaseModel):
    file: str
    what: str
    state: Literal["installed", "outdated", "missing", "yours"]


def status(root: Path, host: str) -> list[Part]:
    parts = []
    pieces = HOSTS[host](server_of(root, host))
    for piece in _wanted(root, pieces, capture=None):
        text = _text(root / piece.file)
        with _editing(root / piece.file):
            if text and piece.is_foreign(text):
                state = "yours"
            elif text is None or piece.removed(text) == text:
                places = pieces.instructions if piece in pieces.instructions else ()
                state = "outdated" if any(_is_there(root, p) for p in places) else "missing"
            else:
                state = "installed" if piece.added(text) == text else "outdated"
        parts.append(Part.model_validate({"file": piece.file, "what": piece.what, "state": state}))
    return parts


def server_of(root: Path, host: str) -> str | None:
    """The team's server that the agent is wired to, if any."""
    piece = HOSTS[host](None).server
    with _editing(root / piece.file):
        return piece.server_in(_text(root / piece.file))


def install(
    root: Path, host: str, wiki: Path | str | None = None, *, capture: bool | None = None
) -> list[str]:
    """Wire `root` to a project's folder or a server's address. Returns the files that changed.

    Where `wiki` or `capture` is None, that stays as it is.
    """
    server = server_of(root, host) if wiki is None else wiki if isinstance(wiki, str) else None
    if server and not _PLAIN_ADDRESS.fullmatch(server):
        raise UsageError("give the server as https://HOST[:PORT][/PATH], in plain characters")
    pieces = HOSTS[host](server)
    wanted = _wanted(root, pieces, capture)
    unwanted = [piece for piece in _all(pieces) if piece not in wanted]
    if isinstance(wiki, Path) and wiki != root:
        wanted.append(_link_to_project(root, wiki))
    elif server and not _is_project(root):
        # Without it, a bare `copydesk remember` would start a new wiki in the folder.
        is_free = all(server_of(root, other) for other in _others_linked(root, host))
        wanted += [_link(server)] if is_free else []
    return _rewrite(root, add=wanted, remove=unwanted)


def uninstall(root: Path, host: str) -> list[str]:
    link = [] if _others_linked(root, host) else [_link("")]
    return _rewrite(root, add=[], remove=[*_all(HOSTS[host](None)), *link])


def _all(host: Host) -> list[Piece]:
    return [host.server, *host.instructions, *host.others, host.capture]


def _wanted(root: Path, host: Host, capture: bool | None) -> list[Piece]:
    # A file is the user's if something would be left of it without our block.
    theirs = (p for p in host.instructions if (root / p.file).is_symlink() or _without(root, p))
    pieces: list[Piece] = [host.server, next(theirs, host.instructions[-1]), *host.others]
    if capture is None:
        capture = _is_there(root, host.capture)
    return [*pieces, host.capture] if capture else pieces


def _without(root: Path, piece: Piece) -> str | None:
    text = _text(root / piece.file)
    with _editing(root / piece.file):
        return text and piece.removed(text)


def _is_there(root: Path, piece: Piece) -> bool:
    return _without(root, piece) != _text(root / piece.file)


def _is_project(root: Path) -> bool:
    return Layout(root).settings.is_file() or Layout(root).ledger.is_file()


def _link(target: str) -> Piece:
    return Command(LINK, f"# {MANAGED}: the wiki to use here.\n{target}\n")


def _link_to_project(root: Path, project: Path) -> Piece:
    if not Layout(project).exists():
        raise UsageError("is no project; run this in the wiki's folder, or give --path", project)
    if _is_project(root):
        remedy = "to let its agents search this wiki too, run `copydesk ns add` there"
        raise UsageError(f"is a project itself; {remedy}", root)
    link = _link(_path_to(project, root))
    text = _text(root / LINK)
    if text and link.is_foreign(text) and Layout.find(root).root != project:
        raise UsageError("is your own, and leads to another project; delete it", root / LINK)
    return link


def _path_to(project: Path, root: Path) -> str:
    if project.drive != root.drive:
        return project.as_posix()
    relative = os.path.relpath(project, root).replace(os.sep, "/")
    return relative if relative.startswith("..") else f"./{relative}"  # or # would be a comment


def _others_linked(root: Path, host: str) -> list[str]:
    """The other agents that are wired in a folder with a link."""
    others = HOSTS.keys() - {host} if (root / LINK).exists() else ()
    return [name for name in others if any(_is_there(root, p) for p in HOSTS[name](None).others)]


def _rewrite(root: Path, add: Sequence[Piece], remove: Sequence[Piece]) -> list[str]:
    """Every file is worked out before any is written, so that a bad one changes nothing."""
    before = {piece.file: _text(root / piece.file) for piece in (*add, *remove)}
    after = dict(before)
    for piece in (*add, *remove):
        text = after[piece.file]
        with _editing(root / piece.file):
            after[piece.file] = piece.added(text) if piece in add else text and piece.removed(text)
    changed = [file for file in after if after[file] != before[file]]
    for file in changed:
        _write(root, root / file, after[file])
    return changed


def _write(root: Path, path: Path, text: str | None) -> None:
    if text is not None or path.is_symlink():  # CLAUDE.md is often a link to AGENTS.md
        existing = path.read_bytes() if path.exists() else None
        replace_file(path, encoded_like(text or "", existing))
        return
    path.unlink()
    for folder in path.parents[: len(path.relative_to(root).parts) - 1]:
        if not folder.is_symlink() and next(folder.iterdir(), None) is None:
            folder.rmdir()


def _text(path: Path) -> str | None:
    return read_text(path) if path.exists() else None


@contextmanager
def _editing(path: Path) -> Iterator[None]:
    try:
        yield
    except Unusable as error:
        raise UsageError(f"{error}, then run this again; nothing has changed", path) from error
