"""What a run did, and what to run next."""

from collections import Counter
from pathlib import Path

import typer

from copydesk.cli.terminal import (
    INTERRUPTED,
    command,
    counted,
    say,
    say_json,
    say_table,
    short_path,
    tell,
    telling_names,
    warn,
)
from copydesk.ledger.sources import STATE_AFTER
from copydesk.prose.words import shorten
from copydesk.records.manifest import Entry
from copydesk.records.reports import Outcome, RunReport

_MOST_ROWS, _NAME_WIDTH = 20, 40
_MOST_TOPICS = 30
_NOTHING = {"pending": "Nothing waits for a person.", "redraft": "There is nothing to propose."}


def finish_edit(outcome: Outcome, project: Path, *, as_json: bool, can_undo: bool = True) -> None:
    if as_json:
        say_json(outcome)
    else:
        shown = ", ".join(outcome.pages[:8]) + (", …" if len(outcome.pages) > 8 else "")
        say(
            f"Changed {counted(len(outcome.pages), 'page')}: {shown}"
            if shown
            else "No page changed."
        )
        if outcome.conflicts:
            say(
                f"Raised {counted(len(outcome.conflicts), 'conflict')};"
                f" see: {command(project, 'conflicts')}"
            )
        if outcome.pages and can_undo:
            say(f"To take it back: {command(project, 'undo', outcome.run_id)}")
    _report_trouble(outcome)
    raise typer.Exit(1 if outcome.failures else 0)


def finish_run(report: RunReport, project: Path, *, as_json: bool, quiet: bool = False) -> None:
    if as_json:
        path = str(report.manifest) if report.manifest else None
        trouble = report.model_dump(include={"warnings", "failures", "interrupted"})
        say_json(report.header.model_dump(mode="json") | {"path": path} | trouble)
    elif not quiet:
        if report.entries and report.header.mode in ("dry-run", "auto", "pending", "redraft"):
            _list_entries(report.entries)
        for line in _what_happened(report):
            say(line)
        if steps := _next_steps(report, project):
            say("\nNext:", bold=True)
            for step, why in steps:
                say(f"  {why}:\n    {step}")
    _report_trouble(report)
    if report.interrupted:
        tell("Interrupted. Finished work is kept; run the same command to go on.", fg="yellow")
    raise typer.Exit(INTERRUPTED if report.interrupted else 1 if report.failures else 0)


def _report_trouble(outcome: Outcome) -> None:
    for warning in outcome.warnings:
        warn(warning)
    for failure in outcome.failures[: _MOST_ROWS * 2]:
        tell(f"Failed: {failure}", fg="red")
    if (more := len(outcome.failures) - _MOST_ROWS * 2) > 0:
        tell(f"Failed: {more} more; --json lists them all.", fg="red")


def tell_dropped_claims(entries: list[Entry]) -> None:
    """On standard error, so that a diff on standard output stays one that can be applied."""
    names = _document_names(entries)
    for entry in entries:
        if entry.dropped_claims and entry.decision in ("admit", None):
            tell(f"Dropped from {names[entry.source_uri]}:", fg="yellow")
            for dropped in entry.dropped_claims:
                tell(f"  {' '.join(dropped.text.split())}  ({dropped.cause})")


def _document_names(entries: list[Entry]) -> dict[str, str]:
    """By address. A long name is cut only if it still differs from the others."""
    names = telling_names(entry.source_uri for entry in entries)
    cut = {uri: shorten(name, _NAME_WIDTH) for uri, name in names.items()}
    uses = Counter(cut.values())
    return {uri: name if uses[name] == 1 else names[uri] for uri, name in cut.items()}


def _list_entries(entries: list[Entry]) -> None:
    def verdict(entry: Entry) -> str:
        if entry.applied:
            return STATE_AFTER[entry.applied] + (", audit" if entry.audit_sample else "")
        return (
            "failed"
            if entry.error
            else f"{entry.proposed_action}{'?' if entry.needs_review else ''}"
        )

    def why(entry: Entry) -> str:
        if entry.conflicts:
            return f"conflict: {entry.conflicts[0].reason}"
        return next((f"doubt: {c.doubt}" for c in entry.claims if c.doubt), entry.reason)

    names = _document_names(entries)
    rows = [
        (
            verdict(entry),
            "" if entry.composite is None else f"{entry.composite:.2f}",
            shorten(entry.title, _NAME_WIDTH) if entry.diff else names[entry.source_uri],
            shorten(why(entry), 70),
        )
        for entry in entries[:_MOST_ROWS]
    ]
    say_table(("Verdict", "Score", "Document", "Reason"), rows)
    say(f"… and {len(entries) - _MOST_ROWS} more.\n" if len(entries) > _MOST_ROWS else "")


def _what_happened(report: RunReport) -> list[str]:
    from copydesk.pipeline.decide.new_topics import new_topics_in

    counts, cost, mode = report.header.counts, report.header.cost, report.header.mode
    lines = []
    if mode in ("dry-run", "auto", "pending", "redraft") and counts.documents:
        proposed = (
            f"{counts.admit} to admit, {counts.archive} to archive, {counts.discard} to discard"
        )
        lines.append(
            f"{counted(counts.documents, 'document')}: {proposed};"
            f" {counts.needs_review} for a person to decide (?)."
        )
    elif not counts.documents:
        lines.append(_NOTHING.get(mode, "Nothing new."))
    others = {
        "failed": counts.errors,
        "of an unsupported type": counts.unsupported,
        "unchanged": counts.unchanged,
        "restricted and left out": counts.restricted,
        "failed before and unchanged (see `copydesk status`)": counts.known_failures,
        "left for the next run": counts.deferred,
        "skipped, with nothing to apply": report.skipped,
    }
    if any(others.values()):
        lines.append(
            ", ".join(f"{number} {what}" for what, number in others.items() if number).capitalize()
            + "."
        )
    if mode != "review" and (dropped := sum(len(e.dropped_claims) for e in report.entries)):
        lines.append(
            f"{counted(dropped, 'claim')} failed a check, and will be on no page;"
            " `copydesk diff` on the manifest says why."
        )
    # Lines that wait may name a page which the run's unattended admissions have just made.
    new = [topic for topic in new_topics_in(report.entries) if topic.id not in report.pages]
    if mode not in ("review", "interactive") and new:
        named = [f"{topic.title} ({len(topic.sources)})" for topic in new[:_MOST_TOPICS]]
        named += ["…"] * (len(new) > _MOST_TOPICS)
        lines.append(f"{counted(len(new), 'new topic')}, with their sources: {', '.join(named)}.")
    if report.applied:
        applied = ", ".join(
            f"{report.applied[a]} {STATE_AFTER[a]}" for a in STATE_AFTER if a in report.applied
        )
        lines.append(
            f"Applied: {applied}; {counted(len(report.pages), 'page')} changed,"
            f" as run {report.run_id}."
        )
    elif counts.documents and mode != "pending":
        lines.append("The wiki has not changed.")
    if report.header.error_rate:
        lines += report.header.error_rate.summary()
    if cost.calls:
        price = "price unknown" if cost.usd is None else f"${cost.usd:.4f}"
        lines.append(
            f"Cost: {counted(cost.calls, 'call')},"
            f" {cost.input_tokens + cost.output_tokens:,} tokens, {price}."
        )
    if report.manifest and mode != "review":
        lines.append(f"Manifest: {short_path(report.manifest)}")
    return lines


def _next_steps(report: RunReport, project: Path) -> list[tuple[str, str]]:
    steps, mode = [], report.header.mode
    manifest = short_path(report.manifest) if report.manifest else None
    audits = sum(entry.audit_sample and entry.decision is None for entry in report.entries)
    if report.applied.get("admit"):
        steps.append((command(project, "ask", "your question"), "Ask the wiki"))
    if report.pages:
        steps.append((command(project, "changes"), "Read what changed"))
    if report.conflicts:
        steps.append(
            (command(project, "conflicts"), f"See {counted(len(report.conflicts), 'new conflict')}")
        )
    if (
        manifest
        and mode in ("dry-run", "pending", "redraft")
        and any(not entry.error for entry in report.entries)
    ):
        if any(entry.edits or entry.diff for entry in report.entries):
            steps.append((command(project, "diff", manifest), "See the proposed edits"))
        if any(entry.new_topics for entry in report.entries):
            steps.append((command(project, "topics"), "Rename, merge or refuse the new topics"))
        why = 'Fill in "decision" and apply it (--accept-proposed takes the sure ones too)'
        steps.append((command(project, "ingest", "--review", manifest), why))
    if report.pending or audits:
        waiting = [f"{report.pending} pending"] * bool(report.pending) + [
            f"{audits} to audit"
        ] * bool(audits)
        steps.append(
            (
                command(project, "ingest", "--interactive"),
                f"Decide one by one ({', '.join(waiting)})",
            )
        )
    return steps
