"""Every error that copydesk raises on purpose.

CopydeskError
├── UsageError            a bad call or input file; nothing changed (exit 2)
│   ├── NoSuchPage
│   └── Forbidden         the token is not valid, or its role does not allow it
├── StoreError            the ledger or wiki cannot be read or written (exit 1)
├── ServerUnavailable     a team's server does not answer, or answers nonsense (exit 1)
├── JiraUnavailable       Jira does not answer, or answers nonsense (exit 1)
├── EmbeddingUnavailable  the embedding model cannot be loaded; work goes on without it
└── DocumentError         one document failed; it becomes a manifest line (exit 1)
    └── ContextTooLong
"""

from pathlib import Path
from typing import Literal

FailureKind = Literal[
    "encrypted",
    "corrupt",
    "empty",
    "needs_ocr",
    "too_large",
    "unsupported",
    "fetch_failed",
    "model_failed",
    "over_budget",
]


class CopydeskError(Exception):
    """The base of all of copydesk's errors. Its message is written for the user."""

    needs_person = False  # trying again cannot help until someone mends the cause


class UsageError(CopydeskError):
    """A bad call, setting, charter, manifest or diff."""

    needs_person = True

    def __init__(
        self, message: str, file: Path | str | None = None, line: int | None = None
    ) -> None:
        place = ", ".join(filter(None, [str(file or ""), f"line {line}" if line else ""]))
        super().__init__(f"{place}: {message}" if place else message)
        self.file, self.line = file, line


class NoSuchPage(UsageError):
    """No page has that id, title or alias."""


class Forbidden(UsageError):
    """The caller's token is not valid, or its role does not allow it."""


class StoreError(CopydeskError):
    """The ledger or the wiki cannot be read or written."""


class ServerUnavailable(CopydeskError):
    """A team's server cannot be reached or understood just now."""


class JiraUnavailable(CopydeskError):
    """Jira cannot be reached or understood just now."""


class EmbeddingUnavailable(CopydeskError):
    """The embedding model cannot be downloaded or loaded."""


class DocumentError(CopydeskError):
    """One document cannot be fetched, read, judged or drafted."""

    def __init__(self, kind: FailureKind, message: str, *, needs_person: bool = False) -> None:
        super().__init__(kind, message)
        self.kind: FailureKind = kind
        self.message = message
        self.needs_person = needs_person

    def __str__(self) -> str:
        return self.message


class ContextTooLong(DocumentError):
    """A prompt does not fit the model's context window."""
