"""A document that an agent brings. It takes the ordinary path, with the embedded models alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.sources import SourceRow
from copydesk.operations.sanitize import scrubbed
from copydesk.pipeline import modes
from copydesk.pipeline.propose.duplicates import twins_of
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.read import Reading, Request, reading
from copydesk.pipeline.propose.stages import IngestPlan, count, propose
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.words import slug
from copydesk.readers.registry import check_preferences
from copydesk.records.actors import agent_uri
from copydesk.records.charter import Charter
from copydesk.records.charter_file import load_charter
from copydesk.records.document import Document
from copydesk.records.edit import short_id
from copydesk.records.layout import is_local
from copydesk.records.manifest import Counts, Entry, Header
from copydesk.records.reports import RunReport
from copydesk.settings import EMBEDDED
from copydesk.sources.agent_sources import TextSource
from copydesk.sources.source import Source
from copydesk.wiki.store.wiki import now


@dataclass(frozen=True)
class Offered:
    source: SourceRow
    waiting: Entry | None
    document: Document | None  # None where it is sensitive


@dataclass(frozen=True)
class _Feed:
    result: Reading

    def fill(self, job: Job, intake: Intake) -> None:
        with job.ledger.transaction():
            intake.record(self.result)
        # A line that waits already may hold the work of a paid model.
        intake.lines = [x for x in intake.lines if not job.ledger.proposals.waiting(x.source.id)]
        for line in intake.lines:
            line.entry.proposed_by = job.run.actor
            line.needs_person = not job.settings.agents.trust_documents


def text_source(job: Job, text: str, title: str | None) -> Source:
    """Named by its content, so that one text never counts as a new version of another."""
    # The text is redacted as it is read. Here it only gives away what the title may repeat.
    title = scrubbed((title or "", text), job.warn)[0].strip()
    if title and not text.lstrip().startswith("# "):
        text = f"# {escape_markdown(title)}\n\n{text}"
    name = f"{short_id(slug(title, 40) or 'text', text)}.md"
    return TextSource(agent_uri(job.run.actor, name), text)


def offer_document(job: Job, origin: Source) -> Offered:
    """One that cannot be read is the agent's to mend, and leaves nothing in the ledger."""
    charter, sources = load_charter(job.layout.charter), job.ledger.sources
    key = job.layout.key_of(origin.uri)
    known = sources.at(key, origin.uri)
    if known and known.uri and known.key != key and not is_local(key):
        raise UsageError("is a ticket, which only `copydesk ingest-jira` reads", origin.uri)
    result, document = _read(job, origin)
    if sources.is_purged(document.text_hash):
        raise UsageError("a person has purged this document, so it stays out", origin.uri)
    embedded = job.settings.with_flags({"models": {"light": EMBEDDED, "strong": EMBEDDED}})
    job = replace(job, settings=embedded)
    sweep = IngestPlan(_Feed(result), charter, Options().chat(job.layout, embedded))
    if job.settings.agents.trust_documents:
        modes.auto(job, sweep, None, Options().audit_rate)
    else:
        job.ledger.proposals.save_run(propose(job, sweep, "dry-run").header)
    own = next((twin for twin in sources.with_content(document.text_hash) if twin.key == key), None)
    if own is None:
        raise UsageError("changed while it was being read; try again", origin.uri)
    waiting = job.ledger.proposals.waiting(own.id)
    is_withheld = _is_sensitive(job.ledger, charter.charter, own, document)
    return Offered(own, waiting.entry if waiting else None, None if is_withheld else document)


def offer_documents(job: Job, origins: Sequence[Source]) -> RunReport:
    """Offer each in turn. The report has the lines that wait."""
    entries = []
    for origin in origins:
        try:
            waiting = offer_document(job, origin).waiting
        except UsageError as refusal:
            job.run.outcome.failures.append(str(refusal))
            continue
        if waiting:
            entries.append(_without_others(waiting))
    counts = count(Counts(), entries)
    return RunReport(
        **dict(job.run.outcome),
        header=Header(run_id=job.run.id, mode="dry-run", created_at=now(), counts=counts),
        entries=entries,
        pending=job.ledger.proposals.count(),
    )


def _without_others(entry: Entry) -> Entry:
    """Its conflicts may quote, and a copy's reason name, a document that is not admitted."""
    is_copy = entry.reason.startswith("duplicate:")
    reason = "duplicate: the same text as another document" if is_copy else entry.reason
    return entry.model_copy(update={"conflicts": [], "reason": reason})


def _read(job: Job, origin: Source) -> tuple[Reading, Document]:
    check_preferences(job.settings.readers)
    with reading(job.settings) as read:
        (result,) = read([Request(origin)])
    if result.document is None:
        cause = result.failure and f"{result.failure.kind}: {result.failure.message}"
        raise UsageError(cause or "its server sent no document", origin.uri)
    return result, result.document


def _is_sensitive(ledger: Ledger, charter: Charter, source: SourceRow, document: Document) -> bool:
    """A copy is not screened, so it is as sensitive as its original."""
    if charter.sensitive_pattern_in(f"{document.title}\n{document.markdown}") is not None:
        return True
    for twin in (source, *twins_of(ledger.sources, source)):
        waiting = ledger.proposals.waiting(twin.id)
        if twin.standing.sensitive or (waiting and waiting.entry.sensitive):
            return True
    return False
