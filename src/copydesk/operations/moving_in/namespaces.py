"""Add wikitoolkit's namespaces to this project's, or to the user's."""

import shlex
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.records.layout import Layout
from copydesk.records.namespaces import Registry
from copydesk.records.wikitoolkit import ImportReport
from copydesk.sources.wikitoolkit.config import OldNamespace, config_of


def bring_namespaces(
    job: Job, base: Path, listed: dict[str, OldNamespace], report: ImportReport, *, is_global: bool
) -> None:
    """Their paths lead from `base`. One that is here already keeps its folder and weight."""
    for name, old in listed.items():
        try:
            _bring(job, name, old, base, report, is_global=is_global)
        except UsageError as refusal:
            report.leave(f"the namespace {name}", str(refusal))


def _bring(
    job: Job, name: str, old: OldNamespace, base: Path, report: ImportReport, *, is_global: bool
) -> None:
    given = old.vault or old.path or old.store
    if given is None:
        raise UsageError("it is a database, which copydesk does not search")
    folder = (base / given.expanduser()).resolve()
    # Until a project has moved in too, the Markdown that its last build wrote stands in for it.
    stand_in = (folder / config_of(folder).storage_dir).resolve() if old.path else folder
    has_moved = bool(old.path) and Layout(folder).settings.is_file()
    place = folder if has_moved else stand_in
    registry = Registry(job.layout)
    scope = "global" if is_global else "project"
    known = next((n for n in registry.all() if n.name == name), None)
    if known and known.scope != scope:
        if is_global:  # the project's own hides it
            return
        known = None
    if known and known.path == place:
        report.already += 1
    else:
        move = shlex.join(["copydesk", "import-wiki", str(folder), "--path", str(folder)])
        if not (old.vault or has_moved or (place / "index.md").is_file()):
            remedy = f"run `{move}`, then import again" if old.path else "build it there first"
            raise UsageError(f"{place} has no pages in Markdown; {remedy}")
        if known and known.path == stand_in:
            registry.remove(name, is_global=is_global)
        registry.add(
            name, "project" if has_moved else "vault", place, old.weight, is_global=is_global
        )
        report.namespaces.append(name)
        if old.path and not has_moved:
            job.warn(
                f"the namespace {name} is searched as wikitoolkit last built it; to move it in"
                f" too, run `{move}`, then import this project again"
            )
