"""Show a manifest's edits before anything is written."""

import difflib
from collections.abc import Iterator

from copydesk.errors import UsageError
from copydesk.pipeline.job import Job
from copydesk.records.edit import short_id
from copydesk.records.manifest import Entry
from copydesk.records.manifest_file import Manifest
from copydesk.records.wiki_diff import Block, DeclaredConflict, WikiDiff, format_diff
from copydesk.wiki.change import Change
from copydesk.wiki.placement import write_edit
from copydesk.wiki.removal import retire_lines


def wiki_diff(manifest: Manifest) -> str:
    diff, seen = WikiDiff(), set()
    for entry in _to_admit(manifest):
        held = {conflict.incoming_claim for conflict in entry.conflicts}
        for edit in entry.edits:
            if edit.claim is None or edit.claim not in held:
                diff.blocks.append(Block(**edit.model_dump(exclude={"content"}), body=edit.content))
        for conflict in entry.conflicts:
            if conflict.id not in seen and conflict.incoming_source == entry.source_id:
                seen.add(conflict.id)
                sides = conflict.model_dump(include=set(DeclaredConflict.model_fields))
                diff.conflicts.append(
                    DeclaredConflict.model_construct(**sides, source=entry.source_uri)
                )
    return format_diff(diff)


def unified(job: Job, manifest: Manifest) -> str:
    """The lines that topic pages would gain and lose. A source's own page is left out."""
    entries = list(_to_admit(manifest))

    def rehearse(change: Change) -> None:
        for entry in entries:
            held = {conflict.incoming_claim for conflict in entry.conflicts}
            retired = {edit.claim for edit in entry.edits if edit.mode == "retire" and edit.claim}
            if retired:
                retire_lines(change, entry.source_id, retired)
            for edit in entry.edits:
                if edit.mode == "append" and (edit.claim is None or edit.claim not in held):
                    claim_id = edit.claim or short_id("e", entry.source_id, edit.content)
                    write_edit(change, edit, entry.source_id, claim_id)

    lines: list[str] = []
    for page, before, after in job.wiki.rehearse(rehearse):
        old, new = (
            f"{side}/wiki/{page}.md" if text else "/dev/null"
            for side, text in (("a", before), ("b", after))
        )
        lines += difflib.unified_diff(before.splitlines(True), after.splitlines(True), old, new)
    return "".join(lines)


def _to_admit(manifest: Manifest) -> Iterator[Entry]:
    if manifest.foreign:
        raise UsageError(
            "an AI-Parrot manifest holds no edits; convert it with `ingest --review`", manifest.path
        )
    for entry in sorted(manifest.entries.values(), key=lambda e: (str(e.date or ""), e.source_uri)):
        if entry.decision in ("admit", None):
            yield entry
