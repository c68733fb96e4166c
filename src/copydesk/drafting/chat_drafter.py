"""A drafter that asks a chat model, a section at a time, and checks what it says."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from copydesk.drafting import prompts
from copydesk.drafting.chat_draft import ChatDraft
from copydesk.drafting.drafter import Draft
from copydesk.drafting.excerpts import LONGEST_EXCERPT
from copydesk.drafting.exhibits import labelled_segments
from copydesk.drafting.pieces import Piece, length, read_pieces
from copydesk.drafting.prompts import Briefing, Notes, TicketNotes
from copydesk.drafting.sections import Section, cut_sections
from copydesk.drafting.ticket_fields import Fields
from copydesk.drafting.tickets import is_ticket
from copydesk.drafting.topic_offer import TopicOffer
from copydesk.errors import DocumentError
from copydesk.models.chat import Chat
from copydesk.prose.words import estimate_tokens, shorten
from copydesk.records.charter import Charter
from copydesk.records.document import Document, Failure
from copydesk.records.verdict import Usage

# Far below most windows: given much more, a model skims the middle.
_SECTION_TOKENS, _SMALLEST_SECTION = 3000, 200
_SHARE_OF_WORDS, _FEWEST_WORDS = 0.33, 60  # of a section, that the model is asked to keep
_SUMMARIES_AT_ONCE, _LONGEST_SUMMARY = 24, 400
_BRIEFING_TOKENS = 500
_SUMMARY_TOKENS, _CLAIM_TOKENS, _SCHEMA_TOKENS = 70, 110, 180  # typical sizes


@dataclass
class _Job:
    """One document on its way through the model."""

    source_id: str
    document: Document
    pieces: list[Piece]
    sections: list[Section]
    offer: str = ""  # of topics
    notes: dict[int, Notes] = field(default_factory=dict)
    result: Draft | Failure | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class ChatDrafter:
    def __init__(
        self, chat: Chat, model: str, charter: Charter, conventions: str, topics: TopicOffer
    ) -> None:
        self._chat, self._model, self._charter, self._topics = chat, model, charter, topics
        self._for_document = prompts.notes_instructions(charter, conventions)
        self._for_ticket = prompts.notes_instructions(charter, conventions, for_ticket=True)
        # A window that only LiteLLM knows is met by halving, so a cached run need not import it.
        window = chat.settings.context_tokens
        taken = estimate_tokens(self._for_document)
        fitting = (window - taken) * 2 // 5 if window else _SECTION_TOKENS
        self._section_tokens = max(min(fitting, _SECTION_TOKENS), _SMALLEST_SECTION)

    def draft(
        self, documents: Sequence[tuple[str, Document]], advance: Callable[[], None]
    ) -> list[Draft | Failure]:
        jobs = [self._job(source_id, document) for source_id, document in documents]
        steps = [(at, index) for at, job in enumerate(jobs) for index in range(len(job.sections))]
        left = [len(job.sections) for job in jobs]

        def count(step: tuple[int, int]) -> None:
            left[step[0]] -= 1
            if not left[step[0]]:
                advance()

        for job in jobs:
            job.offer = prompts.topic_offer(self._topics.for_document(job.document))
            if not job.sections:
                job.result = Draft(job.document.title, job.document.title)
                advance()
        self._chat.map(lambda step: self._work(jobs[step[0]], step[1]), steps, count)
        results = [job.result for job in jobs if job.result]
        self._topics.add(name for r in results if isinstance(r, Draft) for name in r.topics)
        return results

    def estimate(self, documents: Iterable[Document]) -> Usage:
        """About what drafting will consume."""
        total = Usage()
        for job in (self._job("", document) for document in documents):
            usage = sum((self._estimate(job, section) for section in job.sections), Usage())
            if usage.calls and len(job.sections) > 1:
                given = _SUMMARY_TOKENS * len(job.sections) + _SCHEMA_TOKENS
                usage += Usage(calls=1, input_tokens=given, output_tokens=2 * _SUMMARY_TOKENS)
            total += usage
        return self._chat.estimate(self._model, total)

    def _estimate(self, job: _Job, section: Section) -> Usage:
        system, request = self._prompt(job, section)
        if self._chat.has_reply(
            self._model, system=system, user=request, reply=_reply(job, section)
        ):
            return Usage(cached_calls=1)
        return Usage(
            calls=1,
            input_tokens=estimate_tokens(system + request) + _SCHEMA_TOKENS,
            output_tokens=_reply_tokens(section) // 2,
        )

    def _job(self, source_id: str, document: Document) -> _Job:
        document = document.standing()
        pieces = read_pieces(document)
        told = document.without_details()
        sections = cut_sections(labelled_segments(told, pieces), self._section_tokens)
        return _Job(source_id, document, pieces, sections)

    def _prompt(self, job: _Job, section: Section) -> tuple[str, str]:
        if is_ticket(job.document):
            components = Fields(job.document).components
            return self._for_ticket, prompts.notes_request(job.document, section, None, components)
        room = min(max(_SHARE_OF_WORDS * length(section.text), _FEWEST_WORDS), LONGEST_EXCERPT)
        return self._for_document, prompts.notes_request(
            job.document, section, round(int(room), -1)
        )

    def _work(self, job: _Job, index: int) -> None:
        """Draft one section. The last to finish completes the document, so that a budget buys
        whole documents and not a part of each."""
        if job.result:  # another section has failed
            return
        try:
            notes = self._notes(job, job.sections[index])
            with job.lock:
                job.notes[index] = notes
                is_last = len(job.notes) == len(job.sections)
            if is_last:
                job.result = self._complete(job)
        except DocumentError as error:
            job.result = job.result or Failure.of(error)

    def _notes(self, job: _Job, section: Section) -> Notes:
        reply = _reply(job, section)

        def from_halves() -> Notes:
            parts = [self._notes(job, half) for half in section.halves()]
            return reply(
                summary=" ".join(part.summary for part in parts),
                claims=[claim for part in parts for claim in part.claims],
            )

        system, request = self._prompt(job, section)
        return self._chat.ask(
            self._model,
            system=system,
            user=request,
            hint=job.offer,
            reply=reply,
            source_id=job.source_id,
            stage="draft",
            reply_tokens=_reply_tokens(section),
            if_too_long=from_halves if section.tokens > _SMALLEST_SECTION else None,
        )

    def _complete(self, job: _Job) -> Draft:
        catalogue = self._topics.catalogue
        draft = ChatDraft(job.source_id, job.document, job.pieces, self._charter, catalogue)
        for index, section in enumerate(job.sections):
            draft.add(section, job.notes[index].claims)
        summaries = [job.notes[index].summary for index in range(len(job.sections))]
        # Where a ticket belongs can only be said by one who saw the whole of it.
        notes = job.notes[0]
        filing = notes if isinstance(notes, TicketNotes) and len(job.notes) == 1 else None
        return draft.draft(self._summary(job, summaries), filing)

    def _summary(self, job: _Job, summaries: list[str]) -> str:
        """One summary of many, through summaries of groups where there are too many."""

        def from_groups(size: int) -> Briefing:
            groups = [summaries[at : at + size] for at in range(0, len(summaries), size)]
            return Briefing(summary=self._summary(job, [self._summary(job, g) for g in groups]))

        if len(summaries) == 1:
            return summaries[0]
        if len(summaries) > _SUMMARIES_AT_ONCE:
            return from_groups(_SUMMARIES_AT_ONCE).summary
        short = [shorten(summary, _LONGEST_SUMMARY) for summary in summaries]
        return self._chat.ask(
            self._model,
            system=prompts.briefing_instructions(self._charter),
            user=prompts.briefing_request(job.document.title, short),
            reply=Briefing,
            source_id=job.source_id,
            stage="draft",
            reply_tokens=_BRIEFING_TOKENS,
            if_too_long=(lambda: from_groups((len(short) + 1) // 2)) if len(short) > 2 else None,
        ).summary


def _reply_tokens(section: Section) -> int:
    """Room for the claims of a dense section: each says its quote again in other words."""
    return min(600 + 3 * section.tokens, 160 * prompts.MOST_CLAIMS)


def _reply(job: _Job, section: Section) -> type[Notes]:
    """No more claims than there is room for, so that the reply ends before it is cut off."""
    room = (_reply_tokens(section) - 2 * _SUMMARY_TOKENS) // _CLAIM_TOKENS
    base = TicketNotes if is_ticket(job.document) else Notes
    return prompts.notes_of_at_most(min(room, prompts.MOST_CLAIMS), base)
