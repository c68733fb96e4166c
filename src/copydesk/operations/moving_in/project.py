"""Bring in what people and agents wrote in a wikitoolkit project."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from copydesk.building.roots import usable_folder
from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.operations.build import build_folder
from copydesk.operations.moving_in.namespaces import bring_namespaces
from copydesk.operations.moving_in.settings import bring_settings
from copydesk.operations.sanitize import scrubbed
from copydesk.records.layout import Layout
from copydesk.records.wikitoolkit import ImportReport, Written
from copydesk.sources.wikitoolkit.config import Config, OldNamespace, config_of, global_namespaces
from copydesk.sources.wikitoolkit.store import BUILT_IDS, read_store
from copydesk.wiki.edits.carry_in import carry_in, new_items


@dataclass(frozen=True)
class OldProject:
    root: Path
    config: Config
    written: Written
    home: Path  # of the user's own list of namespaces
    global_namespaces: dict[str, OldNamespace]


def read_project(given: Path, layout: Layout) -> OldProject:
    """Read all of it, so that a bad call is refused before anything is written."""
    if not given.expanduser().is_dir():
        raise UsageError("is no folder; name the one that holds wikitoolkit's .parrot/", given)
    root = usable_folder(given, layout)
    root = root.parent if root.name == ".parrot" else root
    config = config_of(root)
    return OldProject(root, config, read_store(root, config), *global_namespaces())


def import_wiki(job: Job, old: OldProject) -> ImportReport:
    """Afterwards the job's settings include those that were brought."""
    key = job.layout.key_of(str(old.root))
    written = old.written.model_copy(
        update={  # one by one, so that an item's digest does not depend on the others
            name: [scrubbed(item, job.warn) for item in getattr(old.written, name)]
            for name in ("memories", "notes", "links")
        }
    )
    report = ImportReport(run_id=job.run.id)
    with job.wiki.locked():
        job.settings = bring_settings(job, old.root, old.config, report)
        job.wiki.sync(thorough=True)
        memories = list(new_items(job.ledger, key, written.memories))
        notes = list(new_items(job.ledger, key, written.notes))
        links = list(new_items(job.ledger, key, written.links))
        every = [*written.memories, *written.notes, *written.links]
        report.already = len(every) - len([*memories, *notes, *links])
        pages = [*(n.page for n in notes), *(end for x in links for end in (x.page, x.to))]
        if any(page.startswith(BUILT_IDS) for page in pages):
            report.built = build_folder(job, old.root, None, None).folders[0].added
        work = partial(carry_in, root=key, written=written, report=report)
        report = job.wiki.commit(job.run, "import", key, work)
        job.publish(embed=False)
    bring_namespaces(job, old.root, old.config.namespaces, report, is_global=False)
    bring_namespaces(job, old.home, old.global_namespaces, report, is_global=True)
    for category, number in sorted(written.other_pages.items()):
        why = "they were made from documents; give the originals to `copydesk ingest`"
        report.leave(f"{number} page(s) of the category {scrubbed(category, job.warn)}", why)
    if old.config.remote:
        why = "only the local store is read; import again on the server's machine"
        report.leave("what the project's remote server holds", why)
    return report.model_copy(update=job.run.outcome.model_dump())
