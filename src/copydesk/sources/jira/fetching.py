"""Fetch tickets by id, with every comment that the settings let in and no other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from copydesk.errors import DocumentError
from copydesk.records.document import Failure
from copydesk.settings import JiraSettings
from copydesk.sources.jira.api import Api, Json
from copydesk.sources.jira.connection import Refused
from copydesk.sources.jira.fields import CustomFields
from copydesk.sources.jira.privacy import came_with, is_internal, is_restricted
from copydesk.sources.jira.ticket import FIELDS, Ticket

Absence = Literal["gone", "restricted"]


@dataclass(frozen=True)
class Unfetched:
    key: str | None
    failure: Failure


@contextmanager
def costing_one_ticket() -> Iterator[None]:
    """Turn a refusal, or a ticket of a shape that Jira does not document, into its failure."""
    try:
        yield
    except Refused as error:
        raise DocumentError("fetch_failed", f"{error}.") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"Jira gave the ticket in an unknown shape ({type(error).__name__})."
        raise DocumentError("fetch_failed", cause) from error


class Fetcher:
    def __init__(self, api: Api, settings: JiraSettings) -> None:
        self._api, self._settings = api, settings

    @cached_property
    def custom(self) -> CustomFields:
        wanted = self._settings.custom_fields
        if self._api.is_cloud and not wanted:
            return CustomFields({})
        try:
            return CustomFields.choose(wanted, self._api.fields())
        except Refused as error:
            if wanted or error.status not in (403, 404):
                raise
            return CustomFields({})  # only the Epic Link was looked for

    def tickets(self, ids: Sequence[str]) -> Iterator[tuple[str, Ticket | Unfetched | Absence]]:
        """In the order asked for."""
        fields = [*FIELDS, *self.custom.names, *filter(None, [self.custom.epic_link])]
        fields += ["attachment"] * self._settings.attachments
        fields += ["issuerestriction"] * self._api.is_cloud
        try:
            issues, may_lack_some = self._api.issues(ids, fields)
        except Refused:  # one ticket can spoil the batch
            self._api.check_account()  # or Jira is down, and there is no use in going on
            issues, may_lack_some = [], True
        found: dict[str, Json | None] = {str(issue.get("id")): issue for issue in issues}
        for issue_id in ids:
            issue = found.pop(issue_id, None)
            outcome: Ticket | Unfetched | Absence
            try:
                with costing_one_ticket():
                    if issue is None and may_lack_some:
                        issue = self._api.issue(issue_id, fields)
                    outcome = "gone" if issue is None else self._ticket(issue_id, issue)
            except DocumentError as error:
                self._api.check_account()
                outcome = Unfetched(issue.get("key") if issue else None, Failure.of(error))
            yield issue_id, outcome

    def _ticket(self, issue_id: str, issue: Json) -> Ticket | Absence:
        fields, settings = dict(issue["fields"]), self._settings
        if is_restricted(fields) and not settings.restricted_issues:
            return "restricted"
        embedded, attachments = fields.pop("comment", None) or {}, fields.pop("attachment", None)
        comments = embedded.get("comments") or []
        # Data Center marks an internal note only in the comment's own resource.
        kind = (fields.get("project") or {}).get("projectTypeKey")
        may_be_service = kind == "service_desk" or not (kind or self._api.is_cloud)
        if (may_be_service and self._lack_marks(comments)) or len(comments) < (
            embedded.get("total") or 0
        ):
            comments = list({c.get("id"): c for c in self._api.comments(issue_id)}.values())
        warnings: list[str] = []
        if kind == "service_desk" and self._lack_marks(comments):
            comments = self._marked(str(issue["key"]), comments, warnings)
        shown = [comment for comment in comments if self._may_show(comment)]
        withheld = [comment for comment in comments if not self._may_show(comment)]
        files = [
            f for f in attachments or [] if settings.attachments and not came_with(f, withheld)
        ]
        return Ticket(issue_id, str(issue["key"]), fields, shown, files, warnings)

    def _lack_marks(self, comments: list[Json]) -> bool:
        return not self._settings.internal_notes and None in map(is_internal, comments)

    def _marked(self, key: str, comments: list[Json], warnings: list[str]) -> list[Json]:
        try:
            public = self._api.public_comment_ids(key)
        except Refused as error:
            if error.status >= 500:
                raise
            if any("properties" in comment for comment in comments):
                return comments  # Jira does give the marks, so a comment with none is no note
            public = set()
            warnings.append(
                f"comments that may be internal notes are left out, as Jira does not say ({error})"
            )
        return [
            comment | {"public": str(comment.get("id")) in public}
            if is_internal(comment) is None
            else comment
            for comment in comments
        ]

    def _may_show(self, comment: Json) -> bool:
        if comment.get("visibility") and not self._settings.restricted_comments:
            return False
        return self._settings.internal_notes or not is_internal(comment)
