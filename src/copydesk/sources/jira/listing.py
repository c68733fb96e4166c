"""List the tickets of a query, oldest change first, so that edits meanwhile skip none.

Offsets shift when a ticket is edited, so each page is asked for anew, from the time of the last
ticket on the one before. Only a minute with more changes than a page holds is walked by offset,
and then walked again until nothing new turns up.
"""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from copydesk.errors import JiraUnavailable
from copydesk.sources.jira.api import Api, Json, SearchPage
from copydesk.sources.jira.jql import project_jql, quoted

_FIELDS = ("updated", "security")
_SECOND, _MINUTE = 1000, 60_000
_LAST_OFFSET = 10_000  # Data Center's index gives nothing beyond it
_TOO_CROWDED = (
    "Jira does not list all of the many tickets that changed in one minute;"
    " split the JQL into narrower ones"
)


@dataclass(frozen=True)
class Listed:
    id: str
    updated: int | None = None  # in epoch milliseconds; None where Jira was not asked
    is_restricted: bool = False
    key: str | None = None
    mark: int = 0  # every ticket changed before this time has been listed before this one


def list_tickets(api: Api, jql: str, since: int) -> Iterator[list[Listed]]:
    """Pages of tickets. One comes a second time only if it was edited in between."""
    seen: dict[str, int | None] = {}
    for page in _pages(api, jql, since):
        fresh = [t for t in page if t.id not in seen or t.updated not in (None, seen[t.id])]
        seen |= {ticket.id: ticket.updated for ticket in fresh}
        if fresh:
            yield fresh


def milliseconds(timestamp: object) -> int:
    """Raises `ValueError`."""
    return round(datetime.datetime.fromisoformat(str(timestamp)).timestamp() * 1000)


def _pages(api: Api, jql: str, cursor: int) -> Iterator[list[Listed]]:
    def page_from(time: int) -> tuple[list[Listed], bool]:
        condition = f" AND updated >= {time}" if time > 0 else ""
        found = _filled(api, f"({jql}){condition} ORDER BY updated ASC, id ASC")
        return [*map(_listed, found.issues)], found.following is not None

    page, has_more = page_from(cursor)
    while has_more:
        # The index trails the tickets, so one may show a later time than it is sorted by.
        # A time is trusted only where its ticket comes again on the next page.
        for anchor in reversed(page):
            time = (anchor.updated or 0) // _SECOND * _SECOND
            if time <= cursor:
                minute = cursor // _MINUTE * _MINUTE
                yield from _crowded_minute(api, jql, minute)
                cursor = minute + _MINUTE
                page, has_more = page_from(cursor)
                break
            following, follows = page_from(time)
            went_back = bool(following) and (following[-1].updated or 0) < time + _SECOND
            if (went_back and follows) or any(anchor == ticket for ticket in following):
                yield _marked(page, time)
                cursor, page, has_more = time, following, follows
                break
        else:
            raise JiraUnavailable("Jira's search index is far behind its tickets just now")
    yield _marked(page, api.started)


def _filled(api: Api, query: str) -> SearchPage:
    """The first page with tickets on it: on Cloud, an empty one need not be the last."""
    return next(page for page in _walk(api, query, _FIELDS) if page.issues or not page.following)


def _marked(page: Sequence[Listed], latest: int) -> list[Listed]:
    times = accumulate((ticket.updated or 0 for ticket in reversed(page)), min, initial=latest)
    marks = reversed(list(times)[1:])
    return [replace(ticket, mark=mark) for ticket, mark in zip(page, marks, strict=True)]


def _crowded_minute(api: Api, jql: str, minute: int) -> Iterator[list[Listed]]:
    """A whole minute, because Jira may compare times no more finely."""
    condition = f"({jql}) AND updated >= {minute} AND updated < {minute + _MINUTE}"
    seen, fields = set[str](), tuple[str, ...](_FIELDS)
    while True:
        known, pages, promised = len(seen), 0, 0
        for page in _by_id(api, condition, fields):
            tickets = [_listed(i) if fields == _FIELDS else Listed(_id_of(i)) for i in page.issues]
            yield [replace(ticket, mark=minute) for ticket in tickets if ticket.id not in seen]
            seen |= {ticket.id for ticket in tickets}
            promised = max(promised, page.total or 0)
            pages += 1
        if pages == 1 or len(seen) == known:
            break
        fields = ("id",)  # Cloud gives far more of these to a page
    # Counted anew, since an edit meanwhile takes a ticket out of the minute.
    if len(seen) < promised and len(seen) < (api.search(condition, ("id",)).total or 0):
        raise JiraUnavailable(_TOO_CROWDED)


def _by_id(api: Api, condition: str, fields: Sequence[str]) -> Iterator[SearchPage]:
    """Every page of a query, also beyond Data Center's last offset.

    There it goes on project by project, because `id > N` matches only in N's own project.
    """
    last_ids: dict[str, str] = {}
    for page in _walk(api, f"{condition} ORDER BY id ASC", fields):
        yield page
        last_ids |= {str(i.get("key")).rpartition("-")[0]: _id_of(i) for i in page.issues}
        if isinstance(page.following, int) and page.following + len(page.issues) > _LAST_OFFSET:
            break
    else:
        return
    rests = [f"{project_jql(project)} AND id > {last}" for project, last in last_ids.items()]
    rests.append(f"project not in ({', '.join(map(quoted, last_ids))})")
    for rest in rests:
        if condition.endswith(rest):
            raise JiraUnavailable(_TOO_CROWDED)
        yield from _by_id(api, f"{condition} AND {rest}", fields)


def _walk(api: Api, query: str, fields: Sequence[str]) -> Iterator[SearchPage]:
    start: str | int | None = None
    starts = set()
    while True:
        yield (page := api.search(query, fields, start))
        if (start := page.following) is None:
            return
        if start in starts or not start:
            raise JiraUnavailable("Jira's search promises more tickets, and gives no further page")
        starts.add(start)


def _listed(issue: Json) -> Listed:
    fields = issue.get("fields") or {}
    try:
        updated = milliseconds(fields.get("updated"))
    except ValueError:
        raise JiraUnavailable(f"Jira gives ticket {_id_of(issue)} no time of change") from None
    return Listed(_id_of(issue), updated, bool(fields.get("security")), issue.get("key"))


def _id_of(issue: Json) -> str:
    issue_id = str(issue.get("id"))
    if not issue_id.isdecimal():
        raise JiraUnavailable("Jira's search gave a ticket with no id")
    return issue_id
