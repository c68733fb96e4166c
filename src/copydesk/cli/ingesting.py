"""The commands that take documents in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from copydesk.cli.options import (
    AsJson,
    By,
    CharterPath,
    FetchTimeout,
    ManifestPath,
    ProjectPath,
    Recursive,
    Workers,
    open_project,
)
from copydesk.cli.terminal import command, say, say_json, short_path, tell, warn
from copydesk.errors import UsageError

if TYPE_CHECKING:
    from copydesk.records.reports import Reading

commands = typer.Typer()


@commands.command()
def init(
    charter: Annotated[
        str, Option(metavar="NAME", help="A starter: engineering, research or support.")
    ] = "engineering",
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Start a project, with a charter to edit."""
    project = open_project(path or Path.cwd())
    written = project.init(charter)
    if as_json:
        say_json({"path": str(project.path), "written": [str(file) for file in written]})
        return
    for file in written:
        say(f"Wrote {short_path(file)}")
    if project.path / "charter.yaml" not in written:
        say("Kept the charter.yaml that was there.")
    say("\nSay in charter.yaml what belongs in your wiki, then try it on a folder:")
    say(f"  {command(project.path, 'ingest', 'FOLDER', '--dry-run')}")


@commands.command()
def read(
    sources: Annotated[list[str], Argument(metavar="SOURCE...", help="Files, folders or URLs.")],
    recursive: Recursive = True,
    fetch_timeout: FetchTimeout = None,
    workers: Workers = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Show documents as Markdown with locators."""
    project = open_project(
        path, {"fetch": {"timeout": fetch_timeout}, "readers": {"workers": workers}}
    )
    failed = False
    for reading in project.read(*sources, recursive=recursive):
        if error := reading.error:
            failed = failed or reading.named or error.kind != "unsupported"
            tell(f"Failed: {reading.source_uri}: {error.kind}: {error.message}", fg="red")
        if as_json:
            say_json(reading)
        elif not error:
            _show(reading)
    raise typer.Exit(1 if failed else 0)


def _show(reading: "Reading") -> None:
    say(
        f"Title: {reading.title}\nDate: {reading.date or 'unknown'}\n"
        f"Source: {reading.source_uri}\n",
        bold=True,
    )
    ends = [place.offset for place in reading.locators[1:]] + [len(reading.markdown)]
    for place, end in zip(reading.locators, ends, strict=True):
        say(f"<!-- {place.locator} -->", dim=True)
        say(reading.markdown[place.offset : end].rstrip() + "\n")
    for warning in reading.warnings:
        warn(f"{reading.source_uri}: {warning}")


@commands.command()
def ingest(
    sources: Annotated[
        list[str] | None, Argument(metavar="SOURCE...", help="Files, folders or URLs.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Write a manifest, and leave the wiki alone.")
    ] = False,
    interactive: Annotated[
        bool, Option("--interactive", help="Decide one by one; with no source, all that waits.")
    ] = False,
    auto: Annotated[
        bool, Option("--auto", help="Apply the proposals that need no review.")
    ] = False,
    review: Annotated[
        Path | None, Option(metavar="MANIFEST", help="Apply the decisions in a manifest.")
    ] = None,
    accept_proposed: Annotated[
        bool,
        Option(
            "--accept-proposed", help="With --review, also take the proposals that need no review."
        ),
    ] = False,
    by: By = None,
    charter: CharterPath = None,
    manifest: ManifestPath = None,
    lightweight_model: Annotated[
        str | None, Option(metavar="M", help="The light tier: a LiteLLM name, or 'embedded'.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="M", help="The strong tier, which also drafts.")
    ] = None,
    audit_rate: Annotated[
        float, Option(metavar="SHARE", help="How much of --auto to flag for audit.")
    ] = 0.1,
    recursive: Recursive = True,
    fetch_timeout: FetchTimeout = None,
    force: Annotated[
        bool, Option("--force", help="Read all again, and judge again what a model turned away.")
    ] = False,
    max_cost: Annotated[
        float | None, Option(metavar="USD", help="Stop calling models at this cost.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="At most this many documents.")] = None,
    workers: Workers = None,
    prefect: Annotated[bool, Option("--prefect", help="Run as a Prefect flow.")] = False,
    extract: Annotated[
        bool, Option("--extract", help="Changes nothing: claims are always drafted.")
    ] = False,
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="Print only warnings and failures.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Judge documents, and write the approved ones into the wiki."""
    from copydesk.cli.summary import finish_run

    if sum(map(bool, (dry_run, interactive, auto, review))) != 1:
        raise UsageError("choose one of --dry-run, --interactive, --auto and --review MANIFEST")
    if review and (sources or manifest or limit or force):
        raise UsageError(
            "--review applies its manifest whole: no source, --manifest, --limit or --force"
        )
    if accept_proposed and not review:
        raise UsageError("--accept-proposed goes with --review; --auto does the same for a new run")
    settings = {
        "engine": "prefect" if prefect else None,
        "models": {"light": lightweight_model, "strong": model},
        "fetch": {"timeout": fetch_timeout},
        "readers": {"workers": workers},
    }
    project, reviewer = open_project(path, settings, by, quiet=quiet), None
    if interactive:
        from copydesk.cli.reviewer import TerminalReviewer

        reviewer = TerminalReviewer(on_stderr=as_json)
    if review:
        report = project.review(review, accept_proposed=accept_proposed, charter=charter)
    else:
        report = project.ingest(
            *sources or [],
            mode="auto" if auto else "dry-run",
            charter=charter,
            manifest=manifest,
            recursive=recursive,
            force=force,
            max_cost=max_cost,
            limit=limit,
            audit_rate=audit_rate,
            _reviewer=reviewer,
        )
    finish_run(report, project.path, as_json=as_json, quiet=quiet)


@commands.command()
def diff(
    manifest: Annotated[Path, Argument(metavar="MANIFEST")],
    unified: Annotated[
        bool, Option("--unified", help="As the lines that today's topic pages would gain and lose.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Show a manifest's edits as WIKI_DIFF."""
    text = open_project(path).diff(manifest, unified=unified)
    if as_json:
        say_json({"diff": text})
        return
    colours = {"+": "green", "-": "red", "@": "cyan"} if unified else {}
    for line in text.removesuffix("\n").split("\n") if text else []:
        say(line, fg=colours.get(line[:1]))
    if not text:
        tell("This manifest changes no topic page.")


@commands.command()
def pending(
    manifest: ManifestPath = None, path: ProjectPath = None, as_json: AsJson = False
) -> None:
    """Write all that waits for a person as one manifest."""
    from copydesk.cli.summary import finish_run

    project = open_project(path)
    finish_run(project.pending(manifest), project.path, as_json=as_json)


@commands.command()
def calibrate(
    apply: Annotated[
        bool, Option("--apply", help="Write the proposed thresholds into the charter.")
    ] = False,
    charter: CharterPath = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Measure triage against the audits; propose thresholds."""
    project = open_project(path)
    report = project.calibrate(apply=apply, charter=charter)
    if as_json:
        say_json(report)
        return
    say("\n".join(report.summary()))
    if report.proposed and not apply:
        named = ["--charter", charter] if charter else []
        say(f"To amend the charter: {command(project.path, 'calibrate', '--apply', *named)}")
