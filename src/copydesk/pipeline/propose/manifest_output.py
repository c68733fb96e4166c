"""Where a run's manifest goes, without losing decisions that an older one holds."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from copydesk.errors import StoreError, UsageError
from copydesk.job import Job
from copydesk.pipeline.propose.candidate import redacted_line
from copydesk.records.manifest import Entry, Header
from copydesk.records.manifest_file import read_manifest, set_aside, write_manifest

# How copydesk names a manifest: by its run, or by its schedule and the time.
_OWN_NAME = re.compile(r"(?P<series>.+)-\d{8}-\d{6}(?:-[0-9a-f]+)?\.jsonl")


def save_manifest(
    job: Job, header: Header, entries: Sequence[Entry], path: Path | None
) -> Path | None:
    """A run with no lines leaves no manifest, unless one was asked for."""
    job.ledger.proposals.save_run(header)
    if path is None and not entries:
        return None
    path = (path or job.layout.manifests / f"{header.run_id}.jsonl").absolute()
    try:
        if path.is_file() and _is_worth_keeping(job, path, header.run_id):
            kept = set_aside(path)
            job.warn(f"{path.name} held decisions or edits not yet applied, so it is now {kept}")
        write_manifest(path, [header, *(redacted_line(job, entry) for entry in entries)])
        _prune_repeats(job, path, entries)
    except OSError as error:
        remedy = "nothing is lost: `copydesk pending --manifest PATH` writes the lines again"
        raise StoreError(f"{path} cannot be written ({error.strerror}); {remedy}") from error
    return path


def _is_worth_keeping(job: Job, path: Path, run_id: str) -> bool:
    try:
        manifest = read_manifest(path)
    except UsageError:
        return True  # a person's edit may have broken it
    if manifest.header and manifest.header.run_id == run_id:
        return False
    for entry in (entry for entry in manifest.entries.values() if not entry.error):
        decisions = job.ledger.history.decisions_on(entry.source_id)
        own = [
            d
            for d in decisions
            if d.proposal_id == entry.proposal_id and d.decision_source == "human"
        ]
        proposal = job.ledger.proposals.get(entry.proposal_id)
        is_reworded = proposal and proposal.judgement.draft_id != entry.draft_id
        is_edited = entry.note or entry.topic_changes or is_reworded
        if (entry.decision or is_edited) and (
            not own or entry.decision not in (None, own[-1].action)
        ):
            return True
    return bool(manifest.foreign)


def _prune_repeats(job: Job, newest: Path, entries: Sequence[Entry]) -> None:
    """Delete the earlier manifests of this series that the newest one makes needless."""
    named = _OWN_NAME.fullmatch(newest.name)
    if named is None or newest.parent != job.layout.manifests:
        return
    repeated = {(entry.source_id, entry.file_hash) for entry in entries}
    for path in job.layout.manifests.iterdir():
        other = _OWN_NAME.fullmatch(path.name)
        is_of_series = other is not None and other["series"] == named["series"] and path != newest
        if is_of_series and _only_repeats(job, path, repeated):
            path.unlink(missing_ok=True)


def _only_repeats(job: Job, path: Path, repeated: set[tuple[str, str | None]]) -> bool:
    """Whether it is as it was written, holds no decision, and has only `repeated` lines."""
    try:
        with path.open("rb") as file:  # most that stay are told by their first line
            header = Header.model_validate_json(file.readline())
        if header.counts.documents > len(repeated) or header.counts.applied:
            return False
        if job.ledger.history.commits_of_run(header.run_id):
            return False
        entries = list(read_manifest(path).entries.values())
    except (OSError, ValidationError, UsageError):  # an editor has it, or has changed it
        return False
    return len(entries) == header.counts.documents and all(
        (entry.source_id, entry.file_hash) in repeated and _is_untouched(job, entry)
        for entry in entries
    )


def _is_untouched(job: Job, entry: Entry) -> bool:
    if entry.decision or entry.note or entry.topic_changes:
        return False
    proposal = job.ledger.proposals.get(entry.proposal_id)
    if proposal is None:
        return entry.error is not None
    judged = proposal.judgement
    return (judged.draft_id, judged.proposed_action) == (entry.draft_id, entry.proposed_action)
