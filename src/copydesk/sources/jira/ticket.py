"""A ticket as a document. Its time of change is left out, so that only new words are a change."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from copydesk.prose.escaping import escape_markdown
from copydesk.prose.words import slug
from copydesk.records.document import DETAILS, Document, Segment, SourceLink
from copydesk.sources.jira.api import Json
from copydesk.sources.jira.fields import (
    CustomFields,
    body_markdown,
    display_names,
    plain_value,
    value_markdown,
)
from copydesk.sources.jira.site import Site

_STATE = {"status": "Status", "resolution": "Resolution"}  # at the top, where a judge reads
_DETAILS = {
    "issuetype": "Type",
    "priority": "Priority",
    "project": "Project",
    "components": "Components",
    "labels": "Labels",
    "versions": "Affects versions",
    "fixVersions": "Fix versions",
    "reporter": "Reporter",
    "assignee": "Assignee",
}
_DATES = {"created": "Created", "resolutiondate": "Resolved"}
_BODIES = {"description": "Description", "environment": "Environment"}
FIELDS = (
    *("summary", "updated", "security", "comment", "issuelinks", "parent", "subtasks"),
    *(*_STATE, *_DETAILS, *_DATES, *_BODIES),
)


@dataclass(frozen=True)
class Ticket:
    """What the settings let in of one issue."""

    id: str
    key: str
    fields: Json
    comments: Sequence[Json] = ()
    attachments: Sequence[Json] = ()
    warnings: list[str] = field(default_factory=list)


def ticket_document(ticket: Ticket, site: Site, custom: CustomFields) -> Document:
    fields, names = ticket.fields, display_names([ticket.fields, list(ticket.comments)])
    summary = " ".join(plain_value(fields.get("summary")).split())
    title = f"{ticket.key}: {summary}" if summary else ticket.key
    links = list(dict.fromkeys(_links(fields, site, custom)))
    state = _bullets({label: plain_value(fields.get(name)) for name, label in _STATE.items()})
    segments = [
        Segment(locator="summary", text="\n".join([f"# {escape_markdown(title)}\n", *state]))
    ]
    for name, heading in _BODIES.items():
        segments += _section(name, heading, body_markdown(fields.get(name), names))
    for field_id, name in custom.names.items():
        segments += _section(f"field {name}", name, value_markdown(fields.get(field_id), names))
    segments += _comments(ticket.comments, names)
    segments += _section(DETAILS, "Details", "\n".join(_details(fields, links, site)))
    times = [*map(fields.get, _DATES), *(comment.get("created") for comment in ticket.comments)]
    return Document(
        title=title,
        segments=segments,
        date=max(filter(None, map(_day, times)), default=None),
        warnings=ticket.warnings,
        name=ticket.key,
        links=[link for _, link in links],
    )


def _section(locator: str, heading: str, markdown: str) -> list[Segment]:
    text = f"## {escape_markdown(heading)}\n\n{markdown}"
    return [Segment(locator=locator, text=text)] if markdown.strip() else []


def _comments(comments: Sequence[Json], names: Mapping[str, str]) -> Iterator[Segment]:
    heading = "## Comments\n\n"
    for comment in comments:
        if body := body_markdown(comment.get("body"), names).strip("\n"):
            author = plain_value({"displayName": None} | (comment.get("author") or {}))
            byline = ", ".join(map(str, filter(None, [author, _day(comment.get("created"))])))
            yield Segment(
                locator=f"comment {comment.get('id')} by {byline}",
                text=f"{heading}**{escape_markdown(byline)}:**\n\n{body}",
            )
            heading = ""


def _details(fields: Json, links: Sequence[tuple[str, SourceLink]], site: Site) -> Iterator[str]:
    values = {label: plain_value(fields.get(name)) for name, label in _DETAILS.items()}
    values |= {label: str(_day(fields.get(name)) or "") for name, label in _DATES.items()}
    yield from _bullets(values)
    for wording, link in links:
        label, key = escape_markdown(wording[:1].upper() + wording[1:]), escape_markdown(link.title)
        yield f"- {label}: [{key}]({site.uri_of(link.title)})"


def _bullets(values: Mapping[str, str]) -> list[str]:
    return [f"- {label}: {escape_markdown(value)}" for label, value in values.items() if value]


def _links(fields: Json, site: Site, custom: CustomFields) -> Iterator[tuple[str, SourceLink]]:
    """Only the other ticket's key is taken: its summary may be restricted, or change."""
    others = [("parent", fields.get("parent"))]
    if not fields.get("parent") and isinstance(epic := fields.get(custom.epic_link or ""), str):
        others = [("parent", {"key": epic})]
    others += [("subtask", subtask) for subtask in fields.get("subtasks") or []]
    for link in fields.get("issuelinks") or []:
        for side in ("outward", "inward"):
            others.append(
                (str((link.get("type") or {}).get(side) or "links"), link.get(f"{side}Issue"))
            )
    for wording, other in others:
        if other and (key := str(other.get("key") or "")):
            resource = site.permalink(other["id"]) if other.get("id") else site.uri_of(key)
            yield wording, SourceLink(rel=slug(wording) or "links", resource=resource, title=key)


def _day(timestamp: object) -> datetime.date | None:
    """In UTC, since Jira gives times in the zone of whichever account asks."""
    try:
        return datetime.datetime.fromisoformat(str(timestamp)).astimezone(datetime.UTC).date()
    except (ValueError, OverflowError):
        return None
