"""Undo a run: its pages go back, and its documents wait for a person again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.history import HAND_EDIT, PURGE, UNDO, Commit, Decision
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.proposals import QueueItem
from copydesk.pipeline.propose.candidate import new_proposal_id
from copydesk.wiki.edits.revert import LaterWork, name_of_work, revert
from copydesk.wiki.store.change import Change


def undo_run(job: Job, run_id: str | None, *, publish: bool = True) -> None:
    """Nothing changes if any part of the run cannot be undone."""
    history = job.ledger.history
    if run_id is None and history.last_run_to_undo() is None:
        raise UsageError("there is nothing to undo: no run has changed the wiki")
    with job.wiki.locked():
        job.wiki.sync(thorough=True)
        run_id = run_id or history.last_run_to_undo() or ""
        made = history.commits_of_run(run_id)
        commits = [c for c in made if not c.undone and c.action not in (UNDO, HAND_EDIT)]
        if not commits:
            cause = "is undone already, or cannot be" if made else "changed nothing here"
            raise UsageError(f"run {run_id} {cause}; `copydesk audit` lists the runs")
        if any(commit.action == PURGE for commit in commits):
            raise UsageError(f"run {run_id} was a purge, which cannot be undone")
        work = partial(take_back, commits=commits)
        try:
            job.wiki.commit(job.run, UNDO, f"run {run_id}", job.listing(work) if publish else work)
        except LaterWork as cause:
            raise UsageError(
                f"run {run_id} cannot be undone: {cause}. Take that back first, or use `retract`"
            ) from cause
    more = f", and {len(commits) - 1} more" if len(commits) > 1 else ""
    job.monitor.note(f"Undid run {run_id} ({commits[0].action}: {commits[0].summary}{more}).")
    if publish:
        job.publish(embed=False)


def take_back(change: Change, commits: Sequence[Commit]) -> None:
    """Revert the commits, and put the lines that they decided back in the queue."""
    history, undoing = change.ledger.history, {commit.id for commit in commits}
    decisions = []
    for commit in commits:
        for decision in history.decisions_on(commit.source_id or ""):
            if decision.commit_id == commit.id:
                decisions.append(decision)
            elif decision.commit_id > commit.id and not (
                decision.undone or decision.commit_id in undoing
            ):
                work = name_of_work(history.commit(decision.commit_id))
                raise LaterWork(f"{work} has since decided on {commit.summary}")
    revert(change, commits)
    for commit in commits:
        history.mark_undone(commit.id)
    for decision in reversed(decisions):
        _wait_again(change.ledger, decision, change.commit)


def _wait_again(ledger: Ledger, decision: Decision, undoing: Commit) -> None:
    before, source = decision.standing_before, ledger.sources[decision.source_id]
    proposal = ledger.proposals.get(decision.proposal_id or "")
    ledger.sources.set_standing(
        source.id, before.model_copy(update={"taken_back": proposal is not None})
    )
    if proposal is None or decision.entry is None or proposal.version != source.version:
        return
    judgement = proposal.judgement.model_copy(update={"needs_review": True, "audits": None})
    is_back = before.held_version == proposal.version and before.drafted
    if is_back and judgement.change != "missing" and not judgement.redraft:
        judgement.change = "new"  # it is back in the wiki, so discard must take it out
    again = replace(
        proposal,
        id=new_proposal_id(),
        run_id=undoing.run_id,
        seen_commit=undoing.id,
        judgement=judgement,
    )
    ledger.proposals.save(again)
    undecided = {"decision": None, "applied": None, "audit_sample": False, "audit_stratum": None}
    source_of = "heuristic" if judgement.tier == "rules" else "model"
    waits = {
        "needs_review": True,
        "note": None,
        "proposal_id": again.id,
        "decision_source": source_of,
        "change": judgement.change,
    }
    ledger.proposals.enqueue(
        QueueItem(decision.entry.model_copy(update=undecided | waits), priority=1.5),
        proposal.run_id,
    )
