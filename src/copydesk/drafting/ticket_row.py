"""A ticket's row on topic pages: what it says, and the heading that it stands under."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from copydesk.drafting.drafter import Row
from copydesk.drafting.markup import CODE_SPAN, LINK, plain
from copydesk.drafting.pieces import Piece, length
from copydesk.drafting.rows import make_row, source_link
from copydesk.drafting.ticket_fields import Fields
from copydesk.drafting.ticket_gist import error_message, points_away, report, stands_alone
from copydesk.drafting.ticket_titles import is_chore, is_vague
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.sentences import is_finished
from copydesk.records.edit import Claim

_KNOWN_ISSUES, _OTHER_REPORTS = "Known issues", "Other reports"
_CHANGES, _OTHER_REQUESTS = "Changes", "Other requests"
_HOUSEKEEPING = "Housekeeping"
_LESSONS = ("Cause", "Workaround")

_NO_FAULT = re.compile(
    r"invalid|reproduce|not a|not our|designed|duplicate|works|incomplete|info", re.I
)
_UNFIT = re.compile(r"`|\\\||\s\s|\t|\[\^|<!--")  # code that a table would not show as it is
_CELL_WORDS, _SHORTEST_FIX, _CODE_LINES = 60, 8, 3
_ALIKE = 40  # characters; a section that opens with so many of the report only repeats it


class _Told(NamedTuple):
    markdown: str
    quotes: Sequence[str] = ()
    is_lesson: bool = True  # unlike a note on what was done, or a link


def selected_row(
    source_id: str, fields: Fields, description: Sequence[Piece], sections: Mapping[str, Claim]
) -> Row:
    """In the ticket's own words. The report is quoted, since its "now" is long past."""
    problem = [_Told(escape_markdown(fields.summary))]
    if reported := report(fields.summary, description, is_fault=fields.is_fault):
        problem.append(_Told(f"As reported: “{escape_markdown(reported.text)}”", [reported.quote]))
    error = error_message(description) if fields.is_fault else None
    if error and error.text not in plain(_run_on(problem)) and not _UNFIT.search(error.text):
        problem.append(_Told(f"Message: `{error.text}`", [error.quote]))
    shown = {
        section: claim
        for section, claim in sections.items()
        if section == "Workaround"
        or (_says_enough(claim) and not (reported and claim.text[:_ALIKE] in reported.text))
    }
    told = _told(source_id, fields, shown)
    is_bare = len(problem) == 1 and not told
    # With no release and no change to show for it, "Done" often means that it was given up.
    is_unproven = fields.is_granted and not fields.releases and "Fix" not in sections
    is_empty = is_unproven or (is_bare and is_vague(fields.summary))
    row = _row(source_id, fields, problem, told)
    is_unexplained = is_bare and bool(fields.get("Resolution")) and "Fix" not in sections
    return replace(row, is_minor=row.is_minor or is_empty, is_bare=is_unexplained)


def written_row(
    source_id: str, fields: Fields, problem: Claim, sections: Mapping[str, Claim]
) -> Row:
    """In a chat model's words."""
    said = _Told(_opening(problem), problem.quotes)
    return _row(source_id, fields, [said], _told(source_id, fields, sections, is_rewritten=True))


def _row(
    source_id: str, fields: Fields, problem: Sequence[_Told], told: Mapping[str, _Told]
) -> Row:
    # With no release that mends it, the version that had it says how old the trouble is.
    seen = fields.get("Affects versions") if fields.is_fault and not fields.releases else ""
    status = _Told(escape_markdown(f"{fields.status} (seen in {seen})" if seen else fields.status))
    trouble = [*problem, *(told[name] for name in told if name == "Cause")]
    outcome = [status, *(told[name] for name in told if name != "Cause")]
    cells = {
        "Ticket": source_link(fields.key, source_id),
        "Problem" if fields.is_fault else "Request": _run_on(trouble),
        "Status": _run_on(outcome),
    }
    quotes = [*fields.quotes, *(quote for part in (*trouble, *outcome) for quote in part.quotes)]
    section = _heading(fields)
    teaches = any(part.is_lesson for part in told.values())
    if is_chore(fields.get("Type"), fields.summary) and not teaches:
        section = _HOUSEKEEPING
    row = make_row(source_id, section, cells, "summary", [*dict.fromkeys(quotes)])
    is_dead_end = section in (_OTHER_REPORTS, _OTHER_REQUESTS) and bool(fields.get("Resolution"))
    is_minor = section == _HOUSEKEEPING or (is_dead_end and not teaches)
    return replace(row, is_minor=is_minor, is_fault=fields.is_fault)


def _heading(fields: Fields) -> str:
    if fields.is_fault:
        return _OTHER_REPORTS if _NO_FAULT.search(fields.get("Resolution")) else _KNOWN_ISSUES
    return _CHANGES if fields.is_solved else _OTHER_REQUESTS


def _told(
    source_id: str, fields: Fields, sections: Mapping[str, Claim], *, is_rewritten: bool = False
) -> dict[str, _Told]:
    """What the row says of each section."""
    told = {}
    for section in ("Cause", "Fix", "Workaround"):
        # A granted request's row names no trouble that "this issue" could refer to.
        if section not in sections or (fields.is_granted and section in _LESSONS):
            continue
        claim = sections[section]
        link = source_link(section.lower(), source_id, claim.locator)
        if is_rewritten:  # the model's words come first, and are clear alone
            brief: str | None = _opening(claim)
            if section != "Cause" and "\n\n" in (claim.markdown or ""):
                brief = f"{brief} The ticket has the whole {link}."
        else:  # words that point elsewhere need the code that they point at
            is_whole = "```" in (claim.markdown or "") or not points_away(claim.text)
            brief = _in_a_cell(claim) if is_whole else None
        if brief:
            label = "" if brief.startswith(section) else f"{section}: "
            told[section] = _Told(f"{label}{brief}", claim.quotes, section in _LESSONS)
        elif section == "Workaround":
            told[section] = _Told(f"The ticket has a longer {link}.", is_lesson=False)
    return told


def _opening(claim: Claim) -> str:
    """A model's own words, without what they introduce."""
    said = _inline((claim.markdown or escape_markdown(claim.text)).partition("\n\n")[0])
    return re.sub(":$", ".", said)


def _inline(markdown: str) -> str:
    """Prose for a cell. It keeps its code where a table would show that as it is."""
    fits = not any(_UNFIT.search(span[2]) for span in CODE_SPAN.finditer(markdown))
    is_simple = fits and "\n" not in markdown and not LINK.search(markdown)
    return markdown if is_simple and "`" in markdown else escape_markdown(plain(markdown))


def _says_enough(claim: Claim) -> bool:
    is_curt = claim.section == "Fix" and length(claim.text) < _SHORTEST_FIX
    return stands_alone(claim.text) and not is_curt


def _in_a_cell(claim: Claim) -> str | None:
    """A section's words with its few lines of code; None where a cell cannot hold it."""
    prose, *rest = (claim.markdown or "").split("\n\n")
    code = [line.strip() for line in "".join(rest).split("\n")[1:-1]]
    is_short = len(rest) == 1 and rest[0].startswith("```") and len(code) <= _CODE_LINES
    if (rest and not is_short) or prose.startswith("```") or any(map(_UNFIT.search, code)):
        return None
    said = " ".join([_inline(prose), *(f"`{line}`" for line in code if line)])
    return said if length(said) <= _CELL_WORDS and not said.endswith(":") else None


def _run_on(parts: Sequence[_Told]) -> str:
    *first, last = (part.markdown for part in parts)
    return " ".join([*(text if is_finished(text) else f"{text}." for text in first), last])
