"""The heading under which a claim belongs on a topic page."""

import re
from collections.abc import Sequence

from copydesk.drafting.wording import is_imperative, is_past, is_row
from copydesk.prose.words import terms
from copydesk.records.edit import SECTION_ORDER

OVERVIEW, DETAILS = "Overview", "Details"

_INCIDENT = re.compile(
    r"\b(?:incident|post-?mortem|outage|failure|accident|breakdown|near miss)\b", re.IGNORECASE
)
_LONGEST_HEADING = 70
_CUES = {
    "Decisions": r"decided|chose|agreed|(?:was|were) (?:chosen|rejected|turned down|approved)",
    "Findings": r"significant(?:ly)?|associated with|[Pp] ?[<=] ?0?\.\d+",
    "Procedures": r"every (?:[\w,]+ ){0,2}(?:hour|day|night|morning|week|month|year)s?"
    r"|^(?:Before|To)"
    r"|(?:is|are|must be) (?:inspected|checked|tested|cleaned|serviced|replaced|greased)",
    "Rules": r"must|shall|should|never|may not|MUST|SHOULD|(?:is|are) required|^Do not",
}
_SECTIONS = {section: re.compile(rf"\b(?:{cue})\b") for section, cue in _CUES.items()}
_STUDY = re.compile(r"\b(?:patients|rats|mice|participants|trials?|effects?|levels|rates?)\b")
_OTHER_NAMES = {
    OVERVIEW: ("summary", "about", "description", "introduction"),
    DETAILS: ("notes", "facts"),
    "Figures": ("specifications", "data"),
    "Rules": ("requirements", "policy"),
    "Procedures": ("maintenance", "operations", "runbook"),
    "Findings": ("results", "evidence"),
    "History": ("incidents", "timeline"),
}


def section_for(text: str, title: str) -> str:
    """The section for a claim that is no definition, from its wording and its document's title."""
    past = is_past(text)
    is_incident = _INCIDENT.search(title) and not _STUDY.search(text)
    if is_incident and len(title) <= _LONGEST_HEADING and (past or is_row(text)):
        return " ".join(title.split())  # what happened makes sense only under the event's name
    if is_row(text):
        return "Figures" if re.search(r": \W?\d", text) else DETAILS
    for section, cue in _SECTIONS.items():
        if cue.search(text) and past == (section in ("Decisions", "Findings")):
            return section
    if past and _is_dated(text):
        return "History"
    if past and _STUDY.search(text):
        return "Findings"
    return "Procedures" if is_imperative(text) else DETAILS


def fitting(section: str, text: str, present: Sequence[str]) -> str:
    """The page's own heading for a section, or one that the claim speaks of; else the section."""
    by_terms = {tuple(terms(heading)): heading for heading in present}
    same = by_terms.get(tuple(terms(section)))
    spoken = set(terms(text))
    for wanted, heading in by_terms.items():
        if (
            section in SECTION_ORDER[1:]
            and heading not in SECTION_ORDER
            and wanted
            and spoken.issuperset(wanted)
        ):
            return heading
    others = (by_terms.get(tuple(terms(name))) for name in _OTHER_NAMES.get(section, ()))
    return same or next(filter(None, others), section)


def _is_dated(text: str) -> bool:
    return bool(re.search(r"\b(?:1[5-9]|20)\d\d\b", text))
