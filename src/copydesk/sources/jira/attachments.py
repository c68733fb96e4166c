"""A ticket's attachment as a source of bytes for the readers."""

from dataclasses import dataclass

from copydesk.errors import DocumentError, JiraUnavailable
from copydesk.records.document import Payload
from copydesk.sources.jira.api import Api, Json
from copydesk.sources.jira.connection import Refused
from copydesk.sources.source import Fetched


@dataclass(frozen=True)
class Attachment:
    """Only a failure of the kind `fetch_failed` is worth another try."""

    api: Api
    record: Json
    max_mb: float
    named = False

    @property
    def name(self) -> str:
        return str(self.record.get("filename") or self.record.get("id"))

    @property
    def uri(self) -> str:
        return f"{self.api.site.url}/secure/attachment/{self.record.get('id')}"

    def fetch(self, validators: dict[str, str]) -> Fetched:
        if (self.record.get("size") or 0) > self.max_mb * 1e6:
            raise DocumentError("too_large", f"It is over fetch.max_mb, {self.max_mb:g} MB.")
        try:
            reply = self.api.attachment(str(self.record.get("id")), self.name, self.max_mb * 1e6)
        except JiraUnavailable as error:
            is_lasting = isinstance(error, Refused) and error.status < 500
            raise DocumentError(
                "unsupported" if is_lasting else "fetch_failed", f"{error}."
            ) from None
        media_type = self.record.get("mimeType")
        if "html" in reply.headers.get("content-type", "") and "html" not in str(media_type):
            raise DocumentError(
                "unsupported", "Jira sent a web page, perhaps a login, in its place."
            )
        return Fetched(Payload(reply.body, self.name, media_type))
