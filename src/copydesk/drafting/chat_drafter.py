"""A drafter that asks a chat model, a section at a time, and checks what it says."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from copydesk.drafting import prompts
from copydesk.drafting.drafter import Draft
from copydesk.drafting.prompts import Briefing, Notes
from copydesk.drafting.sections import Section, cut_sections
from copydesk.drafting.vetting import Vetting
from copydesk.errors import DocumentError
from copydesk.models.chat import Chat
from copydesk.models.spending import dollars
from copydesk.prose.words import estimate_tokens, shorten, terms
from copydesk.records.charter import Charter
from copydesk.records.document import Document, Failure
from copydesk.records.edit import Topic
from copydesk.records.verdict import Usage

# Far below most windows: given much more, a model skims the middle.
_SECTION_TOKENS, _SMALLEST_SECTION = 3000, 200
_MOST_TOPICS = 12
_SUMMARIES_AT_ONCE, _LONGEST_SUMMARY = 24, 400
_BRIEFING_TOKENS = 500
_SUMMARY_TOKENS, _CLAIM_TOKENS, _SCHEMA_TOKENS = 70, 110, 120  # typical sizes


@dataclass
class _Job:
    """One document on its way through the model."""

    source_id: str
    document: Document
    sections: list[Section]
    notes: dict[int, Notes] = field(default_factory=dict)
    result: Draft | Failure | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class _Mentions:
    """Finds the existing topics that a text names."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self._by_stem: defaultdict[str, list[tuple[str, Topic]]] = defaultdict(list)
        for topic in topics:
            for name in (topic.title, *topic.aliases):
                if stems := terms(name):
                    self._by_stem[max(stems, key=len)].append((f" {' '.join(stems)} ", topic))

    def within(self, text: str) -> list[Topic]:
        stems = terms(text) if self._by_stem else []
        joined = f" {' '.join(stems)} "
        counts: defaultdict[Topic, int] = defaultdict(int)
        for stem in self._by_stem.keys() & stems:
            for name, topic in self._by_stem[stem]:
                counts[topic] += joined.count(name)
        ranked = sorted(counts, key=lambda topic: (-counts[topic], topic.page))
        return [topic for topic in ranked[:_MOST_TOPICS] if counts[topic]]


class ChatDrafter:
    def __init__(self, chat: Chat, model: str, charter: Charter, conventions: str) -> None:
        self._chat, self._model, self._charter = chat, model, charter
        self._system = prompts.notes_instructions(charter, conventions)
        # A window that only LiteLLM knows is met by halving, so a cached run need not import it.
        window = chat.settings.context_tokens
        fitting = (window - estimate_tokens(self._system)) * 2 // 5 if window else _SECTION_TOKENS
        self._section_tokens = max(min(fitting, _SECTION_TOKENS), _SMALLEST_SECTION)

    def draft(
        self,
        documents: Sequence[tuple[str, Document]],
        topics: Sequence[Topic],
        advance: Callable[[], None],
    ) -> list[Draft | Failure]:
        mentions = _Mentions(topics)
        jobs = [_Job(source_id, doc, self._sections(doc)) for source_id, doc in documents]
        steps = [(at, index) for at, job in enumerate(jobs) for index in range(len(job.sections))]
        left = [len(job.sections) for job in jobs]

        def count(step: tuple[int, int]) -> None:
            left[step[0]] -= 1
            if not left[step[0]]:
                advance()

        for job in jobs:
            if not job.sections:
                job.result = Draft(job.document.title, job.document.title, [])
                advance()
        self._chat.map(lambda step: self._work(jobs[step[0]], step[1], mentions), steps, count)
        return [job.result for job in jobs if job.result]

    def estimate(self, documents: Iterable[Document], topics: Sequence[Topic] = ()) -> Usage:
        """About what drafting will consume. Give the topics, or cached sections may be counted."""
        mentions, total = _Mentions(topics), Usage()
        for document in documents:
            sections = self._sections(document)
            usage = sum((self._estimate(document, s, mentions) for s in sections), Usage())
            if usage.calls and len(sections) > 1:
                given = _SUMMARY_TOKENS * len(sections) + _SCHEMA_TOKENS
                usage += Usage(calls=1, input_tokens=given, output_tokens=2 * _SUMMARY_TOKENS)
            total += usage
        if total.calls:
            price = self._chat.price(self._model)
            total.usd = dollars(price, total.input_tokens, total.output_tokens) if price else None
        return total

    def _estimate(self, document: Document, section: Section, mentions: _Mentions) -> Usage:
        request = prompts.notes_request(document.title, section, mentions.within(section.text))
        if self._chat.has_reply(
            self._model, system=self._system, user=request, reply=_reply(section)
        ):
            return Usage(cached_calls=1)
        return Usage(
            calls=1,
            input_tokens=estimate_tokens(self._system + request) + _SCHEMA_TOKENS,
            output_tokens=_reply_tokens(section) // 2,
        )

    def _sections(self, document: Document) -> list[Section]:
        return cut_sections(document.segments, self._section_tokens)

    def _work(self, job: _Job, index: int, mentions: _Mentions) -> None:
        """Draft one section. The last to finish completes the document, so that a budget buys
        whole documents and not a part of each."""
        if job.result:  # another section has failed
            return
        try:
            notes = self._notes(job, job.sections[index], mentions)
            with job.lock:
                job.notes[index] = notes
                is_last = len(job.notes) == len(job.sections)
            if is_last:
                job.result = self._complete(job, mentions)
        except DocumentError as error:
            job.result = job.result or Failure.of(error)

    def _notes(self, job: _Job, section: Section, mentions: _Mentions) -> Notes:
        reply = _reply(section)

        def from_halves() -> Notes:
            parts = [self._notes(job, half, mentions) for half in section.halves()]
            return reply(
                summary=" ".join(part.summary for part in parts),
                claims=[claim for part in parts for claim in part.claims],
            )

        return self._chat.ask(
            self._model,
            system=self._system,
            user=prompts.notes_request(job.document.title, section, mentions.within(section.text)),
            reply=reply,
            source_id=job.source_id,
            stage="draft",
            reply_tokens=_reply_tokens(section),
            if_too_long=from_halves if section.tokens > _SMALLEST_SECTION else None,
        )

    def _complete(self, job: _Job, mentions: _Mentions) -> Draft:
        vetting = Vetting(job.source_id, job.document, self._charter.language)
        summaries = []
        for index, section in enumerate(job.sections):
            vetting.add(section, mentions.within(section.text), job.notes[index].claims)
            summaries.append(job.notes[index].summary)
        return vetting.draft(self._summary(job, summaries))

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


def _reply(section: Section) -> type[Notes]:
    """No more claims than there is room for, so that the reply ends before it is cut off."""
    room = (_reply_tokens(section) - 2 * _SUMMARY_TOKENS) // _CLAIM_TOKENS
    return prompts.notes_of_at_most(min(room, prompts.MOST_CLAIMS))
