"""Check the unattended decisions: the audit sample, the error rate, and calibration."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from copydesk.job import Job
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.proposals import Judgement
from copydesk.pipeline.propose.candidate import yardstick
from copydesk.pipeline.propose.rules import MIRRORED
from copydesk.records.charter import Charter
from copydesk.records.charter_file import CharterFile, amend_charter, load_charter
from copydesk.records.error_rate import ErrorRate
from copydesk.records.manifest import Entry
from copydesk.records.verdict import Action
from copydesk.settings import EMBEDDED
from copydesk.triage.agreement import Review, low_agreement, widened
from copydesk.triage.audit import draw_audit_sample
from copydesk.triage.error_rate import error_rate
from copydesk.triage.routing import standing

if TYPE_CHECKING:
    from copydesk.triage.calibration_report import CalibrationReport


def flag_audit_sample(job: Job, entries: Sequence[Entry], charter: Charter, rate: float) -> None:
    """Seeded by the documents, so that the same run draws the same sample."""
    judged = {e.source_id: e for e in entries if e.tier != "rules"}
    levels = {
        source_id: standing(entry.composite, entry.scores)
        for source_id, entry in sorted(judged.items(), key=lambda pair: pair[1].file_hash or "")
        if entry.scores and entry.composite is not None
    }
    seed = " ".join(sorted(entry.file_hash or "" for entry in judged.values()))
    sample = draw_audit_sample(levels, charter, rate, seed)
    # A mirror has no scores, and so no threshold to be near.
    mirrored = {e.source_id: e for e in entries if e.reason == MIRRORED}
    drawn = draw_audit_sample(dict.fromkeys(mirrored, 1.0), charter, rate, " ".join(mirrored))
    sample |= dict.fromkeys(drawn, "uniform")
    ledger, by_id = job.ledger, judged | mirrored
    with ledger.transaction():
        for source_id, stratum in sample.items():
            entry = by_id[source_id]
            entry.audit_sample, entry.audit_stratum = True, stratum
            proposal = ledger.proposals[entry.proposal_id]
            proposal.judgement.audit_stratum = stratum
            ledger.proposals.save(proposal)


def check_agreement(job: Job, loaded: CharterFile) -> tuple[CharterFile, bool]:
    """The charter for an unattended run, and whether that run may apply anything."""
    charter = loaded.charter
    low = low_agreement(
        charter, judged_documents(job.ledger, lambda judged: judged.charter_sha256 == loaded.sha256)
    )
    if low is None:
        return loaded, True
    finding = f"in the audits, {low}, which is below the charter's min_agreement"
    match charter.calibration.on_low_agreement:
        case "halt":
            remedy = "amend the charter, by hand or with `copydesk calibrate --apply`"
            job.run.outcome.failures.append(f"halted, and nothing applied: {finding}; {remedy}")
            return loaded, False
        case "widen_gray_zone":
            wider = widened(charter)
            job.warn(f"{finding}; this run asks about all from {wider.reject} to {wider.admit}")
            return replace(loaded, charter=charter.model_copy(update={"thresholds": wider})), True
        case "warn":
            job.warn(f"{finding}; see `copydesk calibrate`")
            return loaded, True


def error_rate_under(ledger: Ledger, charter: Charter, measure: str | None) -> ErrorRate:
    """`measure` is the yardstick of the judgements that count."""
    return error_rate(charter, judged_documents(ledger, lambda j: j.yardstick == measure))


def calibrate(job: Job, loaded: CharterFile, *, apply: bool) -> "CalibrationReport":
    measure = yardstick(loaded.charter, job.settings.models)
    if others := len(judged_documents(job.ledger, lambda judged: judged.yardstick != measure)):
        job.monitor.note(f"Left out: {others} judged under another scope, weights or models.")
    report = _calibration(job, loaded.charter)
    if apply:
        _amend(job, loaded, report)
    return report


def tune_before_run(job: Job, loaded: CharterFile) -> CharterFile:
    """With `autotune: apply`, the charter as `calibrate --apply` leaves it."""
    if loaded.charter.calibration.autotune != "apply":
        return loaded
    report = _calibration(job, loaded.charter)
    job.monitor.note(f"autotune: {report.proposal()}")
    if report.proposed is None:
        return loaded
    try:
        _amend(job, loaded, report)
    except OSError as error:
        job.warn(f"autotune could not write {loaded.path}, so the thresholds stay: {error}")
        return loaded
    return load_charter(loaded.path)


def propose_tuning(job: Job, charter: Charter, known: ErrorRate) -> None:
    """With `autotune: propose`, name the thresholds that the audits now support."""
    if charter.calibration.autotune != "propose" or not (known.admitted or known.turned_away):
        return
    report = _calibration(job, charter)
    if report.proposed:
        job.monitor.note(f"autotune: {report.proposal()} `copydesk calibrate --apply` sets them.")


def _calibration(job: Job, charter: Charter) -> "CalibrationReport":
    from copydesk.triage.calibration import calibrate

    models = job.settings.models
    measure = yardstick(charter, models)
    reviews = judged_documents(job.ledger, lambda judged: judged.yardstick == measure)
    # The embedded tier earns its line in each run, so only a chat model's is written down.
    return calibrate(charter, reviews, tunes_light=models.roles["light"] != EMBEDDED)


def _amend(job: Job, loaded: CharterFile, report: "CalibrationReport") -> None:
    if report.proposed is None:
        return
    values = report.proposed.model_dump(exclude_none=True)
    listed = ", ".join(f"{name} {value:g}" for name, value in values.items())
    change = f"Thresholds set to {listed}, from {report.random_reviews} random reviews."
    version = amend_charter(loaded.path, {"thresholds": values}, change)
    job.monitor.note(f"Amended {loaded.path}, now version {version}.")


def judged_documents(ledger: Ledger, counts: Callable[[Judgement], bool]) -> list[Review]:
    """Every judged document; where a person decided, with the judgement that they saw.

    One that a person has brought back counts as admitted until they decide it.
    """

    def review(decision: Action | None, j: Judgement) -> Review | None:
        if not (j.scores and j.composite is not None and j.tier and j.proposed_action):
            return None
        if not counts(j):
            return None
        return Review(
            scores=j.scores,
            composite=j.composite,
            light_composite=j.light_composite,
            tier=j.tier,
            proposed=j.proposed_action,
            needs_review=j.needs_review,
            decision=decision,
            audit_stratum=j.audit_stratum,
            by_chat_model=j.model not in (None, EMBEDDED),
        )

    # A judgement is several times the size of a review, so none is kept.
    brought_back = ledger.proposals.brought_back()
    decided = {
        source_id: review(action, brought_back.get(source_id, judged))
        for source_id, action, judged in ledger.history.reviews()
    }
    for source_id, objected_to in brought_back.items():
        decided.setdefault(source_id, review("admit", objected_to))
    latest = ledger.proposals.latest_judgements()
    undecided = [review(None, judged) for source_id, judged in latest if source_id not in decided]
    return [found for found in (*undecided, *decided.values()) if found]
