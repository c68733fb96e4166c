"""Feed a run with the pages of sitemaps, beside its other files, folders and URLs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from copydesk.job import Job
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.stages import Feed
from copydesk.records.edit import short_id
from copydesk.redaction.gate import redacted
from copydesk.sources.discovery import with_sites
from copydesk.sources.source import Source

if TYPE_CHECKING:
    from copydesk.sources.site import Page, Site

_GONE = "the page has left its sitemap"


@dataclass(frozen=True)
class SiteFeed:
    named: Sequence[Source]
    feed_of: Callable[[Sequence[Source]], Feed]  # reads them, once sitemaps have become pages

    def fill(self, job: Job, intake: Intake) -> None:
        rank = partial(_rank, intake)
        with with_sites(self.named, rank) as (sources, sites):
            for site in sites:
                _report(job, intake, site)
            try:
                self.feed_of(sources).fill(job, intake)
            finally:  # so that what Ctrl-C leaves is known to be the site's
                for site in sites:
                    _enrol(job, intake, site)
        for site in sites:
            if site.is_whole:
                _note_leavers(job, intake, site)


def _sweep_id(site: "Site") -> str:
    return short_id("m", site.uri)


def _rank(intake: Intake, page: "Page") -> tuple[bool, bool]:
    """Under the page limit: what no rule discards, and of that, what is known already."""
    return intake.rulebook.turns_away(page.uri), intake.known(page.uri) is None


def _report(job: Job, intake: Intake, site: "Site") -> None:
    job.monitor.note(
        f"{site.uri} lists {len(site.listed)} page(s). At most {job.settings.fetch.max_pages} are"
        f" taken, and those that are new or changed are fetched {site.visit.delay:g} s apart."
    )
    for warning in site.warnings():
        job.warn(warning)
    for uri, failure in site.failures.items():
        job.run.outcome.failures.append(f"{uri}: {failure.kind}: {redacted(failure).message}")
    if (own := intake.known(site.uri)) and own.failure:  # from a night when it was out of reach
        job.ledger.sources.set_failure(own.id, None, None)


def _note_leavers(job: Job, intake: Intake, site: "Site") -> None:
    sweep_id = _sweep_id(site)
    for source in job.ledger.sources.members(sweep_id):
        if source.uri in site.listed or job.ledger.sweeps.hand_over(sweep_id, source.id):
            continue
        if not intake.has_seen(source):
            intake.note_missing(source, _GONE)


def _enrol(job: Job, intake: Intake, site: "Site") -> None:
    sweep_id = _sweep_id(site)
    with job.ledger.transaction():
        members = {source.uri for source in job.ledger.sources.members(sweep_id)}
        for uri in site.listed - members:
            if source := intake.known(uri):
                job.ledger.sweeps.add_member(sweep_id, source.id)
