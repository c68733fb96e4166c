"""All that gets a page in a built folder, and the edges between those."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from posixpath import dirname

from copydesk.building.digest import Reference
from copydesk.building.imports import Imports, folders_above
from copydesk.building.note_links import NoteLinks

TAGS = "/tags"  # tags stand under it as files do under a folder; no file's path starts so

Edge = tuple[str, str]  # its kind, and the path that it leads to


@dataclass
class Facts:
    """What other pages depend on in a file. They are kept, so that it need not be read again."""

    stamp: str = ""
    hash: str = ""
    skipped: str = ""
    references: list[Reference] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


def is_tag(path: str) -> bool:
    return path.startswith(TAGS)


def parent_of(path: str) -> str:
    return "" if path == TAGS else dirname(path)


def edges_of(files: Mapping[str, Facts], name: str, *, in_vault: bool) -> dict[str, list[Edge]]:
    """By path: every file, folder and tag. `name` is the built folder's own."""
    names = {path: facts.names for path, facts in files.items()}
    folders = {folder: () for path in files for folder in folders_above(path)}
    imports = Imports(names, name)
    links = NoteLinks(names if in_vault else {**folders, **names}, in_vault=in_vault)
    graph: dict[str, list[Edge]] = {"": []}
    for path, facts in files.items():
        edges: list[Edge] = []
        for reference in facts.references:
            if reference.syntax == "tag":
                edges.append((reference.rel, f"{TAGS}/{reference.target}"))
            elif reference.rel != "imports":
                edges += links.edges(path, reference._replace(target=reference.target.rstrip("/")))
            elif target := imports.resolve(path, reference):
                edges.append((reference.rel, target))
        graph[path] = [edge for edge in dict.fromkeys(edges) if edge[1] != path]
    placed = {""}
    for path in sorted({*files, *(to for edges in graph.values() for _, to in edges)}):
        while path not in placed:
            placed.add(path)
            graph.setdefault(path, [])
            graph.setdefault(parent_of(path), []).append(("contains", path))
            path = parent_of(path)
    return graph
