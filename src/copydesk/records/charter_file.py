"""Load a charter from YAML, and amend it without disturbing its comments."""

import datetime
import hashlib
import io
import json
import re
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from copydesk.errors import UsageError
from copydesk.records.charter import Charter, Example
from copydesk.records.files import replace_file
from copydesk.records.validation import KeyPath, explain, read_text, suggest

_BEFORE_VALUE = re.compile(r"(?m)^[ \u00a0-]*(?:\w+:[ \u00a0]+)?")


@dataclass(frozen=True)
class CharterFile:
    path: Path
    charter: Charter
    sha256: str


def load_charter(path: Path) -> CharterFile:
    text = read_text(path, "run `copydesk init` to start one, or pass --charter")
    tree = _parse(text, path)
    try:
        charter = Charter.model_validate(tree if tree is not None else {})
    except ValidationError as error:
        keys, message = explain(error, Charter)
        raise UsageError(message, path, _line_of(tree, keys)) from error
    if charter.examples_file:
        more = _load_examples(path.parent / charter.examples_file)
        charter = charter.model_copy(update={"examples": [*charter.examples, *more]})
    return CharterFile(path, charter, hashlib.sha256(text.encode()).hexdigest())


def amend_charter(path: Path, values: dict[str, dict[str, float]], change: str) -> str:
    """Set `values` (by section and key), note the amendment, and return the new version."""
    tree = _parse(read_text(path), path)
    version = _next_version(str(tree.get("version") or "1"))
    for section, keys in values.items():
        if tree.get(section) is None:
            tree[section] = CommentedMap()
        tree[section].update(keys)
    tree["version"] = version
    if tree.get("amendments") is None:
        tree["amendments"] = CommentedSeq()
    today = datetime.date.today()
    tree["amendments"].append(
        {"version": version, "date": today, "change": change, "source": "copydesk calibrate"}
    )
    written = io.StringIO()
    _yaml().dump(tree, written)
    replace_file(path, written.getvalue().encode())
    return version


def starter_charter(name: str) -> str:
    folder = Path(str(resources.files("copydesk"))) / "charters"
    if not folder.is_dir():  # an editable install reads them from the clone
        folder = folder.parents[2] / "charters"
    starters = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    if name not in starters:
        raise UsageError(f"there is no starter charter {name!r}; {suggest(name, list(starters))}")
    return starters[name].read_text("utf-8")


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _parse(text: str, path: Path) -> Any:
    # Text pasted from a web page or a chat often has no-break spaces before its values.
    text = _BEFORE_VALUE.sub(lambda start: start[0].replace("\u00a0", " "), text)
    try:
        return _yaml().load(text)
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or error
        remedy = "indent with spaces, and put quotes around a value that holds ': ' or '#'"
        raise UsageError(
            f"not valid YAML ({problem}); {remedy}", path, mark.line + 1 if mark else None
        ) from error


def _line_of(tree: Any, keys: KeyPath) -> int:
    line = 0
    for key in keys:
        if not isinstance(tree, CommentedMap | CommentedSeq) or key not in (tree.lc.data or {}):
            break
        line, tree = tree.lc.data[key][0], tree[key]
    return line + 1


def _load_examples(path: Path) -> list[Example]:
    lines = read_text(path).split("\n") if path.exists() else []
    examples = []
    for number, line in enumerate(lines, 1):
        try:
            examples += [Example.model_validate(json.loads(line))] if line.strip() else []
        except json.JSONDecodeError as error:
            message = f"not valid JSON ({error.msg}); write one example per line"
            raise UsageError(message, path, number) from error
        except ValidationError as error:
            raise UsageError(explain(error, Example)[1], path, number) from error
    return examples


def _next_version(version: str) -> str:
    counted = re.fullmatch(r"(\D*|.*\.)(\d+)", version)
    return f"{counted[1]}{int(counted[2]) + 1}" if counted else f"{version}.1"
