"""Which folders a wiki was built from. Its pages say so themselves, and so do a clone's."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from copydesk.building.planning import Root
from copydesk.errors import UsageError
from copydesk.ledger.pages import PageRow
from copydesk.records.layout import Layout
from copydesk.wiki.pages.built_page import is_removed
from copydesk.wiki.pages.page import Page
from copydesk.wiki.store.wiki import Wiki


def usable_folder(given: Path, layout: Layout) -> Path:
    folder = given.expanduser().resolve()
    if not folder.is_dir():
        cause = (
            "is a file; `build` takes a folder" if folder.exists() else "there is no such folder"
        )
        raise UsageError(cause, given)
    if any(folder.is_relative_to(own) for own in (layout.wiki, layout.state)):
        raise UsageError("is this project's own; `build` takes a vault or a repository", given)
    if layout.key_of(str(folder)).encode(errors="ignore").decode() != layout.key_of(str(folder)):
        raise UsageError("its name is not valid UTF-8, so no page could hold it", given)
    return folder


def root_for(wiki: Wiki, folder: Path, vault: bool | None) -> Root:
    """Unless `vault` says otherwise, a folder stays what it was built as."""
    key = wiki.layout.key_of(str(folder))
    if vault is None:
        kinds = (root.kind for root in built_roots(wiki) if root.key == key)
        vault = next(kinds, "vault" if (folder / ".obsidian").is_dir() else "code") == "vault"
    return Root(folder, key, "vault" if vault else "code")


def built_roots(wiki: Wiki) -> list[Root]:
    return [
        Root(Path(wiki.layout.uri_of(row.built_from)), row.built_from, row.category)
        for row in wiki.ledger.pages.built_roots()
        if row.built_from and not is_removed(Page(row.id, wiki.folder.text(f"{row.id}.md") or ""))
    ]


def rows_of(wiki: Wiki, root: Root) -> dict[str, PageRow]:
    """Its pages by path. A folder that has moved takes over those from its old place."""
    rows = wiki.ledger.pages.built_from(root.key)
    for other in built_roots(wiki):
        if other.name == root.name and other.key != root.key and not other.folder.exists():
            moved = wiki.ledger.pages.built_from(other.key)
            still_there = sum((root.folder / (row.built_path or "")).exists() for row in moved)
            rows += moved if 2 * still_there > len(moved) + 1 else []
    return {row.built_path or "": row for row in reversed(rows)}  # a copy has the longer name


def chosen_roots(
    wiki: Wiki, paths: Sequence[Path], changed: bool, warn: Callable[[str], None]
) -> list[tuple[Root, Collection[str]]]:
    """The built folders that hold these paths, each with its share of them."""
    roots = built_roots(wiki)
    if not (paths or changed):
        raise UsageError("name the files to update, or give --changed")
    if not roots:
        raise UsageError("nothing has been built here yet; start with `copydesk build DIR`")
    places = {root: {""} if changed else set[str]() for root in roots}
    for given in paths:
        path = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
        holders = [root for root in roots if path.is_relative_to(root.folder)]
        if not holders:
            raise UsageError("is in no folder that was built; `copydesk build DIR` adds one", given)
        for root in holders:
            inside = os.fsencode("/".join(path.relative_to(root.folder).parts))
            places[root].add(inside.decode(errors="backslashreplace"))
        if not os.path.lexists(path) and not any(_has(wiki, root, path) for root in holders):
            raise UsageError("there is no such file, and no page of one", given)
    for root in roots:
        if places[root] and not root.folder.is_dir():
            warn(f"{root.folder} is not there, so its pages stay as they are")
    return [(root, places[root]) for root in roots if places[root] and root.folder.is_dir()]


def _has(wiki: Wiki, root: Root, path: Path) -> bool:
    inside = path.relative_to(root.folder).as_posix()
    return any(row.built_path == inside for row in wiki.ledger.pages.built_from(root.key))
