"""The REST calls that a sweep makes, on Cloud and on Data Center."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlsplit

from copydesk.errors import UsageError
from copydesk.sources.jira.connection import BadToken, Connection, Refused, Reply
from copydesk.sources.jira.site import Site
from copydesk.sources.retry import http_date

Json = dict[str, Any]

FETCHED_AT_ONCE = 100
_LISTED_AT_ONCE = 1000  # Jira gives fewer where it will
_GATEWAY = "https://api.atlassian.com"
_FEW_RETRIES = 2  # where a failure is more likely a mistake than bad luck


@dataclass(frozen=True)
class SearchPage:
    issues: list[Json]
    following: str | int | None  # Cloud's token or Data Center's offset; None on the last page
    total: int | None = None


class Api:
    def __init__(self, site: Site, connection: Connection, gateway: str | None) -> None:
        """Tells the two products apart, and makes sure that Jira knows the account."""
        self._connection, self._base = connection, site.url
        reply = self._server_info()
        self.is_cloud = _object(reply).get("deploymentType") == "Cloud"
        self.site = site.with_base_url(str(_object(reply).get("baseUrl") or ""))
        # Jira's clock, which is the one that stamps its tickets.
        self.started = int((http_date(reply.headers.get("date", "")) or time.time()) * 1000)
        if (urlsplit(site.url).hostname or "").endswith(".atlassian.net"):
            gateway = gateway or _GATEWAY
        try:
            self.check_account()
        except BadToken:
            if not (self.is_cloud and gateway and (cloud_id := self._cloud_id())):
                raise
            self._base = f"{gateway.rstrip('/')}/ex/jira/{cloud_id}"  # a scoped token works here
            self.check_account()

    def check_account(self) -> None:
        try:
            _object(self._send("myself"))
        except Refused as error:
            if error.status >= 500:
                raise
            raise BadToken(f"the account of JIRA_API_TOKEN cannot sign in: {error}") from None

    def search(self, jql: str, fields: Sequence[str], start: str | int | None = None) -> SearchPage:
        body: Json = {"jql": jql, "fields": list(fields), "maxResults": _LISTED_AT_ONCE}
        if self.is_cloud:
            found = _object(
                self._send("search/jql", body | ({"nextPageToken": start} if start else {}))
            )
            return SearchPage(_listed(found, "issues"), found.get("nextPageToken") or None)
        found = _object(self._send("search", body | {"startAt": start or 0}))
        issues, total = _listed(found, "issues"), int(found.get("total") or 0)
        end = int(start or 0) + len(issues)
        return SearchPage(issues, end if end < total else None, total)

    def issues(self, ids: Sequence[str], fields: Sequence[str]) -> tuple[list[Json], bool]:
        """Those that the account may see, and whether it may also see any of the others."""
        if self.is_cloud:
            body = {"issueIdsOrKeys": list(ids), "fields": list(fields)}
            found = _object(self._send("issue/bulkfetch", body))
            return _listed(found, "issues"), bool(found.get("issueErrors"))
        issues, left = list[Json](), list(ids)
        while left:  # asking for the rest by id, since an offset would shift
            asked = {"jql": f"id in ({', '.join(left)})", "fields": list(fields)}
            # Unless told otherwise, Jira refuses a query that names a deleted ticket.
            found = _object(
                self._send("search", asked | {"maxResults": len(left), "validateQuery": False})
            )
            page = {
                str(i.get("id")): i for i in _listed(found, "issues") if str(i.get("id")) in left
            }
            issues += page.values()
            left = [issue_id for issue_id in left if issue_id not in page]
            if not page or len(page) >= int(found.get("total") or 0):
                break
        return issues, True  # the index can lack a ticket, as it does while it is rebuilt

    def issue(self, issue_id: str, fields: Sequence[str]) -> Json | None:
        """None where it is deleted or forbidden, which Jira does not tell apart."""
        try:
            return _object(self._send(f"issue/{issue_id}?fields={','.join(fields)}", retries=1))
        except Refused as error:
            if error.status == 404 or (error.status == 403 and not self.is_cloud):
                return None
            raise

    def comments(self, issue_id: str) -> Iterator[Json]:
        start = 0
        while True:
            route = f"issue/{issue_id}/comment?startAt={start}&maxResults=1000&expand=properties"
            found = _object(self._send(route, retries=_FEW_RETRIES))
            yield from (page := _listed(found, "comments"))
            start += len(page)
            if start >= int(found.get("total") or 0):
                return
            if not page:
                raise Refused(f"Jira gave only {start} of its {found['total']} comments", 200)

    def public_comment_ids(self, key: str) -> set[str]:
        """What Service Management shows to customers."""
        public, start = set[str](), 0
        while True:
            route = f"rest/servicedeskapi/request/{quote(key, safe='')}/comment"
            found = _object(self._send_aside(f"{self._base}/{route}?start={start}&limit=100"))
            page = _listed(found, "values")
            public |= {str(comment.get("id")) for comment in page if comment.get("public")}
            start += len(page)
            if not page or found.get("isLastPage", True):
                return public

    def fields(self) -> list[Json]:
        return _listed({"fields": self._send("field").json()}, "fields")

    def attachment(self, attachment_id: str, name: str, max_bytes: float) -> Reply:
        """From the site itself, whatever address the ticket gives for it."""
        number = quote(attachment_id, safe="")
        url = (
            f"{self._base}/rest/api/3/attachment/content/{number}?redirect=false"
            if self.is_cloud
            else f"{self._base}/secure/attachment/{number}/{quote(name, safe='', errors='replace')}"
        )
        return self._send_aside(url, max_bytes)

    def _send_aside(self, url: str, max_bytes: float | None = None) -> Reply:
        """To a part of Jira that may refuse a token which the rest accepts."""
        try:
            return self._connection.send(url, retries=_FEW_RETRIES, max_bytes=max_bytes)
        except BadToken:
            self.check_account()
            raise Refused("Jira does not accept the token for this", 401) from None

    def _send(self, route: str, body: Json | None = None, retries: int | None = None) -> Reply:
        url = f"{self._base}/rest/api/{3 if self.is_cloud else 2}/{route}"
        return self._connection.send(url, body, retries=retries)

    def _server_info(self, *, anonymous: bool = True) -> Reply:
        url = f"{self._base}/rest/api/2/serverInfo"
        try:
            reply = self._connection.send(url, anonymous=anonymous, retries=_FEW_RETRIES + 1)
            _object(reply)
        except Refused as error:
            if anonymous and error.status in (302, 401, 403):  # the site lets no stranger in
                return self._server_info(anonymous=False)
            if error.status >= 500:
                raise
            remedy = "check JIRA_INSTANCE, and its context path such as /jira"
            raise UsageError(f"no Jira was found at {self._base} ({error}); {remedy}") from None
        return reply

    def _cloud_id(self) -> str | None:
        try:
            tenant = self._connection.send(f"{self.site.url}/_edge/tenant_info", anonymous=True)
            cloud_id = str(_object(tenant).get("cloudId") or "")
        except Refused:  # then the token is no scoped one, and its own error says more
            return None
        return cloud_id if re.fullmatch(r"[\w-]+", cloud_id) else None


def _object(reply: Reply) -> Json:
    found = reply.json()
    if not isinstance(found, dict):
        raise Refused("Jira answered with something other than its data", reply.status)
    return found


def _listed(found: Json, key: str) -> list[Json]:
    items = found.get(key)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Refused(f"Jira's answer has no list of {key}", 200)
    return items
