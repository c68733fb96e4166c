"""Cited lines and blocks. Each citation names a source, a claim, and the wording that was written.

    - Hoses are inspected every 90 days.[^s-5d0e7a]<!--c-91f2 7c1e09ab-->

    Inspect them. [§](../sources/ramp.md#hoses)[^s-5d0e7a]<!--c-91f2 0b44e1d2 passage-->

The checksum tells whether a person has changed the text since, with no need for the ledger.
A citation without one supports a line that is somebody else's. A block that is more than one
paragraph starts at an opening comment, since formatters and people change its number of lines.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from copydesk.prose.escaping import escape_markdown, unescape_markdown
from copydesk.prose.statements import same_fact, shared_letters
from copydesk.wiki.pages.markup import ends_in_paragraph, fingerprint, is_one_paragraph, plain
from copydesk.wiki.pages.page import FOOTNOTE, HEADING, LIST_ITEM, Page, checksum, closed

CITATION = re.compile(
    r"(?: ?\[§\]\(([^()\s]*)\))?"
    r"(?:(?<!\\)|(?=\[\^s-\w+\]<!--))"  # not one that a source's text only spells
    r"\[\^(s-[0-9a-f]+)\]"
    r"(?:<!--([ce]-\w+)(?: ([0-9a-f]{8}))?(?: (\d+))?(?: ([a-z]+)(?::(\w+))?)?-->|(?!:))"
)
OPENER = re.compile(r"\s*<!-- copydesk:block ([ce]-\w+) -->\s*")
NOTICE = re.compile(r"<!--(from|overruled|superseded) (s-[0-9a-f]+) ([0-9a-f]{8})-->")
# Any comment within a line that only copydesk reads. The group is a citation's claim.
MARKER = re.compile(
    r"<!--(?:([ce]-\w+)(?: [\w:]+){0,3}|[0-9a-f]{8}"
    r"|(?:from|overruled|superseded) s-\w+ \w+|wiki:\S+ \d+)-->"
)
TABLE_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?)?\s*")
PROSE_ROLES = ("lead", "passage")
POINTER_ROLES = ("quote", "fields")  # on a source's page; the second is never in conflict


@dataclass(frozen=True)
class Citation:
    source_id: str
    claim_id: str | None = None
    checksum: str | None = None
    length: int = 1  # how many lines it covers, ending with its own, where it has no role
    role: str | None = None  # an edit's; on a source's page a pointer's, or "claim"
    basis: str | None = None  # a checksum of a row's header, or of the words pointed at
    passage: str | None = None  # the address of the words that bear it out

    def __str__(self) -> str:
        role = ":".join(filter(None, [self.role, self.basis]))
        parts = filter(None, [self.claim_id, self.checksum, self.length > 1 and self.length, role])
        link = f"[§]({self.passage})" if self.passage else ""
        comment = f"<!--{' '.join(map(str, parts))}-->" if self.claim_id else ""
        return f"{link}[^{self.source_id}]{comment}"


@dataclass(frozen=True)
class Line:
    """A line of a page, or the block of lines that one citation covers."""

    start: int
    end: int
    markdown: str  # without its citations
    citations: tuple[Citation, ...]

    @property
    def role(self) -> str | None:
        return self.citations[0].role if self.citations else None

    @cached_property
    def text(self) -> str:
        return plain(self.markdown)

    @cached_property
    def is_ours(self) -> bool:
        """Whether it still reads as copydesk wrote it."""
        return self.checksum is not None

    @property
    def checksum(self) -> str | None:
        """The one of its citations' checksums that it still bears out."""
        marks = {citation.checksum for citation in self.citations} - {None}
        if not marks:
            return None
        if self.role:
            is_pointer = self.role in POINTER_ROLES
            mark = checksum(self.text) if is_pointer else fingerprint(self.markdown)
            return mark if mark in marks else None
        if (mark := _line_checksum(self.markdown)) in marks:
            return mark
        # A formatter may have dropped or added backslashes.
        bare = unescape_markdown(LIST_ITEM.sub("", self.markdown, count=1))
        return mark if (mark := _line_checksum(f"- {escape_markdown(bare)}")) in marks else None

    @property
    def is_edited(self) -> bool:
        """Whether copydesk wrote it, and a person has changed it since."""
        return not self.is_ours and any(c.checksum or not c.claim_id for c in self.citations)


class Notice(NamedTuple):
    """A line that code keeps up about a source: that passages are from it, or that it lost."""

    start: int
    end: int
    markdown: str
    kind: str
    source_id: str
    checksum: str


class Contents(NamedTuple):
    lines: list[Line]
    notices: list[Notice]
    stray_openers: list[int]  # whose blocks have lost their citations


def without_citations(markdown: str) -> str:
    return CITATION.sub("", markdown)


def _line_checksum(markdown: str) -> str:
    return checksum(re.sub(r"^\s*[*+] ", "- ", markdown))


def cited(markdown: str, source_id: str, claim_id: str) -> list[str]:
    """The lines to write for some Markdown that a source contributes, with no role."""
    lines = closed(without_citations(markdown).strip("\n").rstrip().split("\n"))
    if lines[-1].lstrip().startswith(("```", "~~~", "|")) or HEADING.fullmatch(lines[-1]):
        lines += ["", ""]  # a citation on that line would spoil it
    elif lines[-1].endswith(("\\", "!", "^", "]")):
        lines[-1] += " "  # or the citation would be read as part of an image or a link
    lines[-1] += str(Citation(source_id, claim_id, _line_checksum("\n".join(lines)), len(lines)))
    return lines


def cited_block(markdown: str, citations: Iterable[Citation]) -> list[str]:
    """The lines of a block that has a role, with its citations where they spoil nothing."""
    first, *others = citations
    marks = "".join(map(str, [first, *others]))
    if first.role == "row":
        return [f"{_ready_to_cite(markdown.rstrip().removesuffix('|'))}{marks} |"]
    if first.role not in PROSE_ROLES:
        return (_ready_to_cite(markdown) + marks).split("\n")
    if not ends_in_paragraph(markdown):
        text = f"{markdown}\n\n{marks}"
    else:
        text = f"{markdown.rstrip()} {marks}" if first.passage else _ready_to_cite(markdown) + marks
    opener = [] if is_one_paragraph(markdown) else [f"<!-- copydesk:block {first.claim_id} -->", ""]
    return [*opener, *text.split("\n")]


def _ready_to_cite(markdown: str) -> str:
    """With a space at its end where a citation would be read as part of an image or a link."""
    markdown = markdown.rstrip()
    last_word = markdown.rpartition(" ")[2]
    is_address = re.search(r"(?<!\]\()(?:https?://|www\.)", last_word)
    return markdown + " " * bool(is_address or markdown.endswith(("\\", "!", "^", "]", "|")))


def lines_of(page: Page, *, generated: bool = False) -> list[Line]:
    """The page's statements, cited or not."""
    return list(contents_of(page, generated=generated).lines)


def lines_within(page: Page, start: int, end: int) -> list[Line]:
    """Those of a section, read without the rest of the page."""

    def read() -> list[Line]:
        prose = page.prose()
        return _contents(
            page, prose[bisect_left(prose, (start, "")) : bisect_left(prose, (end, ""))]
        ).lines

    return page.derived(("lines", start, end), read)


def contents_of(page: Page, *, generated: bool = False) -> Contents:
    generated = generated and page.region() is not None
    return page.derived(
        ("contents", generated), lambda: _contents(page, page.prose(generated=generated))
    )


def _contents(page: Page, prose: list[tuple[int, str]]) -> Contents:
    found: list[Line] = []
    notices: list[Notice] = []
    openers: dict[str | None, int] = {}  # since the last citation
    stray: list[int] = []
    taken = 0  # the lines before this one belong to something cited
    for number, line in prose:
        if number < taken or not line.strip():
            continue
        citations = _citations_in(line) if "[^s-" in line else ()
        if citations:
            opener = openers.pop(citations[0].claim_id, None)
            whole = _cited_line(page, number, citations, opener, taken)
            stray += openers.values()
            openers.clear()
            while found and found[-1].end > whole.start:
                found.pop()
            if whole.role == "row":
                _forget_header(page, found, number)
            found.append(whole)
            taken = whole.end
        elif "<!--" in line and (opening := OPENER.fullmatch(line)):
            stray += [openers[opening[1]]] if opening[1] in openers else []
            openers[opening[1]] = number
        elif "<!--" in line and (mark := NOTICE.search(line)):
            start, taken = _paragraph_start(page, number, taken), number + 1
            markdown = NOTICE.sub("", "\n".join(page.lines[start:taken]))
            notices.append(Notice(start, taken, markdown, *mark.groups()))
            while found and found[-1].end > start:
                found.pop()
        elif not (HEADING.fullmatch(line) or FOOTNOTE.match(line)):
            found.append(Line(number, number + 1, line, ()))
    return Contents(found, notices, [*stray, *openers.values()])


@lru_cache(maxsize=8192)
def _citations_in(line: str) -> tuple[Citation, ...]:
    return tuple(
        Citation(
            source_id=source,
            claim_id=claim or None,
            checksum=mark or None,
            length=int(length or 1),
            role=role or None,
            basis=basis or None,
            passage=passage or None,
        )
        for passage, source, claim, mark, length, role, basis in CITATION.findall(line)
    )


@lru_cache(maxsize=8192)
def _uncited(line: str) -> str:
    return without_citations(line)


def _cited_line(
    page: Page, number: int, citations: tuple[Citation, ...], opener: int | None, floor: int
) -> Line:
    def covering(start: int, end: int = number + 1, skipped: int = 0) -> Line:
        before, after = page.lines[start + skipped : number], page.lines[number + 1 : end]
        markdown = "\n".join([*before, _uncited(page.lines[number]), *after])
        return Line(start, end, markdown.strip("\n") if role else markdown, citations)

    role = citations[0].role
    if role == "row":
        return covering(number)
    if role in PROSE_ROLES:
        end = _paragraph_end(page, number)
        if opener is None:
            return covering(_paragraph_start(page, number, floor), end)
        return covering(opener, end, skipped=1)
    covered = max(citation.length for citation in citations)
    if covered > 1 and (whole := covering(max(number + 1 - covered, 0))).is_ours:
        return whole
    start = _wrapped_from(page, number)
    # After an edit, the lines above may no longer be the ones covered.
    return alone if start < number and (alone := covering(number)).is_ours else covering(start)


def _is_plain_line(line: str) -> bool:
    return bool(line.strip()) and not (
        line.startswith(("<!--", "```", "~~~")) or HEADING.fullmatch(line) or FOOTNOTE.match(line)
    )


def _paragraph_start(page: Page, number: int, floor: int) -> int:
    while number > floor and _is_plain_line(page.lines[number - 1]):
        number -= 1
    return number


def _paragraph_end(page: Page, number: int) -> int:
    """What a person has typed straight below a block, such as one more step, is part of it."""
    end = number + 1
    while end < len(page.lines) and _is_plain_line(page.lines[end]):
        if "[^s-" in page.lines[end] or NOTICE.search(page.lines[end]):
            return number + 1
        end += 1
    return end


def _wrapped_from(page: Page, number: int) -> int:
    """The first line of the bullet that an editor has wrapped onto this one."""
    for start in range(number, -1, -1):
        line = page.lines[start]
        if not line.strip() or (start < number and CITATION.search(line)):
            break
        if LIST_ITEM.match(line):
            return start
    return number


def _forget_header(page: Page, found: list[Line], row: int) -> None:
    """The head of a table of cited rows is nobody's statement."""
    for place in range(len(found) - 1, 0, -1):
        if found[place].citations or found[place].end != row:
            return
        row = found[place].start
        if TABLE_RULE.fullmatch(page.lines[row]):
            del found[place - 1 : place + 1]
            return


def add_line(page: Page, section: str, markdown: str, source_id: str, claim_id: str) -> None:
    """Write a cited line, or only the citation where the page already says the same."""
    if lines_citing(page, claim_id):
        return
    twin = next(lines_saying(page, plain(markdown)), None)
    if twin is None:
        page.append(section, cited(markdown, source_id, claim_id))
    else:
        add_citations(page, twin, [Citation(source_id, claim_id)])


def lines_citing(page: Page, claim_id: str) -> list[Line]:
    lines = lines_of(page) if f"<!--{claim_id}" in page.text else []
    return [line for line in lines if any(cited.claim_id == claim_id for cited in line.citations)]


def lines_saying(page: Page, text: str) -> Iterator[Line]:
    """Those that state the same fact. Only the few with its longer words are taken apart."""
    needed = shared_letters(text)
    whole = page.text.casefold()
    for line in lines_of(page) if all(letters in whole for letters in needed) else []:
        markdown = line.markdown.casefold()
        if all(letters in markdown for letters in needed) and says_the_same(line.text, text):
            yield line


def add_citations(page: Page, line: Line, citations: Iterable[Citation]) -> None:
    known = {citation.claim_id for citation in line.citations}
    added = [
        replace(
            citation,
            checksum=line.checksum,
            length=1 if line.role else line.end - line.start,
            role=line.role,
            basis=line.citations[0].basis if line.role else None,
        )
        for citation in citations
        if citation.claim_id not in known
    ]
    if line.role:
        set_citations(page, line, [*line.citations, *added])
    else:
        page.lines[line.end - 1] = page.lines[line.end - 1].rstrip() + "".join(map(str, added))


def set_citations(page: Page, line: Line, citations: list[Citation]) -> None:
    """Give a line other citations, and leave its text as it is. With none it is a person's."""
    number = max(n for n in range(line.start, line.end) if CITATION.search(page.lines[n]))
    text = page.lines[number]
    at = next(CITATION.finditer(text)).start()
    space = " " if citations and text[at] == " " else ""
    marks = "".join(map(str, citations))
    page.lines[number] = text[:at] + space + marks + without_citations(text[at:])
    if not page.lines[number].strip():
        page.delete(number, number + 1)
    if OPENER.fullmatch(page.lines[line.start]):
        if citations:
            page.lines[line.start] = f"<!-- copydesk:block {citations[0].claim_id} -->"
        else:
            page.delete(line.start, line.start + 1)


def says_the_same(one: str, other: str) -> bool:
    return one == other or same_fact(one, other)
