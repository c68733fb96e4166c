"""Draft a line at the moment when a person chooses to admit it, for them to see first."""

from dataclasses import replace

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.models.chat import Chat
from copydesk.pipeline.propose.candidate import (
    Candidate,
    fingerprints,
    new_proposal_id,
    redacted_line,
)
from copydesk.pipeline.propose.conflicts import find_conflicts
from copydesk.pipeline.propose.topic_rulings import as_ruled
from copydesk.records.charter import Charter
from copydesk.records.edit import short_id
from copydesk.records.manifest import Entry


def lacks_draft(entry: Entry) -> bool:
    """Whether admitting it as it is would write its own page and no claim."""
    is_document = entry.kind == "doc" and entry.change != "missing" and not entry.error
    return is_document and not (entry.drafted or entry.edits or entry.applied == "admit")


def with_draft(job: Job, entry: Entry, charter: Charter, chat: Chat) -> Entry:
    """The line with claims and edits, as a proposal of its own. Raises `UsageError` on failure.

    The queue keeps the undrafted line, so nothing of a sensitive text is quoted there.
    """
    from copydesk.pipeline.propose.draft import Drafting

    ledger = job.ledger
    earlier = ledger.proposals[entry.proposal_id]
    source = replace(ledger.sources[entry.source_id], version=earlier.version)
    document = ledger.sources.document(earlier.version)
    line = Candidate(source, entry.model_copy(update={"proposal_id": new_proposal_id()}))
    line.stays_local = (
        earlier.judgement.sensitive
        or source.standing.sensitive
        or (earlier.judgement.tier == "rules" and not earlier.judgement.rule)  # never screened
        or charter.sensitive_pattern_in(f"{document.title}\n{document.markdown}") is not None
    )
    drafting = Drafting(job, charter, chat)
    drafting.draft([line])
    drafting.plan()
    if line.entry.error:
        raise UsageError(f"it could not be drafted: {line.entry.error.message}")
    find_conflicts(ledger, [line])
    drafted = redacted_line(job, as_ruled(ledger, line.entry))
    audits = earlier.judgement.audits or (earlier.id if entry.applied else None)
    judged = fingerprints(drafted) | {"drafted": True, "audits": audits}
    judgement = earlier.judgement.model_copy(update=judged)
    ledger.proposals.save(replace(earlier, id=drafted.proposal_id, judgement=judgement))
    typed = {
        name: text
        for name, text in entry.model_dump(include={"title", "briefing"}).items()
        if short_id(name, text) not in earlier.judgement.wording
    }
    return drafted.model_copy(update=typed)
