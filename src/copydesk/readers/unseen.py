"""Text that a file holds but does not show, or shows only in a picture, and its warnings."""

from collections.abc import Iterable
from functools import lru_cache

from pydantic import Field

from copydesk.records.document import Document

UNSEEN = "Text that is hidden or cannot be seen was left out."
WHITE = "FFFFFF"
SMALLEST_POINTS = 1.5  # of type that can be read

_LEAST_CONTRAST = 16  # of 255, in any of red, green and blue


class PartlyShown(Document):
    """A reading that leaves words out on purpose, so that they are not counted as lost."""

    unseen: str = Field(exclude=True)


def with_unseen(document: Document, unseen: Iterable[str]) -> Document:
    text = "".join(unseen)
    if not any(map(str.isalnum, text)):
        return document
    return PartlyShown(**{**dict(document), "warnings": [*document.warnings, UNSEEN]}, unseen=text)


def unapplied_condition(sheet_name: str) -> str:
    return (
        f"Sheet {sheet_name} has a conditional format that strikes out or hides text. "
        "It was not applied, so such text is read as if it stood."
    )


def picture_warnings(width: float, height: float) -> list[str]:
    """For a picture of so many inches. A logo or an icon is not worth a word."""
    is_large = max(width, height) >= 3 and min(width, height) >= 1
    return ["The file has large pictures. Any text in them was not read."] if is_large else []


@lru_cache(maxsize=256)
def blends_in(colour: str | None, background: str | None) -> bool:
    """Whether two colours, as six hexadecimal digits, look alike. None is an unknown colour."""
    if not colour or not background:
        return False
    try:
        pairs = zip(bytes.fromhex(colour[-6:]), bytes.fromhex(background[-6:]), strict=True)
        return all(abs(a - b) < _LEAST_CONTRAST for a, b in pairs)
    except ValueError:
        return False  # a name such as "auto"
