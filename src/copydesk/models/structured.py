"""Ask for a reply in a given shape, and read it back."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Reply = TypeVar("Reply", bound=BaseModel)
Schema = dict[str, Any]

_THINKING = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.DOTALL)
_MOST_OBJECTS = 50


class InvalidReply(ValueError):
    """Says what is wrong without repeating the reply, which may quote a document."""


@lru_cache(maxsize=32)
def strict_schema(reply: type[BaseModel]) -> Schema:
    """A JSON Schema that OpenAI's strict mode and llama.cpp's grammars both accept."""
    schema = reply.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))


def _strict(node: Schema, definitions: Schema) -> Schema:
    if "$ref" in node:
        return _strict(definitions[node["$ref"].rpartition("/")[2]], definitions)
    strict = {key: value for key, value in node.items() if key not in ("$defs", "title", "default")}
    if "const" in strict:
        strict["enum"] = [strict.pop("const")]
    if "items" in strict:
        strict["items"] = _strict(strict["items"], definitions)
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(option, definitions) for option in strict["anyOf"]]
    if "properties" in strict:
        fields = {name: _strict(part, definitions) for name, part in strict["properties"].items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return strict


def starts_by_thinking(text: str) -> bool:
    return bool(_THINKING.match(text))


def parse_reply(text: str, reply: type[Reply]) -> Reply:
    """The last valid object in the text, whatever thinking, prose or code fences surround it."""
    problem = "it holds no complete JSON object"
    for found in reversed(list(islice(_objects(_THINKING.sub("", text)), _MOST_OBJECTS))):
        try:
            return reply.model_validate(found)
        except ValidationError as error:
            problem = "; ".join(
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
                for fault in error.errors()[:4]
            )
    raise InvalidReply(problem)


def _objects(text: str) -> Iterator[object]:
    decoder = json.JSONDecoder(strict=False)  # models put real line breaks inside strings
    start = text.find("{")
    while start >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            end = max(error.pos, start + 1)
        except (RecursionError, ValueError):  # nesting or a number too large for Python
            return
        else:
            # Half of a surrogate pair is valid in JSON, but cannot be stored as UTF-8.
            yield json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace"))
        start = text.find("{", end)
