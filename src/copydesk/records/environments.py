"""Which [env.NAME] of copydesk.toml is in force, and what none may hold."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from copydesk.errors import UsageError
from copydesk.records.strings import strings_in
from copydesk.records.validation import KeyPath, suggest

_SECRET_KEY = re.compile(r"(.*_)?(token|key|password|secret)", re.IGNORECASE)
_SECRET_IN_URL = re.compile(r"://[^/\s]*@|://\S*[?&]\w*(token|key|password|secret)=", re.IGNORECASE)


def chosen_environment(
    given: str | None, default: str | None, known: list[str], path: Path
) -> str | None:
    """WIKI_ENV may be meant for wikitoolkit, whose name for no environment is "local"."""
    shared = os.environ.get("WIKI_ENV")
    if not known or (shared == "local" and shared not in known):
        shared = None
    name = given or os.environ.get("COPYDESK_ENVIRONMENT") or shared or default or None
    if name is not None and name not in known:
        remedy = suggest(name, known) if known else f"add a table such as [env.{name}.server]"
        raise UsageError(f"there is no environment {name!r}; {remedy}", path)
    return name


def fault_in(overlay: dict[str, Any]) -> tuple[KeyPath, str] | None:
    """Where an environment holds what it may not, and why. The value is never repeated."""
    if "environment" in overlay:
        return ("environment",), "an environment cannot choose another; remove that line"
    for keys, value in _values(overlay, ()):
        if _SECRET_KEY.fullmatch(keys[-1]) or any(map(_SECRET_IN_URL.search, strings_in(value))):
            remedy = "keep it in a variable, such as COPYDESK_TOKEN for a server's token"
            return keys, f"{'.'.join(keys)} holds a secret, and this file is shared; {remedy}"
    return None


def _values(table: dict[str, Any], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _values(value, (*above, key))
        else:
            yield (*above, key), value
