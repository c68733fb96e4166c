"""Page ids for built files: like their paths, valid on every system, and never the same twice."""

import re
import unicodedata
from collections.abc import Iterable

from copydesk.records.edit import short_id
from copydesk.records.page_id import is_reserved, is_writable

TOP = "built"

_AWKWARD = re.compile(r"""[\s<>:"'`|?*\\#%^\[\]()$&;!{}]+""")
_MOST_BYTES = 120


def plain_id(parent: str, name: str) -> str:
    """The id that a name gets, unless another page has it."""
    name = "".join(c if c.isprintable() else " " for c in name).removesuffix(".md")
    name = _AWKWARD.sub("-", name).strip("-")
    name = re.sub(r"^\.", "dot-", name).encode()[:_MOST_BYTES].decode(errors="ignore")
    name = unicodedata.normalize("NFC", re.sub(r"(?i)\.(md)?$", r"-\1", name)) or "_"
    if is_reserved(f"{parent}/{name}") or not is_writable(f"{parent}/{name}"):
        name = f"_{name}"
    return f"{parent}/{name}"


class Namer:
    """Many file systems ignore case, so ids must differ in more than that."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {page.casefold() for page in taken}

    def claim(self, wanted: str, path: str) -> str:
        page = wanted
        while page.casefold() in self._taken:
            page = short_id(wanted, path, page)[:-4]
        self._taken.add(page.casefold())
        return page
