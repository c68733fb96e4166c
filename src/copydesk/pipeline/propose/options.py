"""The options of a run. Bad ones are refused before anything is written."""

from dataclasses import dataclass
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.models.chat import Chat
from copydesk.records.layout import Layout
from copydesk.records.manifest_file import check_destination
from copydesk.settings import Settings


@dataclass(frozen=True)
class Options:
    charter: Path | None = None
    manifest: Path | None = None
    recursive: bool = True
    force: bool = False
    max_cost: float | None = None
    limit: int | None = None
    audit_rate: float = 0.1

    def __post_init__(self) -> None:
        if not 0 <= self.audit_rate <= 1:
            raise UsageError(f"the audit rate is {self.audit_rate}; give a share from 0 to 1")
        if self.max_cost is not None and not self.max_cost >= 0:
            raise UsageError(f"the cost limit is {self.max_cost}; give US dollars, 0 or more")
        if self.limit is not None and self.limit < 1:
            raise UsageError(f"the limit is {self.limit}; give a number of documents, 1 or more")
        if self.manifest:
            check_destination(self.manifest)

    def chat(self, layout: Layout, settings: Settings) -> Chat:
        chat = Chat(settings.models, layout.cache, self.max_cost)
        if self.max_cost is not None:
            chat.require_prices(settings.models.chat_models)
        return chat
