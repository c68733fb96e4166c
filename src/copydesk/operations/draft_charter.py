"""Draft a charter from a sample of a folder's documents, in their own words."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from copydesk.errors import EmbeddingUnavailable, UsageError
from copydesk.job import Monitor, batches
from copydesk.models.embedding import Embedder, Vectors
from copydesk.operations.charter_text import FolderRule, ScopeRule, charter_text
from copydesk.pipeline.propose.read import Request, find_sources, reading
from copydesk.prose.words import shorten, slug, terms
from copydesk.records.document import Document
from copydesk.records.layout import Layout
from copydesk.redaction.gate import MARKER, redacted
from copydesk.settings import Settings
from copydesk.sources.files import FileSource
from copydesk.triage.grouping import Group, group_documents
from copydesk.triage.profile import build_profiles

_SAMPLE = 200
_FEWEST_TITLES, _MOST_TITLES = 2, 7
_MOST = 0.7  # the share of a folder or a group that lets it stand for the whole
_LEAST_FOLDER = 4
_DOUBTFUL_FOLDERS = frozenset(
    terms("draft wip old archive obsolete deprecated template tmp temp trash scratch vendor")
)


@dataclass(frozen=True)
class _Sampled:
    folder: str  # within the swept one, with a slash at its end unless it is that one
    document: Document


def draft_charter(
    folder: str, starter: str, layout: Layout, settings: Settings, monitor: Monitor
) -> str:
    """The text of a charter, with the taxonomy of the `starter`. No chat model is called."""
    if not Path(folder).expanduser().is_dir():
        raise UsageError("is no folder; --from takes a folder of documents", folder)
    files = [s for s in find_sources([folder], layout, settings, True) if isinstance(s, FileSource)]
    sample = _read_sample(files, settings, monitor)
    if not sample:
        raise UsageError("holds no document that can be read; `copydesk read` tells why", folder)
    documents = [item.document for item in sample]
    vectors = _vectors(documents, Embedder(settings.models.embedding, layout.cache), monitor)
    groups = group_documents(documents, [item.folder for item in sample], vectors)
    scope: list[ScopeRule] = []
    for group in groups:
        scope.append(_scope_rule(group, sample, taken=[rule.id for rule in scope]))
    # The documents passed the gate as they were read; the names of folders have not.
    rules = [rule for rule in _folder_rules(files) if redacted(rule.path) == rule.path]
    return charter_text(scope, rules, starter, len(sample), len(files))


def _read_sample(
    files: Sequence[FileSource], settings: Settings, monitor: Monitor
) -> list[_Sampled]:
    """The same for the same files. What cannot be read, or is a copy, makes room for another."""
    shuffled = random.Random(0).sample(files, len(files))
    found: dict[str, _Sampled] = {}
    unread = 0
    with monitor.stage("Reading", min(len(files), _SAMPLE)) as advance, reading(settings) as read:
        for batch in batches(shuffled, 20):
            for file, result in zip(batch, read([*map(Request, batch)]), strict=True):
                if result.document is None:
                    unread += 1
                elif len(found) < _SAMPLE and result.document.text_hash not in found:
                    found[result.document.text_hash] = _Sampled(_folder_of(file), result.document)
                    advance()
            if len(found) == _SAMPLE:
                break
    if unread and found:
        monitor.warn(f"{unread} file(s) of the sample cannot be read; `copydesk read` tells why")
    return list(found.values())


def _folder_of(file: FileSource) -> str:
    return file.within[: file.within.rfind("/") + 1]


def _vectors(documents: Sequence[Document], embedder: Embedder, monitor: Monitor) -> Vectors | None:
    profiles = []
    try:
        with monitor.stage("Embedding", len(documents)) as advance:
            for batch in batches(documents, 20):
                profiles += build_profiles(batch, embedder)
                for _ in batch:
                    advance()
    except EmbeddingUnavailable as error:
        monitor.warn(f"{error}; the documents are grouped by their words alone")
        return None
    return np.array([profile.vector for profile in profiles])


def _scope_rule(group: Group, sample: Sequence[_Sampled], taken: list[str]) -> ScopeRule:
    members = [sample[at] for at in group.members]
    titles = dict.fromkeys(shorten(item.document.title, 70) for item in members)
    shown = [title for title in titles if MARKER.strip() not in title and redacted(title) == title]
    examples = _examples(shown, group.phrases)
    description = ", ".join(group.phrases) or "Documents"
    if examples:
        description += ", as in " + ", ".join(f"“{title}”" for title in examples)
    places = Counter(item.folder for item in members)
    home = _home_of(members, sample)
    names = [PurePosixPath(home).name] if home and redacted(home) == home else []
    names += [*group.phrases, f"group {len(taken) + 1}"]
    return ScopeRule(
        id=next(name for name in (slug(name, 30) for name in names) if name and name not in taken),
        description=redacted(f"{description}."),
        size=len(members),
        folders=[redacted(folder) for folder, _ in places.most_common(3) if folder],
    )


def _examples(titles: Sequence[str], phrases: Sequence[str]) -> list[str]:
    """The most typical titles, then those that the rule so far would say least about."""
    chosen, rest = list(titles[:_FEWEST_TITLES]), list(titles[_FEWEST_TITLES:])

    def share_said(title: str) -> float:
        own = set(terms(title))
        return len(own & set(terms(" ".join([*phrases, *chosen])))) / len(own) if own else 1

    while rest and len(chosen) < _MOST_TITLES:
        rest.sort(key=share_said)
        if share_said(rest[0]) > 0.5:
            break
        chosen.append(rest.pop(0))
    return chosen


def _home_of(members: Sequence[_Sampled], sample: Sequence[_Sampled]) -> str | None:
    """The folder that holds most of a group and little else."""
    folder, count = Counter(item.folder for item in members).most_common(1)[0]
    in_folder = sum(item.folder == folder for item in sample)
    return folder if count >= _MOST * max(len(members), in_folder) else None


def _folder_rules(files: Sequence[FileSource]) -> Iterator[FolderRule]:
    """Folders whose names give cause to ask, then those that may be wanted or not as a whole."""
    sizes = Counter(
        f"{folder}/" for file in files for folder in PurePosixPath(file.within).parents[:-1]
    )
    doubtful: list[str] = []
    for folder in sorted(sizes):
        name = terms(PurePosixPath(folder).name)
        if name and set(name) <= _DOUBTFUL_FOLDERS and not folder.startswith(tuple(doubtful)):
            doubtful.append(folder)
            yield FolderRule(folder, sizes[folder], is_doubtful=True)
    own_files = Counter(map(_folder_of, files))
    whole = [
        folder
        for folder, size in own_files.most_common()
        if folder and size >= _LEAST_FOLDER and not folder.startswith(tuple(doubtful))
    ]
    for folder in sorted(whole[:12], key=lambda folder: (-folder.count("/"), folder)):
        yield FolderRule(folder, sizes[folder], is_doubtful=False)
