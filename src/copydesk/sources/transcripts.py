"""Read the prompts and conclusions in a transcript of Claude Code, Codex or Gemini CLI.

Only the kinds of record named here are looked at, so a kind that an agent adds later is left out.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from copydesk.errors import UsageError
from copydesk.prose.decoding import decode, wide_encoding
from copydesk.readers.dates import parse_date
from copydesk.records.conversation import Conversation, Turn

Record = dict[str, Any]
# An empty prompt is a message in the user's role that the user did not type.
Event = tuple[Literal["prompt", "answer", "tool"], str]

_OPENING = 50  # records, which tell the agent, the conversation and its date
# The agents put their own messages, and the output of `!command`, in the user's role.
_NOT_TYPED = re.compile(
    r"<[a-z]+[-_][\w-]+[ >]|\[Request interrupted by user|I ran the following shell command:"
)
_ADDED = re.compile(r"<(hook_context|system-reminder)>.*?</\1>", re.DOTALL)
_COMMAND = re.compile(r"<command-name>(.*?)</.*?<command-args>(.+?)</command-args>", re.DOTALL)


def read_transcript(path: Path, warn: Callable[[str], None]) -> Conversation:
    if not path.is_file():
        raise UsageError("no such file", path)
    records = _records(path, warn)  # one at a time, since most of a large file is tools' output
    opening = list(islice(records, _OPENING))
    first = opening[0] if opening else {}
    everything = chain(opening, records)
    try:
        if first.get("type") == "session_meta":
            agent, name, events = "codex", first["payload"].get("id"), _codex(everything)
        elif "projectHash" in first:
            agent, name, events = "gemini-cli", first.get("sessionId"), _gemini(everything)
        elif any("sessionId" in record or "message" in record for record in opening):
            agent, name, events = "claude-code", _first(opening, "sessionId"), _claude(everything)
        else:
            raise UsageError("is no transcript of Claude Code, Codex or Gemini CLI", path)
        turns = _turns(events)
    except (AttributeError, KeyError, TypeError) as error:
        message = f"has a record in a shape that this release does not know ({error!r})"
        raise UsageError(message, path) from error
    date = parse_date(str(_first(opening, "timestamp"))[:10])
    return Conversation(agent=agent, id=str(name or path.stem)[:200], date=date, turns=turns)


def _records(path: Path, warn: Callable[[str], None]) -> Iterator[Record]:
    with path.open("rb") as file:
        encoding = wide_encoding(file.read(4096)) or "utf-8-sig"
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    with path.open(encoding=encoding, errors=errors) as lines:
        for number, line in enumerate(lines, 1):
            if not line.isascii():  # an editor may have saved it in a code page
                line = decode(line.encode(errors=errors))
            try:
                record = json.loads(line.strip() or "null")
            except ValueError:
                warn(f"{path}:{number}: this line is not JSON, and is left out")
                continue
            if isinstance(record, dict):
                yield record


def _first(records: list[Record], key: str) -> object:
    return next((record[key] for record in records if record.get(key)), None)


def _turns(events: Iterable[Event]) -> list[Turn]:
    turns: list[Turn] = []
    said: list[str] = []
    last: Event = ("prompt", "")
    for kind, text in (*events, last):
        if kind == "answer":
            said.append(text.strip())
            continue
        if kind == "prompt" and turns:  # what came before a tool was only on the way there
            turns[-1].conclusion = "\n\n".join(filter(None, [turns[-1].conclusion, *said]))
        said = []
        if text:
            turns.append(Turn(prompt=text))
    return turns


def _texts(content: str | list[Record] | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or () if "text" in part and not part.get("thought")]


def _typed(texts: list[str]) -> Event:
    bare = (_ADDED.sub("", text).strip() for text in texts)
    return "prompt", "\n\n".join(text for text in bare if text and not _NOT_TYPED.match(text))


def _claude(records: Iterable[Record]) -> Iterator[Event]:
    aside = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")
    for record in records:
        if any(map(record.get, aside)):
            continue
        kind, attached = record.get("type"), record.get("attachment") or {}
        if attached.get("type") == "queued_command" and attached.get("commandMode") == "prompt":
            yield _typed(_texts(attached["prompt"]))  # typed while the agent worked
        if kind not in ("user", "assistant"):
            continue
        content = record["message"]["content"]
        texts = _texts(content)
        parts = set() if isinstance(content, str) else {part.get("type") for part in content}
        if parts & {"tool_use", "server_tool_use", "tool_result"}:
            yield "tool", ""
        elif kind == "assistant":
            yield from (("answer", text) for text in texts)
        elif (record.get("origin") or {}).get("kind", "human") != "human":
            yield "prompt", ""
        elif texts and texts[0].startswith("<command-") and (call := _COMMAND.search(texts[0])):
            yield "prompt", f"{call[1]} {call[2]}"
        else:
            yield _typed(texts)


def _codex(records: Iterable[Record]) -> Iterator[Event]:
    for payload in (record["payload"] for record in records if record.get("type") == "event_msg"):
        item = payload.get("item") or {}
        if payload["type"] == "item_completed" and item.get("type") == "UserMessage":
            yield _typed(_texts(item["content"]))
        elif payload["type"] == "user_message":  # as earlier versions have it
            yield _typed([payload["message"]])
        elif payload["type"] == "task_complete":
            yield "answer", payload.get("last_agent_message") or ""


def _gemini(records: Iterable[Record]) -> Iterator[Event]:
    messages = {record["id"]: record for record in records if "id" in record}  # the last counts
    for message in messages.values():
        texts = _texts(message.get("displayContent") or message.get("content"))
        if message.get("type") == "user":
            # Any further part is a file that the prompt names, or what a hook has added.
            yield _typed(texts[:1]) if texts else ("tool", "")
        elif message.get("type") == "gemini":
            yield ("tool", "") if message.get("toolCalls") else ("answer", "".join(texts))
