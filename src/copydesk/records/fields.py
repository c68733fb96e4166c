"""What a document states about itself: a file's frontmatter, or a ticket's form."""

import re

from copydesk.prose.escaping import unescape_markdown
from copydesk.records.document import DETAILS, Document

_FORM_LINE = re.compile(r"(?m)^- ([\w ]+): (.+)$")
_LISTS = ("labels", "components", "affects versions", "fix versions")


def stated_fields(document: Document) -> dict[str, list[str]]:
    """The values of each field, by its name in lower case."""
    if document.name and document.segments[0].locator == "summary":
        return _ticket_fields(document, key=document.name)
    return {
        name.casefold(): [value] if isinstance(value, str) else value
        for name, value in document.fields.items()
    }


def _ticket_fields(document: Document, key: str) -> dict[str, list[str]]:
    """Read from its text, which is all that the ledger keeps of a ticket."""
    fields = {"project": [key.rpartition("-")[0]]}  # the form has the project's name
    form = "\n".join(s.text for s in document.segments if s.locator in ("summary", DETAILS))
    for label, written in _FORM_LINE.findall(form):
        name = label.casefold()
        value = unescape_markdown(written)
        items = value.split(", ") if name in _LISTS else []
        fields.setdefault(name, []).extend(dict.fromkeys([value, *items]))
    return fields
