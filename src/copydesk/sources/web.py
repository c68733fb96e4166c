"""A document at an http or https address."""

from dataclasses import dataclass, field

from copydesk.settings import FetchSettings
from copydesk.sources.source import Fetched


@dataclass(frozen=True)
class WebSource:
    uri: str
    url: str = field(repr=False)  # as the user gave it, perhaps with credentials
    settings: FetchSettings
    allow_private: bool
    named: bool = True

    def fetch(self, validators: dict[str, str]) -> Fetched | None:
        from copydesk.sources.download import Download

        return Download(self.url, self.settings, self.allow_private).run(validators)
