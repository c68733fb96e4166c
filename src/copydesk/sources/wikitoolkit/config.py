"""The settings of a wikitoolkit project, and its user's own list of namespaces."""

import json
import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from copydesk.errors import UsageError
from copydesk.records.validation import explain, read_text


class OldNamespace(BaseModel):
    path: Path | None = None
    store: Path | None = None
    vault: Path | None = None
    weight: float = 1.0


class OldObsidian(BaseModel):
    vault_dir: Path | None = None


class Config(BaseModel):
    storage_dir: Path = Path(".parrot/wiki")
    backend: str = "sqlite"
    remote: Any = None
    include_suffixes: list[str] = []
    exclude_dirs: list[str] = []
    vault_dir: Path | None = None
    obsidian_sync: OldObsidian | None = None
    namespaces: dict[str, OldNamespace] = {}


def config_of(root: Path) -> Config:
    """wiki.json, under the overlay of the environment that wikitoolkit would choose."""
    environment = os.environ.get("WIKI_ENV") or os.environ.get("ENV") or "local"
    base = _load(root / ".parrot/wiki.json")
    overlay = _load(root / f".parrot/wiki.{environment}.json")
    changed = {key: getattr(overlay, key) for key in overlay.model_fields_set}
    return base.model_copy(update=changed | {"namespaces": base.namespaces | overlay.namespaces})


def global_namespaces() -> tuple[Path, dict[str, OldNamespace]]:
    """With the folder from which their paths lead."""
    home = Path(os.path.expanduser(os.environ.get("PARROT_HOME") or "~/.parrot"))  # noqa: PTH111 - pathlib raises where there is no home
    return home, _load(home / "wikis.json").namespaces


def _load(file: Path) -> Config:
    if not os.path.exists(file):  # noqa: PTH110 - pathlib raises where a folder may not be entered
        return Config()
    try:
        written = json.loads(read_text(file))
        if isinstance(written, dict):  # an overlay has null for what it leaves alone
            written = {key: value for key, value in written.items() if value is not None}
        return Config.model_validate(written)
    except json.JSONDecodeError as error:
        raise UsageError(f"not valid JSON ({error.msg})", file, error.lineno) from error
    except ValidationError as error:
        raise UsageError(explain(error, Config)[1], file) from error
