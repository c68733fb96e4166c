"""What a ticket's fields say of it: its kind, its status and how it ended."""

import re

from copydesk.drafting.ticket_titles import asks_for_a_feature
from copydesk.prose.escaping import escape_markdown, unescape_markdown
from copydesk.prose.tables import markdown_table
from copydesk.records.document import DETAILS, Document

FORMS = ("summary", DETAILS)  # the locators of the segments that hold fields

_SHOWN = ("Status", "Resolution", "Components", "Affects versions", "Fix versions")
_FAULTS = re.compile(r"bug|defect|incident|problem|fault|vulnerab|support", re.IGNORECASE)
_SOLVED = ("fixed", "done", "resolved", "implemented", "completed")


class Fields:
    def __init__(self, document: Document, *, is_fault: bool = False) -> None:
        """`is_fault` overrules a type that says otherwise."""
        forms = [segment.text for segment in document.segments if segment.locator in FORMS]
        lines = re.findall(r"(?m)^- ([\w ]+): (.+)$", "\n".join(forms))
        self._values = {name: unescape_markdown(value) for name, value in lines}
        self.key = document.name or ""
        self.summary = document.title.removeprefix(f"{document.name}:").strip()
        stated = (name for name in _SHOWN[2:] if name in self._values)
        self.quotes = [forms[0], *(f"{name}: {self._values[name]}" for name in stated)]
        self.components = [*filter(None, self.get("Components").split(", "))]
        self.labels = [*filter(None, self.get("Labels").split(", "))]
        self.is_solved = self.get("Resolution").lower() in _SOLVED
        is_filed_so = _FAULTS.search(self.get("Type") or "bug") or "regression" in self.labels
        self.is_fault = is_fault or bool(is_filed_so and not asks_for_a_feature(self.summary))
        self.is_granted = self.is_solved and not self.is_fault

    def get(self, name: str) -> str:
        return self._values.get(name, "")

    @property
    def table(self) -> str:
        shown = {name: escape_markdown(self.get(name)) for name in _SHOWN if self.get(name)}
        return markdown_table([[*shown], [*shown.values()]])

    @property
    def releases(self) -> list[str]:
        versions = self.get("Fix versions").split(", ")
        return [v for v in versions if re.search(r"\d", v) and "sprint" not in v.lower()]

    @property
    def status(self) -> str:
        outcome = self.get("Resolution") or self.get("Status")
        if self.is_solved:
            outcome = outcome if self.is_fault else "Done"
            return f"{outcome} in {', '.join(self.releases)}" if self.releases else outcome
        return f"Closed: {outcome}" if self.get("Resolution") else outcome

    @property
    def ending(self) -> str:
        kind, created, resolved = map(self.get, ("Type", "Created", "Resolved"))
        opened = f"{kind or 'Ticket'} opened on {created}" if created else ""
        ended = f"{self.status} ({resolved})" if resolved else self.status
        return " ".join(f"{part}." for part in (opened, ended) if part)
