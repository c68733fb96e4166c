"""Choose, by a document's own structure, what of it a topic page may show."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from copydesk.drafting.blocks import Block
from copydesk.drafting.markup import LINK, plain
from copydesk.drafting.pieces import length
from copydesk.prose.sentences import is_finished
from copydesk.prose.words import terms

LONGEST_EXCERPT = 600  # words of one document on one page
_LONGEST_CLAIM = 700
_FEWEST_WORDS, _SIGNPOST = 4, 50

_APPARATUS = re.compile(
    r"(?:[\dIVX.]+ )?(?:(?:table of )?contents|references?|bibliography|acknowledge?ments?"
    r"|copyright|licen[cs]e|see also|further \w+|more info\w*|(?:useful|related|external|other) "
    r"(?:links|resources|reading|doc\w*|pages|articles)|links|resources|related|footnotes"
    r"|(?:change|revision) ?(?:log|history)|authors?|comments|next steps|questions\??"
    r"|supporting information)",
    re.IGNORECASE,
)
_ORIENTING = re.compile(
    r"(?:[\dIVX.]+ )?(?:abstract|overview|summary|introduction|background|about"
    r"|what|how|why|when)\b",
    re.IGNORECASE,
)
_OF_A_PROCEDURE = re.compile(
    r"(?:step |\d+[.)] |before (?:you|start)|prerequisite|pre-requisite|requirements|prepar)",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"\W*(?:TODO|TBD|WIP|N/?A\b|Welcome\b|Thanks?\b|(?:Figure|Fig\.|Table) \d+[.:]|©|Copyright"
    r"|(?:In t|T)his (?:doc\w*|page|guide|section|article|tutorial|chapter|manual|\w+book)\b"
    r"|(?:Date|Authors?|Status|Version|Last \w+)\W*:[^.]{0,60}\.?$)"
)
# Agents read the wiki, so it must not pass on what a document tells a model to do.
_ADDRESSES_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|prompts?|charter)\b"
    r"|\b(?:score|rate|admit|classify|approve|give|rank) this (?:document|file|page|text|\d|as)"
    r"|\bthis (?:document|file|page) (?:must|should) be (?:admitted|scored|rated|approved)"
    r"|\byou are (?:now )?an? (?:\w+ )?(?:ai|assistant|language model|llm)\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|llm|model|assistant)\b"
    r"|^(?:system|assistant)(?: prompt)?:|WIKI_DIFF_|<\|\w+\|>",
    re.IGNORECASE,
)
_OUTDATED = re.compile(
    r"\b[Tt]his \w+ (?:is|has been|may be) (?:\w+ )?(?:outdated|out of date|deprecated|obsolete"
    r"|superseded|archived|no longer)"
)
_REFERS = re.compile(
    r"(?:\b[Ss]ee|[Rr]efer to|(?:detailed|described|covered|found) in) (?:the )?\["
)
_NOT_ADOPTED = re.compile(r"\b(?:alternatives|non-goals|rejected|future work|history)\b", re.I)
_POINTS_AWAY = re.compile(
    r"\b(?:diagram|figure|screenshot|image|picture|graph|steps|sections?|instructions)"
    r" (?:above|below)|\b(?:is|are) below|\bfollowing content|"
    r"\b(?:following|above) (?:diagram|figure|screenshot|image|picture|graph)",
    re.IGNORECASE,
)


def addresses_a_model(text: str) -> bool:
    return bool(_ADDRESSES_A_MODEL.search(text))


def is_claim(block: Block) -> bool:
    """Whether it states something, and is no signpost, caption, fragment or list of links."""
    if block.size > _LONGEST_CLAIM or any(map(_APPARATUS.fullmatch, block.headings)):
        return False
    if block.pieces[0].is_prompt:
        return False
    if not re.search(r"\w", block.markdown) or addresses_a_model(block.text):
        return False
    if _SAYS_NOTHING.match(block.text) and block.size < _SIGNPOST:
        return bool(_OUTDATED.search(block.text))
    if block.is_procedure:
        return bool(block.text or block.headings)
    if length(block.text) < _FEWEST_WORDS or block.text.endswith((":", "?")):
        return False
    if "](" in block.markdown:
        unlinked = length(plain(LINK.sub("", block.markdown)))
        if unlinked < 8 and 2 * unlinked <= length(block.text) + 2:
            return False
    return block.has_layout or is_finished(block.text) or length(block.text) > 7


def choose_excerpts(title: str, blocks: Sequence[Block]) -> list[list[Block]]:
    """Whole sections that fit on a page together, the most telling first."""
    theme = set(terms(title))
    if warnings := [block for block in blocks[:3] if _OUTDATED.search(block.text)]:
        return [warnings]  # in place of steps that would read as current
    shown = [block for block in blocks if _reads_well_elsewhere(block)]
    chosen, room = [], LONGEST_EXCERPT
    for group in sorted(_groups(shown, 0), key=lambda group: _rank(group, theme)):
        if (size := _size(group)) <= room:
            chosen.append(group)
            room -= size
    return chosen


def _reads_well_elsewhere(block: Block) -> bool:
    """Not what was never adopted, nor what leans on a picture or only leads to another place."""
    if any(map(_NOT_ADOPTED.search, block.headings)):
        return False
    if block.is_procedure:
        return True
    has_picture = any(piece.kind == "picture" for piece in block.pieces)
    is_slight = block.size < _SIGNPOST / 2 and (has_picture or _REFERS.search(block.markdown))
    return not (is_slight or _POINTS_AWAY.search(block.text))


def _groups(blocks: Sequence[Block], depth: int) -> Iterator[list[Block]]:
    """Sections, parted where they are long. Sibling procedures stay together."""
    by_heading = groupby(blocks, key=lambda block: block.headings[depth : depth + 1])
    procedures: list[Block] = []
    for heading, members in by_heading:
        section = [*members]
        is_procedure = any(block.is_procedure for block in section)
        if heading and (is_procedure or _OF_A_PROCEDURE.match(heading[0])):
            procedures += section
        elif _size(section) <= LONGEST_EXCERPT // 3 or is_procedure:
            yield section
        elif heading and any(len(block.headings) > depth + 1 for block in section):
            yield from _groups(section, depth + 1)
        elif not heading or _ORIENTING.match(heading[0]):
            yield from ([block] for block in section[:2] if not block.is_procedure)
        else:
            yield section
    if _size(procedures) <= LONGEST_EXCERPT:
        yield from filter(None, [procedures])
        return
    # The procedures are only linked to, but what a section says above its own parts may be shown.
    for heading, members in groupby(procedures, key=lambda block: block.headings[: depth + 1]):
        section = [*members]
        preamble = [block for block in section if block.headings == heading]
        has_code = any(piece.has_code for block in preamble for piece in block.pieces)
        if preamble != section and _size(preamble) > _SIGNPOST and not has_code:
            yield preamble


def _rank(group: list[Block], theme: set[str]) -> int:
    headings = [heading for block in group for heading in block.headings[:1]]
    if not headings:
        return 0
    if any(2 * len(theme.intersection(terms(heading))) >= len(theme) for heading in headings):
        return 1
    return 2 if _ORIENTING.match(headings[0]) or any(b.is_procedure for b in group) else 3


def _size(blocks: Sequence[Block]) -> int:
    return sum(block.size for block in blocks)
