"""The commands with which the editor keeps the topic list."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from copydesk.cli import run_options as run
from copydesk.cli.options import AsJson, By, CharterPath, ManifestPath, ProjectPath, open_project
from copydesk.cli.terminal import command, counted, say, say_json, say_table

if TYPE_CHECKING:
    from copydesk.records.reports import TopicSummary

commands = typer.Typer()

_SOURCES_NAMED = 2


@commands.command()
def topics(
    rename: Annotated[
        tuple[str, str] | None,
        Option(metavar="TOPIC NAME", help="Rename a new topic. Another topic's name merges them."),
    ] = None,
    refuse: Annotated[
        list[str] | None,
        Option(metavar="TOPIC", help="Keep a new topic out of the wiki. May be repeated."),
    ] = None,
    by: By = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """List the topics; rename, merge or refuse new ones."""
    from copydesk.cli.summary import finish_edit

    project = open_project(path, by=by)
    changes: dict[str, str | None] = dict.fromkeys(refuse or [])
    if rename:
        changes[rename[0]] = rename[1]
    if changes:
        outcome = project.change_topics(changes)
        if as_json or outcome.pages:
            finish_edit(outcome, project.path, as_json=as_json)
        elif any(record.run_id == outcome.run_id for record in project.audit(limit=1)):
            say(f"To take it back: {command(project.path, 'undo', outcome.run_id)}")
        else:
            say("That is so already.")
    elif as_json:
        say_json(project.topics())
    else:
        _show(project.topics(), project.path)


def _show(found: list["TopicSummary"], project: Path) -> None:
    written, proposed, refused = (
        [topic for topic in found if topic.state == state]
        for state in ("written", "proposed", "refused")
    )
    if written:
        _table(written)
    say(f"{counted(len(written), 'topic')} in the wiki.")
    if proposed:
        say(f"\n{counted(len(proposed), 'new topic')} in the lines that wait:", bold=True)
        _table(proposed)
        say(f"To rename or merge one: {command(project, 'topics', '--rename', 'TOPIC', 'NAME')}")
        say(f"To refuse one: {command(project, 'topics', '--refuse', 'TOPIC')}")
    if doubles := [(topic, topic.duplicate_of) for topic in found if topic.duplicate_of]:
        say("\nLikely duplicates:", bold=True)
        for topic, kept in doubles:
            verb = ("merge",) if topic.state == "written" else ("topics", "--rename")
            say(f"  {topic.title} and {kept.title}: {kept.reason}")
            say(f"    {command(project, *verb, topic.id, kept.id)}")
    if refused:
        say(f"\nRefused or deleted: {', '.join(topic.title for topic in refused)}")
        say(f"To ask for one again: {command(project, 'redraft', '--topic', 'NAME')}")


def _table(found: list["TopicSummary"]) -> None:
    from copydesk.prose.words import shorten

    def origins(titles: list[str]) -> str:
        named = [shorten(title, 30) for title in titles[:_SOURCES_NAMED]]
        return "; ".join(named + ["…"] * (len(titles) > _SOURCES_NAMED))

    rows = [(t.title, t.id, t.claims, t.words, len(t.sources), origins(t.sources)) for t in found]
    say_table(("Topic", "Page", "Claims", "Words", "Sources", "From"), rows)


@commands.command()
def redraft(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="[SOURCE...]", help="Paths, folders, URLs or ids; by default, all."),
    ] = None,
    topic: Annotated[
        str | None,
        Option(metavar="NAME", help="Propose only this topic's page, and make it if need be."),
    ] = None,
    manifest: ManifestPath = None,
    charter: CharterPath = None,
    model: run.StrongModel = None,
    max_cost: run.MaxCost = None,
    quiet: run.Quiet = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Draft admitted sources again, and propose what differs."""
    from copydesk.cli.summary import finish_run

    project = open_project(path, {"models": {"strong": model}}, quiet=quiet)
    report = project.redraft(
        *sources or [], topic=topic, manifest=manifest, charter=charter, max_cost=max_cost
    )
    finish_run(report, project.path, as_json=as_json, quiet=quiet)
