"""Set out a drafted charter as YAML, with comments that tell its reader what to edit."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copydesk.prose.escaping import printable
from copydesk.prose.words import slug

_HEAD = """\
# A draft, from {read} of the folder's {found} files. Each rule below describes one group of them,
# so as it stands nearly everything is in scope. To make it yours:
#
# 1. Move each group that does not belong in the wiki down to `exclude`. Split one that is mixed.
# 2. Say in a sentence what each group is. Keep its names and terms: documents are matched by them.
# 3. Try it with `copydesk ingest FOLDER --dry-run`.
version: "1"

scope:
  include:"""
_RULES = """\
  exclude:

# Rules decide by path, title or field, before any model. The first that matches wins.
# The action is admit, archive, discard or review.
rules:"""
_TAXONOMY = "# A source page's `type`"  # from here on, a starter holds for any documents


@dataclass(frozen=True)
class ScopeRule:
    id: str
    description: str
    size: int  # of its group
    folders: list[str]  # where most of the group lies


@dataclass(frozen=True)
class FolderRule:
    path: str  # with a slash at its end
    size: int
    is_doubtful: bool


def charter_text(
    scope: Sequence[ScopeRule], rules: Sequence[FolderRule], starter: str, read: int, found: int
) -> str:
    lines = [_HEAD.format(read=read, found=found)]
    for rule in scope:
        where = f", in {', '.join(rule.folders)}" if rule.folders else ""
        lines.append(f"    # {rule.size} of the sample{_one_line(where)}")
        lines.append(f"    - id: {_quoted(rule.id)}\n      description: >-")
        wrapped = textwrap.wrap(
            _one_line(rule.description), 92, break_long_words=False, break_on_hyphens=False
        )
        lines += [f"        {line}" for line in wrapped]
    lines += [_RULES, *_rule_lines(rules), "", starter[starter.index(_TAXONOMY) :]]
    return "\n".join(lines)


def _rule_lines(rules: Sequence[FolderRule]) -> Iterator[str]:
    headings = {
        True: "  # By their names, these folders may hold what is unfinished or out of date.",
        False: '  # To decide a whole folder without triage, take away its "# ".',
    }
    taken = set()
    for number, rule in enumerate(rules, 1):
        if rule.is_doubtful in headings:
            yield headings.pop(rule.is_doubtful)
        name = slug(rule.path)
        name = name if name and name not in taken else f"folder-{number}"
        taken.add(name)
        literal = re.sub(
            r"[*?\[\]\\]|^[!# ]", lambda sign: "?" if sign[0] == "\\" else f"\\{sign[0]}", rule.path
        )
        start, action = ("-", "review") if rule.is_doubtful else ("# -", "admit")
        written = f"id: {_quoted(name)}, path: {_quoted(f'{literal}**')}, action: {action}"
        yield f"  {start} {{{written}}}  # {rule.size} file(s)"


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _quoted(text: str) -> str:
    """Bare only where YAML could take it for nothing but text."""
    if re.fullmatch(r"[a-z][a-z0-9-]*", text) and text not in ("true", "false", "null"):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
