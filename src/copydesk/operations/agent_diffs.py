"""An agent's WIKI_DIFF, which waits in the queue as a line of the kind "diff".

It has a source and a version, so that a decision binds to it as to a document. That source never
gains a standing, so it counts as no document and triage learns nothing from it.
"""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.sources import DIFF_PREFIX, SourceRow
from copydesk.operations.edit_pages import write_diff
from copydesk.operations.sanitize import scrubbed
from copydesk.pipeline.decide.preview import rehearse_diff
from copydesk.pipeline.propose.candidate import Candidate, record_line
from copydesk.prose.escaping import fenced
from copydesk.prose.words import shorten
from copydesk.records.actors import agent_uri
from copydesk.records.document import Document, Segment
from copydesk.records.edit import short_id
from copydesk.records.manifest import Entry
from copydesk.records.wiki_diff import Block, WikiDiff, format_diff, parse_diff
from copydesk.wiki.edits.apply_diff import objection_to, pinned
from copydesk.wiki.store.change import Change

_LONGEST = 100_000  # characters; a person has to read it


def submit_diff(job: Job, text: str, reason: str) -> Entry | None:
    """The line that now waits; None where it would change nothing, or was trusted and applied."""
    if len(text) > _LONGEST:
        raise UsageError(f"the diff has {len(text):,} characters; send {_LONGEST:,} at most")
    diff, reason = scrubbed((parse_diff(text), reason), job.warn)
    with job.wiki.locked():
        job.wiki.rehearse(partial(_pin, diff))
        rehearsal = rehearse_diff(job, diff)
        if not rehearsal.pages and not rehearsal.conflicts:
            return None
        if not job.settings.agents.trust_diffs:
            with job.ledger.transaction():
                return _enqueue(job, diff, shorten(reason, 500))
        write_diff(job, diff)
    return None


def propose_once(job: Job, wordings: Sequence[WikiDiff], reason: str) -> bool:
    """Queue the first of these diffs for a person, unless any of them has been proposed before."""
    with job.wiki.locked(), job.ledger.transaction():
        if any(job.ledger.sources.with_content(_digest(diff)) for diff in wordings):
            return False
        _enqueue(job, wordings[0], shorten(reason, 500))
    return True


def _digest(diff: WikiDiff) -> str:
    return hashlib.sha256(format_diff(diff).encode()).hexdigest()


def _pin(diff: WikiDiff, change: Change) -> None:
    """Bind the blocks to the pages as they are. One that is out of date is the agent's to mend."""
    for block in diff.blocks:
        if objection := objection_to(change, block):
            raise UsageError(f"{block.page}: {objection}; read it, and send a diff that fits it")
    diff.blocks = [pinned(change, block) for block in diff.blocks]


def _enqueue(job: Job, diff: WikiDiff, reason: str) -> Entry:
    ledger, actor, text = job.ledger, job.run.actor, format_diff(diff)
    digest = _digest(diff)
    for twin in ledger.sources.with_content(digest):
        if waiting := ledger.proposals.waiting(twin.id):
            return waiting.entry
        _refuse_if_turned_down(ledger, twin)
    choices = (short_id(DIFF_PREFIX, digest, str(attempt)) for attempt in itertools.count())
    source_id = next(name for name in choices if ledger.sources.get(name) is None)
    uri, title = agent_uri(actor, source_id), shorten(f"Edit to {', '.join(diff.pages)}", 100)
    ledger.sources.add(uri, uri, source_id)
    document = Document(title=title, segments=[Segment(locator="WIKI_DIFF", text=fenced(text))])
    ledger.sources.add_version(source_id, f"sha256:{digest}", digest, document)

    line = Candidate.about(ledger.sources[source_id], f"sha256:{digest}")
    entry, line.priority = line.entry, 1.0
    entry.kind, entry.diff, entry.proposed_by = "diff", text, actor
    entry.proposed_action, entry.needs_review, entry.decision_source = "admit", True, "model"
    entry.reason, entry.briefing = f"diff: proposed by {actor}", reason
    entry.warnings = list(dict.fromkeys([*_removals(diff.blocks), *job.run.outcome.warnings]))
    record_line(job, line, "", ledger.history.last_commit_id())
    return entry


def _refuse_if_turned_down(ledger: Ledger, twin: SourceRow) -> None:
    decisions = [d for d in ledger.history.decisions_on(twin.id) if not d.undone]
    if decisions and decisions[-1].action == "discard":
        why = f": {note}" if (note := decisions[-1].note) else ""
        raise UsageError(f"a person has turned this very diff down{why}")


def _removals(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        place = " › ".join(filter(None, [block.page, block.section]))
        if block.mode == "retire":
            yield f"it removes lines from {block.page}"
        elif block.mode == "replace" and block.action != "append":
            yield f"it replaces all the text of {place}"
