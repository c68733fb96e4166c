"""Choose the earlier documents that a run's are judged beside: a bounded number, in any wiki.

They are the latest ones, and those of the older ones that share phrases or meaning with the run's.
"""

from collections.abc import Iterator, Sequence

from copydesk.job import Job, batches
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.sources import SourceRow
from copydesk.search.vectors import WikiVectors
from copydesk.triage.profile import PROFILE_VERSION, Profile, build_profiles

LATEST_ADMITTED = 3000
LATEST_REVIEWED = 2000  # twice as many as the embedded judge learns from
LATEST_OTHERS = 2000  # enough to tell common words from rare ones
_RELATIVES = 4  # of each document: by its phrases, and as many by its meaning
_PASSAGES = 12  # the nearest, among which those are looked for
_SAMPLED_AT_ONCE = 1000


def earlier_sources(job: Job, profiles: Sequence[Profile]) -> list[SourceRow]:
    """For the documents that have these profiles; the oldest decision first."""
    ledger = job.ledger
    chosen = ledger.precedents.latest(
        admitted=LATEST_ADMITTED, reviewed=LATEST_REVIEWED, others=LATEST_OTHERS
    )
    if ledger.precedents.admits_more_than(LATEST_ADMITTED):
        _sample_phrases(ledger)
        for profile in profiles:
            chosen.update(ledger.precedents.sharing(profile.signature.tolist(), _RELATIVES))
        if ledger.database.meta("embedding") == job.settings.models.embedding:
            chosen.update(_near_in_meaning(ledger, profiles))
    return ledger.sources.precedents(chosen)


def _sample_phrases(ledger: Ledger) -> None:
    """Store those of the documents that were admitted since the last run."""
    for batch in batches(ledger.precedents.unsampled(), _SAMPLED_AT_ONCE):
        samples = {version: _sample_of(ledger, version) for version in batch}
        with ledger.transaction():
            for version, phrases in samples.items():
                ledger.precedents.add_sample(version, phrases)


def _sample_of(ledger: Ledger, version: int) -> list[int]:
    sources = ledger.sources
    if stored := ledger.precedents.profile(version, f"{PROFILE_VERSION} *"):
        return Profile.from_bytes(stored).sample
    if not sources.has_text(version):
        return []
    return build_profiles([sources.document(version)], None)[0].sample


def _near_in_meaning(ledger: Ledger, profiles: Sequence[Profile]) -> Iterator[str]:
    vectors = WikiVectors(ledger)
    for asked in (profile.vector for profile in profiles if profile.vector is not None):
        if found := vectors.around(asked, "source", _PASSAGES, []):
            nearest = found.near(asked, "source", _PASSAGES, [])
            yield from ledger.precedents.sources_of(nearest)[:_RELATIVES]
