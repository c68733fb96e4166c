"""Feed a run with files, folders and URLs."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from copydesk.job import BATCH, Job, batches
from copydesk.ledger.sources import SourceRow
from copydesk.pipeline.feeds.sites import SiteFeed
from copydesk.pipeline.propose.duplicates import is_gone
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.read import Reading, find_sources, reading
from copydesk.pipeline.propose.stages import IngestPlan
from copydesk.records.charter_file import load_charter
from copydesk.records.layout import Layout
from copydesk.settings import Settings
from copydesk.sources.files import path_text
from copydesk.sources.source import Source

_GONE = "the file is gone from its folder"


@dataclass(frozen=True)
class FileFeed:
    sources: Sequence[Source]
    folders: Sequence[Path]  # those swept, in which a file can go missing
    recursive: bool

    def fill(self, job: Job, intake: Intake) -> None:
        sources, unseen, counts = self.sources, len(self.sources), intake.counts
        if intake.room < len(sources):
            turns = {source.uri: _turn(job, intake.known(source.uri)) for source in sources}
            sources = sorted(sources, key=lambda source: turns[source.uri])
            unseen = sum(turn[0] == 0 for turn in turns.values())
        counts.deferred = len(sources)
        with job.monitor.stage("Reading", len(sources)) as advance, reading(job.settings) as read:
            while counts.deferred and intake.room:
                start = len(sources) - counts.deferred
                size = intake.room if start < unseen else max(intake.room, BATCH)  # known are cheap
                share = sources[start : start + size]
                if job.cluster:
                    from copydesk.pipeline.propose.on_cluster import read_on  # loads NumPy

                    requests = map(intake.request, share)
                    results = read_on(job.cluster, job.settings.readers, requests, len(share))
                else:
                    asked = ([*map(intake.request, batch)] for batch in batches(share))
                    results = chain.from_iterable(map(read, asked))
                for batch in batches(share):
                    due = islice(results, len(batch))
                    job.task("read", partial(_take_batch, job, intake, due, advance))
        within = (source for folder in self.folders for source in self._within(job, folder))
        gone = {s.id: s for s in within if not intake.has_seen(s) and is_gone(s.uri)}
        intake.follow_renames(list(gone.values()))
        if len(sources) - counts.deferred >= unseen:  # or one not yet read could be a moved file
            for source in gone.values():
                if not intake.has_seen(source):
                    intake.note_missing(source, _GONE)

    def _within(self, job: Job, folder: Path) -> Iterator[SourceRow]:
        """Also those whose absolute path is from before the project moved."""
        prefix = os.path.join(path_text(folder), "")  # noqa: PTH118 - keeps the separator
        sources, key = job.ledger.sources, job.layout.key_of(prefix)
        for source in sources.under(prefix, "" if key == "." else f"{key}/"):
            uri = source.uri if source.uri.startswith(prefix) else job.layout.uri_of(source.key)
            if uri.startswith(prefix) and (
                self.recursive or os.sep not in uri.removeprefix(prefix)
            ):
                if uri != source.uri:
                    sources.move(source.id, source.key, uri)
                yield source if uri == source.uri else sources[source.id]


def _turn(job: Job, known: SourceRow | None) -> tuple[int, int]:
    """Under a limit: the unseen, the decided, then those that wait or failed; oldest first."""
    proposals = job.ledger.proposals
    issued = proposals.last_issued(known.id) if known else 0
    if known is None or not (issued or known.failure):
        return 0, 0
    return (3 if known.failure else 2 if proposals.waiting(known.id) else 1), issued


def _take_batch(
    job: Job, intake: Intake, results: Iterator[Reading], advance: Callable[[], None]
) -> None:
    done: list[Reading] = []
    try:
        for result in results:
            done.append(result)
            advance()
    finally:  # so that Ctrl-C keeps what was read
        with job.ledger.transaction():
            for result in done:
                if intake.room:
                    intake.record(result)
                    intake.counts.deferred -= 1


def plan_sweep(
    specs: Sequence[str], options: Options, layout: Layout, settings: Settings
) -> IngestPlan:
    charter = load_charter(options.charter or layout.charter)
    skip = [charter.path, *filter(None, [options.manifest])]
    sources = find_sources(specs, layout, settings, options.recursive, skip)
    paths = (os.path.expanduser(spec) for spec in specs)  # noqa: PTH111 - pathlib raises on "~$x"
    folders = [Path(path).resolve() for path in paths if os.path.isdir(path)]  # noqa: PTH112
    feed = SiteFeed(sources, partial(FileFeed, folders=folders, recursive=options.recursive))
    return IngestPlan(feed, charter, options.chat(layout, settings), options.force, options.limit)
