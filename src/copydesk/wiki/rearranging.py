"""Delete and merge pages, keeping links whole."""

from copydesk.errors import UsageError
from copydesk.ledger.pages import PageRow
from copydesk.records.wiki_diff import Block
from copydesk.wiki.blocks import apply_block
from copydesk.wiki.change import Change
from copydesk.wiki.citations import add_citations, lines_of, says_the_same
from copydesk.wiki.footnotes import take_footnotes
from copydesk.wiki.links import links_of, links_to, resolve, rewrite_links
from copydesk.wiki.page import Page

_NOT_CARRIED_OVER = ("type", "title", "description", "generated", "verified")


def relink(change: Change, old: PageRow, target: str | None) -> None:
    """Send the links to a page elsewhere, or make plain text of them. Call it before a flush."""
    moves = dict.fromkeys(links_to(change.ledger, old), target)
    for page in filter(None, map(change.page, sorted({link.page for link in moves}))):
        rewrite_links(page, moves)
    if target:
        change.ledger.pages.redirect(old.id, target)


def delete_page(change: Change, row: PageRow) -> None:
    change.deletes_for_good = True
    change.remove(row.id)
    relink(change, row, None)


def merge_page(change: Change, row: PageRow, into: PageRow) -> None:
    page, target = change.page(row.id), change.page(into.id)
    if page is None or target is None or page is target:
        raise UsageError("name two different pages to merge")
    if row.source_id or into.source_id:
        raise UsageError("a source's page cannot be merged; `copydesk retract` takes one out")
    moved = Page(into.id, page.text)
    take_footnotes(moved)
    leads_to = {
        link: resolve(change.ledger, link) for link in links_of(page) if not link.is_wikilink
    }
    rewrite_links(
        moved,
        {link: found.id if found else link.target for link, found in leads_to.items()},
        row.id,
    )
    for line in reversed(lines_of(moved)):
        twins = (other for other in lines_of(target) if says_the_same(other.text, line.text))
        if line.is_ours and (twin := next(twins, None)):
            add_citations(target, twin, line.citations)
            section = moved.heading_over(line.start)
            moved.delete(line.start, line.end)
            moved.drop_if_empty(section)
    apply_block(target, Block(page=into.id, body="\n".join(moved.lines)))

    for key, value in page.meta.items():
        if key not in _NOT_CARRIED_OVER and isinstance(value, list):
            target.set_meta(
                **{key: [*target.listed(key), *(v for v in value if v not in target.listed(key))]}
            )
        elif key not in _NOT_CARRIED_OVER and key not in target.meta:
            target.set_meta(**{str(key): value})
    if row.title not in (into.title, *target.listed("aliases")):
        target.set_meta(aliases=[*target.listed("aliases"), row.title])
    change.remove(row.id)
    relink(change, row, into.id)
    rewrite_links(target, {link: into.id for link in links_of(target) if link.target == row.id})
