"""Take the traces of a source out of headings, and out of the earlier revisions of pages."""

from collections.abc import Collection, Mapping

from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import name_of
from copydesk.operations.purge.traces import Traces, leftover_marks
from copydesk.prose.escaping import unescape_markdown
from copydesk.prose.sentences import sentences
from copydesk.records.edit import short_id
from copydesk.records.strings import strings_in
from copydesk.wiki.edits.remove_source import is_spent, wording_of
from copydesk.wiki.pages.citations import lines_of, set_citations
from copydesk.wiki.pages.description import write_description
from copydesk.wiki.pages.footnotes import write_footnotes
from copydesk.wiki.pages.page import HEADING, Page, checksum
from copydesk.wiki.pages.removal import clear_up, delete_line, remove_citations
from copydesk.wiki.pages.rulings import without_successor
from copydesk.wiki.pages.wiki_links import unlink
from copydesk.wiki.store.change import Change
from copydesk.wiki.store.typed import typed_headings

_IN_PLACE_OF_A_HEADING = "Notes"


def rename_headings(change: Change, source_ids: Collection[str], traces: Traces) -> None:
    """Ours that came from the sources stand over other text now, and get a neutral name."""
    for row in change.ledger.erasure.topics_written_to(source_ids):
        telling = {heading for heading in row.sections if traces.are_in_name(heading)}
        if page := change.page(row.id):
            for section in page.sections():
                if section.level > 1 and section.heading in telling - {*page.typed_headings()}:
                    page.lines[section.start] = f"{'#' * section.level} {_IN_PLACE_OF_A_HEADING}"
            write_description(page)
    change.flush()


def scrub_revisions(change: Change, source_ids: Collection[str], traces: Traces) -> list[str]:
    """Returns the names of the pages that history no longer knows."""
    ledger, history = change.ledger, change.ledger.history
    written_to = ledger.erasure.written_to(source_ids)
    anywhere = Traces(phrases=traces.phrases, names=traces.names)
    own_pages = {
        page_id: source_id
        for page_id in written_to
        for _, text in history.revisions_of(page_id)
        if (source_id := Page(page_id, text).source_id) and source_id in source_ids
    }
    marks = leftover_marks(ledger, source_ids)
    # The headings that a person still has on a page must stay known as theirs, also under its
    # former names. History tells which they are, so ask before any of it is rewritten.
    still_typed = {
        row.id: typed_headings(ledger, row.id) & {row.title, *row.sections}
        for row in ledger.pages.all()
    }
    renamed = []
    for page_id in ledger.erasure.pages_in_history():
        sought = traces if page_id in written_to else anywhere
        latest = history.page_at(page_id, change.commit.id)
        typed = still_typed.get(ledger.pages.redirect_of(page_id) or page_id, set())
        for commit_id, text in history.revisions_of(page_id):
            rest: str | None = _without_links(page_id, text, own_pages)
            if marks or any(source_id in text for source_id in source_ids):
                page = Page(page_id, rest or "")
                page.typed_headings = typed.copy
                rest = _without_claims(ledger, page, source_ids, marks)
            rest = rest and _without_traces(page_id, rest, sought, typed)
            if rest != text:
                history.add_revision(page_id, commit_id, rest)
        if history.page_at(page_id, change.commit.id) != latest:
            # A person's line stays on the page, and `undo` must know that it is there.
            history.add_revision(page_id, change.commit.id, latest)
        if latest is None and sought.are_in_name(page_id.rpartition("/")[2]):
            ledger.erasure.rename_in_history(page_id, f"notes/kept-{short_id('p', page_id)}")
            renamed.append(page_id)
    return renamed + ledger.erasure.drop_emptied_pages()


def _without_links(page_id: str, text: str, own_pages: Mapping[str, str]) -> str:
    """A link's address gives away the title of the source, and one of its headings."""
    if not any(name_of(own) in text for own in own_pages):
        return text
    page = Page(page_id, text)
    for own, source_id in own_pages.items():
        unlink(page, own, source_id)
        without_successor(page, source_id)
    return page.text


def _without_claims(
    ledger: Ledger, page: Page, source_ids: Collection[str], marks: set[str]
) -> str | None:
    """The revision as if the sources had never been, or None if nothing is left of it.

    A claim that a person has reworded goes too, also once it has lost its citation.
    """
    if page.source_id in source_ids:
        return None
    text, headings = page.text, set[str]()
    intact = len(page.lines)  # the lines before this one; a table's last row takes its head along
    for line in reversed(lines_of(page)):
        if line.end > intact:
            continue
        staying = [cited for cited in line.citations if cited.source_id not in source_ids]
        said = map(checksum, [line.text, *sentences(line.text)])
        if not staying and (line.citations or marks.intersection(said)):
            headings.update(page.headings_over(line.start))
            below = len(page.lines) - line.end
            delete_line(page, line)
            intact = len(page.lines) - below
        elif line.role and len(staying) < len(line.citations):
            set_citations(page, line, staying)
    remove_citations(
        page, lambda cited: cited.source_id in source_ids, lambda c: wording_of(ledger, c) or "…"
    )
    if page.text == text and not any(source_id in text for source_id in source_ids):
        return text
    clear_up(page, headings)
    write_footnotes(page, None)
    write_description(page)
    return None if is_spent(page) else page.text


def _without_traces(page_id: str, text: str, traces: Traces, kept: set[str]) -> str:
    if not (traces.headings or traces.are_in(text)):
        return text
    page = Page(page_id, text)
    for key, value in page.meta.items():
        tells = traces.are_in_name if key in ("title", "aliases") else traces.are_in
        if any(map(tells, strings_in(value))):
            page.set_meta(**{str(key): None})
    paragraphs = (
        _paragraph_without(paragraph, traces, kept)
        for paragraph in "\n".join(page.lines).split("\n\n")
    )
    body = "\n\n".join(paragraph for paragraph in paragraphs if paragraph is not None)
    page.lines = body.split("\n") if page.lines else []
    if page.text != text and not page.source_id:
        write_description(page)
    if page.front and traces.are_in(page.front):  # as where it is not YAML
        page.front = None
    return page.text


def _paragraph_without(paragraph: str, traces: Traces, kept: set[str]) -> str | None:
    """None where nothing is left of it. A heading stays if it is one of those `kept`."""
    lines, text = [], []
    for line in paragraph.split("\n"):
        if heading := HEADING.fullmatch(line):
            stays = unescape_markdown(heading[2]) in kept or not traces.are_in_name(heading[2])
            lines.append(line if stays else f"{heading[1]} {_IN_PLACE_OF_A_HEADING}")
        elif not traces.are_in(line):
            lines.append(line)
            text.append(line)
    is_wrapped = traces.are_in("\n".join(text))
    return "\n".join(lines) if lines and not is_wrapped else None
