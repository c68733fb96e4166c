"""The commands that take documents in."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from copydesk.cli import run_options as run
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
    from_folder: Annotated[
        str | None,
        Option("--from", metavar="FOLDER", help="Draft the charter from these documents."),
    ] = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Start a project, with a charter to edit."""
    project = open_project(path or Path.cwd())
    written = project.init(charter, from_folder=from_folder)
    if as_json:
        say_json({"path": str(project.path), "written": [str(file) for file in written]})
        return
    for file in written:
        say(f"Wrote {short_path(file)}")
    if project.path / "charter.yaml" not in written:
        say("Kept the charter.yaml that was there.")
    if from_folder is None:
        say("\nSay in charter.yaml what belongs in your wiki, then try it on a folder:")
        say(f"  {command(project.path, 'ingest', 'FOLDER', '--dry-run')}")
        return
    draft = next(file for file in written if file.suffix == ".yaml")
    choice = () if draft.name == "charter.yaml" else ("--charter", short_path(draft))
    say(f"\nIn {draft.name}, move the groups that you do not want to `exclude`, then try it:")
    say(f"  {command(project.path, 'ingest', from_folder, '--dry-run', *choice)}")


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
    # Not through `Project`, whose wiki and ledger take a tenth of a second to import.
    from copydesk.pipeline.propose.read import read_only
    from copydesk.records.layout import Layout
    from copydesk.settings import load_settings

    layout = Layout.find(path)
    flags = {"fetch": {"timeout": fetch_timeout}, "readers": {"workers": workers}}
    settings = load_settings(layout.settings).with_flags(flags)
    failed = False
    for reading in read_only(sources, layout, settings, recursive, warn, may_fork=True):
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
        list[str] | None,
        Argument(
            metavar="SOURCE...",
            help="Files, folders or URLs. With none, --interactive walks the queue.",
        ),
    ] = None,
    dry_run: run.DryRun = False,
    interactive: run.Interactive = False,
    auto: run.Auto = False,
    review: run.Review = None,
    accept_proposed: run.AcceptProposed = False,
    by: By = None,
    charter: CharterPath = None,
    manifest: ManifestPath = None,
    lightweight_model: run.LightModel = None,
    model: run.StrongModel = None,
    audit_rate: run.AuditRate = 0.1,
    recursive: Recursive = True,
    fetch_timeout: FetchTimeout = None,
    force: run.Force = False,
    max_cost: run.MaxCost = None,
    limit: run.Limit = None,
    workers: Workers = None,
    prefect: run.AsFlow = False,
    extract: run.Extract = False,
    quiet: run.Quiet = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Judge documents, and write the approved ones into the wiki."""
    from copydesk.cli.summary import finish_run

    mode = run.Mode(dry_run, interactive, auto, review, accept_proposed)
    mode.check({"a source": sources, "--manifest": manifest, "--limit": limit, "--force": force})
    settings = run.settings(prefect, lightweight_model, model, workers)
    project = open_project(path, settings | {"fetch": {"timeout": fetch_timeout}}, by, quiet=quiet)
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
            _reviewer=mode.reviewer(as_json),
        )
    finish_run(report, project.path, as_json=as_json, quiet=quiet)


@commands.command("ingest-jira")
def ingest_jira(
    jql: Annotated[
        str | None, Option("--jql", metavar="JQL", help="Which tickets; by default JIRA_WIKI_JQL.")
    ] = None,
    project_key: Annotated[
        str | None, Option("--project", metavar="KEY", help="All of one Jira project.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Start here, not where the last sweep ended.")
    ] = None,
    reconcile: Annotated[
        bool, Option("--reconcile", help="Also find tickets that vanished or became restricted.")
    ] = False,
    no_triage: Annotated[
        bool, Option("--no-triage", help="Admit every ticket, still redacted and audited.")
    ] = False,
    dry_run: run.DryRun = False,
    interactive: run.Interactive = False,
    auto: run.Auto = False,
    review: run.Review = None,
    accept_proposed: run.AcceptProposed = False,
    by: By = None,
    charter: CharterPath = None,
    manifest: ManifestPath = None,
    lightweight_model: run.LightModel = None,
    model: run.StrongModel = None,
    audit_rate: run.AuditRate = 0.1,
    recursive: Annotated[bool, Option("--recursive/--no-recursive", hidden=True)] = True,
    fetch_timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Per request; 60 by default.")
    ] = None,
    force: run.Force = False,
    max_cost: run.MaxCost = None,
    limit: run.Limit = None,
    workers: Workers = None,
    prefect: run.AsFlow = False,
    extract: run.Extract = False,
    quiet: run.Quiet = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Sweep the Jira tickets that changed; --auto by default."""
    from copydesk.cli.summary import finish_run
    from copydesk.sources.jira.jql import project_jql

    auto = auto or not (dry_run or interactive or review)
    mode = run.Mode(dry_run, interactive, auto, review, accept_proposed)
    asked = {"--since": since, "--reconcile": reconcile, "--no-triage": no_triage}
    mode.check(asked | {"--manifest": manifest, "--limit": limit, "--force": force})
    if jql is not None and project_key is not None:
        raise UsageError("give --jql or --project, not both")
    settings = run.settings(prefect, lightweight_model, model, workers)
    project = open_project(path, settings | {"jira": {"timeout": fetch_timeout}}, by, quiet=quiet)
    if review:
        report = project.review(review, accept_proposed=accept_proposed, charter=charter)
    else:
        report = project.ingest_jira(
            jql if project_key is None else project_jql(project_key),
            mode="auto" if auto else "dry-run",
            since=since,
            reconcile=reconcile,
            triage=not no_triage,
            charter=charter,
            manifest=manifest,
            force=force,
            max_cost=max_cost,
            limit=limit,
            audit_rate=audit_rate,
            _reviewer=mode.reviewer(as_json),
        )
    finish_run(report, project.path, as_json=as_json, quiet=quiet)


@commands.command()
def diff(
    manifest: Annotated[Path, Argument(metavar="MANIFEST")],
    unified: Annotated[
        bool, Option("--unified", help="As the lines that today's topic pages would gain and lose.")
    ] = False,
    full: Annotated[
        bool, Option("--full", help="Do not fold long blocks. A pipe or a file always gets all.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Show a manifest's edits as WIKI_DIFF."""
    from copydesk.cli.folding import folded_diff
    from copydesk.cli.summary import tell_dropped_claims
    from copydesk.records.manifest_file import read_manifest

    text = open_project(path).diff(manifest, unified=unified)
    if as_json:
        say_json({"diff": text})
        return
    if sys.stdout.isatty() and not full:
        text = folded_diff(text, unified=unified)
    colours = {"+": "green", "-": "red", "@": "cyan"} if unified else {}
    for line in text.removesuffix("\n").split("\n") if text else []:
        say(line, fg=colours.get(line[:1]))
    if not text:
        tell("This manifest changes no topic page.")
    tell_dropped_claims(list(read_manifest(manifest).entries.values()))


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
