"""Tell from sizes and times alone that a build would change nothing.

Loading the project takes longer than this whole check, so it imports next to nothing.
"""

import hashlib
import json
import os
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from copydesk.records.files import replace_file
from copydesk.records.layout import Layout
from copydesk.version import __version__

GRAMMARS = ("javascript", "typescript", "rust", "php", "perl")
UNSETTLED = "?"  # the stamp of a file that could still change unseen
# Some file systems keep times to two seconds, so a second write could leave them the same.
_SETTLED_NS = 2_000_000_000
_VARIABLES = ("COPYDESK_BUILD", "COPYDESK_ENVIRONMENT", "WIKI_ENV")  # can change what is left out


def stamp(path: str | Path) -> str:
    """Empty where there is no such file. A folder's changes when a name in it does."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path costs more than the call
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_ctime_ns}:{status.st_mtime_ns}"


def settled_stamp(path: str | Path) -> str:
    found = stamp(path)
    is_recent = found and abs(time.time_ns() - int(found.rpartition(":")[2])) < _SETTLED_NS
    return UNSETTLED if is_recent else found


def pages_if_current(layout: Layout, folder: Path) -> int | None:
    """How many pages a folder has, if neither it nor they have changed since it was built."""
    seen = Notebook(layout, folder).load("stamps")
    if seen and all(stamp(path) == then for path, then in seen["stamps"].items()):
        return int(seen["pages"])
    return None


class Notebook:
    """What the last build of a folder learnt. Without it, the next one only takes longer."""

    def __init__(self, layout: Layout, folder: Path) -> None:
        name = hashlib.sha256(os.fsencode(folder) + b"\0" + os.fsencode(layout.root)).hexdigest()
        self._stem = layout.cache / "builds" / name[:16]
        parsers = ("tree_sitter", *(f"tree_sitter_{grammar}" for grammar in GRAMMARS))
        variables = (f"{k}={v}" for k, v in os.environ.items() if k.upper().startswith(_VARIABLES))
        self._maker = [__version__, *filter(find_spec, parsers), *sorted(variables)]

    def load(self, part: str) -> dict[str, Any]:
        try:
            maker, content = json.loads(self._file(part).read_bytes())
        except (OSError, ValueError):  # none yet, or cut short
            return {}
        return dict(content) if maker == self._maker else {}

    def save(self, part: str, content: dict[str, Any]) -> None:
        replace_file(self._file(part), json.dumps([self._maker, content]).encode())

    def drop(self, part: str) -> None:
        self._file(part).unlink(missing_ok=True)

    def _file(self, part: str) -> Path:
        return self._stem.with_suffix(f".{part}.json")
