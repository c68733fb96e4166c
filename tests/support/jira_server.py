"""A Jira on loopback, Cloud or Data Center, with the awkward habits of the real ones."""

import base64
import datetime
import json
import re
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from support.jql import BadJql, Query
from support.loopback import Response, serve

TOKEN, USERNAME, CLOUD_ID = "Quince-token-41", "sweeper@example.org", "c10ud-1d"
START = 1_767_225_600_000  # 2026-01-01, in epoch milliseconds
MINUTE = 60_000
_ZONES = [datetime.timezone(datetime.timedelta(hours=hours)) for hours in (-7, 0, 5.5)]
_EMBEDDED_COMMENTS = 20


def stamp(time):
    moment = datetime.datetime.fromtimestamp(time / 1000, _ZONES[time // 1000 % 3])
    return f"{moment:%Y-%m-%dT%H:%M:%S}.{time % 1000:03}{moment:%z}"


def person(name):
    login = name.lower().replace(" ", ".") + "77"
    return {"displayName": name, "name": login, "emailAddress": f"{login}@example.org"}


def _json(body, status=200, **headers):
    return Response(
        json.dumps(body).encode(), status, {"Content-Type": "application/json"} | headers
    )


def refusal(status, message="", **headers):
    return _json({"errorMessages": [message], "errors": {}}, status, **headers)


class Jira:
    def __init__(self, cloud):
        self.cloud, self.url = cloud, None
        self.context = "" if cloud else "/jira"
        self.base_url = "https://observatory.invalid"  # what Jira calls itself
        self.issues, self.index, self.files = {}, {}, {}  # by id
        self.now = START
        self.page_size = 100
        self.last_offset = 10_000
        self.time_precision = 1
        self.empty_pages = False  # Cloud starts each search with one
        self.expired = False
        self.scoped = False  # the token works only through the gateway
        self.broken = set()  # ids of tickets that Jira fails to load
        self.marks_notes = True  # Data Center gives comment properties when asked
        self.fields = [{"id": "summary", "name": "Summary"}]
        self.before = lambda route, asked: None  # may change Jira, or answer in its place
        self.requests = []
        self._last_id = 10_000

    @property
    def env(self):
        account = {"JIRA_USERNAME": USERNAME} if self.cloud else {}
        site = {"JIRA_INSTANCE": self.url + self.context, "JIRA_WIKI_JQL": "project = OBS"}
        return site | account | {"JIRA_API_TOKEN": TOKEN}

    def body(self, text):
        paragraphs = [
            {"type": "paragraph", "content": [{"type": "text", "text": line}]}
            for line in text.split("\n")
        ]
        return {"type": "doc", "version": 1, "content": paragraphs} if self.cloud else text

    def add(self, summary, description=None, project="OBS", at=None, **fields):
        self._last_id += 1
        issue = {"id": str(self._last_id), "key": f"{project}-{self._last_id - 10_000}"}
        issue["fields"] = {
            "project": {"key": project, "name": project, "projectTypeKey": "software"},
            "status": {"name": "Open"},
            "reporter": person("Ines Aldana"),
            "assignee": None,
            "created": stamp(START),
            "comment": [],
        }
        self.issues[issue["id"]] = issue
        return self.edit(issue, at, summary=summary, description=description, **fields)

    def edit(self, issue, at=None, indexed=True, **fields):
        """An hour after the last change, unless `at` says when."""
        if at is None:
            at = self.now = self.now + 60 * MINUTE
        if isinstance(fields.get("description"), str):
            fields["description"] = self.body(fields["description"])
        issue["fields"] |= fields | {"updated": stamp(at)}
        if indexed:
            self.index[issue["id"]] = {
                "id": int(issue["id"]),
                "updated": at,
                "project": issue["key"].partition("-")[0],
                "status": issue["fields"]["status"]["name"],
                "summary": issue["fields"]["summary"],
            }
        return issue

    def comment(self, issue, text, internal=False, author="Tomas Brekke", **more):
        number = len(issue["fields"]["comment"]) + 501
        comment = {"id": str(number), "author": person(author), "created": stamp(self.now)}
        comment |= {"body": self.body(text), **more}
        if self.cloud:
            comment["jsdPublic"] = not internal
        elif issue["fields"]["project"]["projectTypeKey"] == "service_desk":
            comment["properties"] = [{"key": "sd.public.comment", "value": {"internal": internal}}]
        self.edit(issue, comment=[*issue["fields"]["comment"], comment])
        return comment

    def attach(self, issue, name, data, author="Ines Aldana", **more):
        number = str(len(self.files) + 900)
        self.files[number] = data
        record = {"id": number, "filename": name, "size": 10, "author": person(author)}
        record |= {"created": stamp(self.now), "content": f"{self.url}/elsewhere/{number}", **more}
        self.edit(issue, attachment=[*issue["fields"].get("attachment", []), record])

    def delete(self, issue):
        del self.issues[issue["id"]], self.index[issue["id"]]

    def __call__(self, http):
        url = urlsplit(http.path)
        asked = json.loads(http.body) if http.body else dict(parse_qsl(url.query))
        gateway = f"/gateway/ex/jira/{CLOUD_ID}"
        prefix = gateway if url.path.startswith(gateway) else self.context
        if not url.path.startswith(f"{prefix}/"):
            return Response(b"<html>Not found</html>", 404)
        route = re.sub(r"^/(rest/api/[23]/)?", "", url.path.removeprefix(prefix))
        self.requests.append(route)
        if answer := self.before(route, asked):
            return answer
        if route == "serverInfo":
            kind = "Cloud" if self.cloud else "Server"
            return _json({"deploymentType": kind, "baseUrl": self.base_url})
        if route == "_edge/tenant_info":
            return _json({"cloudId": CLOUD_ID})
        if not self._knows(http.headers.get("Authorization"), prefix == gateway):
            nothing = {"issues": [], "isLast": True, "total": 0}
            status = 200 if route.startswith(("search", "issue/bulkfetch")) else 401
            return _json(nothing, status, **{"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"})
        try:
            answer = self._answer(route, asked)
        except BadJql as error:
            return refusal(400, str(error))
        return answer if isinstance(answer, Response) else _json(answer, **{"retry-after": "0"})

    def _knows(self, authorization, through_gateway):
        basic = base64.b64encode(f"{USERNAME}:{TOKEN}".encode()).decode()
        expected = f"Basic {basic}" if self.cloud else f"Bearer {TOKEN}"
        return authorization == expected and not self.expired and self.scoped == through_gateway

    def _answer(self, route, asked):
        match route.split("/"):
            case ["myself"]:
                return person("Night Sweeper")
            case ["field"]:
                return self.fields
            case ["search"]:
                return refusal(410, "Removed.") if self.cloud else self._offset_search(asked)
            case ["search", "jql"] if self.cloud:
                return self._token_search(asked)
            case ["issue", "bulkfetch"] if self.cloud and len(asked["issueIdsOrKeys"]) <= 100:
                ids = [i for i in asked["issueIdsOrKeys"] if i in self.issues]
                loaded = [self._shown(i, asked["fields"]) for i in ids if i not in self.broken]
                return {"issues": loaded, "issueErrors": [{"id": i} for i in self.broken & {*ids}]}
            case ["issue", number, *rest] if number in self.issues:
                return self._of_issue(number, rest, asked)
            case ["rest", "servicedeskapi", "request", key, "comment"]:
                (comments,) = (
                    i["fields"]["comment"] for i in self.issues.values() if i["key"] == key
                )
                flags = ((c["id"], c["properties"][0]["value"]["internal"]) for c in comments)
                return {"values": [{"id": i, "public": not hidden} for i, hidden in flags]}
            case ["attachment", "content", number] | ["secure", "attachment", number, _]:
                if self.cloud and asked.get("redirect") != "false":
                    return Response(status=303, headers={"Location": f"{self.url}/elsewhere"})
                file = self.files[number]
                return file if isinstance(file, Response) else Response(file)
        return refusal(404, "Issue does not exist or you do not have permission to see it.")

    def _of_issue(self, number, rest, asked):
        if number in self.broken:
            return refusal(500, "Internal server error")
        if not rest:
            return self._shown(number, asked["fields"].split(","))
        comments, start = self.issues[number]["fields"]["comment"], int(asked["startAt"])
        expanded = asked.get("expand") == "properties" and self.marks_notes
        page = [c if expanded else _bare(c) for c in comments[start : start + self.page_size]]
        return {"comments": page, "total": len(comments)}

    def _found(self, asked):
        query = Query(asked["jql"], self.time_precision, self.index)
        if self.cloud and not query.is_bounded:
            raise BadJql("Unbounded JQL queries are not allowed here.")
        if asked.get("validateQuery", True) and any(str(i) not in self.issues for i in query.ids):
            raise BadJql("A value with that ID does not exist for the field 'id'.")
        rows = filter(query.matches, self.index.values())
        return [str(r["id"]) for r in sorted(rows, key=lambda r: [r[key] for key in query.order])]

    def _offset_search(self, asked):
        found, start = self._found(asked), asked.get("startAt", 0)
        page = found[start : start + min(asked.get("maxResults", 50), self.page_size)]
        if start + len(page) > self.last_offset or (
            "summary" in asked["fields"] and self.broken & {*page}
        ):
            return refusal(500, "Internal server error")
        return {"issues": [self._shown(i, asked["fields"]) for i in page], "total": len(found)}

    def _token_search(self, asked):
        found, token = self._found(asked), asked.get("nextPageToken")
        if self.empty_pages and not token:
            return {"issues": [], "isLast": False, "nextPageToken": "at-0"}
        start = int((token or "at-0").removeprefix("at-"))
        end = start + min(asked.get("maxResults", 50), self.page_size)
        issues = [self._shown(i, asked.get("fields", [])) for i in found[start:end]]
        following = f"at-{end}" if end < len(found) else None
        return {"issues": issues, "isLast": not following, "nextPageToken": following}

    def _shown(self, number, names):
        issue = self.issues[number]
        fields = {name: issue["fields"].get(name) for name in names if name != "id"}
        if (comments := fields.get("comment")) is not None:
            embedded = comments[:_EMBEDDED_COMMENTS] if self.cloud else comments
            fields["comment"] = {"comments": [*map(_bare, embedded)], "total": len(comments)}
        return issue | {"fields": fields} if fields or not self.cloud else {"id": number}


def _bare(comment):
    return {key: value for key, value in comment.items() if key != "properties"}


@contextmanager
def jira_server(cloud, monkeypatch=None, tls=None):
    jira = Jira(cloud)
    with serve(jira, tls) as jira.url:
        if monkeypatch:
            monkeypatch.delenv("JIRA_USERNAME", raising=False)
            for name, value in jira.env.items():
                monkeypatch.setenv(name, value)
        yield jira
