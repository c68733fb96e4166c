"""A whole project in one zip file, made and restored while other commands run."""

import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from copydesk.errors import StoreError, UsageError
from copydesk.ledger.journal import FileWrite
from copydesk.ledger.ledger import Ledger
from copydesk.records.files import rename_over, replace_file
from copydesk.wiki.store.wiki import Wiki

_LEDGER = ".copydesk/ledger.db"
_LOOSE_FILES = ("copydesk.toml", "charter.yaml", "namespaces.json", ".copydesk-id")


def back_up(wiki: Wiki, target: Path) -> None:
    """The ledger and the pages are from one moment, since writers wait meanwhile."""
    layout, target = wiki.layout, target.resolve()
    if target.is_dir() or (target.exists() and not _is_backup(target)):
        raise UsageError("exists and is no backup; name a new file, such as backup.zip", target)
    if wiki.ledger.database.path is None:
        raise UsageError("holds no project to back up; check --path", layout.root)
    if layout.wiki in target.parents:
        raise UsageError("is inside wiki/; choose another place", target)
    with wiki.locked():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
            copy, draft = Path(scratch, "ledger.db"), Path(scratch, "backup.zip")
            wiki.ledger.database.copy_to(copy)
            loose = [layout.root / name for name in _LOOSE_FILES]
            with zipfile.ZipFile(
                draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
            ) as archive:
                archive.write(copy, _LEDGER)
                for path in (*loose, *_files(layout.wiki), *_files(layout.manifests)):
                    if path.is_file():
                        archive.write(path, path.relative_to(layout.root))
            rename_over(draft, target)


def restore(wiki: Wiki, source: Path) -> Path | None:
    """Returns a backup of what was replaced, where there was anything.

    The restored ledger brings the page writes with it in its journal, so a crash loses nothing.
    """
    layout = wiki.layout
    with wiki.locked(), tempfile.TemporaryDirectory(dir=layout.state) as scratch:
        files = _unpacked(source, Path(scratch))
        try:
            saved = Ledger(Path(scratch, _LEDGER))
        except StoreError as error:
            raise UsageError(f"its ledger cannot be opened: {error}", source) from error
        wanted = {
            name.removeprefix("wiki/"): data
            for name, data in files.items()
            if name.startswith("wiki/")
        }
        present = {path.relative_to(layout.wiki).as_posix() for path in _files(layout.wiki)}
        writes = (
            FileWrite(path, wiki.folder.read(path), wanted.get(path))
            for path in sorted(present | wanted.keys())
        )
        replaced = None
        if present or wiki.ledger.history.last_commit_id() or layout.charter.exists():
            replaced = layout.state / f"before-restore-{time.time_ns()}.zip"
            back_up(wiki, replaced)
        for source_id in sorted(wiki.ledger.erasure.purged_sources()):
            if any(saved.sources.documents(source_id)):
                wiki.warn(
                    f"this backup holds the text of the purged source {source_id};"
                    f" run `copydesk retract {source_id} --purge` again"
                )
        if wiki.ledger.tokens.were_issued():  # or a revoked one would work again
            saved.tokens.replace_with(wiki.ledger.tokens)
        saved.journal.record(write for write in writes if write.before != write.after)
        saved.database.copy_to(layout.ledger)
        saved.database.close()
        wiki.finish_writes()
        for name, data in files.items():
            if not name.startswith("wiki/"):
                replace_file(layout.root / name, data)
    return replaced


def check_backup(source: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            names, damaged = archive.namelist(), archive.testzip()
    except (OSError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"is not a backup that can be read ({cause})", source) from error
    foreign = next((name for name in names if not _belongs(name)), None)
    if _LEDGER not in names or foreign:
        raise UsageError("is not a backup made by `copydesk backup`", source)
    if damaged:
        raise UsageError(f"is damaged at {damaged}; use another backup", source)


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _LEDGER in archive.namelist()


def _belongs(name: str) -> bool:
    parts = PurePosixPath(name).parts
    inside = parts[:1] in (("wiki",), ("manifests",)) and ".." not in parts and "\\" not in name
    return inside or name in (_LEDGER, *_LOOSE_FILES)


def _unpacked(source: Path, scratch: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(source) as archive:
        archive.extract(_LEDGER, scratch)
        names = (name for name in archive.namelist() if name != _LEDGER and not name.endswith("/"))
        return {name: archive.read(name) for name in names}


def _files(folder: Path) -> Iterator[Path]:
    """Hidden folders, such as .git and .obsidian, belong to other tools."""
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and not path.is_symlink() and not hidden:
            yield path
