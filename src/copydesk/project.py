"""`Project`: the public API. The command line is a thin layer over these verbs.

The pipeline, NumPy and the models are imported by the verbs that need them, so that looking
something up starts fast.
"""

import datetime
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from copydesk.errors import UsageError
from copydesk.job import Job, Monitor
from copydesk.ledger.conflicts import Side
from copydesk.operations import memories
from copydesk.operations.init import scaffold
from copydesk.operations.promotion import counting
from copydesk.operations.query import Library
from copydesk.operations.sanitize import scrubbed
from copydesk.records import reports
from copydesk.records.actors import agent, agent_in_shell
from copydesk.records.edit import Conflict
from copydesk.records.layout import Layout
from copydesk.records.namespaces import Namespace, Registry
from copydesk.records.promotion import Promotion, asking_project
from copydesk.records.servers import TOKEN_VARIABLE
from copydesk.records.tokens import NewToken, Role, Token
from copydesk.records.validation import suggest
from copydesk.records.wiki_diff import parse_diff
from copydesk.redaction.gate import without_tokens
from copydesk.settings import load_settings
from copydesk.wiki.store import lookup
from copydesk.wiki.store.indexing import CATEGORIES
from copydesk.wiki.store.read_only import drop_mirrors
from copydesk.wiki.store.wiki import now, person
from copydesk.workspace import EMBEDDED_PER_QUERY, Workspace

if TYPE_CHECKING:
    from copydesk.pipeline.modes import Reviewer
    from copydesk.records.answers import Answer
    from copydesk.records.changes import Changes
    from copydesk.records.conversation import Captured
    from copydesk.records.model_check import ModelCheck
    from copydesk.records.sync import SyncReport
    from copydesk.records.wikitoolkit import ImportReport
    from copydesk.triage.calibration_report import CalibrationReport


AnyPath = str | os.PathLike[str]


class Project:
    """A copydesk project: `path`, else the nearest folder upward with a copydesk.toml, else here.

    `settings` override the environment and copydesk.toml, and are nested as in that file.
    `env` names an [env.NAME] of that file; by default COPYDESK_ENVIRONMENT or WIKI_ENV does.
    `by` names the person behind the decisions; by default, the user's login, or the coding agent
    that runs this process.

    A verb raises `UsageError` for a bad call, and then has changed nothing. It raises `StoreError`
    where the project cannot be read or written. What it could do only in part is in the
    `failures` of its result.
    """

    _limits_agents = False  # a user's script does the same, whoever runs it

    def __init__(
        self,
        path: AnyPath | None = None,
        *,
        settings: dict[str, Any] | None = None,
        by: str | None = None,
        env: str | None = None,
        _monitor: Monitor | None = None,
    ) -> None:
        layout = Layout.find(path)
        chosen = load_settings(layout.settings, env).with_flags(settings or {})
        self._workspace = Workspace(layout, chosen, _monitor)
        self._actor = (None if by else agent_in_shell()) or person(by)

    def _job(self, *, writing: bool = True) -> Job:
        return self._workspace.job(self._actor, writing=writing)

    def _asker(self) -> str:
        return asking_project()

    @property
    def path(self) -> Path:
        """The project's folder."""
        return self._workspace.layout.root

    def init(
        self, charter: str = "engineering", *, from_folder: AnyPath | None = None
    ) -> list[Path]:
        """Write the starting files that are missing, and return them.

        With `from_folder`, the charter is drafted from a sample of that folder's documents.
        """
        from copydesk.records.charter_file import starter_charter

        workspace, starter = self._workspace, starter_charter(charter)
        if from_folder is None:
            return scaffold(workspace.layout, starter)
        from copydesk.operations.draft_charter import draft_charter

        draft = draft_charter(
            os.fspath(from_folder), starter, workspace.layout, workspace.settings, workspace.monitor
        )
        return scaffold(workspace.layout, draft, is_draft=True)

    def read(self, *sources: AnyPath, recursive: bool = True) -> Iterator[reports.Reading]:
        """Each document as the pipeline would see it. Nothing is stored."""
        from copydesk.pipeline.propose.read import read_only

        return read_only(
            [os.fspath(source) for source in sources],
            self._workspace.layout,
            self._workspace.settings,
            recursive,
            self._workspace.monitor.warn,
        )

    def ingest(
        self,
        *sources: AnyPath,
        mode: Literal["dry-run", "auto"] = "dry-run",
        charter: AnyPath | None = None,
        manifest: AnyPath | None = None,
        recursive: bool = True,
        force: bool = False,
        max_cost: float | None = None,
        limit: int | None = None,
        audit_rate: float = 0.1,
        _reviewer: "Reviewer | None" = None,
    ) -> reports.RunReport:
        """Judge documents and write a manifest. "auto" also applies the confident proposals."""
        from copydesk.pipeline.feeds.files import plan_sweep
        from copydesk.pipeline.propose.options import Options

        _check_mode(mode)
        options = Options(
            _path(charter), _path(manifest), recursive, force, max_cost, limit, audit_rate
        )
        specs = [os.fspath(source) for source in sources]
        workspace = self._workspace
        sweep = plan_sweep(specs, options, workspace.layout, workspace.settings) if specs else None
        return self._workspace.ingest(self._actor, sweep, mode, options, _reviewer)

    def ingest_jira(
        self,
        jql: str | None = None,
        *,
        mode: Literal["dry-run", "auto"] = "auto",
        since: str | datetime.date | None = None,
        reconcile: bool = False,
        triage: bool = True,
        charter: AnyPath | None = None,
        manifest: AnyPath | None = None,
        force: bool = False,
        max_cost: float | None = None,
        limit: int | None = None,
        audit_rate: float = 0.1,
        _reviewer: "Reviewer | None" = None,
    ) -> reports.RunReport:
        """Like `ingest`, for the tickets of JIRA_INSTANCE that changed since the last sweep."""
        from copydesk.pipeline.feeds.jira.plan import JiraQuery, jira_sweep
        from copydesk.pipeline.propose.options import Options

        _check_mode(mode)
        options = Options(_path(charter), _path(manifest), True, force, max_cost, limit, audit_rate)
        query = JiraQuery(jql, since, reconcile, triage, mode == "dry-run" and not _reviewer)
        with jira_sweep(
            query,
            options,
            self._workspace.layout,
            self._workspace.settings,
            self._workspace.monitor,
        ) as sweep:
            return self._workspace.ingest(self._actor, sweep, mode, options, _reviewer)

    def review(
        self, manifest: AnyPath, *, accept_proposed: bool = False, charter: AnyPath | None = None
    ) -> reports.RunReport:
        """Apply a manifest's decisions. `charter` serves only to convert one of AI-Parrot's."""
        from copydesk.operations.import_manifest import plan_conversion
        from copydesk.pipeline import modes
        from copydesk.pipeline.decide.tally import decisions_in
        from copydesk.records.manifest_file import read_manifest

        lines = read_manifest(Path(manifest))
        if lines.foreign:
            return self._workspace.run(
                self._actor,
                "dry-run",
                plan_conversion(
                    lines, _path(charter), self._workspace.layout, self._workspace.settings
                ),
            )
        decided = decisions_in(self._job(writing=False), lines, accept_proposed=accept_proposed)
        return self._workspace.run(
            self._actor, "review", partial(modes.review, manifest=lines, decided=decided)
        )

    def redraft(
        self,
        *sources: AnyPath,
        topic: str | None = None,
        manifest: AnyPath | None = None,
        charter: AnyPath | None = None,
        max_cost: float | None = None,
    ) -> reports.RunReport:
        """Draft admitted sources again, by default all, and write what differs as a manifest.

        With `topic`, propose only what they have for that topic's page, which may be new.
        """
        from copydesk.operations.redraft import plan_redraft
        from copydesk.pipeline import modes
        from copydesk.pipeline.propose.options import Options

        options = Options(_path(charter), _path(manifest), max_cost=max_cost)
        given = [os.fspath(source) for source in sources]
        plan = plan_redraft(self._job(writing=False), given, topic, options)
        run = partial(modes.dry_run, sweep=plan, manifest=options.manifest, mode="redraft")
        return self._workspace.run(self._actor, "redraft", run)

    def topics(self) -> list[reports.TopicSummary]:
        """The wiki's topics, then those that waiting lines would make, then those refused."""
        from copydesk.operations.topics import list_topics

        return list_topics(self._workspace.wiki().ledger)

    def change_topics(self, changes: Mapping[str, str | None]) -> reports.Outcome:
        """Give new topics other names, or None to refuse them, in all the lines that wait.

        A topic is given by its page or title. Another topic's name merges it into that.
        """
        from copydesk.pipeline.decide.new_topics import change_topics

        job = self._job(writing=False)
        change_topics(job, changes)
        if job.run.outcome.pages:
            job.publish(embed=False)
        return job.run.outcome

    def pending(self, manifest: AnyPath | None = None) -> reports.RunReport:
        """Write all that waits for a person, audit samples included, as one manifest."""
        from copydesk.pipeline import modes
        from copydesk.pipeline.propose.options import Options

        return modes.pending(self._job(writing=False), Options(manifest=_path(manifest)).manifest)

    def diff(self, manifest: AnyPath, *, unified: bool = False) -> str:
        """A manifest's edits as WIKI_DIFF, or as a unified diff against the pages as they are."""
        from copydesk.pipeline.decide import preview
        from copydesk.records.manifest_file import read_manifest

        job = self._job(writing=False)
        lines = preview.as_it_would_apply(job, read_manifest(Path(manifest)))
        return preview.unified(job, lines) if unified else preview.wiki_diff(lines)

    def calibrate(
        self, *, apply: bool = False, charter: AnyPath | None = None
    ) -> "CalibrationReport":
        """Report how often people agreed with triage, and the thresholds that this supports.

        With `apply`, write those thresholds into the charter.
        """
        from copydesk.pipeline.decide.audit import calibrate
        from copydesk.records.charter_file import load_charter

        loaded = load_charter(_path(charter) or self._workspace.layout.charter)
        return calibrate(self._job(writing=False), loaded, apply=apply)

    def build(
        self,
        folder: AnyPath | None = None,
        *,
        vault: bool | None = None,
        git_hook: bool = False,
        remove: bool = False,
    ) -> reports.BuildReport:
        """Give a repository's or a vault's files pages, or bring those up to date.

        With no folder: those built before, or else the project's own. `remove` takes one out.
        """
        from copydesk.building.roots import built_roots
        from copydesk.operations.build import build_folder, checked_folder, remove_folder

        if remove:
            if folder is None or git_hook or vault is not None:
                raise UsageError("to remove a folder's pages, name the folder and nothing else")
            return remove_folder(self._job(writing=False), Path(folder))
        if folder is None:
            built = built_roots(self._workspace.wiki())
            if built and not git_hook and vault is None:
                return self.upsert(changed=True)
            if len(built) > 1:
                raise UsageError("several folders have been built here; name the one you mean")
            folder = built[0].folder if built else self.path
        place, hook = checked_folder(Path(folder), self._workspace.layout, git_hook=git_hook)
        return build_folder(self._job(), place, vault, hook)

    def upsert(self, *paths: AnyPath, changed: bool = False) -> reports.BuildReport:
        """Update the built pages of these files and folders, or of all that has `changed`."""
        from copydesk.operations.build import upsert

        return upsert(self._job(writing=False), [*map(Path, paths)], changed=changed)

    def import_wiki(self, folder: AnyPath) -> "ImportReport":
        """Bring in a wikitoolkit project's memories, notes, links and namespaces.

        It is safe to repeat. What has no place here is in the result's `left`, with the cause.
        """
        from copydesk.operations.moving_in.project import import_wiki, read_project

        old = read_project(Path(folder), self._workspace.layout)
        job = self._job()
        report = import_wiki(job, old)
        self._workspace.settings = job.settings
        return report

    def query(
        self,
        text: str,
        top_k: int = 12,
        *,
        category: str | None = None,
        budget: int = 1200,
        ns: str | None = None,
    ) -> list[reports.Hit]:
        """The best pages, each with its matching passage, together within `budget` tokens.

        `ns` names the namespaces to search, with commas; "local" is this wiki. By default, all.
        """
        if top_k < 1 or budget < 1:
            raise UsageError("the number of hits and the budget must each be 1 or more")
        with self._workspace.searching(EMBEDDED_PER_QUERY) as (job, search):
            hits = Library(job).query(search, text, top_k, _checked(category), budget, ns)
            counting.count(job, text, counting.best_of(job, text, hits), self._asker())
        return hits

    def ask(
        self,
        question: str,
        *,
        ns: str | None = None,
        model: str | None = None,
        max_words: int = 150,
        save: bool = False,
    ) -> "Answer":
        """A cited answer: written by the strongest chat model named, or else made of passages.

        Where the wiki does not say, `answered` is false. `save` proposes the answer as a page.
        """
        job = self._job(writing=False)
        answer = self._workspace.ask(
            job, question, ns=ns, model=model, max_words=max_words, save=save
        )
        counting.count(job, question, {cited.page for cited in answer.citations}, self._asker())
        return answer

    def context(self, prompt: str, *, budget: int = 600) -> str:
        """The few pages that bear on a prompt, as text for an agent; empty where none does."""
        if budget < 1:
            raise UsageError("the budget must be 1 or more")
        with self._workspace.searching(None) as (job, search):
            found, page_ids = Library(job).context(search, prompt, budget)
            counting.count(job, prompt, page_ids, self._asker())
        return found and without_tokens(found)

    def preferences(self) -> str:
        """The memories of the category `preference`, as text for an agent, within their budget."""
        from copydesk.operations.preferences import briefing

        return briefing(self._workspace.wiki(), self._workspace.settings.agents.preference_tokens)

    def capture(self, transcript: AnyPath) -> "Captured":
        """Queue the prompts and conclusions in a coding agent's transcript, as one document."""
        from copydesk.operations.capture import capture
        from copydesk.records.charter_file import load_charter
        from copydesk.sources.transcripts import read_transcript

        conversation = read_transcript(Path(transcript), self._workspace.monitor.warn)
        load_charter(self._workspace.layout.charter)  # before a project is made for nothing
        return capture(self._workspace.job(agent(conversation.agent)), conversation)

    def namespaces(self) -> list[Namespace]:
        """The other wikis and vaults that queries search."""
        return Registry(self._workspace.layout).all()

    def add_namespace(
        self,
        name: str,
        folder: AnyPath,
        *,
        vault: bool = False,
        weight: float = 1.0,
        is_global: bool = False,
    ) -> Namespace:
        """Let queries search another project, or a vault, too. It is never written to."""
        kind = "vault" if vault else "project"
        added = Registry(self._workspace.layout).add(
            name, kind, Path(folder), weight, is_global=is_global
        )
        if not is_global:
            Library(self._job()).prepare(added)
        return added

    def add_server_namespace(
        self,
        name: str,
        url: str,
        *,
        token_env: str = TOKEN_VARIABLE,
        weight: float = 1.0,
        is_global: bool = False,
    ) -> Namespace:
        """Let queries search a team's server too, with the token in the variable `token_env`."""
        registry = Registry(self._workspace.layout)
        added = registry.add_server(name, url, token_env, weight, is_global=is_global)
        Library(self._job(writing=not is_global)).prepare(added)
        return added

    def remove_namespace(self, name: str, *, is_global: bool = False) -> None:
        """Stop searching a namespace. Its own files are not touched."""
        registry = Registry(self._workspace.layout)
        registry.remove(name, is_global=is_global)
        drop_mirrors(self._workspace.layout.cache, keep=registry.all())

    def promote(
        self, to: str | None = None, *, dry_run: bool = False, force: bool = False
    ) -> Promotion:
        """Propose the pages that many questions retrieve to the namespace `to`, for its review.

        A page goes once, until it changes or `force` is given. Nothing sensitive goes.
        """
        from copydesk.operations.promotion.sending import promote
        from copydesk.operations.promotion.targets import PROMOTER, namespace_for, shared_wiki

        own = self._workspace
        shared = shared_wiki(
            namespace_for(to, own.layout, own.settings),
            lambda path: Workspace(Layout(path), monitor=own.monitor).job(PROMOTER),
        )
        return promote(self._job(writing=False), shared, dry_run=dry_run, force=force)

    def ground(self, claim: str, *, relate: bool = False) -> list[reports.Evidence]:
        """The quotes that support or contradict a statement. `relate` also asks a chat model."""
        from copydesk.search.ground import ground

        with self._workspace.searching(EMBEDDED_PER_QUERY) as (job, search):
            passages = [passage for _, passage in search.passages(claim, "source", 0)[:20]]
            found = ground(job.ledger, claim, passages)
            if relate:
                from copydesk.operations.by_meaning import ByMeaning

                known = {(evidence.page, evidence.quote) for evidence in found}
                found += (
                    e for e in ByMeaning(job).evidence(claim) if (e.page, e.quote) not in known
                )
            return found

    def page(self, page_id: str, *, max_tokens: int | None = None) -> reports.PageView:
        """One page, by its id, name, title or alias, cut to `max_tokens` if that is given."""
        return Library(self._job(writing=False)).page(page_id, max_tokens)

    def pages(self, category: str | None = None) -> list[reports.PageSummary]:
        """Every page, or those of one category, by id."""
        return [
            *map(lookup.summary_of, self._workspace.wiki().ledger.pages.all(_checked(category)))
        ]

    def related(
        self,
        page_id: str,
        *,
        rel: str | None = None,
        direction: Literal["out", "in", "both"] = "both",
    ) -> list[reports.Relation]:
        """The pages that this one links to, cites or contradicts, and those that do so to it."""
        relations = Library(self._job(writing=False)).related(page_id)
        return [r for r in relations if rel in (None, r.rel) and direction in ("both", r.direction)]

    def status(self) -> reports.Status:
        """Count the pages, sources and open conflicts, and list the documents that failed."""
        status = lookup.status_of(self._workspace.wiki().ledger, self.path)
        return status.model_copy(update={"environment": self._workspace.settings.environment})

    def audit(
        self, source: AnyPath | None = None, *, limit: int | None = None
    ) -> list[reports.AuditRecord]:
        """Who decided or changed what, newest first."""
        from copydesk.operations.retract import find_source

        history = self._workspace.wiki().ledger.history
        source_id = find_source(self._job(writing=False), os.fspath(source)).id if source else None
        return history.audit(source_id, limit)

    def changes(
        self, run_id: str | None = None, *, since: str | datetime.date | None = None
    ) -> "Changes":
        """What a run added, changed and retired, page by page; by default, the last run."""
        from copydesk.operations.changes import changes

        return changes(self._workspace.wiki().ledger, run_id, since)

    def conflicts(self, *, settled: bool = False) -> list[Conflict]:
        """The open conflicts, oldest first.

        With `settled`, those whose rulings stand, each with its `side`, `text`, `by`, `at` and
        `run_id`.
        """
        ledger = self._workspace.wiki().ledger
        if not settled:
            return [case.conflict for case in ledger.conflicts.open()]
        from copydesk.operations.conflicts import rulings

        return [*rulings(ledger)]

    def resolve(self, conflict_id: str, side: Side, *, text: str | None = None) -> reports.Outcome:
        """Settle an open conflict. "merged" keeps both sides, or writes `text` in their place."""
        from copydesk.operations.conflicts import resolve

        job = self._job(writing=False)
        resolve(job, conflict_id, side, text, limits_agents=self._limits_agents)
        job.publish(embed=False)
        return job.run.outcome

    def apply_diff(self, diff: str, *, name: str = "the diff") -> reports.Outcome:
        """Apply WIKI_DIFF text, whole or not at all. `name` is what errors call it."""
        from copydesk.operations.edit_pages import write_diff

        parsed = scrubbed(parse_diff(diff, name), self._workspace.monitor.warn)
        job = self._job()
        write_diff(job, parsed)
        return job.run.outcome

    def remember(
        self,
        text: str,
        *,
        title: str | None = None,
        category: str = "note",
        links: Sequence[str] = (),
        source: str | None = None,
        rel: str = "references",
    ) -> reports.Remembered:
        """Keep a text as a page of memories/. The same title and category updates that page."""
        given = memories.checked_memory(text, title, category, source)
        return memories.remember(self._job(), given, links, rel)

    def note(self, page_id: str, text: str) -> reports.Outcome:
        """Add a signed line to a page's notes."""
        return memories.note(self._job(writing=False), page_id, text)

    def link(self, page_id: str, to: str, *, rel: str = "references") -> reports.Outcome:
        """Add a link of the kind `rel` from one page to another."""
        return memories.link(self._job(writing=False), page_id, to, rel)

    def memories(
        self, *, category: str | None = None, limit: int | None = None
    ) -> list[reports.Memory]:
        """The pages that `remember` made, newest first."""
        return memories.listed(self._workspace.wiki(), category, limit)

    def sync_push(self, *, dry_run: bool = False, force: Sequence[str] = ()) -> "SyncReport":
        """Send new, changed and deleted memories, notes and links to `server.url`.

        For the memories in `force`, this wiki's version replaces the server's in any case.
        """
        from copydesk.operations.sync.exchange import Exchange, client_for

        with client_for(self._workspace.settings) as client:
            exchange = Exchange(self._job(writing=False), client)
            return exchange.run("push", dry_run=dry_run, force=force)

    def sync_pull(
        self, *, dry_run: bool = False, include_own: bool = False, force: Sequence[str] = ()
    ) -> "SyncReport":
        """The reverse of `sync_push`. What your token wrote comes only with `include_own`."""
        from copydesk.operations.sync.exchange import Exchange, client_for

        with client_for(self._workspace.settings) as client:
            exchange = Exchange(self._job(writing=not dry_run), client)
            return exchange.run("pull", dry_run=dry_run, force=force, include_own=include_own)

    def retract(self, source: AnyPath, *, purge: bool = False) -> reports.Outcome:
        """Take out all that only this source contributed: by its path, URL or source id."""
        from copydesk.operations import retract
        from copydesk.operations.purge import erase

        job = self._job(writing=False)
        found = retract.find_source(job, os.fspath(source))
        (erase.purge if purge else retract.retract)(job, found.id)
        return job.run.outcome

    def undo(self, run_id: str | None = None) -> reports.Outcome:
        """Take a run back; by default, the last one that changed the wiki."""
        from copydesk.operations.undo import undo_run

        job = self._job(writing=False)
        undo_run(job, run_id)
        return job.run.outcome

    def delete(self, page_id: str) -> reports.Outcome:
        """Delete a page and the links to it. A source's page goes by retracting the source."""
        from copydesk.operations.edit_pages import delete

        job = self._job(writing=False)
        delete(job, page_id)
        return job.run.outcome

    def merge(self, page_id: str, into: str) -> reports.Outcome:
        """Move a page's text and links into another page, and delete it."""
        from copydesk.operations.edit_pages import merge

        job = self._job(writing=False)
        merge(job, page_id, into)
        return job.run.outcome

    def lint(self, *, fix: bool = False, relate: bool = False) -> list[reports.Finding]:
        """Check the wiki. With `fix`, mend what is safe to mend, and list that too, as `fixed`.

        With `relate`, a chat model also looks for lines that disagree in other words.
        """
        from copydesk.operations.maintenance import check_wiki

        job = self._job(writing=False)
        if not relate:
            return check_wiki(job, fix=fix)
        from copydesk.operations.by_meaning import ByMeaning

        by_meaning = ByMeaning(job)
        return [*check_wiki(job, fix=fix), *by_meaning.contradictions()]

    def check_models(self) -> "list[ModelCheck]":
        """Put built-in cases with known answers to each named chat model. Nothing is stored."""
        from copydesk.operations.check_models import check_models

        return check_models(self._workspace.settings.models, self._workspace.monitor)

    def reindex(self) -> reports.Status:
        """Rebuild search and provenance from the Markdown."""
        from copydesk.flows.dask_connection import on_cluster
        from copydesk.operations.maintenance import reindex

        with on_cluster(self._job()) as job:
            reindex(job)
        return self.status()

    def communities(self) -> list[reports.Community]:
        """Clusters of closely linked pages, the largest first."""
        from copydesk.wiki.graph.communities import communities_of
        from copydesk.wiki.graph.graph import graph_of

        found = communities_of(graph_of(self._workspace.wiki().ledger))
        return [reports.Community(label=c.label, pages=[p.id for p in c.pages]) for c in found]

    def export(
        self, folder: AnyPath | None = None, *, categories: Sequence[str] = ()
    ) -> reports.Export:
        """Write an OKF bundle, of all but the archive or of some categories. Safe to repeat.

        By default it goes to docs/wiki in the project.
        """
        from copydesk.operations.export import export

        destination = _path(folder) or self.path / "docs/wiki"
        return export(self._exporting(categories), destination, categories)

    def sync_obsidian(
        self,
        vault: AnyPath | None = None,
        *,
        ns: str | None = None,
        categories: Sequence[str] = (),
        prune: bool = True,
        dry_run: bool = False,
    ) -> list[reports.Export]:
        """Export this wiki, or those that `ns` names, to a vault; by default as [obsidian] says."""
        from copydesk.operations.obsidian import sync_obsidian

        wanted = categories or self._workspace.settings.obsidian.categories
        job = self._exporting(wanted)
        return sync_obsidian(
            job, _path(vault), ns=ns, categories=wanted, prune=prune, dry_run=dry_run
        )

    def _exporting(self, categories: Sequence[str]) -> Job:
        for category in categories:
            _checked(category)
        layout = self._workspace.layout
        if not (layout.wiki.is_dir() or layout.ledger.is_file()):
            raise UsageError("has no wiki to export; check --path", self.path)
        return self._job(writing=False)

    def add_token(self, name: str, *, role: Role = "reader") -> NewToken:
        """Let a person or an agent use the server. The secret is given this once."""
        return self._job().ledger.tokens.add(name, role, now())

    def tokens(self) -> list[Token]:
        """The server's tokens, revoked ones too, without their secrets."""
        return self._workspace.wiki(scan=False).ledger.tokens.all()

    def revoke_token(self, name: str) -> Token:
        """End a token at once, also on a server that is running."""
        return self._workspace.wiki(scan=False).ledger.tokens.revoke(name, now())

    def backup(self, file: AnyPath) -> None:
        """Write the ledger, wiki, manifests, charter and settings to one zip file."""
        from copydesk.wiki.store.backup import back_up

        back_up(self._workspace.wiki(thorough=True), Path(file))

    def restore(self, file: AnyPath) -> Path | None:
        """Replace the project with a backup. Returns a backup of what was there, if anything."""
        from copydesk.wiki.store.backup import check_backup, restore

        check_backup(Path(file))
        job = self._job()
        replaced = restore(job.wiki, Path(file))
        job.index_vectors()
        return replaced


def _path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)


def _check_mode(mode: str) -> None:
    if mode not in ("dry-run", "auto"):
        raise UsageError(f"there is no mode {mode!r}; use 'dry-run' or 'auto'")


def _checked(category: str | None) -> str | None:
    if category is not None and category not in CATEGORIES:
        raise UsageError(
            f"there is no category {category!r}; {suggest(category, list(CATEGORIES))}"
        )
    return category
