"""A ticket as a record: its fields, and the symptom, cause, workaround and fix that it states."""

import re
from collections.abc import Sequence
from dataclasses import replace

from copydesk.drafting.blocks import Block
from copydesk.drafting.drafter import Draft, Part, Row
from copydesk.drafting.pieces import length
from copydesk.drafting.prompts import Filing
from copydesk.drafting.ticket_cues import FIXED_ELSEWHERE, Cue
from copydesk.drafting.ticket_fields import FORMS, Fields
from copydesk.drafting.ticket_row import selected_row, written_row
from copydesk.drafting.ticket_sections import SECTIONS, linked_changes, pieces_of, stated_sections
from copydesk.prose.escaping import escape_markdown
from copydesk.records.document import Document
from copydesk.records.edit import Claim

_PROSE_READ = 6000  # characters
_DAY = re.compile(r"\d{4}-\d\d-\d\d$")


def is_ticket(document: Document) -> bool:
    return bool(document.name) and document.segments[0].locator == "summary"


class Ticket:
    def __init__(self, source_id: str, document: Document, filing: Filing | None = None) -> None:
        """`filing` is a chat model's."""
        self._source_id, self._document = source_id, document
        self._filing = filing or Filing()
        self._fields = Fields(document, is_fault=self._filing.is_fault)
        self._told = [segment for segment in document.segments if segment.locator not in FORMS]
        self._pieces = [(segment, pieces_of(segment)) for segment in self._told]
        described = (pieces for told, pieces in self._pieces if told.locator == "description")
        self._description = [piece for pieces in described for piece in pieces]

    def selected(self) -> Draft:
        """The draft in the ticket's own words."""
        changes = self._changes()
        stated = self._stated(is_linked=bool(changes))
        # Once there is a fix, a way round that is only implied is not worth the risk of a row.
        sure = [
            claim
            for cue, claim in stated
            if cue <= Cue.NAME or claim.section != "Workaround" or not self._fields.is_solved
        ]
        row = selected_row(self._source_id, self._fields, self._description, _first(sure + changes))
        sections = [*(claim for _, claim in stated), *changes]
        return self._draft(sections, row, self._fields.summary, ())

    def written(self, stated: Sequence[Claim], problem: Part | None) -> Draft:
        """The draft in a chat model's words. `problem` stands in for the ticket's summary."""
        source_id, fields, sections = self._source_id, self._fields, [*stated, *self._changes()]
        if problem is None:
            row = selected_row(source_id, fields, self._description, _first(sections))
            return self._draft(sections, row, fields.summary, ())
        row = written_row(source_id, fields, problem.claim, _first(stated))
        row = replace(row, is_minor=self._filing.teaches_nothing)
        draft = self._draft(sections, row, problem.claim.text, problem.claim.quotes)
        # That a fault was once fixed is too little for a page of its own.
        is_history = fields.is_fault and fields.is_solved
        suffices = not is_history or any(c.section in ("Cause", "Workaround") for c in stated)
        topics = {problem.topic: suffices} if problem.topic else {}
        fitting = [name for name in fields.components if name not in self._filing.misfiled]
        return replace(
            draft, topics=topics, components=fitting if fitting or topics else draft.components
        )

    def _draft(
        self, sections: Sequence[Claim], row: Row, summary: str, evidence: Sequence[str]
    ) -> Draft:
        fields = self._fields
        briefing = f"{summary.rstrip('.')}. {fields.ending}".strip()
        top = Claim.of(
            self._source_id,
            text=briefing,
            locator="summary",
            quote=fields.quotes[0],
            more_quotes=[*fields.quotes[1:], *evidence],
            markdown=f"{escape_markdown(briefing)}\n\n{fields.table}".strip(),
            section="",
        )
        ordered = sorted(sections, key=lambda claim: SECTIONS.index(claim.section or ""))
        return Draft(
            title=self._document.title,
            briefing=briefing,
            size=length(self._document.markdown),
            genre="ticket",
            categories=[*filter(None, [fields.get("Project")])],
            labels=fields.labels,
            prose=" ".join(p.text for _, pieces in self._pieces for p in pieces)[:_PROSE_READ],
            record=[top, *{claim.id: claim for claim in ordered}.values()],
            row=row,
            components=fields.components,
        )

    def _stated(self, *, is_linked: bool) -> list[tuple[Cue, Claim]]:
        """At most one claim a section. Where a change is linked, "now …" is said of its test."""
        fields = self._fields
        trusted = {Cue.NAME} if is_linked else {Cue.NAME, Cue.CHANGE}
        if not fields.is_granted:  # where it was, "you can use …" describes the new feature
            trusted |= {Cue.REMEDY, Cue.ADVICE, Cue.CONTRAST}
        elif not is_linked:
            trusted.add(Cue.RESULT)
        found = stated_sections(self._pieces, trusted)
        if "Fix" in found and not (
            fields.is_solved or FIXED_ELSEWHERE.search(found["Fix"][1].text)
        ):
            del found["Fix"]
        if not fields.is_fault:
            found.pop("Symptom", None)
        return [(cue, self._claim(section, block)) for section, (cue, block) in found.items()]

    def _claim(self, section: str, block: Block) -> Claim:
        return Claim.of(
            self._source_id,
            text=block.text or block.markdown.partition("\n")[2].rstrip("`"),
            locator=block.locator,
            quote=block.quotes[0],
            more_quotes=block.quotes[1:],
            markdown=re.sub(r"^[a-z](?=[a-z]* )", lambda first: first[0].upper(), block.markdown),
            section=section,
        )

    def _changes(self) -> list[Claim]:
        """The pull requests and commits that a solved ticket's comments name."""
        # What is linked long after the ticket was resolved is a test or a later change.
        last_year = int(self._fields.get("Resolved")[:4] or 9999) + 1
        timely = [
            s
            for s in self._told
            if not (day := _DAY.search(s.locator)) or int(day[0][:4]) <= last_year
        ]
        links = linked_changes(timely) if self._fields.is_solved else {}
        wrong = self._filing.not_the_fix
        chosen = [label for label, (address, _) in links.items() if address not in wrong]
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


def _first(claims: Sequence[Claim]) -> dict[str, Claim]:
    """The first claim of each section."""
    return {claim.section or "": claim for claim in reversed(claims)}
