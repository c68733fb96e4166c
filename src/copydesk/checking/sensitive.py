"""Whether a source that is in the wiki must be kept from chat models."""

from copydesk.ledger.ledger import Ledger
from copydesk.records.charter import Charter


def is_sensitive(ledger: Ledger, charter: Charter | None, source_id: str) -> bool:
    """A pattern that the charter gained after a source was admitted covers it too."""
    sources = ledger.sources
    source = sources.get(source_id)
    if source and source.standing.sensitive:
        return True
    if not (charter and charter.sensitive):
        return False
    if source and sources.has_text(version := source.standing.held_version):
        document = sources.document(version)
        text = f"{document.title}\n{document.markdown}"
    else:  # a clone, or another project's wiki, has only the page
        page = ledger.pages.of_source(source_id)
        passages = ledger.fulltext.passages_of(page.id) if page else []
        text = "\n".join(passage.in_context for passage in passages)
    return charter.sensitive_pattern_in(text) is not None
