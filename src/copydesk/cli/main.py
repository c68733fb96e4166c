"""The `copydesk` command. Its modules import the rest of the package only when a command runs."""

import atexit
import copy
import gc
import io
import os
import sys
from typing import Annotated

import typer

from copydesk.cli import (
    asking,
    building,
    changes,
    checking,
    editing,
    ingesting,
    looking,
    mcp,
    moving_in,
    namespaces,
    promoting,
    remembering,
    scheduling,
    serving,
    sharing,
    sync,
    tokens,
    topics,
    wiring,
)
from copydesk.cli.environment import Environment
from copydesk.cli.help_groups import GroupedHelp
from copydesk.cli.options import ProjectPath
from copydesk.cli.server_choice import choosing
from copydesk.cli.terminal import INTERRUPTED
from copydesk.errors import CopydeskError, UsageError
from copydesk.prose.escaping import printable
from copydesk.version import __version__

_OBJECTS_PER_COLLECTION = 50_000

app = typer.Typer(
    name="copydesk",
    cls=GroupedHelp,
    help="Judge documents against a charter, and turn the approved ones into a cited wiki.",
    epilog="Start with `copydesk init`, then `copydesk ingest FOLDER --dry-run`.",
    no_args_is_help=True,
    rich_markup_mode=None,  # Rich would double the time that --help takes
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for part in (
    *(ingesting, serving, tokens, scheduling, building),
    *(asking, looking, changes, editing, remembering, sharing, topics),
    *(mcp, wiring, namespaces, checking, moving_in, promoting, sync),
):
    app.add_typer(part.commands)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"copydesk {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    path: ProjectPath = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Run the command on a team's server, with the token in COPYDESK_TOKEN."
            " By default, COPYDESK_REMOTE.",
        ),
    ] = None,
    env: Environment = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    context.with_resource(choosing(context.invoked_subcommand or "", server))
    if path and context.invoked_subcommand:  # --path may also stand before the command
        context.default_map = {context.invoked_subcommand: {"path": path}}


def main() -> None:
    _restart_unless_utf8()
    _open_closed_streams()
    # Most of what a short command makes is modules, which are no garbage, not even at its exit.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
    # Or pydantic would search every installed package for plug-ins, such as tracers.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    try:
        _narrowed(sys.argv[1:])(prog_name="copydesk")
    except CopydeskError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        _fail(f"{error.filename or 'a file'} cannot be used: {error.strerror or error}", 1)
    except SystemExit as leaving:
        if leaving.code == INTERRUPTED:  # do not wait for threads that sit in a network call
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise


def _restart_unless_utf8() -> None:
    """Pages are named in UTF-8 under any locale, and Python fixes that encoding as it starts."""
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        arguments = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {"PYTHONUTF8": "1"})


def _open_closed_streams() -> None:
    """Or a file or pipe that is opened later would get the number of a standard stream."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = os.open(os.devnull, os.O_RDWR)  # takes the lowest number that is free
            os.set_inheritable(nowhere, True)
            setattr(sys, name, os.fdopen(nowhere, mode, encoding="utf-8"))


def _narrowed(arguments: list[str]) -> typer.Typer:
    """The app with only the module of the command named, since Typer prepares all that it has."""
    named = (
        arguments[2:3] if arguments[:1] in (["--path"], ["--server"], ["--env"]) else arguments[:1]
    )
    for group in app.registered_groups:
        module = group.typer_instance
        for command in module.registered_commands if module and not module.info.name else ():
            if [command.name or getattr(command.callback, "__name__", "")] == named:
                narrow = copy.copy(app)
                narrow.registered_groups = [group]
                return narrow
    return app


def _fail(message: str, status: int) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
