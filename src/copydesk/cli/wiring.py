"""The commands that bring the wiki to a coding agent's prompts."""

import shutil
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, ProjectPath, open_project
from copydesk.cli.terminal import command, say, say_json, say_table, warn
from copydesk.errors import UsageError

commands = typer.Typer()


@commands.command()
def context(
    prompt: Annotated[list[str] | None, Argument(metavar="PROMPT", help="Any text.")] = None,
    budget: Annotated[int, Option(metavar="TOKENS", help="The size of the whole answer.")] = 600,
    hook: Annotated[
        bool, Option("--hook", help="Act as an agent's prompt hook: JSON in, JSON out, exit 0.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Print the few pages that bear on a prompt, if any do."""
    if hook:
        from copydesk.agents.hook import answer_hook

        answer_hook(lambda text, folder: open_project(path or folder).context(text, budget=budget))
        return
    if not prompt:
        raise UsageError("give the prompt to find pages for")
    found = open_project(path).context(" ".join(prompt), budget=budget)
    if as_json:
        say_json({"context": found})
    elif found:
        say(found)


def _add_host(host: str, name: str) -> None:
    @commands.command(host, help=f"Wire the wiki into {name}, or out again.")
    def wire(
        action: Annotated[
            Literal["install", "status", "uninstall"], Argument(metavar="install|status|uninstall")
        ],
        path: ProjectPath = None,
        as_json: AsJson = False,
    ) -> None:
        from copydesk.agents import installing
        from copydesk.agents.hosts import FIRST_STEPS

        root = open_project(path).path
        edits = {"install": installing.install, "uninstall": installing.uninstall}
        changed = edits[action](root, host) if action in edits else []
        parts = installing.status(root, host)
        if action != "uninstall" and shutil.which("copydesk") is None:
            warn(f"{name} will not find `copydesk` on the PATH; install it with `uv tool install`")
        if as_json:
            say_json({"changed": changed, "parts": parts})
            return
        say_table(("Part", "File", "State"), ((p.what, p.file, p.state) for p in parts))
        if any(part.state == "yours" for part in parts):
            say("What is marked yours differs from what copydesk writes, and is left alone.")
        if action != "status":
            say(f"\nChanged: {', '.join(changed)}." if changed else "\nNothing had to change.")
        if action == "install":
            say(FIRST_STEPS[host])
        elif action == "status" and {"missing", "outdated"} & {part.state for part in parts}:
            say(f"\nTo complete it: {command(root, host, 'install')}")


for _host in {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}.items():
    _add_host(*_host)
