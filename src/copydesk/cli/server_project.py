"""A stand-in for `Project` whose verbs run on a team's server.

The API takes a verb's arguments by their names and returns its records, so the commands print
what they would print locally. Only the verbs that touch local files need code of their own.
"""

import inspect
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from copydesk.cli.server_choice import cannot_run, choice
from copydesk.errors import CopydeskError, UsageError
from copydesk.project import Project
from copydesk.records import reports
from copydesk.records.answers import Answer
from copydesk.records.changes import Changes
from copydesk.records.conversation import Captured
from copydesk.records.edit import Conflict
from copydesk.records.layout import Layout, nearest_folder
from copydesk.records.manifest_file import check_destination, set_aside, write_manifest
from copydesk.records.namespaces import Namespace
from copydesk.records.validation import read_text
from copydesk.remote.client import Client
from copydesk.remote.files import Sender, name_of
from copydesk.settings import load_settings
from copydesk.sources.urls import is_url


class Call(NamedTuple):
    method: str
    route: str
    returns: Any


CALLS = {
    "query": Call("GET", "/search", list[reports.Hit]),
    "ask": Call("POST", "/ask", Answer),
    "context": Call("POST", "/context", str),
    "preferences": Call("GET", "/preferences", str),
    "ground": Call("POST", "/ground", list[reports.Evidence]),
    "status": Call("GET", "/status", reports.Status),
    "pages": Call("GET", "/pages", list[reports.PageSummary]),
    "page": Call("GET", "/page", reports.PageView),
    "related": Call("GET", "/related", list[reports.Relation]),
    "memories": Call("GET", "/memories", list[reports.Memory]),
    "remember": Call("POST", "/memories", reports.Remembered),
    "note": Call("POST", "/notes", reports.Outcome),
    "link": Call("POST", "/links", reports.Outcome),
    "ingest": Call("POST", "/runs", reports.RunReport),
    "pending": Call("POST", "/manifests/pending", reports.RunReport),
    "diff": Call("POST", "/manifests/diff", str),
    "review": Call("POST", "/manifests/review", reports.RunReport),
    "resolve": Call("POST", "/rulings", reports.Outcome),
    "audit": Call("GET", "/audit", list[reports.AuditRecord]),
    "changes": Call("GET", "/changes", Changes),
    "lint": Call("POST", "/lint", list[reports.Finding]),
    "topics": Call("GET", "/topics", list[reports.TopicSummary]),
    "change_topics": Call("POST", "/topics", reports.Outcome),
    "apply_diff": Call("POST", "/diffs", reports.Outcome),
    "retract": Call("POST", "/retractions", reports.Outcome),
    "undo": Call("POST", "/undos", reports.Outcome),
    "delete": Call("POST", "/deletions", reports.Outcome),
    "merge": Call("POST", "/mergers", reports.Outcome),
}
# The arguments that no route takes, with their flags.
LOCAL_ARGUMENTS = {
    "charter": "--charter",
    "model": "--model",
    "purge": "--purge",
    "_reviewer": "--interactive",
}


class ServerProject:
    def __init__(
        self,
        url: str,
        path: Path | None,
        settings: dict[str, Any] | None,
        by: str | None,
        warn: Callable[[str], None],
    ) -> None:
        if by:
            raise UsageError("a server takes your name from your token; leave out --by")
        if flags := _given(settings or {}):
            raise UsageError(f"a server keeps to its own {flags[0]}; leave out the flag for that")
        self._client = Client(url)
        self._layout = Layout(nearest_folder(path))
        self._warn = warn
        self.url = self._client.url
        self.path = self._layout.root  # where manifests go

    def __getattr__(self, verb: str) -> Callable[..., Any]:
        if verb not in CALLS:
            raise cannot_run(f"`copydesk {choice.command}`")
        return partial(self._run, verb)

    def namespaces(self) -> list[Namespace]:
        """The server searches its own."""
        return []

    def conflicts(self, *, settled: bool = False) -> list[Conflict]:
        if settled:
            return [*self._client.get("/rulings", list[reports.Ruling])]
        found = self._client.get("/conflicts", list[reports.OpenConflict])
        return [Conflict(**case.model_dump(exclude={"fingerprint"})) for case in found]

    def capture(self, transcript: Path) -> Captured:
        """The transcript stays here, and its secrets are taken out before the rest is sent."""
        from copydesk.operations.sanitize import scrubbed
        from copydesk.sources.transcripts import read_transcript

        conversation = read_transcript(transcript, self._warn)
        conversation.turns = scrubbed(conversation.turns, self._warn)
        return self._client.post("/conversations", Captured, **dict(conversation))

    def _run(self, verb: str, /, *args: Any, **keywords: Any) -> Any:
        given = _arguments(verb, args, keywords)
        for name in given.keys() & LOCAL_ARGUMENTS.keys():
            raise cannot_run(LOCAL_ARGUMENTS[name])
        if verb == "undo" and not given:
            raise UsageError("name the run to undo, since the last one may be somebody else's")
        if verb in ("ingest", "pending"):
            return self._propose(verb, given)
        if verb in ("diff", "review"):
            file = Path(given["manifest"])
            result = self._call(verb, given | {"manifest": read_text(file), "name": str(file)})
            if verb == "review":
                result.manifest = file.absolute()
            return result
        if verb in ("audit", "retract") and os.path.isfile(given.get("source", "")):  # noqa: PTH113
            given["source"] = name_of(Path(given["source"]))
        return self._call(verb, given)

    def _call(self, verb: str, given: dict[str, Any]) -> Any:
        method, route, returns = CALLS[verb]
        send = self._client.get if method == "GET" else self._client.post
        return send(route, returns, **given)

    def _propose(self, verb: str, given: dict[str, Any]) -> reports.RunReport:
        """Send the files, have the server run, and keep the manifest here."""
        manifest = given.pop("manifest", None)
        if manifest:
            check_destination(manifest)
        sender = Sender(self._client)
        if verb == "ingest":
            specs = given.get("sources", ())
            given["sources"] = self._send(sender, specs, manifest, given.get("recursive", True))
        report: reports.RunReport = self._call(verb, given)
        report.failures += sender.failures
        report.manifest = self._keep(report, manifest) if manifest or report.entries else None
        return report

    def _send(
        self, sender: Sender, specs: list[str], manifest: Path | None, recursive: bool
    ) -> list[str]:
        from copydesk.sources.discovery import discover

        if not specs:
            raise UsageError("name at least one file, folder or URL to ingest")
        layout = self._layout
        settings = load_settings(layout.settings)
        own = [layout.wiki, layout.manifests, layout.settings, layout.charter, manifest]
        find = partial(
            discover,
            recursive=recursive,
            fetch=settings.fetch,
            max_file_mb=settings.readers.max_file_mb,
            skip=[*filter(None, own)],
        )
        found = {spec: find([spec]) for spec in specs}  # first, so that a bad one sends nothing
        names = [
            spec if is_url(spec) else sender.send(Path(spec), sources, recursive=recursive)
            for spec, sources in found.items()
        ]
        if not any(names):
            raise CopydeskError("; ".join(sender.failures))
        return [name for name in names if name]

    def _keep(self, report: reports.RunReport, path: Path | None) -> Path:
        """Only the server could tell whether an older manifest holds work, so that is kept too."""
        path = (path or self._layout.manifests / f"{report.run_id}.jsonl").absolute()
        if path.is_file() and path.stat().st_size:
            self._warn(f"the earlier {path.name} is now {set_aside(path)}")
        write_manifest(path, [report.header, *report.entries])
        return path


def _arguments(verb: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    """By name, those that differ from the verb's defaults."""
    signature = inspect.signature(getattr(Project, verb))
    _, *bound = signature.bind(None, *args, **keywords).arguments.items()
    return {name: value for name, value in bound if value != signature.parameters[name].default}


def _given(settings: dict[str, Any], within: str = "") -> list[str]:
    """The keys that flags have set."""
    keys = []
    for name, value in settings.items():
        if isinstance(value, dict):
            keys += _given(value, f"{within}{name}.")
        elif value is not None:
            keys.append(within + name)
    return keys
