"""A document at an http or https address."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from copydesk.errors import DocumentError
from copydesk.settings import FetchSettings
from copydesk.sources.source import Fetched


@dataclass(frozen=True)
class WebSource:
    uri: str
    url: str = field(repr=False)  # as the user gave it, perhaps with credentials
    settings: FetchSettings
    allow_private: bool
    named: bool = True

    @property
    def may_be_sitemap(self) -> bool:
        """By its address alone. Only its content tells for sure."""
        parts = urlsplit(self.uri.lower())
        return bool(re.search(r"site[_-]?map|\.xml(\.gz)?\?", f"{parts.path}?{parts.query}"))

    def fetch(self, validators: dict[str, str]) -> Fetched | None:
        from copydesk.sources.download import Download

        return Download(self.url, self.settings, self.allow_private).run(validators)


@dataclass(frozen=True)
class UnreadableSite:
    """Stands for the pages that a sitemap may list, so that their absence is reported."""

    uri: str
    error: DocumentError
    named = True

    def fetch(self, validators: dict[str, str]) -> Fetched | None:
        raise self.error
