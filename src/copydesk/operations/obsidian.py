"""Mirror this wiki, and other projects that it searches, into a folder of an Obsidian vault."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.operations.export import NothingToExport, export
from copydesk.operations.query import Library
from copydesk.records.reports import Export
from copydesk.wiki.store.read_only import open_foreign


def sync_obsidian(
    job: Job,
    vault: Path | None,
    *,
    ns: str | None,
    categories: Sequence[str],
    prune: bool,
    dry_run: bool,
) -> list[Export]:
    """One export for each wiki. A namespace's goes under `namespaces/NAME`."""
    folder = _folder_in(job, vault)
    has_own, others = Library(job).chosen(ns or ",".join(job.settings.obsidian.namespaces))
    mirror = partial(export, job, categories=categories, prune=prune, dry_run=dry_run)
    reports = []
    try:
        reports += [mirror(folder)] if has_own else []
    except NothingToExport:
        if not others:
            raise
    for namespace in others:
        report = Export(path=folder / "namespaces" / namespace.name)
        if namespace.kind != "project":
            report.warnings.append(f"{namespace.name} is not mirrored: it is no project's folder")
        elif namespace.trouble:
            report.failures.append(f"{namespace.name} is not mirrored: {namespace.trouble}")
        else:
            other = open_foreign(namespace, job.layout.cache)
            with closing(other[0].database):
                try:
                    report = mirror(report.path, other=other)
                except NothingToExport:
                    report.warnings.append(f"{namespace.name} has no page to mirror")
        reports.append(report)
    return reports


def _folder_in(job: Job, given: Path | None) -> Path:
    settings = job.settings.obsidian
    if given:
        vault = given.expanduser().resolve()
    elif settings.vault:
        vault = (job.layout.root / Path(settings.vault).expanduser()).resolve()
    else:
        raise UsageError("name the vault with --vault DIR, or as obsidian.vault in copydesk.toml")
    if not (vault / ".obsidian").is_dir():
        raise UsageError("is no Obsidian vault; for any other folder, use `export -o DIR`", vault)
    folder = (vault / settings.folder).resolve()
    if not folder.is_relative_to(vault):
        raise UsageError(f"obsidian.folder leads out of the vault, to {folder}")
    return folder
