"""The commands that look at the wiki."""

from typing import Annotated, Literal

import typer
from typer import Argument, Option

from copydesk.cli.options import (
    AsJson,
    Category,
    Namespaces,
    PageId,
    ProjectPath,
    Relate,
    open_project,
)
from copydesk.cli.server_choice import choice
from copydesk.cli.terminal import (
    command,
    counted,
    place,
    say,
    say_json,
    say_table,
    short_path,
    tell,
)

commands = typer.Typer()

_OUTCOMES = {"current": "current stands", "incoming": "incoming stands", "merged": "both stand"}


@commands.command()
def query(
    question: Annotated[
        list[str], Argument(metavar="QUESTION", help="Any text; no syntax to learn.")
    ],
    top_k: Annotated[
        int, Option("-n", "--top-k", metavar="N", help="At most this many pages.")
    ] = 12,
    budget: Annotated[int, Option(metavar="TOKENS", help="The size of the whole answer.")] = 1200,
    category: Category = None,
    ns: Namespaces = None,
    body: Annotated[
        bool, Option("--body", "-b", help="Add the best page, cut to the budget.")
    ] = False,
    table: Annotated[bool, Option("--table", help="One row per page.")] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Search the wiki."""
    project = open_project(path)
    hits = project.query(" ".join(question), top_k, category=category, budget=budget, ns=ns)
    best = project.page(hits[0].id, max_tokens=budget).content if body and hits else None
    if as_json:
        say_json(
            [
                hit.model_dump() | ({"body": best} if best and not n else {})
                for n, hit in enumerate(hits)
            ]
        )
        return
    if not hits:
        has_pages = project.status().pages or project.namespaces()
        tell("No page matches." if has_pages else f"{place(project.path)} has no pages yet.")
    elif table:
        rows = (
            (f"{hit.score:.2f}", hit.id, hit.title, hit.place.removeprefix(f"{hit.id}, "))
            for hit in hits
        )
        say_table(("Score", "Page", "Title", "Where"), rows)
    else:
        for hit in hits:
            say(f"{hit.title}  [{hit.place}]", bold=True)
            say(f"  {hit.snippet}\n")
    if best:
        say(best)


@commands.command()
def page(
    page_id: PageId,
    max_tokens: Annotated[
        int | None, Option(metavar="N", min=1, help="Cut the page there.")
    ] = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Print a page."""
    view = open_project(path).page(page_id, max_tokens=max_tokens)
    if as_json:
        say_json(view)
        return
    say(view.content.removesuffix("\n"))
    if view.truncated:
        tell(f"Cut at {max_tokens} of about {view.tokens} tokens.")


@commands.command()
def related(
    page_id: PageId,
    rel: Annotated[
        str | None, Option(metavar="R", help="Only this kind: cites, links, contradicts…")
    ] = None,
    direction: Literal["out", "in", "both"] = "both",
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """List the pages that one is connected with."""
    relations = open_project(path).related(page_id, rel=rel, direction=direction)
    if as_json:
        say_json(relations)
    elif relations:
        say_table(
            ("Edge", "Direction", "Page", "Title"),
            ((r.rel, r.direction, r.id, r.title) for r in relations),
        )
    else:
        tell("No page is connected with it in that way.")


@commands.command("list")
def list_pages(
    category: Category = None, path: ProjectPath = None, as_json: AsJson = False
) -> None:
    """List the pages."""
    pages = open_project(path).pages(category)
    if as_json:
        say_json(pages)
    elif pages:
        say_table(("Page", "Category", "Title"), ((p.id, p.category, p.title) for p in pages))
    else:
        tell("No pages yet.")


@commands.command()
def status(path: ProjectPath = None, as_json: AsJson = False) -> None:
    """Count pages and sources, and say what waits."""
    state = open_project(path).status()
    if as_json:
        say_json(state)
        return
    say(f"Project:   {place(state.path)}\nPages:     {state.pages}")
    if state.environment:
        say(f"Settings:  environment {state.environment}")
    say("Sources:   " + ", ".join(f"{number} {name}" for name, number in state.sources))
    say(f"To audit:  {state.audit_samples}\nConflicts: {state.conflicts}")
    for failed in state.failed:
        say(
            f"Not taken in: {short_path(failed.source_uri)}: {failed.kind}: {failed.message}",
            fg="yellow",
        )
    if state.sources.pending or state.audit_samples:
        say(f"\nTo decide what waits: {command(state.path, 'ingest', '--interactive')}")
    elif not (state.pages or choice.in_use) and not (state.path / "charter.yaml").exists():
        say(f"\nTo start a project here: {command(state.path, 'init')}")


@commands.command()
def audit(
    source: Annotated[
        str | None, Argument(metavar="[SOURCE]", help="Only this path, URL or source_id.")
    ] = None,
    limit: Annotated[
        int | None, Option("-n", "--limit", metavar="N", min=1, help="Only the latest N.")
    ] = None,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Show who decided what, when, and under which charter."""
    records = open_project(path).audit(source, limit=limit)
    if as_json:
        say_json(records)
        return
    for record in records:
        say(
            f"{record.at}  {record.action}{' (undone)' * record.undone}  {record.summary}",
            bold=True,
        )
        charter = (
            record.charter_sha256
            and f"charter {record.charter_version} ({record.charter_sha256[:8]})"
        )
        taken = "took the proposal" if record.decision_source in ("model", "heuristic") else None
        details = [
            f"by {record.by}",
            record.proposed_by and f"proposed by {record.proposed_by}",
            taken,
            charter,
            record.model and f"model {record.model}",
            record.run_id,
        ]
        say("  " + ", ".join(filter(None, [*details, counted(len(record.pages), "page")])))
        for more in filter(
            None, [record.source_uri and short_path(record.source_uri), record.note]
        ):
            say(f"  {more}", dim=True)
    if not records:
        tell("Nothing has been decided yet.")


@commands.command()
def ground(
    claim: Annotated[list[str], Argument(metavar="CLAIM", help="A statement to check.")],
    relate: Relate = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Find quotes that support or contradict a statement."""
    evidence = open_project(path).ground(" ".join(claim), relate=relate)
    if as_json:
        say_json(evidence)
        return
    for found in evidence:
        where = ", ".join(filter(None, [found.page, found.locator, found.date]))
        where += "" if found.standing == "accepted" else f"; {found.standing}"
        say(f"{found.stance}  [{where}]", fg="green" if found.stance == "supports" else "red")
        say(f"  “{found.quote}”")
    if not evidence:
        tell("No quote supports or contradicts it; `copydesk query` finds what comes near.")


@commands.command()
def conflicts(
    settled: Annotated[
        bool, Option("--settled", help="List the rulings that stand, and who made them.")
    ] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """List the open conflicts."""
    from copydesk.records.reports import Ruling

    project = open_project(path)
    found = project.conflicts(settled=settled)
    if as_json:
        say_json(found)
        return
    titles = {page.source_id: page.title for page in project.pages("source")} if found else {}
    for conflict in found:
        where = " › ".join(filter(None, [conflict.page, conflict.section]))
        say(
            f"{conflict.id}  {where}: {conflict.reason}",
            bold=True,
        )
        sides = conflict.model_dump()
        for label, side in (("current ", "existing"), ("incoming", "incoming")):
            text, quote = sides[side] or "(nothing)", sides[f"{side}_quote"]
            source = sides[f"{side}_source"]
            origin = ", ".join(filter(None, [titles.get(source, source), sides[f"{side}_date"]]))
            say(
                f"  {label}  "
                + text.replace("\n", "\n" + " " * 12)
                + (f"  ({origin})" if origin else "")
            )
            if quote and quote != text:
                say(f"{'':12}“{quote}”", dim=True)
        if isinstance(conflict, Ruling):
            outcome = _OUTCOMES[conflict.side] if conflict.text is None else f"“{conflict.text}”"
            say(f"  ruling    {outcome}  ({conflict.by}, {conflict.at[:10]}, {conflict.run_id})")
        say()
    if settled:
        tell("`copydesk undo RUN_ID` reopens one." if found else "No settled conflicts.")
    elif found:
        say(f"To settle one: {command(project.path, 'resolve', found[0].id, '--side', 'incoming')}")
        say("The other sides are current, and merged (keep both, or give --text).")
    else:
        tell("No open conflicts.")
