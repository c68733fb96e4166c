"""The options that many commands share, and the project that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from copydesk.cli.server_choice import choice, chosen_server

if TYPE_CHECKING:
    from copydesk.project import Project

ProjectPath = Annotated[
    Path | None,
    typer.Option(
        "--path",
        metavar="DIR",
        help="The project; by default the nearest folder upward with a copydesk.toml.",
    ),
]
Relate = Annotated[
    bool,
    typer.Option("--relate", help="Also have the chat model compare by meaning, at its price."),
]
AsJson = Annotated[
    bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")
]
By = Annotated[
    str | None, typer.Option("--by", metavar="NAME", help="Who decides. By default, your login.")
]
Category = Annotated[
    str | None,
    typer.Option(
        "--category", metavar="C", help="source, topic, page, memory, code, vault or archive."
    ),
]
CharterPath = Annotated[
    Path | None,
    typer.Option("--charter", metavar="PATH", help="By default, the project's charter.yaml."),
]
ManifestPath = Annotated[
    Path | None,
    typer.Option(
        "--manifest", metavar="PATH", help="Where to write the manifest; by default in manifests/."
    ),
]
Namespaces = Annotated[
    str | None,
    typer.Option(
        "--ns", metavar="NS", help="Only these namespaces, with commas; this wiki is 'local'."
    ),
]
PageId = Annotated[
    str, typer.Argument(metavar="ID", help="A page's path under wiki/, without .md.")
]
Recursive = Annotated[bool, typer.Option("--recursive/--no-recursive", help="Go into sub-folders.")]
FetchTimeout = Annotated[
    float | None, typer.Option("--fetch-timeout", metavar="SECONDS", help="Per URL; 30 by default.")
]
Workers = Annotated[int | None, typer.Option("--workers", metavar="N", help="Reader processes.")]


def open_project(
    path: Path | None,
    settings: dict[str, Any] | None = None,
    by: str | None = None,
    *,
    quiet: bool = False,
) -> "Project":
    from copydesk.cli.terminal import TerminalMonitor
    from copydesk.project import Project

    monitor = TerminalMonitor(quiet)
    if (url := chosen_server(path)) is None:
        return Project(path, settings=settings, by=by, _monitor=monitor)
    from copydesk.cli.server_project import ServerProject

    project = ServerProject(url, path, settings, by, monitor.warn)
    choice.in_use = project.url
    return cast(Project, project)
