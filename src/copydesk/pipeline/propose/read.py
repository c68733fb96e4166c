"""Fetch, read and redact documents, several at a time. Nothing here touches the ledger."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from copydesk.errors import DocumentError
from copydesk.readers.pool import ReaderPool
from copydesk.readers.registry import check_preferences
from copydesk.records import shown_reading
from copydesk.records.document import Document, Failure, Payload
from copydesk.records.layout import Layout
from copydesk.redaction.gate import redacted
from copydesk.settings import Settings
from copydesk.sources.discovery import discover, with_sites
from copydesk.sources.source import Source

_HELD_AT_ONCE = 64
_SPARE_THREADS = 2  # to fetch while every worker reads


@dataclass(frozen=True)
class Request:
    source: Source
    validators: dict[str, str] = field(default_factory=dict)
    known_hash: str | None = None  # bytes with this hash need not be read again
    key: str | None = None  # what identifies the source, where its address can change
    read_by: str | None = None  # marks the readers whose text the source has afterwards


@dataclass(frozen=True)
class Reading:
    """With neither a document nor a failure, the source is as it was."""

    request: Request
    validators: dict[str, str]
    file_hash: str | None = None
    document: Document | None = None
    failure: Failure | None = None

    def with_outcome(self, outcome: Document | Failure) -> "Reading":
        if isinstance(outcome, Failure):
            return replace(self, failure=outcome)
        return replace(self, document=outcome)


def find_sources(
    specs: Sequence[str],
    layout: Layout,
    settings: Settings,
    recursive: bool,
    skip: Iterable[Path] = (),
) -> list[Source]:
    check_preferences(settings.readers)
    own = (layout.wiki, layout.manifests, layout.settings, layout.charter, *skip)
    limit = settings.readers.max_file_mb
    return discover(specs, recursive=recursive, fetch=settings.fetch, max_file_mb=limit, skip=own)


@contextmanager
def reading(
    settings: Settings, *, may_fork: bool = False
) -> Iterator[Callable[[Sequence[Request]], Iterator[Reading]]]:
    """Yields a function that gives the readings of some requests, in order."""
    threads = ThreadPoolExecutor(settings.readers.workers + _SPARE_THREADS)
    try:
        with ReaderPool(settings.readers, may_fork=may_fork) as pool:
            yield lambda requests: threads.map(lambda request: _read(pool, request), requests)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def read_only(
    specs: Sequence[str],
    layout: Layout,
    settings: Settings,
    recursive: bool,
    warn: Callable[[str], None],
    *,
    may_fork: bool = False,
) -> Iterator[shown_reading.Reading]:
    named = find_sources(specs, layout, settings, recursive)
    with with_sites(named) as (sources, sites), reading(settings, may_fork=may_fork) as read:
        for site in sites:
            for warning in site.warnings():
                warn(warning)
            for uri, failure in site.failures.items():
                yield shown_reading.Reading(source_uri=uri, error=redacted(failure), named=True)
        for start in range(0, len(sources), _HELD_AT_ONCE):
            yield from map(
                _shown, read([Request(s) for s in sources[start : start + _HELD_AT_ONCE]])
            )


def _shown(result: Reading) -> shown_reading.Reading:
    source, document = result.request.source, result.document
    if document is None:
        return shown_reading.Reading(
            source_uri=source.uri, error=result.failure, named=source.named
        )
    offsets = accumulate((len(segment.text) + 2 for segment in document.segments), initial=0)
    return shown_reading.Reading(
        source_uri=source.uri,
        markdown=document.markdown,
        locators=[
            shown_reading.Locator(locator=s.locator, offset=at)
            for s, at in zip(document.segments, offsets, strict=False)
        ],
        **document.model_dump(include={"title", "warnings", "date"}),
    )


def _read(pool: ReaderPool, request: Request) -> Reading:
    result, payload = fetch(request)
    return result.with_outcome(read_redacted(pool, payload)) if payload else result


def fetch(request: Request) -> tuple[Reading, Payload | None]:
    """The reading so far, and the bytes where they have yet to be read."""
    try:
        fetched = request.source.fetch(request.validators)
    except DocumentError as error:
        return Reading(request, {}, failure=redacted(Failure.of(error))), None
    if fetched is None:
        return Reading(request, request.validators, request.known_hash), None
    result = Reading(request, fetched.validators, fetched.payload.file_hash)
    return result, None if result.file_hash == request.known_hash else fetched.payload


def read_redacted(pool: ReaderPool, payload: Payload) -> Document | Failure:
    try:
        return redacted(pool.read(payload))
    except DocumentError as error:
        return redacted(Failure.of(error))
