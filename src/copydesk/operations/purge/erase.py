"""Purge a source, so that only hashes are left of it."""

from functools import partial
from pathlib import Path

from copydesk.job import Job
from copydesk.ledger.history import PURGE
from copydesk.ledger.sources import SourceRow
from copydesk.models.replies import forget_replies
from copydesk.operations.purge.manifests import scrub_manifests, without_mentions
from copydesk.operations.purge.proof import left_elsewhere, left_in_wiki
from copydesk.operations.purge.revisions import rename_headings, scrub_revisions
from copydesk.operations.purge.traces import Traces, traces_of
from copydesk.operations.retract import refuse_diff, turn_away
from copydesk.prose.decoding import decode
from copydesk.records.manifest import Entry
from copydesk.search.vector_index import VectorIndex
from copydesk.wiki.lint_cache import drop_cache
from copydesk.wiki.store.catalog import forget_in_log, template
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.folder import content_hash
from copydesk.wiki.store.unreadable import UnreadablePage


def purge(job: Job, source_id: str) -> None:
    """Erase the source and its copies, then search for what is left. Safe to run again."""
    refuse_diff(source_id)
    with job.wiki.locked():
        returned = job.wiki.take_in_purged()
        sources = [job.ledger.sources[name] for name in dict.fromkeys([source_id, *returned])]
        copies, old_copies = _copies(job, sources)
        sources += copies
        with job.ledger.transaction():
            job.ledger.erasure.erase_versions(old_copies)
            traces = traces_of(job.ledger, sources, _commonplace(job))
            job.ledger.erasure.seek(source_id, traces.model_dump_json())
        try:
            for source in sources:
                job.wiki.commit(job.run, PURGE, source.id, partial(_take_out, source), source.id)
            rename = partial(rename_headings, source_ids=[s.id for s in sources], traces=traces)
            job.wiki.commit(job.run, PURGE, source_id, rename, source_id)
        except UnreadablePage as refusal:
            job.run.outcome.failures.append(f"it is not purged: {refusal}")
            return
        _erase(job, sources, old_copies, traces)
        _prove(job, sources, traces)
    job.index_vectors()
    job.warn(
        "git history, backups and manifests kept outside manifests/ still hold whatever they held"
    )
    if job.ledger.retrievals.has_promoted():
        job.warn("so does a wiki to which pages were promoted; purge such a page there too")


def _copies(job: Job, sources: list[SourceRow]) -> tuple[list[SourceRow], list[int]]:
    """The files that now have the text of some version, and the versions of those that once did.

    One that has been in the wiki with that text is for the person to purge.
    """
    ledger, ids = job.ledger, {source.id for source in sources}
    copies: dict[str, SourceRow] = {}
    old_copies = []
    for version in (found for name in ids for found in ledger.erasure.same_versions(name)):
        twin = ledger.sources[version.source_id]
        if twin.id in ids or not twin.uri:
            continue
        is_latest, held = version.id == twin.version, twin.standing.held_version
        if version.id == held or (is_latest and held) or ledger.erasure.was_admitted(version.id):
            job.run.outcome.failures.append(
                f"{twin.uri} has or had the same text, and was admitted; purge it too"
            )
        elif is_latest:
            copies[twin.id] = twin
        else:
            old_copies.append(version.id)
    return list(copies.values()), old_copies


def _commonplace(job: Job) -> list[str]:
    """Words that the project has without the source."""
    charter = job.layout.charter
    return [template("SCHEMA.md"), decode(charter.read_bytes()) if charter.is_file() else ""]


def _take_out(source: SourceRow, change: Change) -> None:
    turn_away(source.id, change)
    change.ledger.conflicts.purge(source.id)
    change.ledger.relations.purge(source.id)
    change.raised = [raised for raised in change.raised if change.ledger.conflicts.get(raised)]


def _erase(job: Job, sources: list[SourceRow], old_copies: list[int], traces: Traces) -> None:
    """The files come first, while the ledger still knows the names to look for."""
    layout, ids = job.layout, [source.id for source in sources]
    old_lines = job.ledger.erasure.proposals_of(old_copies)
    clean = partial(without_mentions, sources=sources, traces=traces)
    scrub_manifests(layout.manifests, {*ids, *old_lines}, clean)
    _delete_uploads(job, sources)
    forget_replies(layout.cache, ids, traces.are_in)
    for vectors in layout.cache.glob("embeddings.db*"):
        vectors.unlink()
    drop_cache(layout)
    VectorIndex(job.ledger).empty()

    def erase_history(change: Change) -> None:
        ledger = change.ledger
        forgotten = scrub_revisions(change, ids, traces)

        def tells(text: str) -> bool:
            return any(name in text for name in (*ids, *forgotten)) or traces.are_in(text)

        forget_in_log(change, tells)
        ledger.history.rewrite_entries(lambda e: Entry.model_validate(clean(e.model_dump())))
        for source in sources:
            ledger.erasure.erase_source(source)
        ledger.erasure.blank_out(lambda text: bool(traces.phrases_in(text)))
        ledger.erasure.blank_summaries(tells)
        ledger.reads.forget_gone()
        ledger.synced.forget_deleted(lambda name: bool(traces.phrases_in(name)))
        ledger.retrievals.forget()  # a digest would confirm a guess at a question or a title
        change.is_event = True

    job.wiki.commit(job.run, PURGE, ids[0], erase_history, ids[0])
    job.publish(embed=False)


def _delete_uploads(job: Job, sources: list[SourceRow]) -> None:
    """Our own copies, and not the originals. One may have been sent and never read."""
    layout, known = job.layout, job.ledger.sources
    for source in sources:
        if layout.uploads in (file := Path(layout.uri_of(source.key))).parents:
            file.unlink(missing_ok=True)
    hashes = job.ledger.erasure.file_hashes(source.id for source in sources)
    for file in layout.uploads.rglob("*"):
        if file.is_file() and content_hash(file.read_bytes()) in hashes:
            twin = known.at(layout.key_of(str(file)), str(file))
            if not (twin and twin.standing.held_version):  # which is for the person to purge
                file.unlink()


def _prove(job: Job, sources: list[SourceRow], traces: Traces) -> None:
    """Fail, naming each place that still holds a trace. The ledger keeps those for next time."""
    ids, failures = [source.id for source in sources], job.run.outcome.failures
    in_wiki = left_in_wiki(job, ids, traces)
    elsewhere = left_elsewhere(job, traces, in_wiki)
    failures += in_wiki.failures + elsewhere.failures
    in_wiki.traces.add(elsewhere.traces)
    with job.ledger.transaction():
        for source_id in ids:
            job.ledger.erasure.seek(source_id, None)
        if in_wiki.traces:
            job.ledger.erasure.seek(ids[0], in_wiki.traces.model_dump_json())
    if not job.ledger.database.scrub():
        failures.append(
            "another command is reading the ledger, so its free pages or its write-ahead log may"
            " still hold the text; purge again when it is done"
        )
