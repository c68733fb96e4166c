"""--env, which every command takes, before its name or after."""

import copy
import os
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from typer._click import Command, Parameter

_VARIABLE = "COPYDESK_ENVIRONMENT"


def _choose(context: typer.Context, name: str | None) -> None:
    """It goes into the variable, which the processes of a schedule inherit."""
    if name:
        context.call_on_close(partial(_restore, os.environ.get(_VARIABLE)))
        os.environ[_VARIABLE] = name


def _restore(before: str | None) -> None:
    os.environ.pop(_VARIABLE, None)
    os.environ.update({} if before is None else {_VARIABLE: before})


Environment = Annotated[
    str | None,
    typer.Option(
        "--env",
        metavar="NAME",
        callback=_choose,
        help="Overlay the settings with [env.NAME]. By default, COPYDESK_ENVIRONMENT or WIKI_ENV.",
    ),
]


def pass_down(option: "Parameter", command: "Command") -> None:
    """Let a command, and those under it, take the option without listing it."""
    if all(other.name != option.name for other in command.params):
        unlisted = copy.copy(option)
        vars(unlisted).update(hidden=True, expose_value=False)
        command.params.append(unlisted)
    for inner in getattr(command, "commands", {}).values():
        pass_down(option, inner)
