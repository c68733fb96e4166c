"""Find the shared wiki that a name stands for."""

from collections.abc import Callable
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.operations.promotion.sending import SharedWiki, offer_locally
from copydesk.records.layout import Layout
from copydesk.records.namespaces import Namespace, Registry
from copydesk.records.validation import suggest
from copydesk.settings import Settings


def namespace_for(to: str | None, layout: Layout, settings: Settings) -> Namespace:
    name = to or settings.promotion.to
    if not name:
        raise UsageError("name the shared wiki with --to NAMESPACE, or as promotion.to")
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
    return SharedWiki(
        name=namespace.name,
        address=str(namespace.path),
        offer=lambda documents: offer_locally(job_in(namespace.path), documents),
    )
