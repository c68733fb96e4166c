"""A ticket as a record: its fields, and the symptom, cause, workaround and fix that it states."""

import re
from collections.abc import Sequence
from dataclasses import replace

from copydesk.drafting.drafter import Draft, Part, Row
from copydesk.drafting.markup import plain
from copydesk.drafting.pieces import length
from copydesk.drafting.rows import make_row, source_link
from copydesk.drafting.ticket_cues import Cue
from copydesk.drafting.ticket_sections import SECTIONS, linked_changes, pieces_of, stated_sections
from copydesk.drafting.ticket_titles import is_chore
from copydesk.prose.escaping import escape_markdown, unescape_markdown
from copydesk.prose.sentences import is_finished
from copydesk.prose.tables import markdown_table
from copydesk.records.document import DETAILS, Document
from copydesk.records.edit import Claim

KNOWN_ISSUES, OTHER_REPORTS = "Known issues", "Other reports"
CHANGES, OTHER_REQUESTS = "Changes", "Other requests"
HOUSEKEEPING = "Housekeeping"

_SHOWN = ("Status", "Resolution", "Components", "Affects versions", "Fix versions")
_FAULTS = re.compile(r"bug|defect|incident|problem|fault|vulnerab|support", re.IGNORECASE)
_SOLVED = ("fixed", "done", "resolved", "implemented", "completed")
_NO_FAULT = re.compile(
    r"invalid|reproduce|not a|not our|designed|duplicate|works|incomplete|info", re.I
)
_LESSONS = ("Cause", "Workaround")  # the sections that a row tells of
_CELL_WORDS, _DESCRIPTION_READ = 40, 3000  # words; characters
_DAY = re.compile(r"\d{4}-\d\d-\d\d$")


def is_ticket(document: Document) -> bool:
    return bool(document.name) and document.segments[0].locator == "summary"


def ticket_draft(source_id: str, document: Document) -> Draft:
    ticket = Ticket(source_id, document)
    return ticket.draft(ticket.stated_claims())


class Ticket:
    def __init__(self, source_id: str, document: Document) -> None:
        self._source_id, self._document = source_id, document
        self._forms = [s for s in document.segments if s.locator in ("summary", DETAILS)]
        self._told = [s for s in document.segments if s not in self._forms]
        lines = re.findall(r"(?m)^- ([\w ]+): (.+)$", "\n".join(s.text for s in self._forms))
        self._fields = {name: unescape_markdown(value) for name, value in lines}
        self._summary = document.title.removeprefix(f"{document.name}:").strip()
        described = (segment for segment in self._told if segment.locator == "description")
        self._description = [piece for segment in described for piece in pieces_of(segment)]

    def draft(self, sections: Sequence[Claim], problem: Part | None = None) -> Draft:
        """`problem` says in a sentence what the ticket is about, in place of its summary."""
        summary = problem.claim.text if problem else self._summary
        briefing = f"{summary.rstrip('.')}. {self._ending()}".strip()
        shown = {
            name: escape_markdown(self._fields[name]) for name in _SHOWN if name in self._fields
        }
        table = markdown_table([[*shown], [*shown.values()]])
        quotes = [*self._quotes(*_SHOWN), *(problem.claim.quotes if problem else [])]
        top = Claim.of(
            self._source_id,
            text=briefing,
            locator="summary",
            quote=quotes[0],
            more_quotes=quotes[1:],
            markdown=f"{escape_markdown(briefing)}\n\n{table}".strip(),
            section="",
        )
        ordered = sorted(sections, key=lambda claim: SECTIONS.index(claim.section or ""))
        topics = dict.fromkeys(filter(None, self._fields.get("Components", "").split(", ")), False)
        if problem and problem.topic:
            topics[problem.topic] = any(claim.section in _LESSONS for claim in sections)
        return Draft(
            title=self._document.title,
            briefing=briefing,
            size=length(self._document.markdown),
            genre="ticket",
            categories=[*filter(None, [self._fields.get("Project")])],
            description=" ".join(piece.text for piece in self._description)[:_DESCRIPTION_READ],
            record=[top, *{claim.id: claim for claim in ordered}.values()],
            row=self._row(problem, quotes, sections),
            topics=topics,
        )

    def stated_claims(self) -> list[Claim]:
        """At most one claim a section, but for the links to the changes that fixed it."""
        # In a request that was granted, "you can use …" describes the new feature.
        found = stated_sections(self._told, Cue.NAME if self._is_granted else Cue.CONTRAST)
        if not self._is_solved:
            found.pop("Fix", None)
        if not self._is_fault:
            found.pop("Symptom", None)
        claims = [
            Claim.of(
                self._source_id,
                text=block.text or block.markdown.partition("\n")[2].rstrip("`"),
                locator=block.locator,
                quote=block.quotes[0],
                more_quotes=block.quotes[1:],
                markdown=re.sub(
                    r"^[a-z](?=[a-z]* )", lambda first: first[0].upper(), block.markdown
                ),
                section=section,
            )
            for section, block in found.items()
        ]
        return [*claims, *self.changes()]

    def changes(self) -> list[Claim]:
        """The pull requests and commits that a solved ticket's comments name."""
        # What is linked long after the ticket was resolved is a test or a later change.
        last_year = int(self._fields.get("Resolved", "9999")[:4]) + 1
        timely = [
            s
            for s in self._told
            if not (day := _DAY.search(s.locator)) or int(day[0][:4]) <= last_year
        ]
        links = linked_changes(timely) if self._is_solved else {}
        chosen = [*links]
        if not chosen:
            return []
        claim = Claim.of(
            self._source_id,
            text=f"{self._document.name} was fixed by: {', '.join(chosen)}.",
            locator=links[chosen[0]][1],
            quote=links[chosen[0]][0],
            more_quotes=[links[label][0] for label in chosen[1:]],
            markdown="\n".join(f"- [{label}]({links[label][0]})" for label in chosen),
            section="Fix",
        )
        return [claim]

    @property
    def _is_solved(self) -> bool:
        return self._fields.get("Resolution", "").lower() in _SOLVED

    @property
    def _is_granted(self) -> bool:
        return self._is_solved and not self._is_fault

    @property
    def _is_fault(self) -> bool:
        return bool(_FAULTS.search(self._fields.get("Type", "bug")))

    def _status(self) -> str:
        """Only what the fields say."""
        outcome = self._fields.get("Resolution") or self._fields.get("Status", "")
        versions = self._fields.get("Fix versions", "").split(", ")
        releases = ", ".join(
            name for name in versions if re.search(r"\d", name) and "sprint" not in name.lower()
        )
        if self._is_solved:
            outcome = outcome if self._is_fault else "Done"
            return f"{outcome} in {releases}" if releases else outcome
        return f"Closed: {outcome}" if "Resolution" in self._fields else outcome

    def _ending(self) -> str:
        kind, created, resolved = map(self._fields.get, ("Type", "Created", "Resolved"))
        opened = f"{kind or 'Ticket'} opened on {created}" if created else ""
        ended = f"{self._status()} ({resolved})" if resolved else self._status()
        return " ".join(f"{part}." for part in (opened, ended) if part)

    def _row(self, problem: Part | None, quotes: list[str], sections: Sequence[Claim]) -> Row:
        outcome = [self._status()]
        untold = []
        # A granted request's row names no trouble that "this issue" could refer to.
        told = () if self._is_granted else _LESSONS
        lessons = {c.section: c for c in reversed(sections) if c.section in told}
        for section in (section for section in _LESSONS if section in lessons):
            # A cause in the ticket's own words seldom reads right without the discussion.
            if (problem or section == "Workaround") and (brief := _in_a_cell(lessons[section])):
                outcome.append(f"{section}: {brief}")
                quotes = [*quotes, *lessons[section].quotes]
            else:
                untold.append(f"a {section.lower()}")
        if untold:
            outcome.append(f"The ticket gives {' and '.join(untold)}.")
        summary = problem.claim.text if problem else self._summary
        cells = {
            "Ticket": source_link(self._document.name or "", self._source_id),
            "Problem" if self._is_fault else "Request": escape_markdown(summary),
            "Status": _run_on(outcome),
        }
        is_upkeep = is_chore(self._fields.get("Type", ""), self._summary)
        section = HOUSEKEEPING if is_upkeep and "Workaround" not in lessons else self._heading()
        row = make_row(self._source_id, section, cells, "summary", [*dict.fromkeys(quotes)])
        is_dead_end = section in (OTHER_REPORTS, OTHER_REQUESTS) and "Resolution" in self._fields
        return replace(row, is_minor=section == HOUSEKEEPING or (is_dead_end and not lessons))

    def _heading(self) -> str:
        resolution = self._fields.get("Resolution", "")
        if self._is_fault:
            return OTHER_REPORTS if _NO_FAULT.search(resolution) else KNOWN_ISSUES
        return CHANGES if self._is_solved else OTHER_REQUESTS

    def _quotes(self, *names: str) -> list[str]:
        stated = (name for name in names[2:] if name in self._fields)
        return [self._forms[0].text, *(f"{name}: {self._fields[name]}" for name in stated)]


def _in_a_cell(claim: Claim) -> str | None:
    """A section's words, with its code if that is one line; None where a cell cannot hold it."""
    prose, *rest = (claim.markdown or "").split("\n\n")
    code = "".join(rest).split("\n")[1:-1]
    is_whole = not rest or (len(code) == 1 and rest[0].startswith("```"))
    said = " ".join([plain(prose), *map(str.strip, code)])
    is_brief = length(said) <= _CELL_WORDS and not said.endswith(":")
    return said if is_whole and is_brief and not prose.startswith("```") else None


def _run_on(said: Sequence[str]) -> str:
    """Plain texts as the sentences of one cell."""
    closed = [text if is_finished(text) else f"{text}." for text in said[:-1]]
    return escape_markdown(" ".join([*closed, said[-1]]))
