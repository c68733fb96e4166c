"""Draft admitted sources again from their stored text, or gather one topic from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from copydesk.drafting.names import NameIndex
from copydesk.drafting.placing import Plan
from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.ledger.sources import SourceRow, is_diff
from copydesk.ledger.topics import title_from_id
from copydesk.models.chat import Chat
from copydesk.pipeline.propose.candidate import Candidate
from copydesk.pipeline.propose.catalogue import catalogue_of, names_in, open_to_question, readmit
from copydesk.pipeline.propose.draft import Drafting
from copydesk.pipeline.propose.intake import Intake
from copydesk.pipeline.propose.version_diff import compare, held_claims
from copydesk.records.answers import ANSWERS
from copydesk.records.charter import Charter, WantedTopic
from copydesk.records.edit import Claim, Edit, Topic


@dataclass(frozen=True)
class Redraft:
    """A run's feed of admitted sources, and the way to draft them."""

    charter: Charter
    source_ids: Sequence[str] = ()  # by default, all
    topic: Topic | None = None
    joins_answers: bool = False  # it adds to a saved answer that waits, and replaces no draft

    @classmethod
    def of(
        cls, job: Job, charter: Charter, sources: Sequence[SourceRow], name: str | None
    ) -> "Redraft":
        """Raises `UsageError` for a source that is not admitted, or a name that is no topic's."""
        for source in sources:
            if source.standing.state != "admitted" or is_diff(source.id):
                remedy = "only admitted sources are drafted again; see `copydesk ingest`"
                raise UsageError(f"{source.uri or source.id} is not admitted, and {remedy}")
        topic = None if name is None else _topic_named(job, charter, name)
        return cls(charter, [source.id for source in sources], topic)

    @property
    def wishes(self) -> list[WantedTopic]:
        return [WantedTopic(name=self.topic.title)] if self.topic else []

    def fill(self, job: Job, intake: Intake) -> None:
        sources = job.ledger.sources
        named = [sources[source_id] for source_id in dict.fromkeys(self.source_ids)]
        admitted = [s for s in sources.held() if s.standing.state == "admitted"]
        for source in named or admitted:
            version = sources.version(source.standing.held_version)
            if not version or not sources.has_text(version.id) or is_diff(source.id):
                continue
            held = replace(source, version=version.id)
            if not self._bears_on(job, held):
                continue
            if _waits_for_another_cause(job, held, is_answer=self.joins_answers):
                remedy = (
                    f"decide that, then {'save it again' if self.joins_answers else 'redraft it'}"
                )
                job.warn(f"{source.uri}: passed over, as another line waits for it; {remedy}")
                continue
            if source.failure and source.failure.kind in ("model_failed", "over_budget"):
                sources.set_failure(source.id, None, None)
            line = Candidate.about(held, version.file_hash, "changed")
            line.entry.redraft = True
            intake.lines.append(line)
        if self.topic and not intake.lines:
            job.warn(f"no admitted source that could be redrafted mentions {self.topic.title}")

    def drafting(self, job: Job, charter: Charter, chat: Chat) -> Drafting:
        if self.topic:
            return _Gathering(job, charter, chat, self.topic, self.wishes)
        return _Redrafting(job, charter, chat)

    def _bears_on(self, job: Job, source: SourceRow) -> bool:
        if self.topic is None:
            return True
        wishes = [wish for wish in self.charter.topics.wanted if wish.name == self.topic.title]
        titles = [self.topic.title, *self.topic.aliases, *(a for w in wishes for a in w.aliases)]
        names = [name for title in titles for name in names_in(title)]
        document = job.ledger.sources.document(source.version)
        text = f"{document.title}\n{document.markdown}"
        return any(NameIndex(names).mentions(text, is_title=True))


def _topic_named(job: Job, charter: Charter, name: str) -> Topic:
    """The page that goes under this title, alias or id, or else a new one."""
    name = name.strip().removeprefix("wiki/").removesuffix(".md")
    if name.startswith("topics/"):
        known = job.ledger.pages.get(name) or job.ledger.topics.fates().get(name)
        name = known.title if known else title_from_id(name)
    topic = None
    if 0 < len(name) <= 100:
        wish = WantedTopic(name=name)
        topic = catalogue_of(job.ledger, charter, [wish]).propose(name, wish)
    if topic is None:
        raise UsageError(f"{name!r} cannot be a topic's name; give a word or a few")
    former = [f.title for f in job.ledger.topics.fates().values() if f.target == topic.page]
    return topic.model_copy(update={"aliases": (*topic.aliases, *former)})


def _waits_for_another_cause(job: Job, source: SourceRow, *, is_answer: bool = False) -> bool:
    """The queue has one line for a source, and a redraft takes the place only of a draft."""
    waiting = job.ledger.worklist.entry(source.id)
    if waiting is None:
        return False
    if is_answer != any(edit.page.startswith(ANSWERS) for edit in waiting.edits):
        return True
    is_of_same_text = job.ledger.proposals[waiting.proposal_id].version == source.version
    return bool(waiting.applied) or waiting.change != "changed" or not is_of_same_text


class _Redrafting(Drafting):
    """Plans as a first run would, and proposes whatever the wiki has otherwise."""

    def draft(self, lines: Sequence[Candidate]) -> None:
        self._without = open_to_question(self._job.ledger, {line.source.id for line in lines})
        super().draft(lines)

    def _settled(self, sources: Sequence[SourceRow]) -> list[str]:
        return []

    def _difference(self, line: Candidate, plan: Plan) -> tuple[list[Claim], list[Edit]]:
        ledger, source = self._job.ledger, line.source
        document = ledger.sources.document(source.version)
        claims, added, retirements = compare(
            ledger, source.id, document, plan.claims, keep_standing=False, edits=plan.edits
        )
        added -= ledger.pages.dismissals(source.id).keys()
        edits = [*retirements, *(edit for edit in plan.edits if edit.claim in added)]
        line.entry.reason = "redraft: today's draft differs from what the wiki has"
        if not edits and not added and source.standing.drafted:
            self.needless.add(source.id)
            if not _waits_for_another_cause(self._job, source):
                ledger.proposals.dequeue(source.id)
        elif self._was_amended(source):
            line.entry.needs_review = True
            line.entry.warnings.append("its edits were changed in review; these are drafted afresh")
        return claims, edits

    def _was_amended(self, source: SourceRow) -> bool:
        """Whether a reviewer ever changed its edits, other than by a ruling on their topic."""
        ledger = self._job.ledger
        for decision in ledger.history.decisions_on(source.id):
            entry = decision.entry
            if entry is None or decision.undone or decision.action != "admit":
                continue
            proposal = ledger.proposals[entry.proposal_id]
            is_ruled = ledger.topics.ruled_between(proposal.seen_commit, decision.commit_id)
            differs = entry.draft_id != proposal.judgement.draft_id
            if entry.dropped_edits or (differs and not is_ruled):
                return True
        return False


class _Gathering(Drafting):
    """Adds to one page, and leaves all else as it stands."""

    def __init__(
        self, job: Job, charter: Charter, chat: Chat, topic: Topic, wishes: list[WantedTopic]
    ) -> None:
        readmit(job, wishes)
        job.ledger.topics.ask_for(topic.page)
        super().__init__(job, charter, chat, wishes)
        self._topic = topic

    def plan(self) -> None:
        super().plan()
        for line, _ in self._drafts.values():
            if not line.source.standing.drafted:  # so that a sweep still proposes the rest of it
                line.entry.drafted = False
                line.is_complete = True

    def _difference(self, line: Candidate, plan: Plan) -> tuple[list[Claim], list[Edit]]:
        ledger, source_id, page = self._job.ledger, line.source.id, self._topic.page
        drafted = {claim.id: claim for claim in plan.claims}
        claims = held_claims(ledger, source_id, drafted)
        passed_over = {found.claim_id for found in ledger.fulltext.statements_on(page)}
        passed_over.update(ledger.pages.dismissals(source_id), ledger.conflicts.sidelined_claims())
        edits = [e for e in plan.edits if e.page == page and e.claim not in passed_over]
        claims |= {e.claim: drafted[e.claim] for e in edits if e.claim and e.claim not in claims}
        line.entry.reason = f"redraft: it has something for {self._topic.title}"
        if not edits:
            self.needless.add(source_id)
        return [*claims.values()], edits
