"""Show a person each document with its edits, and read their answer."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import typer
from pydantic import ValidationError
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from copydesk.cli.edit_list import edit_list
from copydesk.cli.terminal import tell
from copydesk.errors import UsageError
from copydesk.pipeline.decide.checks import NO_ARCHIVE
from copydesk.pipeline.decide.late_draft import lacks_draft
from copydesk.pipeline.decide.new_topics import new_topics_in
from copydesk.pipeline.modes import Question
from copydesk.prose.escaping import printable
from copydesk.records.manifest import Entry
from copydesk.records.validation import explain, read_text

_ANSWERS = {
    "a": "admit",
    "r": "archive",
    "d": "discard",
    "s": "skip",
    "e": "edit",
    "t": "topics",
    "v": "view",
    "w": "whole",  # offered where a block is folded
    "q": "quit",
}
_PROMPT = "[a]dmit, a[r]chive, [d]iscard, [s]kip, [e]dit, [v]iew, [q]uit: "
_TOPICS_HELP = (
    "Type another name, the name of a topic to merge it into, or - to refuse it."
    " Enter keeps it. This holds for every line that waits."
)
_COLOURS = {"admit": "green", "archive": "blue", "discard": "red", None: "default"}
_EDITABLE = ("title", "briefing", "claims", "edits", "tags", "note")
_SIGNS = {"+": "green", "-": "red", "@": "cyan"}


class TerminalReviewer:
    def __init__(self, *, on_stderr: bool) -> None:
        self._console = Console(stderr=on_stderr, highlight=False, markup=False, emoji=False)

    def __call__(self, question: Question) -> Entry | None:
        entry = question.entry
        undrafted = None  # the line as it waits, once a draft has been made of it
        self._console.print(_card(entry, question))
        while True:
            answer, note = self._ask(entry)
            if answer == "quit":
                return None
            if answer == "skip":
                return undrafted or entry
            if answer == "view":
                self._view(question)
            elif answer == "whole":
                self._console.print(_card(entry, question, whole=True))
            elif answer == "topics":
                entry = self._with_topics_changed(entry, question)
                self._console.print(_card(entry, question))
            elif answer == "admit" and undrafted is None and _may_draft(entry):
                undrafted = entry
                entry = self._drafted(
                    entry.model_copy(update={"note": note or entry.note}), question
                )
                if not sys.stdin.isatty():  # a script has one answer for each document
                    return entry.model_copy(update={"decision": "admit"})
            elif answer == "archive" and entry.kind == "diff":
                self._console.print(f"Not taken: {NO_ARCHIVE}", style="red")
            elif answer == "edit":
                entry = self._edited(entry, question)
                self._console.print(_card(entry, question))
            else:
                decided = entry if answer == "admit" else undrafted or entry
                return decided.model_copy(update={"decision": answer, "note": note or entry.note})

    def _drafted(self, entry: Entry, question: Question) -> Entry:
        try:
            entry = question.draft(entry)
        except UsageError as failure:
            told = f"No draft: {failure}. Admitting writes only its own page."
            self._console.print(printable(told), style="red")
            return entry
        self._console.print(_card(entry, question))
        if sys.stdin.isatty():
            self._console.print("This is its draft. Nothing is written until you admit it again.")
        return entry

    def _with_topics_changed(self, entry: Entry, question: Question) -> Entry:
        """Ask about each of the line's new topics in turn."""
        self._console.print(_TOPICS_HELP if entry.new_topics else "It makes no new topic.")
        for topic in new_topics_in([entry]):
            while name := printable(self._read(f"{topic.title}: ").strip()):
                try:
                    entry = question.change_topics(entry, {topic.id: None if name == "-" else name})
                    break
                except UsageError as refusal:
                    self._console.print(printable(f"Not taken: {refusal}"), style="red")
        return entry

    def _read(self, prompt: str) -> str:
        """A line as it was typed; empty at the end of the input."""
        self._console.print(printable(prompt), end="", style="bold")
        line = sys.stdin.readline()
        if not sys.stdin.isatty() or not line:
            self._console.print(printable(line.strip()))
        return line

    def _ask(self, entry: Entry) -> tuple[str, str]:
        """An answer, and the reason that may follow it after a colon."""
        if new := new_topics_in([entry]):
            named = ", ".join(topic.title for topic in new)
            told = (
                f"New {'topics' if new[1:] else 'topic'}: {named}. [t] renames, merges or refuses."
            )
            self._console.print(printable(told), style="cyan")
        while True:
            line = self._read(_PROMPT)
            word, _, note = line.lstrip("\ufeff").partition(":") if line else ("quit", "", "")
            word = word.strip().lower()
            if (answer := _ANSWERS.get(word, word)) in _ANSWERS.values():
                return answer, printable(note.strip())
            self._console.print(
                "Type one letter. A reason may follow, as in: d: last year's prices"
            )

    def _view(self, question: Question) -> None:
        text = "\n\n".join(f"[{s.locator}]\n{s.text}" for s in question.document().segments)
        if sys.stdin.isatty() and self._console.is_terminal:
            with self._console.pager():
                self._console.print(printable(text))
        else:
            self._console.print(printable(text))

    def _edited(self, entry: Entry, question: Question) -> Entry:
        fields = entry.model_dump(mode="json")
        text = json.dumps({key: fields[key] for key in _EDITABLE}, indent=2, ensure_ascii=False)
        text, name = (entry.diff, "proposal.md") if entry.diff else (text, "proposal.json")
        while (typed := _open_editor(text, name)) is not None:
            text = typed
            try:
                changes = {"diff": text} if entry.diff else _changes_in(text)
                changed = Entry.model_validate(fields | changes)
                question.check(changed)
            except (json.JSONDecodeError, UsageError, ValidationError) as error:
                cause = (
                    explain(error, Entry)[1] if isinstance(error, ValidationError) else str(error)
                )
                self._console.print(printable(f"Not taken: {cause}"), style="red")
                if not (
                    sys.stdin.isatty() and typer.confirm("Edit again?", default=True, err=True)
                ):
                    break
            else:
                return changed
        return entry


def _may_draft(entry: Entry) -> bool:
    """Nothing of a sensitive text goes on a topic page unless a person is there to see it."""
    return lacks_draft(entry) and (sys.stdin.isatty() or not entry.sensitive)


def _changes_in(text: str) -> dict[str, object]:
    changes = json.loads(text)
    if not isinstance(changes, dict) or changes.keys() - set(_EDITABLE):
        raise UsageError(f"only these can be edited: {', '.join(_EDITABLE)}")
    return changes


def _open_editor(text: str, name: str) -> str | None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    editor = editor or next(filter(shutil.which, ("editor", "nano", "vi", "notepad")), "vi")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, name)
        path.write_text(text, "utf-8")
        try:
            words = shlex.split(editor, posix=os.name == "posix")  # or else quotes are kept
            words = words if os.name == "posix" else [word.strip('"') for word in words]
            subprocess.run([*words, path], check=True)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            tell(f"The editor {editor!r} failed ({error}); set EDITOR.", fg="red")
            return None
        return read_text(path)


def _text(words: str, style: str = "") -> Text:
    return Text(printable(words), style=style)


def _card(entry: Entry, question: Question, *, whole: bool = False) -> Panel:
    colour = _COLOURS[entry.proposed_action]
    verdict = (
        f"Applied, for audit: {entry.applied}"
        if entry.applied
        else f"Proposed: {entry.proposed_action}"
    )
    flags = (
        [entry.change] * (entry.change != "new")
        + ["needs review"] * entry.needs_review
        + ["sensitive"] * entry.sensitive
    )
    parts: list[RenderableType] = [
        _text(entry.source_uri, "dim"),
        _text(verdict, f"bold {colour}")
        + _text("".join(f"  [{flag}]" for flag in flags), "yellow"),
        _text(entry.reason),
    ]
    if entry.scores:
        scores = "  ".join(f"{name} {value:.2f}" for name, value in entry.scores)
        parts.append(
            _text(f"composite {entry.composite:.2f}", "bold") + _text(f"  {scores}  ({entry.tier})")
        )
    parts += [_text(f"! {warning}", "yellow") for warning in entry.warnings]
    if entry.briefing:
        parts.append(_text(f"\n{entry.briefing}", "italic"))
    for conflict in entry.conflicts:
        parts.append(_text(f"\nConflict: {conflict.reason}", "bold magenta"))
        parts.append(
            _text(f"  {conflict.existing} ({conflict.existing_date or 'undated'})", "magenta")
        )
        parts.append(
            _text(f"  {conflict.incoming} ({conflict.incoming_date or 'undated'})", "magenta")
        )
    title = _text(f"{question.number}/{question.total}  {entry.title}", "bold")
    parts += _effect(entry, question) if entry.kind == "diff" else edit_list(entry, whole=whole)
    return Panel(Group(*parts), title=title, title_align="left", border_style=colour)


def _effect(entry: Entry, question: Question) -> list[Text]:
    """Every line that an agent's diff would write or remove, and every conflict it would raise."""
    try:
        effect = question.effect(entry)
    except UsageError as refusal:
        return [_text(f"\nThis cannot be written: {refusal}", "red")]
    lines = [_text("")]
    lines += [_text(x, _SIGNS.get(x[:1], "dim")) for x in effect.unified.split("\n")[:-1]]
    for conflict in effect.conflicts:
        place = " › ".join(filter(None, [conflict.page, conflict.section]))
        lines.append(_text(f"Raises a conflict on {place}: {conflict.reason}", "bold magenta"))
        lines.append(_text(f"  current: {conflict.existing}", "magenta"))
        lines.append(_text(f"  incoming: {conflict.incoming}", "magenta"))
    return lines if len(lines) > 1 else [_text("\nThe wiki says this already.", "dim")]
