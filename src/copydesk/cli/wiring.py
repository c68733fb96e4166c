"""The commands that connect a coding agent with the wiki."""

import os
import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.server_choice import chosen_server
from copydesk.cli.terminal import command, counted, say, say_json, say_table, short_path, warn
from copydesk.errors import UsageError

commands = typer.Typer()


@commands.command()
def context(
    prompt: Annotated[list[str] | None, Argument(metavar="PROMPT", help="Any text.")] = None,
    budget: Annotated[int, Option(metavar="TOKENS", help="The size of the whole answer.")] = 600,
    preferences: Annotated[
        bool, Option("--preferences", help="Print what a conversation starts with instead.")
    ] = False,
    hook: Annotated[
        bool, Option("--hook", help="Act as an agent's hook: JSON in, JSON out, exit 0.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Print the few pages that bear on a prompt, if any do."""

    def text_for(asked: str | None, folder: Path | None = None) -> str:
        project = open_project(path or folder)
        return project.preferences() if asked is None else project.context(asked, budget=budget)

    if hook:
        from copydesk.agents.hook import answer_hook

        answer_hook(text_for)
        return
    if bool(prompt) == preferences:
        raise UsageError("give the prompt to find pages for, or else --preferences")
    found = text_for(" ".join(prompt) if prompt else None)
    if as_json:
        say_json({"context": found})
    elif found:
        say(found)


@commands.command()
def capture(
    transcript: Annotated[
        Path | None, Argument(metavar="TRANSCRIPT", help="The agent's .jsonl file.")
    ] = None,
    hook: Annotated[
        bool, Option("--hook", help="Act as an agent's hook: JSON in, work in the background.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Queue a coding agent's conversation for review."""
    if hook:
        from copydesk.agents.hook import capture_later

        def options(folder: Path | None) -> list[str]:
            if server := chosen_server(path or folder):
                return ["--server", server]
            return ["--path", str(path or folder or Path.cwd())]

        capture_later(options)
        return
    if transcript is None:
        raise UsageError("give the transcript to capture")
    captured = open_project(path).capture(transcript)
    if as_json:
        say_json(captured)
        return
    fate = f"{captured.source_id}, which {'waits for review' if captured.waiting else 'is decided'}"
    say(
        f"{transcript.name} is {fate}."
        if captured.source_id
        else f"{transcript.name} has no prompt."
    )
    if captured.preferences:
        say(f"Proposed {counted(len(captured.preferences), 'correction')} as a preference.")


def _add_host(host: str, name: str) -> None:
    @commands.command(host, help=f"Wire the wiki into {name}, or out again.")
    def wire(
        action: Annotated[
            Literal["install", "status", "uninstall"], Argument(metavar="install|status|uninstall")
        ],
        into: Annotated[
            Path | None,
            Option(metavar="DIR", help="Where the agent works; by default, the project."),
        ] = None,
        capture: Annotated[
            bool | None,
            Option(
                "--capture/--no-capture", help="Queue each conversation for review when it ends."
            ),
        ] = None,
        path: ProjectPath = None,
        as_json: AsJson = False,
    ) -> None:
        from copydesk.agents import installing
        from copydesk.agents.hosts import HOSTS
        from copydesk.records.layout import nearest_folder

        if into and not into.expanduser().is_dir():
            raise UsageError("no such folder", into)
        root = nearest_folder(into or path)
        changed = []
        if action == "install":
            # With nothing named, an agent that is wired to a server stays so.
            stays = not (into or path) and installing.server_of(root, host)
            wiki = _wiki(path) if chosen_server(path) or not stays else None
            changed = installing.install(root, host, wiki, capture=capture)
        elif action == "uninstall":
            changed = installing.uninstall(root, host)
        parts = installing.status(root, host)
        server = installing.server_of(root, host)
        if action != "uninstall":
            _warn_of_gaps(root, name, server, captures=any("capture" in p.what for p in parts))
        if as_json:
            say_json({"changed": changed, "parts": parts, "folder": str(root), "server": server})
            return
        say_table(("Part", "File", "State"), ((p.what, p.file, p.state) for p in parts))
        if server:
            say(f"The wiki is at {server}.")
        if any(part.state == "yours" for part in parts):
            say("What is marked yours differs from what copydesk writes, and is left alone.")
        if action != "status":
            say(f"\nChanged: {', '.join(changed)}." if changed else "\nNothing had to change.")
        if action == "install":
            say(HOSTS[host](server).first_step.format(short_path(root)))
        elif action == "status" and {"missing", "outdated"} & {part.state for part in parts}:
            where = ["--into", short_path(root)] if into else []
            words = [*(["--server", server] if server else []), host, "install", *where]
            say(f"\nTo complete it: {command(nearest_folder(path), *words)}")


def _wiki(path: Path | None) -> Path | str:
    """The server's address, or else the project's folder."""
    from copydesk.records.servers import server_url

    server = chosen_server(path)
    return open_project(path).path if server is None else server_url(server)


def _warn_of_gaps(root: Path, name: str, server: str | None, *, captures: bool) -> None:
    """Say what would keep the wiring from working."""
    from copydesk.records.layout import Layout
    from copydesk.records.servers import TOKEN_VARIABLE

    if shutil.which("copydesk") is None:
        warn(f"{name} will not find `copydesk` on the PATH; install it with `uv tool install`")
    if server:
        if not os.environ.get(TOKEN_VARIABLE):
            warn(f"{name} will need a token for {server} in {TOKEN_VARIABLE}")
        return
    try:
        layout = Layout.find(root)
    except UsageError as error:
        warn(str(error))
        return
    if not layout.exists():
        warn(f"{root} has no wiki. To use one elsewhere, give --path WIKI --into {root}")
    elif captures and not layout.charter.is_file():
        warn("nothing can be captured until there is a charter; `copydesk init` writes one")


for _host in {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}.items():
    _add_host(*_host)
