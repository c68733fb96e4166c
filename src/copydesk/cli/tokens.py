"""The commands that let people and agents use the team's server."""

from typing import Annotated, Literal

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import say, say_json, say_table, tell

commands = typer.Typer(
    name="token", help="Let a person or an agent use the server.", no_args_is_help=True
)

Name = Annotated[str, Argument(metavar="NAME", help="Whose it is, as the audit trail will say.")]


@commands.command()
def add(
    name: Name,
    role: Annotated[
        Literal["reader", "editor", "agent"],
        Option(help="A reader reads, an agent also proposes, and an editor also decides."),
    ] = "reader",
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Make a token, and show it this once."""
    made = open_project(path).add_token(name, role=role)
    if as_json:
        say_json(made)
        return
    tell(f"The {made.role}'s token for {made.name}. Hand it over now; it is not shown again.")
    say(made.token)


@commands.command("list")
def list_tokens(path: ProjectPath = None, as_json: AsJson = False) -> None:
    """List the tokens, without their secrets."""
    found = open_project(path).tokens()
    if as_json:
        say_json(found)
    elif found:
        rows = ((t.name, t.role, t.created_at, t.revoked_at or "") for t in found)
        say_table(("Name", "Role", "Made", "Revoked"), rows)
    else:
        tell("No tokens; `copydesk token add NAME` makes one.")


@commands.command()
def revoke(name: Name, path: ProjectPath = None, as_json: AsJson = False) -> None:
    """End a token at once, also on a server that is running."""
    revoked = open_project(path).revoke_token(name)
    if as_json:
        say_json(revoked)
    else:
        say(f"Revoked the token of {revoked.name}.")
