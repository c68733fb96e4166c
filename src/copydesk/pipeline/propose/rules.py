"""The first tier: what can be said of a document with no model."""

from collections import defaultdict
from collections.abc import Sequence

from copydesk.ledger.ledger import Ledger
from copydesk.ledger.sources import STATE_AFTER, SourceRow, State
from copydesk.pipeline.propose.candidate import Candidate, file_name
from copydesk.pipeline.propose.duplicates import is_original, least_like_a_copy, twins_of
from copydesk.pipeline.propose.rulebook import Rulebook
from copydesk.records.charter import ActionRule, Charter
from copydesk.records.verdict import Action, Scores

MIRRORED = "mirror: --no-triage admits every ticket"


def apply_rules(
    ledger: Ledger, lines: Sequence[Candidate], charter: Charter, rulebook: Rulebook, basis: str
) -> None:
    """Fill in the lines that need no judge: ruled, duplicate, or judged or admitted already."""
    by_text = defaultdict(list)
    ruled_out = set()
    for line in [line for line in lines if not line.is_complete]:
        rule = rulebook.rule_for(line.source)
        if _is_in_wiki(line) and line.entry.change != "new":
            _ask_for_draft(ledger, line, charter)
            continue
        if rule and (_is_in_wiki(line) or not _is_sensitive(ledger, line, charter)):
            line.rule = rule
        if line.rule and line.rule.action in ("archive", "discard"):
            _settle(ledger, line, basis)
            ruled_out.add(line.source.id)
        elif version := ledger.sources.version(line.source.version):
            by_text[version.text_hash].append(line)
    for twins in by_text.values():
        original = _original_of(ledger, twins, ruled_out)
        for line in twins:
            if line.source.id != original.id:
                _mark_duplicate(line, original)
            else:
                _settle(ledger, line, basis)


def mirror(ledger: Ledger, lines: Sequence[Candidate], charter: Charter) -> None:
    """Admit with no judging, except what is sensitive: that is left to the cascade's screen."""
    for line in lines:
        if not line.is_complete and not line.entry.tier:
            document = ledger.sources.document(line.source.version)
            if charter.sensitive_pattern_in(f"{document.title}\n{document.markdown}") is None:
                _propose(line, "admit", MIRRORED)
                line.entry.warnings = [*document.warnings]


def defer_to_people(ledger: Ledger, line: Candidate) -> None:
    """Where a proposal would overturn a person, or leave stale facts standing, ask."""
    standing, entry = line.source.standing, line.entry
    if entry.proposed_action is None or entry.change == "missing":
        return
    if standing.renamed_from:
        renamed = f"renamed from {standing.renamed_from}, and edited"
        entry.warnings = list(dict.fromkeys([*entry.warnings, renamed]))
    if cause := _cause_to_ask(ledger, line, STATE_AFTER[entry.proposed_action]):
        entry.needs_review = True
        entry.warnings = list(dict.fromkeys([*entry.warnings, cause]))
        line.priority = max(line.priority, 1.0)


def _cause_to_ask(ledger: Ledger, line: Candidate, stands: State) -> str | None:
    standing, entry = line.source.standing, line.entry
    replaces_another = standing.held_version not in (None, line.source.version)
    if standing.taken_back:
        return "an earlier decision on it was undone, or its page deleted"
    if _reads_differently(ledger, line):
        return "the file is as it was, but copydesk now reads it differently"
    if line.rule and _is_in_wiki(line):
        return "it was admitted before this rule applied; admit keeps it in the wiki"
    if standing.state == "admitted" and stands != "admitted":
        return "the wiki holds an earlier version, which discard would keep"
    if standing.rename_is_guess:
        return "much of it differs; check that it is the same document"
    if line.stays_local:
        return "it is sensitive, and nobody has seen these claims yet"
    if standing.held_version not in (None, standing.decided_version) and not entry.redraft:
        return "the last change to it was turned down"
    if "briefing" in standing.reworded and replaces_another:
        return "its briefing is a reviewer's; check that it still holds"
    if standing.by_person and stands != standing.state:
        return f"a person {standing.state} it before"
    if line.needs_person and not line.is_duplicate:  # a copy is not screened, so not drafted
        return f"{entry.proposed_by} brought it"
    return None


def _is_in_wiki(line: Candidate) -> bool:
    """Whether this very text is admitted."""
    standing = line.source.standing
    return standing.state == "admitted" and standing.held_version == line.source.version


def _reads_differently(ledger: Ledger, line: Candidate) -> bool:
    """Whether its text comes from the same bytes as another text that the wiki holds."""
    held = ledger.sources.version(line.source.standing.held_version)
    if held is None or held.id == line.source.version:
        return False
    return held.file_hash == line.entry.file_hash


def _is_sensitive(ledger: Ledger, line: Candidate, charter: Charter) -> bool:
    """By a pattern, or by what a model has said of it. No rule clears such a document."""
    waiting = ledger.proposals.waiting(line.source.id)
    is_marked = waiting and waiting.entry.sensitive and waiting.entry.tier != "rules"
    if is_marked or line.source.standing.sensitive:
        return True
    if not charter.sensitive:
        return False
    document = ledger.sources.document(line.source.version)
    return charter.sensitive_pattern_in(f"{document.title}\n{document.markdown}") is not None


def _original_of(ledger: Ledger, twins: Sequence[Candidate], ruled_out: set[str]) -> SourceRow:
    """Of lines with one text and their like in the ledger, the one that the others are copies of.

    What a rule turns away takes no copy with it, and what a rule wants yields only to the wiki
    and to a person.
    """
    in_run = [line.source for line in twins]
    wanted = [line.source for line in twins if line.rule]
    others = [
        twin
        for twin in twins_of(ledger.sources, in_run[0])
        if twin not in in_run and twin.id not in ruled_out and is_original(twin)
    ]
    if wanted:
        others = [s for s in others if s.standing.state == "admitted" or s.standing.by_person]
    return min(others or wanted or in_run, key=least_like_a_copy)


def _settle(ledger: Ledger, line: Candidate, basis: str) -> None:
    """Keep the line that waits if it still holds, or else follow the rule if there is one."""
    _carry_over(ledger, line, basis)
    line.skips_draft = _is_in_wiki(line)  # keeping it writes nothing
    if line.rule and not line.entry.tier:
        action = "admit" if line.rule.action == "review" else line.rule.action
        _propose(line, action, _reason_of(line.rule))
        document = ledger.sources.document(line.source.version)
        line.entry.date = document.date
        line.entry.warnings = [*document.warnings]
        line.entry.needs_review = line.rule.action == "review"
        line.priority = float(line.entry.needs_review)


def _reason_of(rule: ActionRule) -> str:
    met = [f"its path matches {' or '.join(rule.path)}"] if rule.path else []
    met += [f"its title matches {rule.title}"] if rule.title else []
    met += [f"{name} is {' or '.join(values)}" for name, values in rule.fields.items()]
    return f"{rule.id}: {', and '.join(met)}"


def _propose(line: Candidate, action: Action, reason: str) -> None:
    entry = line.entry
    entry.proposed_action, entry.reason = action, reason
    entry.tier, entry.decision_source = "rules", "heuristic"


def _ask_for_draft(ledger: Ledger, line: Candidate, charter: Charter) -> None:
    """For a document that was admitted with none. Its judgement is kept."""
    _propose(line, "admit", "admitted: in the wiki already; these are its claims and edits")
    document = ledger.sources.document(line.source.version)
    matches = charter.sensitive_pattern_in(f"{document.title}\n{document.markdown}")
    line.stays_local = line.source.standing.sensitive or matches is not None
    applied = (decision.entry for decision in reversed(ledger.history.decisions_on(line.source.id)))
    if earlier := next(filter(None, applied), None):
        kept = ("scores", "composite", "type", "tags")
        line.entry = line.entry.model_copy(update={key: getattr(earlier, key) for key in kept})
    line.priority = -1.0


def _mark_duplicate(line: Candidate, original: SourceRow) -> None:
    _propose(
        line, "discard", f"duplicate: the same text as {file_name(original.uri)} ({original.id})"
    )
    line.entry.scores = Scores(relevance=0, density=0, novelty=0, durability=0)
    line.entry.composite, line.is_duplicate = 0.0, True
    line.rule = None
    # Its title is its original's, which may be sensitive.
    line.entry.title = file_name(line.source.uri)


def _carry_over(ledger: Ledger, line: Candidate, basis: str) -> None:
    waiting = ledger.proposals.waiting(line.source.id)
    if waiting is None or waiting.entry.change != line.entry.change:
        return
    # Once a model has found it sensitive, no other model or charter may clear it.
    if waiting.basis != basis and not (waiting.entry.sensitive and waiting.entry.tier != "rules"):
        return
    proposal = ledger.proposals[waiting.entry.proposal_id]
    if proposal.judgement.rule != (line.rule.id if line.rule else None):  # the file has moved
        return
    if proposal.version == line.source.version and not proposal.judgement.duplicate:
        fresh = line.entry.model_dump(include={"proposal_id", "source_uri", "file_hash", "cost"})
        line.entry, line.priority = waiting.entry.model_copy(update=fresh), waiting.priority
        # Its edits and conflicts are up to date only if the wiki is as it was.
        line.is_complete = proposal.seen_commit == ledger.history.last_commit_id()
