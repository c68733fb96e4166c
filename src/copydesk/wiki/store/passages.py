"""Choose the text of a page that search finds, and give it as passages."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from copydesk.ledger.fulltext import Passage, Pieces
from copydesk.prose.escaping import escape_markdown, unescape_markdown
from copydesk.prose.sentences import sentences
from copydesk.prose.withdrawn import standing_text
from copydesk.wiki.pages.built_page import origin_of, searched_text
from copydesk.wiki.pages.citations import (
    CITATION,
    MARKER,
    OPENER,
    POINTER_ROLES,
    TABLE_RULE,
    contents_of,
)
from copydesk.wiki.pages.detached import detached
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import FOOTNOTE, HEADING, Page
from copydesk.wiki.pages.source_claims import is_evidence
from copydesk.wiki.pages.source_page import source_parts
from copydesk.wiki.store.cutting import Cutter, cut_by_lines

_BOOKKEEPING = re.compile(
    rf"{CITATION.pattern}|{MARKER.pattern}|^{OPENER.pattern}$| ?\[§\]\([^()\s]*\)"
)
_WEB_LINK = re.compile(r"(?<!\\)!?\[([^\[\]]*)\]\(https?://[^)]*\)")
_FENCE_LINE = re.compile(r"\s*(?:`{3,}|~{3,})[\w+-]*\s*")
# A long section is cut in stretches, so that a new line in it leaves the other passages as they
# are. Past the first of these many characters, one line in so many ends a stretch.
_STRETCH_CHARACTERS, _ONE_LINE_IN = 3000, 4


class _Stretch(NamedTuple):
    locator: str
    markdown: str
    repeats_source: bool = False

    @property
    def heading(self) -> str:
        return self.locator[2:] if self.locator.startswith("§ ") else ""


def piece_hash(*parts: str) -> int:
    data = "\n".join(parts).encode(errors="backslashreplace")
    return int.from_bytes(hashlib.blake2b(data, digest_size=7).digest())


def passage_pieces(page: Page, category: str) -> Pieces[Passage]:
    blank = Passage(page.id, category, page.title, "start", page.title)

    def of_whole_page() -> list[Passage]:
        whole = _of_built_page(page, blank) if origin_of(page) else _of_full_text(page, blank)
        own = (p for stretch in _stretches(page) for p in _of_stretch(stretch, blank))
        return [*whole, *own] or [blank]

    stretches = [] if page.region() else list(_stretches(page))
    if len(stretches) < 2 or not any(_of_stretch(stretch, blank) for stretch in stretches):
        return {piece_hash(category, page.text): of_whole_page}
    return {
        piece_hash(category, blank.title, *map(str, stretch)): partial(_of_stretch, stretch, blank)
        for stretch in stretches
    }


def _of_built_page(page: Page, blank: Passage) -> Iterator[Passage]:
    for locator, whole in searched_text(page):
        yield from (blank._replace(locator=locator, text=text) for text in cut_by_lines(whole))


def _of_full_text(page: Page, blank: Passage) -> Iterator[Passage]:
    cutter = Cutter(blank.title)
    for locator, markdown in source_parts(page):
        yield from _cut(cutter, markdown, blank._replace(locator=locator))


def _of_stretch(stretch: _Stretch, blank: Passage) -> list[Passage]:
    place = blank._replace(locator=stretch.locator, quotable=not stretch.repeats_source)
    return list(_cut(Cutter(blank.title, stretch.heading), stretch.markdown, place))


def _cut(cutter: Cutter, markdown: str, place: Passage) -> Iterator[Passage]:
    for heading, cut, is_bare_heading in cutter.cut(standing_text(markdown)):
        passage = place._replace(text=_as_searched(cut), heading=heading, markdown=cut)
        if passage.text == cut:
            passage = passage._replace(markdown="")
        if passage.text:
            yield passage._replace(quotable=place.quotable and not is_bare_heading)


def _as_searched(markdown: str) -> str:
    lines = (line.strip() for line in _WEB_LINK.sub(r"\1", detached(markdown)).split("\n"))
    kept = (x for x in lines if x and not (_FENCE_LINE.fullmatch(x) or TABLE_RULE.fullmatch(x)))
    return unescape_markdown("\n".join(kept))


def _stretches(page: Page) -> Iterator[_Stretch]:
    """The page by section, less a full text. What only repeats a source is kept apart."""
    cited = _cited_lines(page)
    prose = {number for number, _ in page.prose(generated=True)}
    for locator, numbers in _by_section(page):
        header = list[str]()
        for is_cited, run in groupby(numbers, key=cited.__contains__):
            lines, size = list[str](), 0
            for number in run:
                line = _BOOKKEEPING.sub("", page.lines[number])
                if TABLE_RULE.fullmatch(line):
                    header = [page.lines[number - 1], line]
                elif not line.startswith("|"):
                    header = []
                lines += [line] if lines else [*header, line]
                size += len(line)
                if size > _STRETCH_CHARACTERS and number in prose and _ends_stretch(line):
                    yield _Stretch(locator, "\n".join(lines), is_cited)
                    lines, size = [], 0
            if any(lines):
                yield _Stretch(locator, "\n".join(lines), is_cited)
    yield from _record(page)


def _ends_stretch(line: str) -> bool:
    return bool(line) and zlib.crc32(line.encode(errors="replace")) % _ONE_LINE_IN == 0


def _cited_lines(page: Page) -> set[int]:
    """The lines of sources' claims as copydesk wrote them, and the layout around those."""
    cited = {
        number
        for line in contents_of(page, generated=True).lines
        if line.is_ours and any((c.claim_id or "").startswith("c-") for c in line.citations)
        for number in range(line.start, line.end)
    }
    for number in reversed(range(len(page.lines) - 1)):
        line, following = page.lines[number : number + 2]
        is_header = TABLE_RULE.fullmatch(line) or TABLE_RULE.fullmatch(following)
        if number + 1 in cited and (not line or is_header or OPENER.fullmatch(line)):
            cited.add(number)
    return cited


def _by_section(page: Page) -> Iterator[tuple[str, list[int]]]:
    """The numbers of the lines under each heading, less footnotes, notices and our region."""
    skipped = _notice_lines(page)
    if region := page.region():
        skipped.update(range(region.begin, region.end + 1))
    return _under_headings(page, (n for n in range(len(page.lines)) if n not in skipped))


def _notice_lines(page: Page) -> set[int]:
    notices = contents_of(page, generated=True).notices
    return {n for found in notices for n in range(found.start, found.end)}


def _under_headings(page: Page, numbers: Iterable[int]) -> Iterator[tuple[str, list[int]]]:
    headings = {
        n for n, line in page.prose(generated=True) if "#" in line[:4] and HEADING.fullmatch(line)
    }
    locator, under = "start", list[int]()
    for number in numbers:
        line = page.lines[number]
        if number in headings:
            yield locator, under
            locator = "start" if line.startswith("# ") else f"§ {plain(line).lstrip('# ')}"
            under = []
        elif not FOOTNOTE.match(line):
            under.append(number)
    yield locator, under


def _record(page: Page) -> Iterator[_Stretch]:
    """What stands above a source's full text.

    A record's sections are kept whole, since "Workaround" says more than "Comment" does. Of the
    rest, only the sentences that the full text lacks are kept.
    """
    region = page.region()
    if region is None or origin_of(page):
        return
    skipped = _notice_lines(page)
    for pointer in contents_of(page, generated=True).lines:
        skipped.update(range(pointer.start, pointer.end) if pointer.role in POINTER_ROLES else ())
    above = (n for n in range(region.begin + 1, region.source_text) if n not in skipped)
    known = plain(" ".join(text for _, text in source_parts(page)))
    for locator, numbers in _under_headings(page, above):
        lines = [page.lines[n] for n in numbers if not is_evidence(page.lines[n])]
        lines = [_BOOKKEEPING.sub("", line) for line in lines]
        if locator in ("start", "§ Claims"):
            said = (s for line in lines if line[:1] != "|" for s in sentences(plain(line)))
            new = [sentence for sentence in said if sentence.rstrip(".…") not in known]
            lines = [escape_markdown(" ".join(dict.fromkeys(new)))]
        # A chat model may have written it, so an answer quotes the full text instead.
        yield _Stretch(locator, "\n".join(lines), repeats_source=locator in ("start", "§ Claims"))
