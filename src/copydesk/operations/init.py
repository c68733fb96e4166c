"""Make the files that a project starts with. Whatever exists is left as it is."""

import itertools
from pathlib import Path

from copydesk.errors import UsageError
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout
from copydesk.records.validation import read_text
from copydesk.wiki.store.catalog import template

_IGNORED = (".copydesk/", "manifests/")


def scaffold(layout: Layout, charter: str | None = None, *, is_draft: bool = False) -> list[Path]:
    """Returns the files written. With a charter's text, the wiki gets its SCHEMA.md too.

    A charter that `is_draft` goes beside the one that exists.
    """
    wanted = {layout.settings: template("copydesk.toml")}
    if charter is not None:
        place = _free_name(layout.charter) if is_draft else layout.charter
        wanted |= {place: charter, layout.wiki / "SCHEMA.md": template("SCHEMA.md")}
    files = {path: text for path, text in wanted.items() if not path.exists()}
    ignore = layout.root / ".gitignore"
    listed = read_text(ignore).splitlines() if ignore.exists() else []
    if lacking := [name for name in _IGNORED if name not in listed]:
        files[ignore] = "\n".join([*listed, *lacking, ""])
    try:
        layout.state.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            replace_file(path, text.encode())
    except OSError as error:
        raise UsageError(
            f"no project can be made here ({error.strerror}); check --path", layout.root
        ) from error
    return list(files)


def _free_name(charter: Path) -> Path:
    drafts = (charter.with_stem(f"{charter.stem}.draft-{n}") for n in itertools.count(1))
    return next(path for path in itertools.chain([charter], drafts) if not path.exists())
