"""A Jira site, the account that reads it, and the addresses of its tickets."""

import base64
import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import quote, urlsplit

from copydesk.errors import UsageError
from copydesk.records.document import TICKET_PATH
from copydesk.sources.urls import has_scheme, is_url, normalise_url

# What stands after the site in an address copied from a browser.
_INSIDE_JIRA = re.compile(r"/(browse|secure|projects|rest/api|jira/(software|core))(/.*)?$")
_AT_GATEWAY = re.compile(r"/ex/jira/[\w-]+$")


@dataclass(frozen=True)
class Site:
    url: str  # with its context path, and no closing slash
    username: str | None
    token: str = field(repr=False)
    browsed_at: str | None = None  # where people see tickets, if `url` serves only the API

    @classmethod
    def from_environment(cls) -> "Site":
        instance, token, username = (
            os.environ.get(f"JIRA_{name}", "").strip()
            for name in ("INSTANCE", "API_TOKEN", "USERNAME")
        )
        if not instance:
            raise UsageError(
                "set JIRA_INSTANCE to your site, such as https://example.atlassian.net"
            )
        if not token:
            raise UsageError("set JIRA_API_TOKEN to an API token or a personal access token")
        if not re.fullmatch(r"[ -~]+", token):
            raise UsageError("JIRA_API_TOKEN holds a character that no token has; copy it again")
        instance = instance if has_scheme(instance) else f"https://{instance}"
        if not is_url(instance) or "@" in instance:
            raise UsageError("JIRA_INSTANCE must be an http or https address, with no login in it")
        parts = urlsplit(normalise_url(instance))
        path = _INSIDE_JIRA.sub("", parts.path).rstrip("/")
        if parts.query and path == parts.path.rstrip("/"):  # a search; otherwise a context path
            path = path.removesuffix("/issues")
        return cls(f"{parts.scheme}://{parts.netloc}{path}", username or None, token)

    @property
    def authorization(self) -> str:
        if self.username is None:
            return f"Bearer {self.token}"
        return f"Basic {base64.b64encode(f'{self.username}:{self.token}'.encode()).decode()}"

    def without_token(self, text: str) -> str:
        """Servers and proxies repeat what they were sent."""
        for secret in (self.authorization.partition(" ")[2], self.token):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[redacted: Jira token]", text)
        return text

    def with_base_url(self, base_url: str) -> "Site":
        """The site, cited at the address that Jira gives for itself if `url` is the gateway's.

        Any other address is one that the user reaches, and Jira's own may be an internal one.
        """
        if _AT_GATEWAY.search(self.url) and is_url(base_url):
            return replace(self, browsed_at=normalise_url(base_url).rstrip("/"))
        return self

    def uri_of(self, key: str) -> str:
        return f"{self.browsed_at or self.url}/browse/{quote(key, safe='')}"

    def permalink(self, issue_id: str) -> str:
        """An address that outlasts a move to another project, and so identifies the ticket."""
        return f"{self.url}{TICKET_PATH}{issue_id}"

    def id_in(self, permalink: str) -> str | None:
        issue_id = permalink.removeprefix(self.permalink(""))
        return issue_id if issue_id.isdecimal() else None
