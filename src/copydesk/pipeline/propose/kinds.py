"""Give a line its page's `type` and tags, where no judge has or the document knows better."""

from collections.abc import Sequence

from copydesk.errors import EmbeddingUnavailable
from copydesk.job import Job, batches
from copydesk.models.embedding import Embedder
from copydesk.pipeline.propose.candidate import Candidate
from copydesk.records.charter import Taxonomy
from copydesk.triage.profile import build_profiles
from copydesk.triage.taxonomy import Labeller, stated_kind


def label_lines(job: Job, lines: Sequence[Candidate], taxonomy: Taxonomy) -> None:
    unjudged = [line for line in lines if line.rule and not line.entry.type]
    if unjudged and taxonomy.kinds:
        try:
            _label(job, unjudged, taxonomy, job.embedder)
        except EmbeddingUnavailable as error:
            job.warn(f"{error}; the types of pages are chosen by their words alone")
            _label(job, unjudged, taxonomy, None)
    for line in lines:
        document = job.ledger.sources.document(line.source.version)
        line.entry.type = stated_kind(document, taxonomy) or line.entry.type


def _label(
    job: Job, lines: Sequence[Candidate], taxonomy: Taxonomy, embedder: Embedder | None
) -> None:
    labeller = Labeller(taxonomy, embedder)
    for batch in batches(lines):
        documents = [job.ledger.sources.document(line.source.version) for line in batch]
        for line, profile in zip(batch, build_profiles(documents, embedder), strict=True):
            kind, tags = labeller.label(profile)
            line.entry.type = kind
            line.entry.tags = list(tags)
