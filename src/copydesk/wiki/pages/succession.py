"""Read what a source says of its own standing: that it is out of date, or replaces another.

Only what is said of the whole document counts: its frontmatter, its opening, its status, and a
sentence such as "This record supersedes ...". "These ranges are superseded" does not.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from copydesk.ledger.successions import Succession
from copydesk.prose.words import slug
from copydesk.records.addresses import destinations, without_ending
from copydesk.records.document import STANDING_FIELD, TICKET_PATH, Document, Segment, SourceLink
from copydesk.records.edit import short_id
from copydesk.wiki.pages.page import HEADING, Page, outside_code
from copydesk.wiki.pages.source_page import full_text

# Frontmatter that code keeps on a source's page.
STANDING = "standing"  # "superseded", while it is kept off topic pages
SUCCESSORS = "successors"  # the sources that replaced a successor that has left
OUTLIVED = "outlived"  # the names by which it calls successors that have left

_OPENING_LINES = 12
_MAY_SAY_SO = re.compile(r"super[sc]ed|deprecated|obsolete|replace[sd]")
_KIND = (
    r"(?:adr|rfc|pep|kep|record|decision|doc(?:ument)?|page|proposal|guide|runbook|policy"
    r"|procedure|manual|notice|standard|spec(?:ification)?)"
)
_THIS = rf"this (?:\w+ )?{_KIND} "
_SUPERSEDED = re.compile(
    rf"(?:{_THIS}(?:is|was|has been) (?:now )?)?"
    r"(?:(?:deprecated|obsolete)\W+(?:and )?)?"
    r"(?:(?:super[sc]eded|replaced|obsoleted)(?: (?:on|in) [\w ,-]{0,16}\d)?[ _-]by\b"
    r"|deprecated(?: in favou?r of| by)\b"
    r"|(?:super[sc]eded|deprecated|obsolete)(?= *(?:$|[.,;(–—-]|(?:and|as of|since|on) )))"
    r"[: ]*(?P<rest>.*)",
    re.IGNORECASE,
)
_SUPERSEDES = re.compile(
    rf"(?:{_THIS})?(?:super[sc]edes|replaces|obsoletes)\b[: ]*(?P<rest>.+)", re.IGNORECASE
)
_OF_THIS = re.compile(_THIS, re.IGNORECASE)
_STATUS = re.compile(r"status(?::| ?\|) *", re.IGNORECASE)
_NOT_IN_FORCE = re.compile(r"(?:proposed|draft|provisional|rejected|withdrawn)\b", re.IGNORECASE)
_DECORATION = re.compile(
    r"^(?:[\s>|+-]|\[!\w+\]|[^\w\s\[]|(?:note|warning|important|update):)+|[\s|]+$", re.IGNORECASE
)
_EMPHASIS = re.compile(r"\*+|`|(?<![\w/])_+|_+(?![\w./])")
_CELL_BORDER = re.compile(r" *\| *(?![^\[]*\]\])")
_UNFILLED = re.compile(r":[ -]*(?:n/a|none|nothing|tbd)?$|^\w+[ _-]by$", re.IGNORECASE)
_ADDRESS = (
    r"\[[^\[\]]*\]\(<?(?P<link>[^()\s<>]+)>?[^()]*\)|\[\[(?P<note>[^\[\]|#]+)[^\[\]]*\]\]"
    r"|<?(?P<bare>https?://[^\s<>]*[\w/]|[\w./-]+\.(?:md|rst|txt|html?|pdf|docx?)\b)>?"
)
_ADDRESSES = re.compile(_ADDRESS)
_REFERENCE = re.compile(
    rf"(?:[,&]|\s|and\b|the\b)*(?:(?:{_KIND}s? )?(?:{_ADDRESS})"
    rf"|\[?(?:{_KIND}s?[ -]?(?:no\. )?#?|#|(?=\d+ *(?:$|[,.]|and )|0\d))"
    r"(?P<number>\d{1,5})(?![\d]|[.-]\d)\]?)",
    re.IGNORECASE,
)
_IN_PART = re.compile(
    r"\b(?:part(?:ly|ially|s)?|except|only|sections?|regarding|with respect)\b|^\W*for\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[a-z)\]\d])(?<!\bno)[.;] +(?![^\[]*\]\()|, (?=super[sc]ed)")
_NUMBERED_FILE = re.compile(r"(?:[a-z]{2,4}[-_ ]?)?(\d{1,5})(?![\d]|[-_.]\d)", re.IGNORECASE)
_TITLE_NUMBER = re.compile(r"^(?:[A-Z]{2,4}[- ]?)?\d+[.:] +")
_REPLACING_LINKS = ("duplicates", "is-superseded-by", "is-replaced-by")
_WAS_WORKED_ON = re.compile(r"(?im)^- Resolution: (?:fixed|done|implemented|completed)$")


def succession_of(source_id: str, addresses: Sequence[str], document: Document) -> Succession:
    """`addresses` are the source's own: its key, then any other."""
    origin = addresses[0]
    if TICKET_PATH in origin:
        return _of_ticket(source_id, addresses, document)
    names = {source_id, *map(_by_address, addresses), _by_title(document.title)}
    if numbered := _NUMBERED_FILE.match(posixpath.basename(without_ending(origin))):
        names.add(_by_number(origin, numbered[1]))
    older: set[str] = set()
    newer: set[str] = set()
    is_superseded, is_in_force = False, True
    for sentence, is_status in _about_itself(document):
        if is_status and _NOT_IN_FORCE.match(sentence):
            is_in_force = False
        elif said := _SUPERSEDED.fullmatch(sentence):
            if not _is_in_part(said["rest"]):
                is_superseded = True
                newer |= _named(origin, said["rest"]) | _linked(origin, said["rest"])
        elif (said := _SUPERSEDES.fullmatch(sentence)) and not _is_in_part(said["rest"]):
            older |= _named(origin, said["rest"])
    return Succession(
        names=frozenset(names),
        older=frozenset(older if is_in_force else ()),
        newer=frozenset(newer),
        is_superseded=is_superseded,
    )


def succession_on(page: Page) -> Succession:
    """Of a source's page, with what that has kept of successors that have left."""
    meta = page.meta
    addresses = [str(meta.get("resource")), *map(str, page.listed("url"))]
    links = [
        SourceLink(rel=str(link.get("rel")), resource=str(link.get("resource")), title="")
        for link in page.listed("source_links")
        if isinstance(link, dict)
    ]
    may_say_so = links or _MAY_SAY_SO.search(page.text.lower())
    document = Document(
        title=page.title,
        segments=full_text(page) if may_say_so else [],
        links=links,
        fields={str(key): [*map(str, page.listed(key))] for key in meta},
    )
    said = succession_of(page.source_id or "", addresses, document)
    return replace(
        said,
        newer=said.newer.union(map(str, page.listed(SUCCESSORS))),
        is_superseded=said.is_superseded and said.newer.isdisjoint(map(str, page.listed(OUTLIVED))),
    )


def _of_ticket(source_id: str, addresses: Sequence[str], document: Document) -> Succession:
    """People link duplicates either way round, so the one that was fixed is never replaced."""
    was_worked_on = any(_WAS_WORKED_ON.search(segment.text) for segment in document.segments[:1])
    links = [] if was_worked_on else document.links
    return Succession(
        names=frozenset({source_id, *map(_by_address, addresses)}),
        newer=frozenset(_by_address(k.resource) for k in links if k.rel in _REPLACING_LINKS),
    )


def _about_itself(document: Document) -> Iterator[tuple[str, bool]]:
    """The sentences that may speak of the whole document, and whether each gives its status."""
    for line in _field_lines(document.fields):
        yield from _sentences(line, is_status=False)
    has_status = False
    for number, segment in enumerate(document.segments):
        is_status = not has_status and segment.locator.casefold().rstrip(":") == "§ status"
        has_status = has_status or is_status
        is_title = slug(segment.locator) == slug(document.title)
        is_opening = number == 0 or (number <= 2 and (is_title or segment.locator == "start"))
        if not (is_status or is_opening or _MAY_SAY_SO.search(segment.text.lower())):
            continue
        for place, line in enumerate(_lines(segment)):
            for sentence, gives_status in _sentences(line, is_status=is_status):
                if is_status or (is_opening and place < _OPENING_LINES) or _OF_THIS.match(sentence):
                    yield sentence, gives_status


def _field_lines(fields: Mapping[str, str | list[str]]) -> Iterator[str]:
    for key, value in fields.items():
        values = [value] if isinstance(value, str) else value
        for stated in values if key == "status" or STANDING_FIELD.fullmatch(key.lower()) else []:
            if stated.lower() not in ("", "none", "null", "n/a", "~", "false", "no"):
                yield "Deprecated" if key == "deprecated" else f"{key}: {stated}"


def _lines(segment: Segment) -> list[str]:
    """Outside code and headings. A line that was wrapped within a sentence is joined again."""
    lines = (line for _, line in outside_code(enumerate(segment.text.split("\n"))))
    text = "\n".join(line for line in lines if not HEADING.fullmatch(line))
    unwrapped = re.sub(r"(?<=[\w,]) *\n(?:> )?(?=[a-z\[])(?![\w -]{1,20}:)", " ", text)
    return [line for line in unwrapped.split("\n") if line.strip()]


def _sentences(line: str, *, is_status: bool) -> Iterator[tuple[str, bool]]:
    bare = _DECORATION.sub("", _EMPHASIS.sub("", line))
    label = _STATUS.match(bare)
    stated = _DECORATION.sub("", bare[label.end() :]) if label else bare
    for sentence in _SENTENCE_END.split(_CELL_BORDER.sub(": ", stated)):
        if not _UNFILLED.search(sentence):  # as a template may leave it
            yield sentence, is_status or bool(label)


def _is_in_part(rest: str) -> bool:
    return bool(_IN_PART.search(_REFERENCE.sub("", rest)))


def _named(origin: str, rest: str) -> set[str]:
    """The sources that the words begin by naming; failing any, the one with them as its title."""
    names: set[str] = set()
    at = 0
    while found := _REFERENCE.match(rest, at):
        at = found.end()
        number = found["number"]
        names |= {_by_number(origin, number)} if number else _by_link(origin, found)
    return names or ({_by_title(rest)} if slug(rest) else set())


def _linked(origin: str, rest: str) -> set[str]:
    """The first link, as in "by the decision to use [biodiesel](0009-fuel.md)"."""
    found = None if _REFERENCE.match(rest) else _ADDRESSES.search(rest)
    return _by_link(origin, found) if found else set()


def _by_link(origin: str, found: re.Match[str]) -> set[str]:
    link = (found["link"] or found["note"] or found["bare"]).partition("#")[0]
    addresses = [link] if re.match(r"\w+:", link) else destinations(origin, link)
    return {_by_address(address) for address in addresses if link}


def _by_address(address: str) -> str:
    return short_id("n", "address", without_ending(address))


def _by_number(origin: str, number: str) -> str:
    return short_id("n", "number", posixpath.dirname(without_ending(origin)), number.lstrip("0"))


def _by_title(title: str) -> str:
    return short_id("n", "title", slug(_TITLE_NUMBER.sub("", title), 200).removeprefix("the-"))
