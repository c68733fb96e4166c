"""A document's title: the metadata's if it can be believed, else a heading or the file's name."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from copydesk.readers.headings import headings, plain_text
from copydesk.records.document import Segment

_PLACEHOLDER = re.compile(
    r"(untitled|unknown|(no |unknown )?title|(new |word )?document|(powerpoint )?presentation|slide"
    r"|book|sheet|new page|page title|(insert |your |document )title( here)?|unbenannt|sans titre"
    r"|sin título|(react|vite|create next) app|click to (add|edit).*)"
    r"( document| page)?[ -]?\d*|microsoft \w+ - .*|\W*"
    r"|.*\.(docx?|pptx?|xlsx?|pdf|rtf|dvi|tex|indd|x?html?|qxd|odt|epub)"
    r"|(sheet|slide|page|tabelle|feuil|hoja|foglio|blad|planilha|arkusz|munka|лист) ?\d+",
    re.IGNORECASE,
)
_SECTION = re.compile(
    r"(?:(?:\d+|[IVX]+)\.? )?(?:introduction|abstract|(?:executive )?summary|overview|background"
    r"|(?:table of )?contents|preface|foreword|purpose|objectives?|scope|agenda|cover(?: page)?"
    r"|title page|references|acknowledge?ments|appendix(?: \w)?|(?:chapter|section|part) \w{1,3}"
    r"|einleitung|inhalt(?:sverzeichnis)?|sommaire|résumé|introducción|índice):?",
    re.IGNORECASE,
)
_BOLD_LINE = re.compile(r"\*\*([^*\n:]{3,100}[^*\n.:,!])\*\*\n\n(?!# )")
_OPENING_SEGMENTS = 20
_LONGEST_PREAMBLE = 300


def chosen_title(given: str, top: str, name: str, is_authors: bool) -> str:
    """`top` is the opening Markdown. `is_authors` says that a person typed `given` as the title."""
    every = list(headings(top))
    found = [each for each in every if not _PLACEHOLDER.fullmatch(each.text)]
    highest = [each for each in found if each.level == min(other.level for other in found)]
    sole = highest[0].text if len(highest) == 1 and highest[0].level == 1 else ""
    is_section = _SECTION.fullmatch(given) and given != sole and not is_authors
    if not (_PLACEHOLDER.fullmatch(given) or is_section):
        return given
    if bold := _BOLD_LINE.match(top):
        return plain_text(bold[1])
    first = found[0].text if found else ""
    above = "".join(top.split("\n")[: found[0].line]) if found else ""
    is_one_of_several = len(above) > _LONGEST_PREAMBLE and len(highest) > 1
    # After "Sheet1", the next sheet's name says nothing of the whole.
    is_one_of_several |= bool(found) and found[0] != every[0] and found[0].level == every[0].level
    heading = sole if _SECTION.fullmatch(first) or is_one_of_several else first
    return heading or PurePosixPath(name).stem.strip() or "Untitled"


def names_a_section(title: str, segments: Sequence[Segment]) -> bool:
    """Whether the metadata's title is only that of one of the document's parts."""
    opening = segments[:_OPENING_SEGMENTS]
    if not title or not opening:
        return False
    later = {each.text for s in opening[1:] for each in headings(s.text[:300])}
    return bool(_SECTION.fullmatch(title)) or (title in later and title not in opening[0].text)
