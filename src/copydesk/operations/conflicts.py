"""Rule on a conflict, as a person or as an agent."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.conflicts import ConflictCase, Side
from copydesk.ledger.ledger import Ledger
from copydesk.operations.sanitize import scrubbed
from copydesk.records.actors import is_agent
from copydesk.records.edit import short_id
from copydesk.records.reports import Ruling
from copydesk.wiki.edits.find_conflicts import on_topic_page, repeats_of
from copydesk.wiki.edits.resolve_conflicts import open_conflict, resolve_conflict


class ConflictChanged(UsageError):
    """The conflict is no longer the one that was shown."""


def fingerprint(case: ConflictCase) -> str:
    """Changes with anything that a ruling on the conflict would do."""
    return short_id("f", case.model_dump_json())


def rulings(ledger: Ledger) -> Iterator[Ruling]:
    """The settled conflicts, oldest first."""
    for case in ledger.conflicts.settled():
        ruled_in = case.ruled_in or ledger.conflicts.last_commit_on(case.conflict.id)
        commit = ledger.history.commit(ruled_in)
        ruling = {"side": case.status, "text": case.text}
        signature = {"by": commit.actor, "at": commit.at, "run_id": commit.run_id}
        yield Ruling.model_validate(case.conflict.model_dump() | ruling | signature)


def resolve(
    job: Job,
    conflict_id: str,
    side: Side,
    text: str | None,
    *,
    seen: str | None = None,
    limits_agents: bool = True,
) -> None:
    """Settle a conflict in one commit. `seen` is its `fingerprint` when it was shown."""
    if side not in get_args(Side) or (text is not None and (side != "merged" or not text.strip())):
        raise UsageError(
            "the side is current, incoming or merged, and only merged takes a text,"
            " which must not be blank"
        )
    if seen is None:  # before the lock, which a folder with no project cannot hold
        open_conflict(job.ledger, conflict_id)
    with job.wiki.locked():
        case = job.ledger.conflicts.get(conflict_id)
        if seen is not None and (case is None or fingerprint(case) != seen):
            raise ConflictChanged(f"{conflict_id} has changed since it was shown")
        if limits_agents and is_agent(job.run.actor) and not job.settings.agents.trust_diffs:
            job.wiki.sync(thorough=True)
            _check_agent_may_settle(job.ledger, open_conflict(job.ledger, conflict_id), text)
        clean = text and scrubbed(text, job.warn)
        work = partial(resolve_conflict, conflict_id=conflict_id, side=side, text=clean)
        job.wiki.commit(job.run, "resolve", f"{conflict_id}, {side}", work)


def _check_agent_may_settle(ledger: Ledger, case: ConflictCase, text: str | None) -> None:
    """An agent that is not trusted may only choose between the claims of people's documents."""
    if text is not None:
        raise UsageError("only a person may reword; choose a side, or propose a diff")
    if cause := _why_not(ledger, case):
        raise UsageError(f"{case.conflict.id} is for a person to settle: {cause}")


def _why_not(ledger: Ledger, case: ConflictCase) -> str | None:
    conflict = case.conflict
    if case.kind in ("declared", "block"):
        return "it comes from a diff"
    rivals = repeats_of(ledger, conflict.existing)
    is_edited = any(found.edited and on_topic_page(found) for found in rivals)
    if case.kind == "hand_edit" or conflict.existing_source is None or is_edited:
        return "one side is not a document's own wording"
    sources = {conflict.existing_source, conflict.incoming_source}
    sources |= {held.source_id for held in case.held}
    if any(ledger.proposals.was_offered(source_id) for source_id in sources if source_id):
        return "an agent brought one of its documents"
    return None
