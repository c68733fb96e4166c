"""Carry wikitoolkit's settings over to tables that copydesk.toml does not have yet."""

import json
import tomllib
from pathlib import Path

from copydesk.building.roots import built_roots
from copydesk.job import Job
from copydesk.records.files import replace_file
from copydesk.records.validation import read_text
from copydesk.records.wikitoolkit import ImportReport
from copydesk.settings import Settings
from copydesk.sources.wikitoolkit.config import Config

Table = dict[str, str | list[str]]


def bring_settings(job: Job, root: Path, config: Config, report: ImportReport) -> Settings:
    """Returns the job's settings, with what was added."""
    file = job.layout.settings
    text = read_text(file) if file.exists() else ""
    written = tomllib.loads(text)
    has_others = any(built.folder != root for built in built_roots(job.wiki))  # [build] is for all
    added: dict[str, Table] = {}
    for name, table in _tables(job, root, config).items():
        lacking = {key: value for key, value in table.items() if key not in written.get(name, {})}
        lines = [f"{k} = {json.dumps(value, ensure_ascii=False)}" for k, value in lacking.items()]
        if name in written or (name == "build" and has_others):
            for line in lines:
                report.leave(f"the setting {line}", f"add it to [{name}] in copydesk.toml")
        elif lines:
            added[name] = table
            text += "\n".join(["", f"[{name}]", *lines, ""])
    settings = job.settings.with_flags(added)
    if added:
        replace_file(file, text.encode())
    report.settings = list(added)
    return settings


def _tables(job: Job, root: Path, config: Config) -> dict[str, Table]:
    folders = [name.strip("/") for name in config.exclude_dirs]
    build: Table = {
        "exclude": [f"{name}/" for name in folders if name.split("/")[0] not in ("", ".parrot")],
        "include": [f"*{suffix}" for suffix in config.include_suffixes],
    }
    vault = (config.obsidian_sync and config.obsidian_sync.vault_dir) or config.vault_dir
    place = job.layout.key_of(str(root / vault.expanduser())) if vault else None
    return {
        "build": {key: patterns for key, patterns in build.items() if patterns},
        "obsidian": {"vault": place} if place else {},
    }
