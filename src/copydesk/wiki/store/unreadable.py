"""Pages that are not taken in, because reading them as they stand would do harm.

The ledger keeps such a page as it last was, and nothing is written to it until it is mended.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from copydesk.errors import UsageError
from copydesk.ledger.ledger import Ledger
from copydesk.wiki.pages.citations import lines_of
from copydesk.wiki.pages.footnotes import footnoted_sources
from copydesk.wiki.pages.page import Page, closed, outside_code
from copydesk.wiki.pages.page_bytes import page_text
from copydesk.wiki.store.folder import Folder, content_hash

RULES = ("purged-text", "merge-markers", "open-fence")


class UnreadablePage(UsageError):
    """A commit needs a page that is not taken in."""


class Fault(NamedTuple):
    rule: str  # of `lint`
    message: str


def changed_pages(
    ledger: Ledger, folder: Folder, stamps: dict[str, str]
) -> Iterator[tuple[Page, bytes]]:
    """Of the files with these stamps, those that are not as the ledger has them."""
    known = ledger.pages.stamps()
    for page_id, stamp in sorted(stamps.items()):
        if stamp != known.get(page_id) and (data := folder.read(f"{page_id}.md")) is not None:
            row = ledger.pages.get(page_id)
            if row is None or row.hash != content_hash(data):
                yield Page(page_id, page_text(data)), data


def purged_on(page: Page, purged: Collection[str]) -> list[str]:
    """Of the purged sources, those whose page this is, or that it cites, if only in a footnote."""
    text = page.text
    if not any(source_id in text for source_id in purged):
        return []
    cited = {citation.source_id for line in lines_of(page) for citation in line.citations}
    named = {page.source_id, *cited, *footnoted_sources(page)}
    return [source_id for source_id in sorted(purged) if source_id in named]


def fault_of(ledger: Ledger, page: Page, purged: Collection[str]) -> Fault | None:
    if returned := purged_on(page, purged):
        return Fault(
            "purged-text",
            f"the text of the purged source {returned[0]} has come back, as through git;"
            f" go back to a later commit, or run `copydesk retract {returned[0]} --purge`",
        )
    return fault_in(page, ledger.history.page_at(page.id, ledger.history.last_commit_id()))


def fault_in(page: Page, earlier: str | None) -> Fault | None:
    """A source may show merge markers itself, so only more of them than `earlier` count."""
    if _merges_in(page.text) > _merges_in(earlier or _source_text(page)):
        return Fault("merge-markers", "git left both sides of a merge in it; finish the merge")
    region = page.region()
    own = page.lines[: region.source_text] + page.lines[region.end :] if region else page.lines
    if closed(own) != own:
        return Fault("open-fence", "a code fence is never closed, and hides what follows; close it")
    return None


def _merges_in(text: str) -> int:
    if "<<<<<<<" not in text:
        return 0
    lines = outside_code(enumerate(text.split("\n")))
    return sum(line.startswith("<<<<<<< ") for _, line in lines)


def _source_text(page: Page) -> str:
    region = page.region()
    return "\n".join(page.lines[region.source_text : region.end]) if region else ""
