"""The seam between copydesk and a place that holds documents."""

from dataclasses import dataclass, field
from typing import Protocol

from copydesk.records.document import Payload


@dataclass(frozen=True)
class Fetched:
    payload: Payload
    validators: dict[str, str] = field(default_factory=dict)  # to hand to the next `fetch`


class Source(Protocol):
    """One document, wherever it lives."""

    @property
    def uri(self) -> str:
        """An absolute path, or a normalised URL without credentials."""

    @property
    def named(self) -> bool:
        """Whether the user named it, as opposed to a folder that holds it."""

    def fetch(self, validators: dict[str, str]) -> Fetched | None:
        """Get the bytes, or None where `validators` from an earlier fetch show no change.

        Raises `DocumentError`.
        """
