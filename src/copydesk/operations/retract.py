"""Retract a source: take out all that only it contributed."""

import os
from functools import partial
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.history import Decision
from copydesk.ledger.sources import SourceRow, Standing, is_diff
from copydesk.sources.files import path_text
from copydesk.sources.urls import is_url, normalise_url
from copydesk.wiki.edits.remove_source import footnoted_on, retire_lines
from copydesk.wiki.edits.supersede import withdraw
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.unreadable import UnreadablePage


def find_source(job: Job, given: str) -> SourceRow:
    """By source id, URL, path, or the id of its page."""
    sources, page = job.ledger.sources, job.ledger.pages.get(given.removesuffix(".md"))
    if is_url(given):
        uris = [normalise_url(given)]
    else:
        path = Path(given).expanduser()
        uris = [path_text(Path(os.path.realpath(path.parent), path.name)), job.layout.uri_of(given)]
    by_place = (sources.at(job.layout.key_of(uri), uri) for uri in uris)
    source = (
        sources.get(given)
        or next(filter(None, by_place), None)
        or sources.get((page and page.source_id) or "")
    )
    if source is None:
        raise UsageError(f"{given} is no source of this project; give its path, URL or source_id")
    return source


def retract(job: Job, source_id: str) -> None:
    refuse_diff(source_id)
    with job.wiki.locked():
        job.wiki.sync(thorough=True)
        source = job.ledger.sources[source_id]
        if (
            source.standing.state == "discarded"
            and source.standing.by_person
            and not job.ledger.fulltext.statements_from(source.id)
            and not footnoted_on(job.ledger, source.id)
        ):
            job.warn(f"{source.uri or source.id} was not in the wiki")
        else:
            work = partial(turn_away, source.id)
            try:
                job.wiki.commit(job.run, "retract", source.title or source.key, work, source.id)
            except UnreadablePage as refusal:
                job.run.outcome.failures.append(f"it is not retracted: {refusal}")
    job.publish(embed=False)


def refuse_diff(source_id: str) -> None:
    if is_diff(source_id):
        raise UsageError(f"{source_id} is an agent's diff; discard it, or `copydesk undo` its run")


def turn_away(source_id: str, change: Change) -> None:
    ledger, source = change.ledger, change.ledger.sources[source_id]
    withdraw(change, source_id)
    if footnoted_on(ledger, source_id):  # its page and its claims had gone before
        retire_lines(change, source_id)
    ledger.history.add_decision(
        Decision(change.commit.id, source_id, None, "discard", "human", None, None, source.standing)
    )
    waiting = ledger.proposals.waiting(source_id)
    sensitive = source.standing.sensitive or bool(waiting and waiting.entry.sensitive)
    turned_away = Standing(
        state="discarded", decided_version=source.version, by_person=True, sensitive=sensitive
    )
    ledger.sources.set_standing(source_id, turned_away)
    ledger.proposals.dequeue(source_id)
    change.is_event = True
