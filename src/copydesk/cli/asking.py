"""The command that answers a question."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from copydesk.cli.options import AsJson, Namespaces, ProjectPath, open_project
from copydesk.cli.terminal import command, counted, place, say, say_json, short_path, tell

if TYPE_CHECKING:
    from copydesk.records.answers import Answer

commands = typer.Typer()


@commands.command()
def ask(
    question: Annotated[list[str], Argument(metavar="QUESTION", help="In your own words.")],
    ns: Namespaces = None,
    model: Annotated[
        str | None,
        Option(
            "--model",
            metavar="M",
            help="Who writes the answer; by default the strongest chat model named."
            " With 'embedded', it is made of passages.",
        ),
    ] = None,
    max_words: Annotated[int, Option(metavar="N", help="The longest answer.")] = 150,
    save: Annotated[bool, Option("--save", help="Propose the answer as a page.")] = False,
    path: ProjectPath = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question from the wiki, with citations."""
    project = open_project(path)
    answer = project.ask(" ".join(question), ns=ns, model=model, max_words=max_words, save=save)
    if as_json:
        say_json(answer)
        return
    if answer.answered or answer.nearest or project.status().pages:
        _show(answer)
    else:
        say(f"{answer.text} {place(project.path)} has no pages yet.")
    if answer.manifest:
        manifest = short_path(answer.manifest)
        tell(f"It waits in the queue, and in {manifest}.")
        tell(f"To decide on it: {command(project.path, 'ingest', '--interactive')}")
    elif save:
        tell("Nothing was added to the queue.")


def _show(answer: "Answer") -> None:
    say(answer.text if answer.answered else "The wiki does not say.")
    if answer.citations or answer.nearest:
        say("" if answer.answered else "\nThe nearest pages:")
    marks = defaultdict(list)
    for number, citation in enumerate(answer.citations, 1):
        where = citation.page + ("" if citation.locator == "start" else f", {citation.locator}")
        marks[f"{citation.title}  [{where}]"].append(f"[{number}]")
    for where, numbers in marks.items():
        say(f"{''.join(numbers)} {where}", dim=True)
    for near in answer.nearest:
        say(f"  {near.title}  [{near.page}]")
    for note in answer.notes:
        tell(note)
    cost = answer.cost
    if cost.calls:
        price = "its price is unknown" if cost.usd is None else f"${cost.usd:.4f}"
        used = f"{counted(cost.calls, 'call')}, {cost.input_tokens + cost.output_tokens:,} tokens"
        tell(f"{answer.model or 'The chat model'}: {used}, {price}.")
