"""List the files of a folder that a build may read."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from copydesk.building.freshness import settled_stamp
from copydesk.building.ignoring import Ignores, inherited_ignores
from copydesk.records.layout import Layout
from copydesk.redaction.gate import redacted
from copydesk.settings import BuildSettings

_TOOLS = frozenset(
    {".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"}
    | {".obsidian", ".copydesk", ".parrot"}
)
_MARKS_OF_TOOLS = frozenset({"pyvenv.cfg", "CACHEDIR.TAG"})
_SECRET_FOLDERS = frozenset({".ssh", ".aws", ".azure", ".gnupg", ".kube", ".secrets"})
_SECRET_FILE = re.compile(
    r"""\.env([._-].*)? | .*\.env | \.envrc | \.dev\.vars
    | .*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|ovpn|secret|tfvars)
    | .*\.tfvars\.json | .*\.tfstate(\.backup)? | id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?
    | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|vault-token)
    | kubeconfig | \.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt|xml|properties))?
    | (client[_-]secret|service[_-]?account).*\.json""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class Scan:
    """Paths are relative to the folder, with forward slashes."""

    files: dict[str, Path] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)  # of all that the list rests on
    skipped: Counter[str] = field(default_factory=Counter)
    unreadable: dict[str, str] = field(default_factory=dict)  # with the cause


def scan(root: Path, layout: Layout, settings: BuildSettings, *, hidden: bool) -> Scan:
    own = {layout.wiki, layout.manifests, layout.settings, layout.charter}
    own |= {layout.root / name for name in (".copydesk-id", "namespaces.json", "uploads")}
    own |= set() if layout.root == root else {layout.root / ".gitignore"}
    ignores, rule_files = inherited_ignores(root)
    found = Scan(stamps={str(file): settled_stamp(file) for file in rule_files})
    is_wanted = _filter_of(settings)
    folders = [(root, "", ignores)]
    while folders:
        folder, prefix, ignores = folders.pop()
        try:
            entries, ignores = _open(folder, ignores, found)
        except OSError as error:
            found.unreadable[prefix.removesuffix("/")] = error.strerror or str(error)
            continue
        if prefix and not _MARKS_OF_TOOLS.isdisjoint(entry.name for entry in entries):
            continue
        for entry in entries:
            path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
            is_unseen = entry.name in _TOOLS or (entry.name[0] == "." and not hidden)
            if is_unseen or path in own or ignores.covers(path, is_folder=is_folder):
                continue
            name = prefix + os.fsencode(entry.name).decode(errors="backslashreplace")
            if not is_wanted(name, is_folder):
                continue
            if objection := _objection(entry, is_folder):
                found.skipped[objection] += 1
            elif is_folder:
                folders.append((path, f"{name}/", ignores))
            else:
                found.files[name], found.stamps[entry.path] = path, settled_stamp(entry.path)
    return found


def _filter_of(settings: BuildSettings) -> Callable[[str, bool], bool]:
    """Tells from a path, and whether it is a folder's, if the settings let it in."""
    if not (settings.exclude or settings.include):
        return lambda name, is_folder: True
    from pathspec import GitIgnoreSpec

    excluded = GitIgnoreSpec.from_lines(settings.exclude).match_file
    included = GitIgnoreSpec.from_lines(settings.include or ["*"]).match_file
    return lambda name, is_folder: (
        not excluded(f"{name}/") if is_folder else included(name) and not excluded(name)
    )


def _open(folder: Path, ignores: Ignores, found: Scan) -> tuple[list[os.DirEntry[str]], Ignores]:
    found.stamps[str(folder)] = settled_stamp(folder)
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.name == ".gitignore" and not entry.is_symlink():
            found.stamps[entry.path] = settled_stamp(entry.path)
            ignores = ignores.with_file(Path(entry.path), folder)
    return entries, ignores


def _objection(entry: os.DirEntry[str], is_folder: bool) -> str | None:
    if entry.is_symlink():
        return "symlink"
    if redacted(entry.name) != entry.name:
        return "secret"
    if is_folder:
        return "secret" if entry.name in _SECRET_FOLDERS else None
    if _SECRET_FILE.fullmatch(entry.name):
        return "secret"
    return None if entry.is_file() else "binary"  # a pipe or a device
