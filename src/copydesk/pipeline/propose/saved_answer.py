"""Propose an answer as a page. Each source gets a line, since each sentence stays its claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from copydesk.job import Job
from copydesk.models.chat import Chat
from copydesk.pipeline.propose.candidate import Candidate
from copydesk.pipeline.propose.draft import Drafting
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.redraft import Redraft
from copydesk.pipeline.propose.version_diff import held_claims
from copydesk.records.charter import Charter
from copydesk.records.edit import Claim, Edit


@dataclass(frozen=True)
class SavedAnswer:
    """A run's feed of the sources that an answer cites, and the way to draft them."""

    charter: Charter
    page: str
    question: str
    claims: Mapping[str, Sequence[Claim]]  # by source

    def fill(self, job: Job, intake: Intake) -> None:
        Redraft(self.charter, list(self.claims), joins_answers=True).fill(job, intake)

    def drafting(self, job: Job, charter: Charter, chat: Chat) -> Drafting:
        return _Saving(job, charter, chat, self)


class _Saving(Drafting):
    def __init__(self, job: Job, charter: Charter, chat: Chat, answer: SavedAnswer) -> None:
        super().__init__(job, charter, chat)
        self._answer = answer

    def draft(self, lines: Sequence[Candidate]) -> None:
        for line in lines:
            self._add_to(line)

    def plan(self) -> None:
        """The edits need no planning, as they all go to the answer's page."""

    def _add_to(self, line: Candidate) -> None:
        ledger, answer, entry = self._job.ledger, self._answer, line.entry
        claims = held_claims(ledger, line.source.id, {})
        new = [claim for claim in answer.claims[line.source.id] if claim.id not in claims]
        if not new:
            self.needless.add(line.source.id)
        # The queue has one line for a source, so this one takes over what another answer asked.
        if waiting := ledger.worklist.entry(line.source.id):
            entry.edits = [edit for edit in waiting.edits if edit.page != answer.page]
            kept = {edit.claim for edit in entry.edits}
            claims |= {claim.id: claim for claim in waiting.claims if claim.id in kept}
        entry.claims = [*claims.values(), *new]
        entry.edits += (
            Edit(
                page=answer.page,
                title=answer.question,
                description="What the sources say on this question.",
                section="Answer",
                role="passage",
                claim=claim.id,
                content=claim.markdown or claim.text,
            )
            for claim in new
        )
        entry.reason = f"answer: it is cited in the answer to “{answer.question}”"
        entry.needs_review = True
        entry.drafted = line.source.standing.drafted  # or a sweep would never propose the rest
        line.is_complete = True
