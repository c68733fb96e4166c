"""Put an answer in the review queue, as claims of the sources that it cites."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from copydesk.answering.citing import quotes_of
from copydesk.answering.excerpts import Excerpt
from copydesk.answering.fitting import GOES_ON
from copydesk.job import Job
from copydesk.pipeline import modes
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.saved_answer import SavedAnswer
from copydesk.pipeline.propose.stages import IngestPlan
from copydesk.prose.quotes import QuoteFinder
from copydesk.prose.words import shorten, slug
from copydesk.records.answers import ANSWERS
from copydesk.records.charter_file import load_charter
from copydesk.records.edit import Claim, short_id
from copydesk.records.page_id import is_writable
from copydesk.redaction.gate import redacted
from copydesk.wiki.pages.markup import plain


def save_answer(job: Job, question: str, excerpts: Sequence[Excerpt]) -> Path | None:
    """Returns the manifest, or None where the answer has nothing new that can be a claim."""
    title = shorten(redacted(question), 150)
    page = ANSWERS + slug(title)
    page = page if is_writable(page) else ANSWERS + short_id("question", title)
    claims = defaultdict(list)
    for excerpt in excerpts:
        row = None if excerpt.shelf.prefix else job.ledger.pages.get(excerpt.passage.page)
        source_id = row.source_id if row else None
        if excerpt.standing:
            job.warn(f"what {excerpt.page} says is {excerpt.standing}, and is not saved")
        elif source_id and (claim := _as_claim(job, source_id, excerpt, page)):
            claims[source_id].append(claim)
        else:
            job.warn(
                f"what {excerpt.page} says is no whole quote of a source here, and is not saved"
            )
    if not claims:
        return None
    charter = load_charter(job.charter_path)
    saved = SavedAnswer(charter.charter, page, title, claims)
    chat = Options().chat(job.layout, job.settings)
    plan = IngestPlan(saved, charter, chat, drafting=saved.drafting)
    report = modes.dry_run(job, plan, None, mode="redraft")
    return report.manifest if report.entries else None


def _as_claim(job: Job, source_id: str, excerpt: Excerpt, page: str) -> Claim | None:
    source = job.ledger.sources.get(source_id)
    version = source.standing.held_version if source else None
    if excerpt.markdown.endswith(GOES_ON) or not job.ledger.sources.has_text(version):
        return None
    segments = job.ledger.sources.document(version).segments
    finder = QuoteFinder((segment.locator, segment.text) for segment in segments)
    found = [finder.find(quote) for quote in quotes_of(excerpt)]
    quotes = [quote for quote in found if quote]
    if not all(found):
        return None
    claim = Claim.of(
        source_id,
        text=" ".join(map(plain, excerpt.shown.split("\n"))),
        locator=quotes[0].locator,
        quote=quotes[0].text,
        more_quotes=[quote.text for quote in quotes[1:]],
        markdown=excerpt.shown,
    )
    # An id of its own keeps it apart from the same words on a topic's page.
    return claim.model_copy(update={"id": short_id("c", claim.id, page)})
