"""WIKI_DIFF: blocks of Markdown, each under a JSON header that says where it goes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from copydesk.errors import UsageError
from copydesk.records.edit import PageId
from copydesk.records.validation import explain

START, END = "WIKI_DIFF_START", "WIKI_DIFF_END"
CONFLICTS, CONFLICTS_END = "WIKI_DIFF_CONFLICTS", "WIKI_DIFF_CONFLICTS_END"
_CLOSERS = {START: END, CONFLICTS: CONFLICTS_END}
_MARKER = rf"{START}|{END}|{CONFLICTS}|{CONFLICTS_END}"
# A body's line that reads like a marker travels with one more backslash before it.
_MARKER_LIKE = re.compile(rf"(?m)^([^\S\n]*)(\\*(?:{_MARKER})[^\S\n]*)$")
_ESCAPED_MARKER = re.compile(rf"(?m)^([^\S\n]*)\\(\\*(?:{_MARKER})[^\S\n]*)$")

Record = TypeVar("Record", bound=BaseModel)


class Block(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Literal["create", "upsert", "append"] = "upsert"
    page: PageId
    title: str | None = None
    section: str | None = None
    mode: Literal["append", "replace", "retire"] = "append"
    base: str | None = Field(None, pattern=r"^(sha256:)?[0-9a-fA-F]{8,64}$")
    claim: str | None = None  # set by `copydesk diff`, for the reader
    body: str = ""


class DeclaredConflict(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True)

    page: PageId
    section: str | None = None
    existing: str = Field(min_length=1)
    incoming: str = Field(min_length=1)
    source: str | None = None
    existing_date: str | None = Field(None, alias="existingDate")
    incoming_date: str | None = Field(None, alias="incomingDate")


@dataclass
class WikiDiff:
    blocks: list[Block] = field(default_factory=list)
    conflicts: list[DeclaredConflict] = field(default_factory=list)

    @property
    def pages(self) -> list[str]:
        return list(dict.fromkeys([b.page for b in self.blocks] + [c.page for c in self.conflicts]))


def format_diff(diff: WikiDiff) -> str:
    parts = []
    for block in diff.blocks:
        header = block.model_dump_json(exclude={"body"}, exclude_none=True)
        body = _MARKER_LIKE.sub(r"\1\\\2", block.body)
        parts.append(f"{START}\n{header}\n{body}\n{END}\n")
    if diff.conflicts:
        lines = [c.model_dump_json(by_alias=True, exclude_none=True) for c in diff.conflicts]
        parts.append("\n".join([CONFLICTS, *lines, CONFLICTS_END, ""]))
    return "\n".join(parts)


def parse_diff(text: str, name: str = "the diff") -> WikiDiff:
    """Raises `UsageError` for the first thing wrong, since a diff is taken whole or not at all."""
    diff = WikiDiff()
    for opener, start, lines in _fenced(text, name):
        filled = [(start + n, line) for n, line in enumerate(lines, 1) if line.strip()]
        if opener == CONFLICTS:
            diff.conflicts += [_record(DeclaredConflict, line, name, n) for n, line in filled]
            continue
        if not filled:
            raise UsageError("the block has no header; add a line of JSON", name, start)
        number, header = filled[0]
        body = _ESCAPED_MARKER.sub(r"\1\2", "\n".join(lines[number - start :])).strip("\n")
        diff.blocks.append(_record(Block, header, name, number, body=body))
    if not diff.blocks and not diff.conflicts:
        raise UsageError(f"holds no block; put each between the lines {START} and {END}", name)
    return diff


def _fenced(text: str, name: str) -> Iterator[tuple[str, int, list[str]]]:
    """Each block's opening marker, that marker's line number, and the lines inside."""
    opener, start, indent = "", 0, ""
    inside: list[str] = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        marker = line.strip()
        if not re.fullmatch(_MARKER, marker):
            inside.append(line.removeprefix(indent))
        elif not opener and marker in _CLOSERS:
            opener, start, inside, indent = marker, number, [], line[: line.index(marker)]
        elif not opener:
            raise UsageError(f"{marker} closes no block; add the line that opens it", name, number)
        elif marker == _CLOSERS[opener]:
            yield opener, start, inside
            opener = ""
        else:
            break
    if opener:
        raise UsageError(f"the block is not closed; end it with {_CLOSERS[opener]}", name, start)


def _record(model: type[Record], line: str, name: str, number: int, **more: Any) -> Record:
    try:
        fields = json.loads(line)
        if not isinstance(fields, dict):
            raise UsageError('expected a JSON object, such as {"page": "topics/x"}', name, number)
        return model.model_validate({k: v for k, v in fields.items() if v is not None} | more)
    except json.JSONDecodeError as error:
        message = f"not valid JSON ({error.msg}); the header is one line of JSON"
        raise UsageError(message, name, number) from error
    except ValidationError as error:
        raise UsageError(explain(error, model)[1], name, number) from error
