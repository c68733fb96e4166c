"""YAML frontmatter. Only the keys that we set are rewritten; the rest keeps its very characters."""

import json
import re
from copy import deepcopy
from functools import lru_cache
from typing import Any

_FRONTMATTER = re.compile(r"---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)


def split(text: str) -> tuple[str | None, str]:
    found = _FRONTMATTER.match(text)
    return (found[1] or "", text[found.end() :]) if found else (None, text)


def parse(front: str) -> dict[str, Any] | None:
    """None where it is not a YAML mapping."""
    return deepcopy(_parsed(front))


@lru_cache(maxsize=256)  # a commit reads a page's frontmatter several times
def _parsed(front: str) -> dict[str, Any] | None:
    import yaml

    try:
        # PyYAML's C classes are ten times as fast as ruamel.yaml, and every commit comes here.
        meta = yaml.load(front, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        json.dumps(meta, default=str, skipkeys=True)  # refuses a value that contains itself
    except (yaml.YAMLError, ValueError, LookupError, AttributeError):  # a bad !!tag gives these
        return None
    return {} if meta is None else meta if isinstance(meta, dict) else None


def updated(front: str, meta: dict[str, Any], changes: dict[str, Any]) -> str:
    """`front`, which reads as `meta`, with keys set, or removed where the value is None."""
    wanted = {k: v for k, v in (meta | changes).items() if v is not None or k not in changes}
    for key, value in changes.items():
        block = "" if value is None else _dump({key: value})
        own = rf"(?m)^{re.escape(key)}:.*\n(?:\n*(?:[ \t]|- ).*\n)*"
        found = re.search(own, front)
        front = front[: found.start()] + block + front[found.end() :] if found else front + block
    # Anchors, quoted keys and flow style defeat the splice, and are then written out in full.
    return front if _parsed(front) == wanted else _dump(wanted)


def _dump(meta: dict[str, Any]) -> str:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(meta, Dumper=dumper, allow_unicode=True, sort_keys=False, width=1 << 30)
