"""Find custom fields by name, and write any field's value as Markdown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from copydesk.errors import UsageError
from copydesk.prose.escaping import escape_markdown
from copydesk.records.validation import suggest
from copydesk.sources.jira.adf import adf_to_markdown
from copydesk.sources.jira.api import Json
from copydesk.sources.jira.wiki_markup import wiki_to_markdown

_EPIC_LINK = "com.pyxis.greenhopper.jira:gh-epic-link"
_SPRINT = re.compile(r"\.Sprint@\w+\[.*?\bname=(.*?)(?:,\w+=|\]$)", re.DOTALL)
_ACCOUNT_KEYS = {"accountId", "emailAddress", "displayName"}


@dataclass(frozen=True)
class CustomFields:
    names: Mapping[str, str]  # of those chosen, by id
    epic_link: str | None = None  # Data Center's, which holds a key where Cloud has a parent

    @classmethod
    def choose(cls, wanted: Sequence[str], known: Sequence[Json]) -> "CustomFields":
        """Several fields can share a name, and all of them are taken."""
        names = {str(field.get("id")): str(field.get("name")) for field in known}
        chosen: dict[str, str] = {}
        for name in wanted:
            asked = name.strip().casefold()
            found = {i: n for i, n in sorted(names.items()) if asked in (i, n.strip().casefold())}
            if not found:
                hint = suggest(name, sorted(set(names.values())))
                raise UsageError(f"jira.custom_fields: the site has no field {name!r}; {hint}")
            chosen |= found
        epic_links = (f for f in known if (f.get("schema") or {}).get("custom") == _EPIC_LINK)
        return cls(chosen, next((str(field.get("id")) for field in epic_links), None))


def display_names(value: object) -> dict[str, str]:
    """Of everyone whom a ticket names, by the ids that its mentions use."""
    return {
        str(person[key]).lower(): str(person["displayName"])
        for person in _people(value)
        for key in ("name", "key", "accountId")
        if person.get(key)
    }


def body_markdown(body: object, names: Mapping[str, str]) -> str:
    if body is None:
        return ""
    return wiki_to_markdown(body, names) if isinstance(body, str) else adf_to_markdown(body)


def value_markdown(value: object, names: Mapping[str, str]) -> str:
    is_document = isinstance(value, dict) and value.get("type") == "doc"
    if is_document or (isinstance(value, str) and not _SPRINT.search(value)):
        return body_markdown(value, names)
    return escape_markdown(plain_value(value))


def plain_value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(plain_value, value)))
    if isinstance(value, dict):
        return _plain_object(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = "" if value is None else str(value)
    return sprint[1] if (sprint := _SPRINT.search(text)) else text


def _plain_object(value: Json) -> str:
    if value.keys() & _ACCOUNT_KEYS or "/user?" in str(value.get("self")):
        return str(value.get("displayName") or "someone")  # never a login
    label = next((value[key] for key in ("value", "name", "key", "label") if value.get(key)), None)
    if label is not None:
        return " / ".join(filter(None, map(plain_value, (label, value.get("child")))))
    parts = ((key, plain_value(item)) for key, item in value.items() if key not in ("self", "id"))
    return "; ".join(f"{key}: {text}" for key, text in parts if text)


def _people(value: object) -> Iterator[Json]:
    if isinstance(value, list):
        for item in value:
            yield from _people(item)
    elif isinstance(value, dict) and value.get("displayName"):
        yield value
    elif isinstance(value, dict) and value.get("type") != "doc":
        yield from _people(list(value.values()))
