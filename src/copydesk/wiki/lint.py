"""Check the wiki. An error is something broken; a warning wants a person's judgement."""

import datetime
from collections.abc import Iterable, Iterator
from typing import Literal

from copydesk.ledger.fulltext import Statement
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import PageRow
from copydesk.prose.quotes import QuoteFinder
from copydesk.prose.words import shorten
from copydesk.records.reports import Finding
from copydesk.wiki.edits.find_conflicts import on_topic_page
from copydesk.wiki.lint_cache import (
    CheckedPage,
    LintCache,
    digest,
    empty_cache,
    load_cache,
    save_cache,
)
from copydesk.wiki.lint_meaning import check_meanings
from copydesk.wiki.lint_pairs import check_contradictions, check_duplicates, sketch_of
from copydesk.wiki.pages.citations import lines_of
from copydesk.wiki.pages.footnotes import OUR_FOOTNOTE
from copydesk.wiki.pages.links import is_to_source, resolve
from copydesk.wiki.pages.page import Page
from copydesk.wiki.pages.page_bytes import first_stray_line, page_text
from copydesk.wiki.pages.source_page import evidence_on, full_text
from copydesk.wiki.store.folder import content_hash
from copydesk.wiki.store.index_md import index_listings, listed_pages
from copydesk.wiki.store.indexing import passages_of
from copydesk.wiki.store.secrets import holds_secret
from copydesk.wiki.store.standing import in_successions, is_superseded
from copydesk.wiki.store.unreadable import changed_pages, fault_in, fault_of
from copydesk.wiki.store.wiki import Wiki


def lint(wiki: Wiki) -> list[Finding]:
    """All findings. Pages and statements that are as they were last time are not read again."""
    ledger = wiki.ledger
    seen_commit = ledger.history.last_commit_id()
    last, now = load_cache(wiki), empty_cache(wiki)
    rows = ledger.pages.all()
    said = {row.id: ledger.fulltext.statements_on(row.id) for row in rows}
    statements = [statement for on_page in said.values() for statement in on_page]
    # Of a source's page and its copies, the one with the shortest name comes last and counts.
    longest_first = sorted(rows, key=lambda row: (len(row.id), row.id), reverse=True)
    source_pages = {row.source_id: row for row in longest_first if row.source_id}
    findings = list(_check_unread(wiki))
    unread = {finding.page for finding in findings}
    for row in rows:
        if row.id in unread:
            now.pages[row.id] = CheckedPage(digest="", findings=[], stale_after=None, sketch=[])
            continue
        checked = _check_page(wiki, row, said[row.id], last.pages.get(row.id))
        now.pages[row.id] = checked
        findings += checked.findings
        cited = [source_pages.get(found.source_id) for found in said[row.id] if found.source_id]
        if cause := _staleness(wiki, row, checked.stale_after, cited):
            findings.append(_finding("stale", "warning", row.id, cause))
    findings += _check_links(ledger, rows)
    findings += _check_citations(rows, source_pages, statements)
    findings += _check_standing(ledger, statements)
    findings += _check_duplicates(ledger, [row for row in rows if not row.built_from], last, now)
    findings += check_contradictions(ledger, statements, last, now)
    findings += _check_index(wiki, rows, last, now)
    for case in ledger.conflicts.open():
        conflict = case.conflict
        message = f"{conflict.id} is open ({conflict.reason}); settle it with `copydesk resolve`"
        findings.append(_finding("open-conflict", "warning", conflict.page, message))
    save_cache(wiki, now, seen_commit)
    return sorted(findings, key=lambda found: (found.severity, found.page, found.rule))


def _finding(rule: str, severity: Literal["error", "warning"], page: str, message: str) -> Finding:
    return Finding(rule=rule, severity=severity, page=page, message=message)


def _check_duplicates(
    ledger: Ledger, rows: list[PageRow], last: LintCache, now: LintCache
) -> Iterable[Finding]:
    """A page is reported once, by its words rather than by its meaning."""
    found = [*check_meanings(ledger, rows, last, now), *check_duplicates(ledger, rows, last, now)]
    return {finding.page: finding for finding in found}.values()


def _check_unread(wiki: Wiki) -> Iterator[Finding]:
    ledger = wiki.ledger
    for page, _ in changed_pages(ledger, wiki.folder, wiki.folder.stamps()):
        if fault := fault_of(ledger, page, ledger.erasure.purged_sources()):
            yield _finding(fault.rule, "error", page.id, fault.message)


def _check_page(
    wiki: Wiki, row: PageRow, statements: list[Statement], last: CheckedPage | None
) -> CheckedPage:
    data = wiki.folder.read(f"{row.id}.md") or b""
    file_hash = content_hash(data)
    indexed = wiki.ledger.fulltext.passages_of(row.id)
    mark = digest(file_hash, row.hash, *map(tuple, indexed), *map(tuple, statements))
    if last and last.digest == mark:
        return last
    page = Page(row.id, page_text(data))
    limit = page.meta.get("stale_after")
    is_cut_anew = wiki.ledger.database.meta("recut") != "due"  # or the next search does that
    is_indexed = file_hash == row.hash and not (is_cut_anew and {*indexed} != {*passages_of(page)})
    return CheckedPage(
        digest=mark,
        findings=list(_check_file(wiki, row, page, is_indexed=is_indexed)),
        stale_after=str(limit)[:10] if limit else None,
        sketch=sketch_of(indexed),
    )


def _check_file(wiki: Wiki, row: PageRow, page: Page, *, is_indexed: bool) -> Iterator[Finding]:
    if not is_indexed:
        yield _finding("index-drift", "error", row.id, "the search index differs from the page")
    if number := first_stray_line(page.text):
        message = f"line {number} holds a byte that is not UTF-8; save the page as UTF-8"
        yield _finding("encoding", "warning", row.id, message)
    if page.has_bad_frontmatter:
        yield _finding("frontmatter", "error", row.id, "its frontmatter is not valid YAML")
    elif not page.meta.get("type"):
        yield _finding(
            "frontmatter", "warning", row.id, "its frontmatter has no `type`, which OKF asks for"
        )
    if row.source_id:
        finder = QuoteFinder((segment.locator, segment.text) for segment in full_text(page))
        edited = {
            found.claim_id for found in wiki.ledger.fulltext.statements_on(row.id) if found.edited
        }
        for claim_id, (quote, _) in evidence_on(page).items():
            if claim_id not in edited and finder.find(quote) is None:
                message = f"this quote is no longer in the source's text: {shorten(quote, 100)}"
                yield _finding("quote-missing", "error", row.id, message)
    elif row.tokens > wiki.settings.page_tokens and not row.built_from:
        message = (
            f"{row.tokens} tokens, over wiki.page_tokens ({wiki.settings.page_tokens}); split it"
        )
        yield _finding("oversized", "warning", row.id, message)
    if fault := fault_in(page, earlier=None):  # an earlier release has taken it in
        yield _finding(fault.rule, "error", row.id, fault.message)
    yield from _check_text(page)
    if not row.built_from and holds_secret(page):
        message = "it holds a credential; take it out, and replace it where it is used"
        yield _finding("secret", "warning", row.id, message)


def _check_text(page: Page) -> Iterator[Finding]:
    lines = [line for _, line in page.prose(generated=True)]
    if page.is_blank():
        yield _finding("empty", "warning", page.id, "nothing stands under its title")
    cited = {c.source_id for line in lines_of(page) for c in line.citations}
    for source_id in sorted(
        cited - {found[1] for found in map(OUR_FOOTNOTE.fullmatch, lines) if found}
    ):
        yield _finding(
            "footnote-missing", "warning", page.id, f"it cites {source_id} with no footnote"
        )


def _staleness(
    wiki: Wiki, row: PageRow, stale_after: str | None, cited: list[PageRow | None]
) -> str | None:
    ledger, today = wiki.ledger, datetime.date.today()
    if stale_after and stale_after <= today.isoformat():
        return f"its stale_after date, {stale_after}, has passed"
    if row.source_id:
        waiting = ledger.proposals.waiting(row.source_id)
        source = ledger.sources.get(row.source_id) if waiting else None
        if waiting and source and waiting.entry.change == "missing":
            return "its source is gone; see `copydesk pending`"
        newer = waiting and source and source.version != source.standing.held_version
        return "a newer version waits; see `copydesk pending`" if newer else None
    dates = [source and source.date for source in cited]
    newest = max(map(str, dates)) if dates and all(dates) else None
    oldest_allowed = (today - datetime.timedelta(wiki.settings.stale_days)).isoformat()
    return f"its newest source dates from {newest}" if newest and newest < oldest_allowed else None


def _check_standing(ledger: Ledger, statements: list[Statement]) -> Iterator[Finding]:
    # Git may bring back a topic page from before. A row may stay, as it can show its status.
    placed = {
        found.source_id
        for found in filter(on_topic_page, statements)
        if (found.claim_id or "").startswith("c-") and found.role != "row"
    }
    for source_id in in_successions(ledger):
        row, superseded = ledger.pages.of_source(source_id), is_superseded(ledger, source_id)
        if row and (row.is_set_aside != superseded or (superseded and source_id in placed)):
            message = (
                "it is superseded, but its page or its topics' pages do not show that"
                if superseded
                else "it is no longer superseded, but is still kept off topic pages"
            )
            yield _finding("standing", "warning", row.id, message)


def _check_links(ledger: Ledger, rows: list[PageRow]) -> Iterator[Finding]:
    built = {row.id for row in rows if row.built_from}
    connected = set(built)
    by_id = {row.id: row for row in rows}
    for link in ledger.pages.links():
        if target := by_id.get(link.target) or resolve(ledger, link):
            if target.id != link.page:
                connected.add(link.page if link.rel == "cites" else target.id)
        elif link.name not in ("index", "log", "schema") and not is_to_source(link):
            moved = ledger.pages.redirect_of(link.target)
            message = f"links to {link.target}, which " + (
                f"is now {moved}" if moved else "does not exist"
            )
            severity: Literal["error", "warning"] = "warning" if link.page in built else "error"
            yield _finding("broken-link", severity, link.page, message)
    for row in rows:
        if row.id not in connected and not row.source_id and row.category != "memory":
            yield _finding(
                "orphan", "warning", row.id, "no page links to it, and it cites no source"
            )


def _check_citations(
    rows: list[PageRow], source_pages: dict[str, PageRow], statements: list[Statement]
) -> Iterator[Finding]:
    for row in rows:
        if row.source_id and (original := source_pages[row.source_id]).id != row.id:
            message = f"is a copy of {original.id}; delete one of them"
            yield _finding("duplicate-source", "error", row.id, message)
    held = {row.source_id for row in rows if row.category == "source"}
    claimed = {found.claim_id for found in statements if not on_topic_page(found)}
    for found in filter(on_topic_page, statements):
        is_claim = (found.claim_id or "").startswith("c-") and not found.edited
        if found.source_id and found.source_id not in held:
            cause = f"cites {found.source_id}, whose page is gone or archived"
            message = f"{cause}: {shorten(found.text, 80)}"
            yield _finding("source-missing", "error", found.page, message)
        elif is_claim and found.claim_id not in claimed:
            message = f"its source's page no longer has this claim: {shorten(found.text, 80)}"
            yield _finding("claim-missing", "warning", found.page, message)


def _check_index(
    wiki: Wiki, rows: list[PageRow], last: LintCache, now: LintCache
) -> Iterator[Finding]:
    for part, listing in index_listings(wiki.folder):
        mark = digest(part, listing)
        now.listed[mark] = last.listed.get(mark) or listed_pages(part, listing)
    listed = {page for pages in now.listed.values() for page in pages}
    if unlisted := listed ^ {row.id for row in rows if not row.built_path}:
        message = f"index.md is out of step with {len(unlisted)} page(s), such as {min(unlisted)}"
        yield _finding("index-drift", "warning", "index", message)
