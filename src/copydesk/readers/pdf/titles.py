"""A PDF's title, from its metadata or from its first page."""

import re
from collections.abc import Sequence

from copydesk.readers.pdf.blocks import Block, Paragraph
from copydesk.readers.pdf.lines import run_on

_NO_TITLE = re.compile(
    r"^microsoft (?:word|powerpoint|excel|office|outlook)\b"
    r"|^\(?(?:untitled|unnamed|unknown|anonymous|unspecified|unbenannt)"
    r"|^(?:(?:new|blank|word|pdf|acrobat|writer|text|powerpoint|full page|my)[ -])*"
    r"(?:do[ck]ument[oe]?|doc|pr[eéä]sentation|presentación|slide|folie|diapositiv[ae]|book|mappe"
    r"|workbook|sheet|layout|title|titel|print(?:out)?|photo|none|null|default|template|normal"
    r"|pdf|output|main|no title|no job name|ohne titel|sans titre|sin título|about:blank)[-_ \d]*$"
    r"|^(?:\w+ )?(?:title (?:goes )?here|(?:paper|document|presentation) title)\b|^[\[<].*[\]>]$"
    r"|^(?:crystal reports|gnuplot|matplotlib|r graphics output|latex with hyperref|quarkxpress)"
    r"|^(?:cam)?scan(?:ned|ner)?(?: document| image)?[\W\d_]*$"
    r"|\.(?:do[ct][xm]?|xlsx?|pptx?|pdf|od[tsp]|rtf|txt|tex|dvi|e?ps|indd|qx[dp]|html?|tiff?|jpe?g"
    r"|png|fm|md|cdr|pub|vsdx?|wpd|pages)$"
    r"|^[a-z]:\\|^/|\w+://|^\S*(?:_|\d{4})\S*$|[\x00-\x1f\ufffd]",
    re.I,
)
_SECTION = re.compile(
    r"[\d. ]*(?:abstract|acknowledge?ments|contents|table of contents|cover(?: page)?|foreword"
    r"|introduction|preface|references|(?:executive )?summary|title page|front matter"
    r"|(?:chapter|section|part|appendix|page) \w{1,4})",
    re.I,
)
_GOES_ON = re.compile(r"(?:\b(?:a|an|and|at|by|for|from|in|of|on|or|the|to|with)|[-–—:,&])$", re.I)
_NUMBERING = re.compile(r"^[\d. ]+")
_MOST_LINES = 4


def title_of(stated: str, shown: str, headings: Sequence[str]) -> str:
    """The metadata's, unless that is a file's name, a program's default or a section's name.

    `shown` is the title on the first page, if there is one.
    """
    stated = " ".join(stated.strip("\0").split())
    if sum(map(str.isalpha, stated)) < 2 or _NO_TITLE.search(stated):
        return shown
    is_section = _SECTION.fullmatch(stated) or _bare(stated) in map(_bare, headings)
    is_cut_short = shown.casefold().startswith(stated.casefold())
    return shown if shown and (is_section or is_cut_short) else stated


def _bare(heading: str) -> str:
    return _NUMBERING.sub("", heading).casefold()


def join_title_lines(page: list[Block], body_size: float) -> None:
    """Make one paragraph of the largest lines near the top, if they are only set wide apart."""
    opening = [block for block in page[:12] if isinstance(block, Paragraph)]
    title = max(opening, key=lambda paragraph: paragraph.style.size, default=None)
    if title is None or title.style.size < 1.14 * body_size:
        return
    after = next(index for index, block in enumerate(page) if block is title) + 1
    while after < len(page) and isinstance(line := page[after], Paragraph):
        if title.line_count + line.line_count > _MOST_LINES or not _continues(title, line):
            break
        title.text = run_on(title.text, line.text)
        title.line_count += line.line_count
        title.box = line.box
        del page[after]


def _continues(title: Paragraph, line: Paragraph) -> bool:
    size, above, below = title.style.size, title.box, line.box
    is_alike = abs(line.style.size - size) < 0.03 * size and line.style.bold == title.style.bold
    if not is_alike or not below.top - above.top >= 0 or below.top - above.bottom > 1.5 * size:
        return False
    if title.text.endswith(".") or _SECTION.fullmatch(line.text):
        return False
    if _GOES_ON.search(title.text) or line.text[0].islower():
        return True
    is_centred = abs(above.middle[0] - below.middle[0]) < size / 2 < abs(above.left - below.left)
    is_close = below.top - above.bottom < 0.6 * size
    return (is_centred or is_close) and not re.match(r"\d\d?\.?\d? ", line.text)
