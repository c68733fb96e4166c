"""Find the shared wiki that a name stands for, and reach its queue."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.operations.promotion.sending import SharedWiki
from copydesk.pipeline import modes
from copydesk.pipeline.feeds.files import FileFeed
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.options import Options
from copydesk.pipeline.propose.stages import IngestPlan
from copydesk.records.actors import agent, agent_uri
from copydesk.records.charter_file import load_charter
from copydesk.records.layout import Layout
from copydesk.records.namespaces import Namespace, Registry
from copydesk.records.reports import RunReport
from copydesk.records.servers import TOKEN_VARIABLE
from copydesk.records.validation import suggest
from copydesk.remote.client import Client
from copydesk.settings import Settings
from copydesk.sources.agent_sources import TextSource

PROMOTER = agent("promotion")


def namespace_for(to: str | None, layout: Layout, settings: Settings) -> Namespace:
    name = to or settings.promotion.to
    if not name and (url := settings.server.url):
        return Namespace(name="server", kind="server", url=url, scope="project")
    if not name:
        raise UsageError("name the shared wiki with --to NAMESPACE, promotion.to or server.url")
    known = {namespace.name: namespace for namespace in Registry(layout).all()}
    if name not in known:
        remedy = suggest(name, list(known)) if known else "`copydesk ns add` makes one"
        raise UsageError(f"there is no namespace {name!r}; {remedy}")
    namespace = known[name]
    if namespace.trouble:
        raise UsageError(namespace.trouble)
    if namespace.kind == "vault" or namespace.path == layout.root:
        raise UsageError(f"{name} is a vault or this very project; name another project")
    return namespace


def shared_wiki(namespace: Namespace, job_in: Callable[[Path], Job]) -> SharedWiki:
    """`job_in` opens a project, which is done only if there is something to send."""
    if namespace.url:
        return SharedWiki(namespace.name, namespace.url, partial(_offer_to_server, namespace))
    return SharedWiki(
        name=namespace.name,
        address=str(namespace.folder),
        offer=lambda documents: _offer_to_project(job_in(namespace.folder), documents),
    )


@dataclass(frozen=True)
class _Feed:
    files: FileFeed

    def fill(self, job: Job, intake: Intake) -> None:
        self.files.fill(job, intake)
        for line in intake.lines:
            line.entry.proposed_by = PROMOTER


def _offer_to_project(there: Job, documents: Mapping[str, str]) -> RunReport:
    """A dry run, with that project's charter and models."""
    charter = load_charter(there.charter_path)
    sources = [TextSource(agent_uri(PROMOTER, name), text) for name, text in documents.items()]
    chat = Options().chat(there.layout, there.settings)
    plan = IngestPlan(_Feed(FileFeed(sources, [], False)), charter, chat)
    return modes.dry_run(there, plan, None)


def _offer_to_server(namespace: Namespace, documents: Mapping[str, str]) -> RunReport:
    variable = namespace.token_env or TOKEN_VARIABLE
    with Client(namespace.url or "", token_variable=variable) as client:
        for name, text in documents.items():
            client.upload(name, text.encode())
        return client.post("/runs", RunReport, sources=list(documents))
