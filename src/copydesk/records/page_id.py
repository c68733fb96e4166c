"""Which names a page may have."""

import re
import unicodedata

RESERVED_NAMES = frozenset({"index", "log"})  # at any depth, says OKF
_UNPORTABLE = re.compile(r'[<>:"|?*\\\x00-\x1f\x7f\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def is_reserved(page: str) -> bool:
    return page.rpartition("/")[2].casefold() in RESERVED_NAMES or page.casefold() == "schema"


def checked_page_id(given: str) -> str:
    """The id of a page that may be written. Raises `ValueError` with the cause."""
    page = unicodedata.normalize("NFC", given.strip()).removesuffix(".md")
    parts = page.split("/")
    if any(not part or part.startswith(".") for part in parts):
        raise ValueError(f"{given!r} is not a visible path inside wiki/, such as 'topics/ramps'")
    if is_reserved(page):
        raise ValueError(f"{given!r} is reserved for copydesk; choose another name")
    if _UNPORTABLE.search(page) or any(_WINDOWS_DEVICE.match(part) for part in parts):
        raise ValueError(f"{given!r} cannot be a file's name on every system; choose another")
    if any(len(part.encode()) > 240 for part in parts):
        raise ValueError("the page's name is too long for a file; shorten it")
    return page


def is_writable(page: str) -> bool:
    try:
        return checked_page_id(page) == page
    except ValueError:
        return False


def is_archived(page_id: str) -> bool:
    """Whether it is a page of the archive, in this wiki or in a namespace."""
    return page_id.startswith("archive/") or "::archive/" in page_id
