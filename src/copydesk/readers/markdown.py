"""Markdown files, with their frontmatter."""

import re
import tomllib

from copydesk.prose.decoding import decode
from copydesk.readers.dates import parse_date
from copydesk.readers.formats import charset
from copydesk.readers.headings import split_at_headings
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_FRONTMATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_DATE_KEYS = ("updated", "lastmod", "modified", "date", "published", "created")
_PROSE_KEYS = ("subtitle", "description", "summary", "abstract")
_READ_KEYS = {"title", "date", *_PROSE_KEYS}  # the document holds these elsewhere


class MarkdownReader:
    name = "markdown"
    formats = frozenset({"md"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        return markdown_document(decode(payload.data, charset(payload)))


def markdown_document(text: str) -> Document:
    stated, body = _split_frontmatter(text)
    fields = {key: value for key, value in stated.items() if isinstance(value, str)}
    prose = [fields[key] for key in _PROSE_KEYS if key in fields and fields[key] not in body]
    opening = [Segment(locator="frontmatter", text="\n\n".join(prose))] if prose else []
    dates = (parse_date(fields[key]) for key in _DATE_KEYS if key in fields)
    return Document(
        title=fields.get("title", ""),
        segments=[*opening, *split_at_headings(body)],
        date=next(filter(None, dates), None),
        fields={key: value for key, value in stated.items() if key not in _READ_KEYS and value},
    )


def _split_frontmatter(text: str) -> tuple[dict[str, str | list[str]], str]:
    """Its plain fields and the rest. What only looks like frontmatter stays in the text."""
    block = _FRONTMATTER.match(text)
    parsed = block and (_yaml if block[1] == "---" else _toml)(block[2])
    if not block or not isinstance(parsed, dict) or any(len(str(k).split()) > 3 for k in parsed):
        return {}, text
    fields = {
        str(key).lower(): _plain(value)
        for key, value in parsed.items()
        if not isinstance(value, dict)
    }
    return fields, text[block.end() :]


def _plain(value: object) -> str | list[str]:
    if isinstance(value, list):
        return [str(item).strip() for item in value if not isinstance(item, list | dict)]
    return str(value).strip()


def _yaml(text: str) -> object:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="base").load(text)  # every value as it was typed: "1.10" is no number
    except YAMLError:
        # People write `title: Ramps: a guide`, which YAML forbids.
        pairs = [re.fullmatch(r"([\w-]+):\s+(.*)", line) for line in text.split("\n")]
        return {pair[1]: pair[2] for pair in pairs if pair} if all(pairs) else None


def _toml(text: str) -> object:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
