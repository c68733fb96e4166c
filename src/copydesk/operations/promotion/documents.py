"""A page as a document that stands alone, with its citations spelled out in its text.

The other wiki quotes passages whole, so a citation stays with the words that it supports.
"""

import re
from collections.abc import Iterator
from posixpath import basename

from copydesk.job import Job
from copydesk.ledger.pages import PageRow
from copydesk.operations.sanitize import scrubbed
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.quotes import wording
from copydesk.records.layout import is_local
from copydesk.wiki.pages.citations import CITATION, MARKER, Line, contents_of, lines_of
from copydesk.wiki.pages.footnotes import take_footnotes
from copydesk.wiki.pages.links import write_plain_links
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import HEADING, Page
from copydesk.wiki.pages.source_page import evidence_on, source_parts

_OWN_COMMENT = re.compile(r"\s*<!-- copydesk:.*-->\s*")


def document_of(job: Job, row: PageRow, page: Page) -> str:
    """The same page gives the same text, so that only a change makes a new version there."""
    citer = _Citer(job)
    if row.source_id and (region := page.region()):
        citer.cited[row.source_id] = row
        around = [*page.lines[: region.begin], *page.lines[region.end + 1 :]]
        parts = [text for _, text in source_parts(page)]
        parts.append(citer.spelled_out(Page(page.id, "\n".join(["", *around]))))
    else:
        parts = [citer.spelled_out(Page(page.id, page.text))]
    origins = (e.get("resource") for e in page.listed("sources") if _is_origin(e))
    references = [
        f"The page {escape_markdown(row.id)} of {escape_markdown(job.layout.root.name)}",
        *map(_reference, citer.cited.values()),
        *(escape_markdown(str(origin)) for origin in origins if origin),
    ]
    parts += ["## References", "\n".join(f"- {line}" for line in references)]
    document = Page(page.id, "\n\n".join([f"# {escape_markdown(row.title)}", *filter(None, parts)]))
    document.set_meta(title=row.title, date=row.date)
    return scrubbed(document.text, job.warn)


class _Citer:
    def __init__(self, job: Job) -> None:
        self.cited: dict[str, PageRow] = {}  # the sources' pages
        self._wiki = job.wiki
        self._evidence: dict[str, dict[str, tuple[str, str]]] = {}  # by source, then by claim

    def spelled_out(self, page: Page) -> str:
        """The page's text, without its title, copydesk's markup or links to other pages."""
        take_footnotes(page)
        for notice in reversed(contents_of(page).notices):
            if notice.kind == "from":  # each citation says that now
                page.delete(notice.start, notice.end)
        said = {c.claim_id: line for line in lines_of(page) for c in line.citations}
        for number, line in page.prose():
            spelled = CITATION.sub(lambda c: self._citation(c[2], c[3], said.get(c[3])), line)
            page.lines[number] = MARKER.sub("", spelled)
        write_plain_links(page, lambda link: None)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(_kept_lines(page))).strip()

    def _citation(self, source_id: str, claim_id: str | None, said: Line | None) -> str:
        row = self._wiki.ledger.pages.of_source(source_id)
        if row is None:
            return ""
        if source_id not in self._evidence:
            text = self._wiki.folder.text(f"{row.id}.md") or ""
            self._evidence[source_id] = evidence_on(Page(row.id, text))
        self.cited[source_id] = row
        if said is None or said.role == "row":  # a row draws on its whole source
            return f" ({escape_markdown(f'Source: {row.title}')})"
        quote, locator = self._evidence[source_id].get(claim_id or "", ("", ""))
        place = ", ".join(filter(None, [row.title, "" if locator == "start" else locator]))
        is_reworded = wording(plain(quote)) not in wording(said.text)
        words = f": “{plain(quote)}”" if is_reworded else ""
        return f" ({escape_markdown(f'Source: {place}{words}')})"


def _kept_lines(page: Page) -> Iterator[str]:
    prose = dict(page.prose())
    titles = (
        n for n, line in prose.items() if (found := HEADING.fullmatch(line)) and found[1] == "#"
    )
    title = next(titles, None)
    for number, line in enumerate(page.lines):
        if number not in prose or not (number == title or _OWN_COMMENT.fullmatch(line)):
            yield line


def _is_origin(entry: object) -> bool:
    """What `remember --source` records."""
    return isinstance(entry, dict) and str(entry.get("id")).startswith("origin-")


def _reference(row: PageRow) -> str:
    """A file is only named: its path means nothing on another machine."""
    resource = row.resource or ""
    address = basename(resource) if is_local(resource) else resource
    return escape_markdown(", ".join(filter(None, [row.title, row.date, address])))
