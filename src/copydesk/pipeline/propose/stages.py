"""From sources to manifest lines, by the list `STAGES`. The wiki does not change."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Protocol

from copydesk.job import Job
from copydesk.models.chat import Chat
from copydesk.pipeline.propose.candidate import Candidate, record_line, yardstick
from copydesk.pipeline.propose.conflicts import ask_about_conflicts, find_conflicts
from copydesk.pipeline.propose.coverage import remarks_on_rules, remarks_on_scope
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.rules import apply_rules, defer_to_people, mirror
from copydesk.pipeline.propose.superseding import note_successions
from copydesk.pipeline.propose.topic_rulings import as_ruled
from copydesk.records.charter import Charter
from copydesk.records.charter_file import CharterFile
from copydesk.records.edit import short_id
from copydesk.records.manifest import Counts, Entry, Header
from copydesk.settings import EMBEDDED
from copydesk.version import __version__
from copydesk.wiki.store.wiki import now

if TYPE_CHECKING:
    from copydesk.pipeline.propose.draft import Drafting


class Feed(Protocol):
    def fill(self, job: Job, intake: Intake) -> None:
        """Hand the intake what there is to propose, while it has room."""


@dataclass(frozen=True)
class IngestPlan:
    """What to propose, and under which charter."""

    feed: Feed
    charter: CharterFile
    chat: Chat
    force: bool = False
    limit: int | None = None
    triage: bool = True
    drafting: "Callable[[Job, Charter, Chat], Drafting] | None" = None  # other than the usual


@dataclass
class Proposed:
    header: Header
    entries: list[Entry]  # those most worth a person's look first
    interrupted: bool


class _Proposing:
    """One run on its way through the stages. Judging and drafting are imported only if needed."""

    def __init__(self, job: Job, plan: IngestPlan) -> None:
        self.job = job
        self.plan = plan
        self.charter = plan.charter.charter
        self.seen_commit = job.ledger.history.last_commit_id()
        self.basis = _basis(job, plan)
        self.intake = Intake(
            job,
            plan.limit,
            self.basis,
            self.charter.rules,
            force=plan.force,
            mirrors=not plan.triage,
        )
        self.drafted: list[Candidate] = []
        models = job.settings.models
        self.awaits_checks = bool(models.chat_models) and (models.second_reading or models.relating)

    @property
    def lines(self) -> list[Candidate]:
        return self.intake.lines


def _fill(run: _Proposing) -> None:
    run.plan.feed.fill(run.job, run.intake)


def _apply_rules(run: _Proposing) -> None:
    ledger = run.job.ledger
    basis = "forced" if run.plan.force else run.basis
    apply_rules(ledger, run.lines, run.charter, run.intake.rulebook, basis)
    if not run.plan.triage:
        mirror(ledger, run.lines, run.charter)


def _judge(run: _Proposing) -> None:
    if unjudged := [line for line in run.lines if not line.is_complete and not line.entry.tier]:
        from copydesk.pipeline.propose.judge import judge_lines

        if not judge_lines(run.job, unjudged, run.charter, run.plan.chat):
            run.basis = "without embeddings"  # so that the next run judges them again


def _label(run: _Proposing) -> None:
    fresh = [line for line in run.lines if not (line.is_complete or line.entry.sensitive)]
    if pages := [
        line
        for line in fresh
        if line.entry.tier != "rules" or line.entry.proposed_action != "discard"
    ]:
        from copydesk.pipeline.propose.kinds import label_lines

        label_lines(run.job, pages, run.charter.taxonomy)


def _defer_to_people(run: _Proposing) -> None:
    has_chat_model = bool(run.job.settings.models.chat_models)
    for line in run.lines:
        defer_to_people(run.job.ledger, line)
        # What a rule does not admit is shown to no chat model before a person has agreed.
        if has_chat_model and line.rule and line.rule.action != "admit":
            line.skips_draft = True
        line.is_complete = line.is_complete or not line.wants_draft


def _draft(run: _Proposing) -> None:
    if all(line.is_complete for line in run.lines):
        return
    from copydesk.pipeline.propose.draft import Drafting

    wanted = [line for line in run.lines if line.wants_draft]
    drafting = (run.plan.drafting or Drafting)(run.job, run.charter, run.plan.chat)
    try:
        drafting.draft(wanted)
    finally:  # so that Ctrl-C keeps the finished drafts
        drafting.plan()
        run.intake.lines = [line for line in run.lines if line.source.id not in drafting.needless]
        run.intake.counts.unchanged += len(drafting.needless)
        run.drafted = [
            line
            for line in wanted
            if line.entry.drafted and line.source.id not in drafting.needless
        ]


def _check_meaning(run: _Proposing) -> None:
    models = run.job.settings.models
    if not (run.drafted and models.chat_models):
        return
    from copydesk.pipeline.propose.meaning import read_again, relate

    if models.second_reading:
        read_again(run.job, run.plan.chat, run.drafted)
    if models.relating:
        relate(run.job, run.plan.chat, run.charter, run.drafted)
    run.drafted = [line for line in run.drafted if not line.entry.error]
    run.awaits_checks = False


def _find_conflicts(run: _Proposing) -> None:
    if not run.drafted or run.awaits_checks:  # after Ctrl-C, unchecked drafts are left for later
        return
    run.job.task("check-conflicts", partial(_check_conflicts, run))


def _check_conflicts(run: _Proposing) -> None:
    find_conflicts(run.job.ledger, run.drafted)
    asks = run.plan.triage and not run.job.settings.wiki.newer_wins
    note_successions(run.job.ledger, run.drafted, ask=asks)
    if run.plan.triage:  # a mirror takes all, and its conflicts wait in the wiki
        ask_about_conflicts(run.drafted, newer_wins=run.job.settings.wiki.newer_wins)
    for line in run.drafted:
        line.is_complete = True
        run.job.task_log.count("documents checked")
        run.job.task_log.count("claims", len(line.entry.claims))
        run.job.task_log.count("documents with a conflict", bool(line.entry.conflicts))


def _record(run: _Proposing) -> None:
    """Put the finished lines in the queue, and leave the others to the next run."""
    job, charter, intake = run.job, run.plan.charter, run.intake
    lines = [line for line in run.lines if line.is_complete]
    lines.sort(key=lambda line: (not line.entry.needs_review, -line.priority, line.source.uri))
    intake.counts.deferred += len(run.lines) - len(lines)
    intake.lines = lines
    under = {
        "charter_sha256": charter.sha256,
        "charter_version": run.charter.version,
        "yardstick": yardstick(run.charter, job.settings.models),
    }
    with job.ledger.transaction():
        job.ledger.figures.note_charter(job.layout.key_of(str(charter.path.absolute())))
        fates = job.ledger.topics.fates()
        for line in lines:
            line.entry = as_ruled(job.ledger, line.entry, fates)
            cost = run.plan.chat.cost_of(line.source.id)
            line.entry.cost = cost if cost.calls or cost.cached_calls else None
            model = job.settings.models.roles.get(line.entry.tier or "")
            record_line(job, line, run.basis, run.seen_commit, model=model, **under)
    job.run.outcome.failures += [f"{x.source.uri}: {x.entry.reason}" for x in lines if x.fails_run]


STAGES = (
    _fill,
    _apply_rules,
    _judge,
    _label,
    _defer_to_people,
    _draft,
    _check_meaning,
    _find_conflicts,
    _record,
)
_AFTER_CTRL_C = (_find_conflicts, _record)


def propose(job: Job, plan: IngestPlan, mode: str) -> Proposed:
    """Take documents through the `STAGES`.

    On Ctrl-C the finished lines are kept, and so is every reading, vector and reply.
    """
    job.wiki.sync(thorough=True)
    plan.chat.note = job.monitor.note
    run = _Proposing(job, plan)
    interrupted = False
    for stage in STAGES:
        if interrupted and stage not in _AFTER_CTRL_C:
            continue
        try:
            stage(run)
        except KeyboardInterrupt:
            if stage is _record:
                raise
            interrupted = True
    if mode == "dry-run" and plan.triage and not interrupted:
        _remark_on_charter(run)
    return Proposed(_header(run, mode), [line.entry for line in run.lines], interrupted)


def _remark_on_charter(run: _Proposing) -> None:
    entries = [line.entry for line in run.lines]
    on_scope = remarks_on_scope(run.charter.scope, entries, run.intake.counts.unchanged)
    for remark in (*remarks_on_rules(run.intake.rulebook), *on_scope):
        run.job.warn(remark)


def _header(run: _Proposing, mode: str) -> Header:
    counts = count(run.intake.counts, [line.entry for line in run.lines])
    counts.unsupported = sum(bool(line.entry.error) and not line.fails_run for line in run.lines)
    counts.errors = sum(line.fails_run for line in run.lines)
    return Header(
        run_id=run.job.run.id,
        mode=mode,
        created_at=now(),
        charter_sha256=run.plan.charter.sha256,
        charter_version=run.charter.version,
        models=run.job.settings.models.roles,
        counts=counts,
        cost=run.plan.chat.cost(),
        flow_run_id=run.job.flow_run_id,
    )


def _basis(job: Job, plan: IngestPlan) -> str:
    """Changes with whatever could change a judgement."""
    roles = job.settings.models.roles
    # New reviews re-rank what waits for free; a chat model is not paid to do so each night.
    reviews = job.ledger.history.review_mark() if roles["light"] == EMBEDDED else ""
    charter = plan.charter.charter.model_dump_json()
    return short_id("b", __version__, charter, str(roles), reviews, str(plan.triage))


def count(counts: Counts, entries: Sequence[Entry]) -> Counts:
    proposed = Counter(entry.proposed_action for entry in entries)
    return counts.model_copy(
        update={
            **{action: proposed[action] for action in ("admit", "archive", "discard")},
            "documents": len(entries),
            "needs_review": sum(entry.needs_review for entry in entries),
        }
    )
