"""Drafts of Markdown texts by the embedded drafter."""

from copydesk.drafting.extractive import ExtractiveDrafter
from copydesk.readers.headings import split_at_headings
from copydesk.records.charter import Charter
from copydesk.records.document import Document

CHARTER = Charter.model_validate({"scope": {"include": [{"id": "plant", "description": "Plant"}]}})


def draft_document(document, source_id="s-1"):
    (draft,) = ExtractiveDrafter(CHARTER).draft([(source_id, document)], [], lambda: None)
    return draft


def draft_of(title, markdown):
    segments = split_at_headings(f"# {title}\n\n{markdown}")
    return draft_document(Document(title=title, segments=segments), source_id=f"s-{title}")
