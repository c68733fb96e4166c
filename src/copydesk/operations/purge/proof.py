"""Search the wiki, the ledger, the caches and the manifests for the traces of a source."""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from copydesk.job import Job
from copydesk.ledger.erasure import texts_in_database
from copydesk.operations.purge.traces import Traces, leftover_marks, telling_words
from copydesk.prose.decoding import decode
from copydesk.prose.words import shorten
from copydesk.records.strings import strings_in
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import checksum
from copydesk.wiki.pages.page_bytes import page_text

_NOT_SEARCHED = (".git", "prefect", "prefect-ui")  # Prefect is given no document's words
_INDEX = ("table pages", "table passages", "table statements")
_REMEDIES = {"table synced": "delete that memory here and on the server, sync"}
_MOST_LINES = 10  # that are named for one file


@dataclass
class Left:
    """What a search found."""

    traces: Traces = field(default_factory=Traces)
    failures: list[str] = field(default_factory=list)


def left_in_wiki(job: Job, source_ids: Collection[str], traces: Traces) -> Left:
    """Every file under wiki/ is searched, also those that are no pages."""
    left, ledger = Left(), job.ledger
    lines: dict[str, list[str]] = {}  # by file
    marks = leftover_marks(ledger, source_ids)
    for line in ledger.fulltext.persons_lines():
        names = traces.names_in(line.text)
        if names or checksum(line.text) in marks:
            left.traces.names |= names
            lines.setdefault(f"{line.page}.md", []).append(line.text)
    for row in ledger.erasure.topics_written_to(source_ids):
        for heading in (row.title, row.name, *row.aliases, *row.sections):
            if telling_words(heading) in traces.headings:
                left.traces.headings.add(telling_words(heading))
                lines.setdefault(f"{row.id}.md", []).append(heading)
    for path in sorted(_files(job.layout.wiki), key=lambda path: path.name == "index.md"):
        name = path.relative_to(job.layout.wiki).as_posix()
        text = f"{name}\n\n{page_text(path.read_bytes())}"
        # An index repeats what pages say, and is rewritten with them.
        sought = traces.without(left.traces) if path.name == "index.md" else traces
        if phrases := sought.phrases_in(text):
            left.traces.phrases |= phrases
            holding = [plain(line) for line in text.split("\n") if sought.phrases_in(line)]
            lines.setdefault(name, []).extend(holding or [" ".join(min(phrases))])
    left.failures = [_failure(name, said) for name, said in sorted(lines.items())]
    return left


def left_elsewhere(job: Job, traces: Traces, in_wiki: Left) -> Left:
    """In the manifests, and in every table and file of .copydesk/.

    What stands on a page is in the index and in history too, and goes from there with it.
    """
    left, layout = Left(), job.layout
    traces = traces.without(in_wiki.traces)
    for path in (*_files(layout.manifests), *_files(layout.state)):
        name = path.relative_to(layout.root).as_posix()
        if path.suffix == ".zip":
            left.failures.append(f"{path} may hold it too; move or delete that backup")
            continue
        found = {}
        for part, text in _texts(path):
            is_told = in_wiki.failures and path == layout.ledger and part in _INDEX
            if not is_told and (phrases := traces.phrases_in(text)):
                left.traces.phrases |= phrases
                found[part] = " ".join(min(phrases))
        remedy = "decide what waits" if path == layout.ledger else "edit or delete that file"
        left.failures += [
            f"{name}, {part}, still holds “{phrase}”; {_REMEDIES.get(part, remedy)},"
            " and purge again"
            for part, phrase in list(found.items())[:_MOST_LINES]
        ]
    return left


def _failure(name: str, said: list[str]) -> str:
    whole = [x for x in dict.fromkeys(said) if not any(x in other for other in set(said) - {x})]
    quoted = [f"“{shorten(line, 200)}”" for line in whole[:_MOST_LINES]]
    more = f" and {len(whole) - _MOST_LINES} more" if len(whole) > _MOST_LINES else ""
    return (
        f"wiki/{name} still has words that came from the source: {', '.join(quoted)}{more};"
        " change them, and purge again"
    )


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders).difference(_NOT_SEARCHED))
        yield from (path for name in sorted(names) if (path := Path(parent, name)).is_file())


def _texts(path: Path) -> Iterator[tuple[str, str]]:
    """A file's texts, each with the table or the line that it stands in."""
    if path.suffix == ".db":
        yield from ((f"table {table}", text) for table, text in texts_in_database(path))
    elif path.suffix not in (".db-wal", ".db-shm", ".lock"):  # these are read through SQLite
        for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
            yield from ((f"line {number}", text) for text in strings_in(_parsed(line)))


def _parsed(line: str) -> object:
    try:
        return json.loads(line, strict=False)
    except json.JSONDecodeError:
        return line.replace("\\n", " ")
