"""Supervised document ingestion into a Markdown wiki. The names here are the public API."""

from typing import TYPE_CHECKING, Any

from copydesk.errors import CopydeskError, StoreError, UsageError
from copydesk.version import __version__

if TYPE_CHECKING:
    from copydesk.project import Project

__all__ = ["CopydeskError", "Project", "StoreError", "UsageError", "__version__"]


def __getattr__(name: str) -> Any:
    # `--help` and every reader process import this package, and need none of `Project`.
    if name == "Project":
        from copydesk.project import Project

        return Project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
