"""Health: what the runs did, how far triage can be trusted, and what the wiki needs."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import HTMLResponse

from copydesk.desk.desk import CurrentDesk, CurrentJob, Desk
from copydesk.desk.rendering import render, when
from copydesk.desk.views import charts
from copydesk.desk.views.wiki_page import page_url
from copydesk.errors import UsageError
from copydesk.operations.background_lint import BackgroundLint
from copydesk.operations.health import funnel, triage_health
from copydesk.records.manifest import Header
from copydesk.records.reports import Finding
from copydesk.records.verdict import Usage

router = APIRouter()

_RUNS, _MOST_READ, _DECLINED = 8, 10, 20
_POLL_SECONDS = 2
_ACTIONS = ("admit", "archive", "discard")


@router.get("/health")
def health(request: Request, desk: CurrentDesk, job: CurrentJob, run: str = "") -> HTMLResponse:
    ledger = job.ledger
    runs = ledger.figures.sweeps()
    chosen = next((header for header in runs if run in ("", header.run_id)), None)
    if run and chosen is None:
        raise HTTPException(404, f"No run {run} has proposed anything.")
    stages = funnel(ledger, chosen) if chosen else {}
    keeps_questions = job.settings.wiki.keep_questions
    return render(
        request,
        "health.html",
        pages=ledger.pages.count(),
        sources=ledger.sources.count_by_state(),
        runs=runs[:_RUNS],
        run_count=len(runs),
        chosen=chosen,
        run_bars=charts.bars(map(_proposals, runs[:_RUNS])),
        funnel_bars=charts.bars((name, {"documents": n}, "") for name, n in stages.items()),
        most_read=charts.bars(
            (title, {"reads": reads}, page_url(page))
            for page, title, reads in ledger.reads.most(_MOST_READ)
        ),
        keeps_questions=keeps_questions,
        declined=ledger.questions.declined(_DECLINED) if keeps_questions else [],
        **_triage(desk),
        **_cost(runs),
        **_findings(request, desk, wait=0),
    )


@router.get("/health/findings")
def findings(request: Request, desk: CurrentDesk) -> HTMLResponse:
    """The part of the page that lint fills, which the page asks for until it is complete."""
    return render(request, "health_findings.html", **_findings(request, desk, wait=_POLL_SECONDS))


def _label(run: Header) -> str:
    return f"{when(run.created_at)} · {run.mode}"


def _proposals(run: Header) -> tuple[str, dict[str, float], str]:
    counts = run.counts
    values = {action: getattr(counts, action) for action in _ACTIONS}
    unread = {"failed": counts.errors + counts.unsupported}
    return _label(run), values | unread, f"/health?run={run.run_id}"


def _triage(desk: Desk) -> dict[str, Any]:
    try:
        triage = triage_health(desk.ledger, desk.layout, desk.settings.models)
    except UsageError as error:  # the rest of the page needs no charter
        return {"triage": None, "charter_fault": str(error)}
    scores = charts.histogram(triage.levels, _ACTIONS) if triage else None
    return {"triage": triage, "charter_fault": None, "scores": scores}


def _cost(runs: list[Header]) -> dict[str, Any]:
    """In dollars, or in tokens where a model's price is unknown or nothing."""
    paid = [run for run in runs if run.cost.calls][:_RUNS]
    in_dollars = all(run.cost.usd is not None for run in paid) and any(r.cost.usd for r in paid)

    def amount(usage: Usage) -> float:
        return (usage.usd or 0) if in_dollars else usage.input_tokens + usage.output_tokens

    rows = (
        (_label(run), {str(stage): amount(used) for stage, used in run.cost.stages.items()}, "")
        for run in paid
    )
    return {
        "spent": sum((run.cost for run in runs), Usage()),
        "paid_runs": paid,
        "in_dollars": in_dollars,
        "cost_bars": charts.bars(rows, charts.dollars if in_dollars else charts.whole),
        "dollars": charts.dollars,
    }


def _findings(request: Request, desk: Desk, wait: float) -> dict[str, Any]:
    lint: BackgroundLint = request.app.state.lint
    checked, is_checking = lint.latest(wait)
    by_rule: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    index_will_follow = desk.upkeep.is_behind or is_checking
    for finding in checked.findings if checked else []:
        if not (index_will_follow and (finding.rule, finding.page) == ("index-drift", "index")):
            by_rule[finding.severity, finding.rule].append(finding)
    return {
        "checked": checked,
        "is_checking": is_checking,
        "stale": by_rule.pop(("warning", "stale"), []),
        "by_rule": sorted(by_rule.items()),
        "page_url": page_url,
        "page_row": desk.ledger.pages.get,
    }
