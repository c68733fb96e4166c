"""Bring the pages of a vault or a repository up to its files."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any

from copydesk.building.digest import Reference
from copydesk.building.freshness import Notebook, stamp
from copydesk.building.git_hook import GitHook
from copydesk.building.graph import Facts, is_tag
from copydesk.building.planning import Plan, Root
from copydesk.building.reading import NO_PARSER, Limits
from copydesk.building.roots import built_roots, chosen_roots, root_for, rows_of, usable_folder
from copydesk.building.scanning import scan
from copydesk.building.survey import Survey, is_within
from copydesk.building.writing import Draft, prune, unbuild, write
from copydesk.errors import UsageError
from copydesk.job import Job, batches
from copydesk.ledger.pages import PageRow
from copydesk.operations.export import export_mark
from copydesk.records.layout import Layout
from copydesk.records.reports import BuildReport, BuiltFolder
from copydesk.settings import load_settings
from copydesk.wiki.store.change import Change

EVERYTHING = ("",)
_PAGES_PER_COMMIT = 400


def checked_folder(given: Path, layout: Layout, *, git_hook: bool) -> tuple[Path, GitHook | None]:
    """Refuse a bad call before a project is made for it."""
    folder = usable_folder(given, layout)
    return folder, GitHook(folder) if git_hook else None


def build_folder(job: Job, folder: Path, vault: bool | None, hook: GitHook | None) -> BuildReport:
    report = _build(job, [(root_for(job.wiki, folder, vault), EVERYTHING)])
    if hook:
        hook.install(job.layout)
        report.hook = hook.path
    return report


def remove_folder(job: Job, given: Path) -> BuildReport:
    """Take a built folder's pages out of the wiki. The folder itself need not be there."""
    folder = given.expanduser().resolve()
    job.wiki.sync(thorough=True)
    roots = {root.folder: root for root in built_roots(job.wiki)}
    if (root := roots.get(folder)) is None:
        built = ", ".join(map(str, roots)) or "none"
        raise UsageError(f"is no folder that was built here; those are: {built}", given)
    with job.wiki.locked():
        rows = job.ledger.pages.built_from(root.key)
        Notebook(job.layout, folder).drop("stamps")
        work = job.listing(partial(unbuild, rows=rows))
        job.wiki.commit(job.run, "unbuild", root.key, work)
        job.publish(embed=False)
        kept = len(job.ledger.pages.built_from(root.key))
    summary = BuiltFolder(
        path=folder,
        page=rows[0].id,
        category=root.kind,
        pages=kept,
        removed=len(rows) - kept,
        kept=kept,
    )
    return BuildReport(**job.run.outcome.model_dump(), folders=[summary])


def upsert(job: Job, paths: Sequence[Path], *, changed: bool) -> BuildReport:
    return _build(job, chosen_roots(job.wiki, paths, changed, job.warn))


def _build(job: Job, wanted: Sequence[tuple[Root, Collection[str]]]) -> BuildReport:
    """Each folder, or only the named paths within it."""
    with job.wiki.locked():  # hooks of commits in quick succession take turns
        job.wiki.sync(thorough=True)
        folders = [_Build(job, root, places).run() for root, places in wanted]
        if job.run.outcome.pages:
            job.publish(embed=False)
    return BuildReport(**job.run.outcome.model_dump(), folders=folders)


class _Build:
    def __init__(self, job: Job, root: Root, places: Collection[str]) -> None:
        self._job, self._root, self._places = job, root, places
        self._notebook = Notebook(job.layout, root.folder)
        self._fates: dict[str, str] = {}  # by page

    def run(self) -> BuiltFolder:
        job, root = self._job, self._root
        self._notebook.drop("stamps")
        noted, rows = self._notebook.load(root.kind), rows_of(job.wiki, root)
        # A file that was too large, or was not, is looked at again under another limit.
        is_alike = noted.get("max_file_kb") == job.settings.build.max_file_kb
        survey = self._survey(noted.get("files", {}) if is_alike else {}, rows)
        plan = Plan(job.wiki, root, survey, rows)
        written: dict[str, list[str]] = noted.get("pages", {})
        due = [
            path
            for path in sorted(plan.ids)
            if path not in rows or written.get(path) != [plan.basis(path), rows[path].hash]
        ]
        # A file outside the named paths is read only where its links have changed.
        due = [p for p in due if p in written or p not in plan.files or is_within(p, self._places)]
        self._write(plan, due)
        self._report_trouble(survey)
        self._remember(survey, plan, written, due)
        return BuiltFolder(
            path=root.folder,
            page=plan.ids[""],
            category=root.kind,
            pages=len(plan.ids),
            skipped=dict(sorted(survey.skipped.items())),
            **{k: n for k, n in Counter(self._fates.values()).items() if k != "unchanged"},
        )

    def _survey(self, noted: dict[str, Any], rows: dict[str, PageRow]) -> Survey:
        known = {
            path: Facts(stamp, digest, skipped, [Reference(*each) for each in references], names)
            for path, (stamp, digest, skipped, references, names) in noted.items()
        }
        layout = self._job.layout
        settings = self._job.settings.build
        found = scan(self._root.folder, layout, settings, hidden=not self._root.is_vault)
        limits = Limits(most_bytes=1000 * settings.max_file_kb, export_mark=export_mark(layout))
        survey = Survey(found, known, limits, in_vault=self._root.is_vault)
        # With nothing known of the other files, the links to and from them would be lost.
        self._places = self._places if known else EVERYTHING
        stale = survey.stale(self._places)
        with self._job.monitor.stage("Reading", len(stale)) as advance:
            survey.read(stale, advance)
        folders = {path.rpartition("/")[0] for path in rows}
        for path in rows:
            is_file = path not in folders and not is_tag(path)
            is_unseen = is_file and (
                is_within(path, found.unreadable)
                or (path in known and not is_within(path, self._places))
            )
            if is_unseen:
                survey.hold(path)
        return survey

    def _write(self, plan: Plan, due: list[str]) -> None:
        gone = sorted(row.id for row in plan.gone.values())
        steps = [*((path, True) for path in due), *((page, False) for page in gone)]
        with self._job.monitor.stage("Writing", len(steps)) as advance:
            for batch in batches(steps, _PAGES_PER_COMMIT):
                drafts = [*filter(None, (plan.draft(name) for name, stays in batch if stays))]
                work = partial(_apply, drafts=drafts, gone=[n for n, stays in batch if not stays])
                self._fates |= self._job.wiki.commit(self._job.run, "build", self._root.key, work)
                for _ in batch:
                    advance()

    def _report_trouble(self, survey: Survey) -> None:
        outcome, root = self._job.run.outcome, self._root
        for path, cause in sorted(survey.scan.unreadable.items()):
            outcome.failures.append(f"{root.folder / path} cannot be read: {cause}")
        for page in (page for page, fate in self._fates.items() if fate == "kept"):
            outcome.warnings.append(
                f"{page} was edited between copydesk's markers, so it is left as it is and may be"
                " out of date; to have it built anew, save your text elsewhere and delete it"
            )
        if bare := sum(digest.remark == NO_PARSER for digest in survey.digests.values()):
            outcome.warnings.append(
                f"{bare} file(s) in JavaScript, TypeScript, Rust, PHP or Perl have no outline or"
                ' imports; install copydesk with the extra "code", and build again'
            )

    def _remember(
        self, survey: Survey, plan: Plan, written: dict[str, list[str]], due: list[str]
    ) -> None:
        layout, ledger = self._job.layout, self._job.ledger
        hashes = {row.id: row.hash for row in ledger.pages.built_from(self._root.key)}
        pages = {path: written[path] for path in (plan.ids.keys() & written.keys()) - {*due}}
        for path in due:
            if self._fates.get(page := plan.ids[path], "kept") != "kept" and page in hashes:
                pages[path] = [plan.basis(path), hashes[page]]
        files = {path: astuple(facts) for path, facts in survey.facts.items()}
        settings = self._job.settings.build
        noted = {"files": files, "pages": pages, "max_file_kb": settings.max_file_kb}
        self._notebook.save(self._root.kind, noted)
        is_whole = "" in self._places and not survey.scan.unreadable
        is_as_set = settings == load_settings(layout.settings).build  # and not by a caller
        if is_whole and is_as_set and "kept" not in self._fates.values():
            own: list[Path] = [layout.settings, *(layout.wiki / f"{page}.md" for page in hashes)]
            stamps = survey.scan.stamps | {str(path): stamp(path) for path in own}
            self._notebook.save("stamps", {"stamps": stamps, "pages": len(plan.ids)})


def _apply(change: Change, drafts: list[Draft], gone: list[str]) -> dict[str, str]:
    fates = {draft.page: write(change, draft) for draft in drafts}
    return fates | {page: prune(change, page) for page in gone}
