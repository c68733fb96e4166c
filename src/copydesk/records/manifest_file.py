"""Read and write manifests as JSON Lines, however an editor saved them."""

import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from copydesk.errors import UsageError
from copydesk.records.files import replace_file
from copydesk.records.manifest import FORMAT, Entry, Header
from copydesk.records.validation import explain, read_text

Record = TypeVar("Record", bound=BaseModel)

# JSON allows these raw, but editors break lines at them and terminals obey them.
_TO_ESCAPE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass
class Manifest:
    path: Path
    header: Header | None = None
    entries: dict[int, Entry] = field(default_factory=dict)  # by line number
    # The lines of an AI-Parrot manifest, which name a source but are bound to no content.
    foreign: list[Entry] = field(default_factory=list)


def json_line(record: BaseModel) -> str:
    line = json.dumps(record.model_dump(mode="json"), ensure_ascii=False)
    return line if line.isascii() else _TO_ESCAPE.sub(lambda c: f"\\u{ord(c[0]):04x}", line)


def check_destination(path: Path) -> None:
    """Fail before the work is done, not after."""
    if path.is_dir():
        raise UsageError("is a folder; name a file for the manifest, such as run.jsonl", path)
    if (
        path.is_file()
        and (text := read_text(path)).strip()
        and not re.search("run_header|proposal_id|file_hash", text)
    ):
        raise UsageError("exists and is no manifest; name another file", path)
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(
            f"cannot be written, as {nearest} is no folder that you may write to", path
        )


def set_aside(path: Path) -> Path:
    """Rename a manifest with the first free number, and return its new path."""
    names = (path.with_name(f"{path.stem}.{n}{path.suffix}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def write_manifest(path: Path, records: Iterable[Header | Entry]) -> None:
    text = "".join(json_line(record) + "\n" for record in records)
    replace_file(path, text.encode(errors="backslashreplace"))


def read_manifest(path: Path) -> Manifest:
    return parse_manifest(read_text(path), path)


def parse_manifest(text: str, path: Path) -> Manifest:
    """`path` is only what errors call it."""
    manifest = Manifest(path)
    first_seen: dict[str, int] = {}
    for number, fields in _objects(text, path):
        if fields.get("kind") == "run_header":
            manifest.header = _header(fields, path, number) or manifest.header
        elif "source_uri" in fields and not {"proposal_id", "source_id"} & fields.keys():
            named = {key: fields.get(key) for key in ("source_uri", "decision")}
            unbound = {"title": "", "source_id": "", "proposal_id": ""}
            manifest.foreign.append(_validated(Entry, named | unbound, path, number))
        else:
            entry = manifest.entries[number] = _validated(Entry, fields, path, number)
            if (first := first_seen.setdefault(entry.proposal_id, number)) != number:
                raise UsageError(f"repeats line {first}; delete one of them", path, number)
        if manifest.foreign and (manifest.entries or manifest.header):
            message = "a line has lost its source_id and proposal_id; restore them or delete it"
            raise UsageError(message, path, number)
    if not (manifest.header or manifest.entries or manifest.foreign or text.strip()):
        raise UsageError("is empty; `copydesk pending` writes the waiting lines again", path)
    return manifest


def _objects(text: str, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line.strip(), object_pairs_hook=_without_repeats, strict=False)
            json.dumps(fields, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        except json.JSONDecodeError as error:
            remedy = 'keep each document on one line, and write "decision": "admit" in plain quotes'
            message = f"not valid JSON at column {error.colno} ({error.msg}); {remedy}"
            raise UsageError(message, path, number) from error
        except ValueError as error:
            raise UsageError(str(error), path, number) from error
        if not isinstance(fields, dict):
            raise UsageError("not a JSON object; a manifest has one on each line", path, number)
        yield number, fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"{key!r} is given twice; keep one")
        fields[key] = value
    return fields


def _header(fields: dict[str, Any], path: Path, number: int) -> Header | None:
    if "format" not in fields:
        return None
    header = _validated(Header, fields, path, number)
    if header.format > FORMAT:
        message = f"format {header.format} is from a newer copydesk; upgrade to read it"
        raise UsageError(message, path, number)
    return header


def _validated(model: type[Record], fields: dict[str, Any], path: Path, number: int) -> Record:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise UsageError(explain(error, model)[1], path, number) from error
