"""The commands that name other wikis to search."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import command, say, say_json, say_table, short_path, tell
from copydesk.errors import UsageError

commands = typer.Typer(
    name="ns", help="Search other projects, vaults and servers too.", no_args_is_help=True
)

Name = Annotated[str, Argument(metavar="NAME", help="It prefixes ids, as in issues::sources/x.")]
IsGlobal = Annotated[bool, Option("--global", help="For all of your projects, not just this one.")]


@commands.command()
def add(
    name: Name,
    project: Annotated[Path | None, Option(metavar="DIR", help="A copydesk project.")] = None,
    vault: Annotated[Path | None, Option(metavar="DIR", help="A folder of Markdown notes.")] = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="A team's server.")] = None,
    token_env: Annotated[
        str | None,
        Option(metavar="VARIABLE", help="With --url: where its token is, if not COPYDESK_TOKEN."),
    ] = None,
    weight: Annotated[float, Option(metavar="W", help="Multiplies its scores.")] = 1.0,
    is_global: IsGlobal = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Add a wiki to every query, read-only."""
    if sum(given is not None for given in (project, vault, url)) != 1:
        raise UsageError("give one of --project DIR, --vault DIR and --url URL")
    if token_env is not None and url is None:
        raise UsageError("--token-env goes with --url")
    own = open_project(path)
    if folder := project or vault:
        added = own.add_namespace(
            name, folder, vault=bool(vault), weight=weight, is_global=is_global
        )
    else:
        variable = {} if token_env is None else {"token_env": token_env}
        added = own.add_server_namespace(
            name, url or "", weight=weight, is_global=is_global, **variable
        )
    if as_json:
        say_json(added)
        return
    place = added.url or short_path(added.folder)
    say(f"Queries now search {place} too; its ids start with {name}::")
    say(f"To search it alone: {command(own.path, 'query', 'your question', '--ns', name)}")


@commands.command("list")
def list_namespaces(path: ProjectPath = None, as_json: AsJson = False) -> None:
    """List the namespaces, and say which cannot be reached."""
    found = open_project(path).namespaces()
    if as_json:
        say_json(found)
    elif found:
        rows = (
            (n.name, n.kind, f"{n.weight:g}", n.scope, n.trouble or n.url or n.path) for n in found
        )
        say_table(("Name", "Kind", "Weight", "Scope", "Place"), rows)
    else:
        tell("No namespaces; `copydesk ns add` makes one.")


@commands.command()
def remove(
    name: Name, is_global: IsGlobal = False, path: ProjectPath = None, as_json: AsJson = False
) -> None:
    """Stop searching one. Its files stay as they are."""
    open_project(path).remove_namespace(name, is_global=is_global)
    if as_json:
        say_json({"removed": name})
    else:
        say(f"Removed the namespace {name}.")
