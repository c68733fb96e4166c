"""Take out what a source contributed, and nothing else."""

from collections.abc import Collection
from typing import NamedTuple

from copydesk.ledger.conflicts import ConflictCase
from copydesk.ledger.ledger import Ledger
from copydesk.prose.sentences import sentences
from copydesk.records.edit import Conflict, Edit, short_id
from copydesk.wiki.edits.delete_page import relink
from copydesk.wiki.edits.recorded import recorded_edits
from copydesk.wiki.edits.write_edits import write_edit
from copydesk.wiki.pages.citations import Citation, Line, without_citations
from copydesk.wiki.pages.description import is_as_written, write_description
from copydesk.wiki.pages.footnotes import keep_remarks, take_footnotes, write_footnotes
from copydesk.wiki.pages.headings import drop_headings_of
from copydesk.wiki.pages.layout import promote_lead
from copydesk.wiki.pages.links import links_to
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import Page, checksum
from copydesk.wiki.pages.removal import remove_citations
from copydesk.wiki.pages.rulings import write_rulings, write_successors
from copydesk.wiki.pages.source_region import OWN_KEYS, rewrite_region
from copydesk.wiki.store.block_links import lasting_links, see_off
from copydesk.wiki.store.change import Change

_TOPIC_KEYS = {"type", "title", "description", "aliases", "tags", "sources", "generated"}


class EditedLine(NamedTuple):
    """Text that a person changed, where copydesk would now remove or replace it."""

    page: str
    section: str
    text: str
    claim_id: str | None = None


def take_out(change: Change, source_id: str) -> list[EditedLine]:
    edited = retire_lines(change, source_id)
    while row := change.ledger.pages.of_source(source_id):  # a person may have copied the page
        page = change.page(row.id)
        kept_id = f"notes/kept-{short_id(source_id, row.id)}"
        if page:
            write_rulings(page, None)
            keep_remarks(page, change.ledger, take_footnotes(page))
            write_successors(page, None)
            collisions = rewrite_region(change.ledger, page, source_id, None)
            edited += [EditedLine(kept_id, "", text) for text in collisions]
            _keep_notes(change, page, kept_id)
        change.remove(row.id)
        see_off(change, row)
        relink(change, row, kept_id if change.page(kept_id) else None)
        change.flush()
    return edited


def retire_lines(
    change: Change, source_id: str, claim_ids: Collection[str] | None = None
) -> list[EditedLine]:
    """Take a source's citations off the pages: all, or those of some claims.

    Returns the lines that would have gone, had a person not changed them.
    """
    ledger, edited = change.ledger, []

    def leaving(citation: Citation) -> bool:
        return citation.source_id == source_id and (
            claim_ids is None or citation.claim_id in claim_ids
        )

    cited = ledger.fulltext.statements_from(source_id)
    pages = {
        s.page for s in cited if s.quote is None and (claim_ids is None or s.claim_id in claim_ids)
    }
    if claim_ids is None:
        pages |= footnoted_on(ledger, source_id)
        # A heading may have outlived the footnote, as over a line that a person has deleted since.
        pages |= {row.id for row in ledger.erasure.topics_written_to([source_id])}
    for page in filter(None, map(change.page, sorted(pages))):
        removal = remove_citations(page, leaving, lambda c: wording_of(ledger, c))
        for citation, line in removal.unseated:
            _reseat(change, page, citation, line)
        if claim_ids is None:
            drop_headings_of(page, ledger, source_id)
            promote_lead(page)
        for left in removal.leftovers:
            note_leftover(ledger, source_id, left.text)
            if left.is_unsupported and left.is_edited:
                edited.append(EditedLine(page.id, left.section, left.text, left.claim_id))
            elif left.is_unsupported:
                change.warnings.append(
                    f"no source supports this line of {page.id} any more: {left.text}"
                )
        settle_page(change, page)
    change.flush()
    return edited


def settle_page(change: Change, page: Page) -> None:
    """Take off a page all that names a source that it no longer cites. A spent page goes."""
    write_footnotes(page, change.ledger)
    write_description(page)
    row = change.ledger.pages.get(page.id)
    if is_spent(page) and row and not lasting_links(change, row):
        change.remove(page.id)


def footnoted_on(ledger: Ledger, source_id: str) -> set[str]:
    """The pages with a footnote of the source, which stays when a person deletes its claims."""
    own = ledger.pages.of_source(source_id)
    linked = {link.page for link in links_to(ledger, own) if link.rel == "cites"} if own else set()
    latest = ledger.history.last_commit_id()
    return linked | {
        page
        for page in ledger.pages.with_loose_footnotes()
        if f"[^{source_id}]:" in (ledger.history.page_at(page, latest) or "")
    }


def _reseat(change: Change, page: Page, citation: Citation, shared: Line) -> None:
    """Set a block anew in the words, and under the headings, of a source that still says it."""
    source_id, claim_id = citation.source_id, citation.claim_id or ""
    recorded = recorded_edits(change.ledger, source_id, claim_id)
    source = change.ledger.pages.of_source(source_id)
    as_it_stood = Edit.model_construct(
        page=page.id,
        section=source.title if source else "Notes",
        role="lead" if shared.role == "lead" else "passage",
        content=shared.markdown,
    )
    for edit in [e for e in recorded if change.locate(e.page) == page.id] or [as_it_stood]:
        write_edit(change, edit, source_id, claim_id)


def hand_edit_conflict(ledger: Ledger, line: EditedLine, source_id: str) -> ConflictCase:
    note_leftover(ledger, source_id, line.text)
    conflict = Conflict(
        id=short_id("x", line.page, line.text),
        page=line.page,
        section=line.section,
        existing=line.text,
        incoming="",
        reason="a person changed this text, and its source no longer says it",
        existing_source=source_id,
    )
    return ConflictCase(conflict=conflict, kind="hand_edit")


def is_spent(page: Page) -> bool:
    """Whether copydesk made the page, and nothing of anybody's is left on it."""
    generated = page.meta.get("generated")
    ours = isinstance(generated, dict) and str(generated.get("by")).startswith("copydesk/")
    has_our_aliases = "aliases" not in page.meta or is_as_written(page, "aliases")
    untouched = is_as_written(page, "description") and has_our_aliases and not page.listed("tags")
    return ours and untouched and page.meta.keys() <= _TOPIC_KEYS and page.is_blank()


def note_leftover(ledger: Ledger, source_id: str, markdown: str) -> None:
    """Remember, by checksums alone, text of a person's that a purge of the source must list."""
    for line in map(plain, markdown.split("\n")):
        for part in filter(None, [line, *sentences(line)]):
            ledger.history.add_leftover(source_id, checksum(part))


def wording_of(ledger: Ledger, citation: Citation) -> str | None:
    """The claim as its source's page has it."""
    claimed = ledger.fulltext.statements_of(citation.claim_id)
    return next((found.text for found in claimed if found.quote is not None), None)


def _keep_notes(change: Change, page: Page, kept_id: str) -> None:
    """What a person added to a source's page outlives it."""
    added = {str(key): value for key, value in page.meta.items() if key not in OWN_KEYS}
    lines = without_citations("\n".join(page.lines)).strip("\n")
    if lines.strip() or added:
        kept = change.page(kept_id) or change.create(
            kept_id, "Notes from a removed source", "human:unknown"
        )
        kept.set_meta(**added)
        kept.append(None, lines.split("\n"))
        change.warnings.append(f"what was written by hand on its page is now in {kept_id}")
