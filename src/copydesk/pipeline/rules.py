"""The first tier: what can be said of a document with no model."""

import re
from collections import defaultdict
from collections.abc import Sequence

from copydesk.ledger.ledger import Ledger
from copydesk.ledger.sources import STATE_AFTER, SourceRow
from copydesk.pipeline.intake import is_gone
from copydesk.pipeline.lines import Line, file_name
from copydesk.records.verdict import Action, Scores

_COPY = re.compile(r"\b(copy|kopie|copia|copie)\b|\(\d+\)|副本|コピー", re.IGNORECASE)


def apply_rules(ledger: Ledger, lines: Sequence[Line], basis: str) -> None:
    """Fill in the lines that need no judge: duplicates, and what is judged or admitted already."""
    open_lines = [line for line in lines if not line.is_complete]
    by_text = defaultdict(list)
    for line in open_lines:
        standing = line.source.standing
        if standing.state == "admitted" and standing.held_version == line.source.version:
            _propose(line, "admit", "admitted: in the wiki already; these are its claims and edits")
            _keep_judgement(ledger, line)
        elif version := ledger.sources.version(line.source.version):
            by_text[version.text_hash].append(line)
    for text_hash, twins in by_text.items():
        in_run = {line.source.id for line in twins}
        known = [
            s for s in ledger.sources.with_content(text_hash) if s.id not in in_run and _counts(s)
        ]
        original = min(known or [line.source for line in twins], key=_least_like_a_copy)
        for line in twins:
            if line.source.id != original.id:
                _mark_duplicate(line, original)
            else:
                _carry_over(ledger, line, basis)


def defer_to_people(line: Line) -> None:
    """Where a proposal would overturn a person, or leave stale facts standing, ask."""
    standing, entry = line.source.standing, line.entry
    if entry.proposed_action is None or entry.change == "missing":
        return
    stands = STATE_AFTER[entry.proposed_action]
    if standing.taken_back:
        cause = "an earlier decision on it was undone"
    elif standing.state == "admitted" and stands != "admitted":
        cause = "the wiki holds an earlier version, which discard would keep"
    elif standing.by_person and stands != standing.state:
        cause = f"a person {standing.state} it before"
    else:
        return
    entry.needs_review = True
    entry.warnings = list(dict.fromkeys([*entry.warnings, cause]))
    line.priority = max(line.priority, 1.0)


def _counts(source: SourceRow) -> bool:
    """Whether a copy adds nothing to it: it is held or decided, or can still be admitted."""
    standing = source.standing
    decided = standing.covers(source.version)
    return (
        bool(source.uri)
        and not (decided and standing.duplicate)
        and (decided or not is_gone(source.uri))
    )


def _least_like_a_copy(source: SourceRow) -> tuple[bool, bool, bool, int, str]:
    standing, name = source.standing, file_name(source.uri)
    return (
        standing.held_version is None,
        standing.duplicate,
        bool(_COPY.search(name)),
        len(source.uri),
        source.uri,
    )


def _propose(line: Line, action: Action, reason: str) -> None:
    entry = line.entry
    entry.proposed_action, entry.reason = action, reason
    entry.tier, entry.decision_source = "rules", "heuristic"


def _keep_judgement(ledger: Ledger, line: Line) -> None:
    applied = (decision.entry for decision in reversed(ledger.history.decisions_on(line.source.id)))
    if earlier := next(filter(None, applied), None):
        kept = ("scores", "composite", "type", "tags")
        line.entry = line.entry.model_copy(update={key: getattr(earlier, key) for key in kept})
    line.priority = -1.0


def _mark_duplicate(line: Line, original: SourceRow) -> None:
    _propose(
        line, "discard", f"duplicate: the same text as {file_name(original.uri)} ({original.id})"
    )
    line.entry.scores = Scores(relevance=0, density=0, novelty=0, durability=0)
    line.entry.composite, line.is_duplicate = 0.0, True
    line.entry.title = file_name(
        line.source.uri
    )  # the title is its original's, which may be sensitive


def _carry_over(ledger: Ledger, line: Line, basis: str) -> None:
    waiting = ledger.proposals.waiting(line.source.id)
    if waiting is None or waiting.basis != basis or waiting.entry.change != line.entry.change:
        return
    proposal = ledger.proposals[waiting.entry.proposal_id]
    if proposal.version == line.source.version and not proposal.judgement.duplicate:
        fresh = line.entry.model_dump(include={"proposal_id", "source_uri", "file_hash", "cost"})
        line.entry, line.priority = waiting.entry.model_copy(update=fresh), waiting.priority
        # Its edits and conflicts are up to date only if the wiki is as it was.
        line.is_complete = proposal.seen_commit == ledger.history.last_commit_id()
