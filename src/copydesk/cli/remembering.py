"""The commands that keep memories, notes and links."""

from typing import Annotated

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, PageId, ProjectPath, open_project
from copydesk.cli.terminal import say, say_json, say_table, tell

commands = typer.Typer()

Writer = Annotated[
    str | None, Option("--by", metavar="NAME", help="Who writes it. By default, your login.")
]


@commands.command()
def remember(
    text: Annotated[list[str], Argument(metavar="TEXT", help="What to keep.")],
    title: Annotated[
        str | None, Option(help="The same title and category updates that memory.")
    ] = None,
    category: Annotated[
        str, Option(metavar="KIND", help="Its kind, such as decision or lesson.")
    ] = "note",
    links: Annotated[
        list[str] | None, Option("--link", metavar="ID", help="A page that it refers to.")
    ] = None,
    rel: Annotated[str, Option(metavar="R", help="The kind of those links.")] = "references",
    source: Annotated[str | None, Option(help="Where it comes from, such as a URL.")] = None,
    by: Writer = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Keep a fact, decision or lesson as a page."""
    from copydesk.cli.summary import finish_edit

    project = open_project(path, by=by)
    kept = project.remember(
        " ".join(text), title=title, category=category, links=links or (), source=source, rel=rel
    )
    if not kept.pages and not as_json:
        say(f"{kept.id} says that already.")
    finish_edit(kept, project.path, as_json=as_json)


@commands.command()
def note(
    page_id: PageId,
    text: Annotated[list[str], Argument(metavar="TEXT", help="One line for its Notes.")],
    by: Writer = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Add a signed note to a page."""
    from copydesk.cli.summary import finish_edit

    project = open_project(path, by=by)
    finish_edit(project.note(page_id, " ".join(text)), project.path, as_json=as_json)


@commands.command()
def link(
    page_id: Annotated[str, Argument(metavar="SRC", help="The page that gets the link.")],
    to: Annotated[str, Argument(metavar="DST", help="The page that it leads to.")],
    rel: Annotated[str, Option(metavar="R", help="Its kind, such as replaces.")] = "references",
    by: Writer = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Connect two pages with a typed edge."""
    from copydesk.cli.summary import finish_edit

    project = open_project(path, by=by)
    finish_edit(project.link(page_id, to, rel=rel), project.path, as_json=as_json)


@commands.command()
def memories(
    category: Annotated[str | None, Option(metavar="KIND", help="Only this kind.")] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Only the newest N.")] = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """List the memories, newest first."""
    found = open_project(path).memories(category=category, limit=limit)
    if as_json:
        say_json(found)
    elif found:
        rows = ((m.id, m.kind, m.by or "", (m.at or "")[:10], m.title) for m in found)
        say_table(("Page", "Kind", "By", "Date", "Title"), rows)
    elif category:
        tell("No memory is of that kind.")
    else:
        tell("No memories yet; `copydesk remember TEXT` keeps one.")
