"""Draft the lines that may be admitted: claims first, then the edits of the whole run at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.drafter import Draft, Drafter
from copydesk.drafting.extractive import ExtractiveDrafter
from copydesk.drafting.homes import choose_homes
from copydesk.drafting.placing import Plan, plan_edits
from copydesk.errors import EmbeddingUnavailable
from copydesk.job import Job, batches
from copydesk.ledger.sources import SourceRow
from copydesk.pipeline.propose.candidate import Candidate
from copydesk.pipeline.propose.catalogue import catalogue_of, readmit
from copydesk.pipeline.propose.surroundings import LinkTargets, context_of, peers_of
from copydesk.pipeline.propose.version_diff import compare
from copydesk.prose.escaping import escape_markdown
from copydesk.records.charter import Charter, WantedTopic
from copydesk.records.document import Failure
from copydesk.records.edit import Claim, Edit, short_id
from copydesk.records.page_id import is_writable
from copydesk.wiki.edits.find_conflicts import on_topic_page, repeats_of
from copydesk.wiki.pages.frontmatter import split
from copydesk.wiki.pages.source_claims import is_block
from copydesk.wiki.store.catalog import template

if TYPE_CHECKING:
    from copydesk.drafting.topic_offer import TopicOffer
    from copydesk.models.chat import Chat

# The SCHEMA.md of 0.1.0, unedited. It asks for claims of one sentence, which nobody chose.
_FIRST_SCHEMA = "schema-af10618c4e"
_SURVEYED = 300  # documents, whose titles suggest topics to a chat model


class Drafting:
    def __init__(
        self, job: Job, charter: Charter, chat: "Chat", asked: Sequence[WantedTopic] = ()
    ) -> None:
        """The topics that are `asked` for count as if the charter wanted them."""
        self._job, self._charter, self._chat = job, charter, chat
        self._asked = asked
        self._without: set[str] = set()  # pages that are planned as if they were not there
        self.needless: set[str] = set()  # sources whose lines would change nothing
        readmit(job, charter.topics.wanted)
        wanted = [name for wish in charter.topics.wanted for name in (wish.name, *wish.aliases)]
        wanted += [
            name for topic in self._catalogue().wanted for name in (topic.title, *topic.aliases)
        ]
        self._has_topics = job.ledger.pages.count() > 0
        self._embedded = ExtractiveDrafter(wanted)
        self._drafts: dict[str, tuple[Candidate, Draft]] = {}

    def draft(self, lines: Sequence[Candidate]) -> None:
        """Find claims. A sensitive document that a person admitted still reaches no chat model."""
        models = self._job.settings.models.chat_models
        hosted = [line for line in lines if models and not line.stays_local]
        local = [line for line in lines if not models or line.stays_local]
        work: list[tuple[Drafter, Sequence[Candidate]]] = [(self._embedded, local)]
        # A chat model's draft is kept while the line waits, so that no night pays for it again.
        if unpaid := [line for line in hosted if not line.entry.drafted]:
            work.append((self._chat_drafter(models[-1], unpaid), unpaid))
        with self._job.monitor.stage("Drafting", len(local) + len(unpaid)) as advance:
            for drafter, share in work:
                for batch in batches(share):
                    self._job.task("draft", partial(self._draft_batch, drafter, batch, advance))

    def plan(self) -> None:
        """Turn the claims found so far into edits."""
        plans = self._plans({source_id: draft for source_id, (_, draft) in self._drafts.items()})
        for source_id, (line, draft) in self._drafts.items():
            entry, reworded = line.entry, line.source.standing.reworded
            entry.claims, entry.edits = self._difference(line, plans[source_id])
            entry.dropped_claims = draft.dropped
            entry.warnings = list(dict.fromkeys([*entry.warnings, *draft.warnings]))
            entry.title = reworded.get("title", entry.title)
            entry.briefing = reworded.get("briefing", draft.briefing)
            entry.drafted = True

    def _catalogue(self) -> Catalogue:
        return catalogue_of(self._job.ledger, self._charter, self._asked, self._without)

    def _settled(self, sources: Sequence[SourceRow]) -> list[str]:
        """Those that stay on the page where they are."""
        return [source.id for source in sources if source.standing.held_version]

    def _plans(self, drafts: Mapping[str, Draft]) -> dict[str, Plan]:
        ledger = self._job.ledger
        sources = {source_id: self._drafts[source_id][0].source for source_id in drafts}
        peers = peers_of(ledger, sources.values())
        held = self._settled([*sources.values()])
        return plan_edits(
            drafts,
            self._catalogue(),
            context_of(ledger, self._charter, [*sources.values(), *peers], settled=held),
            LinkTargets(ledger, sources),
            peers={peer.id: self._by_code(peer.id, peer.standing.held_version) for peer in peers},
        )

    def _by_code(self, source_id: str, version: int | None) -> Draft:
        return self._embedded.draft_one(source_id, self._job.ledger.sources.document(version))

    def _difference(self, line: Candidate, plan: Plan) -> tuple[list[Claim], list[Edit]]:
        """The source's claims, and the edits that lead from what the wiki has to them."""
        ledger, source = self._job.ledger, line.source
        claims, added, edits = plan.claims, {claim.id for claim in plan.claims}, list[Edit]()
        if source.standing.held_version:
            document = ledger.sources.document(source.version)
            claims, added, edits = compare(ledger, source.id, document, plan.claims)
        added = added - ledger.pages.dismissals(source.id).keys()
        repeats = {c.id: self._citations(source.id, c) for c in claims if c.id in added}
        edits += (
            edit for edit in plan.edits if edit.claim in added and not repeats[edit.claim or ""]
        )
        return claims, [*edits, *(edit for found in repeats.values() for edit in found)]

    def _citations(self, source_id: str, claim: Claim) -> list[Edit]:
        """Where a line of the wiki says just this already, the claim goes there as a citation."""
        if is_block(claim) or not self._has_topics:
            return []
        fulltext, said = self._job.ledger.fulltext, escape_markdown(claim.text)
        places = {
            found.page: found
            for found in repeats_of(self._job.ledger, claim.text)
            if on_topic_page(found)
            and found.source_id != source_id
            and is_writable(found.page)
            and found.role in (None, "lead", "passage")
            and {other.text for other in fulltext.statements_of(found.claim_id)} <= {found.text}
        }
        return [
            Edit.model_validate(
                {
                    "page": page,
                    "section": found.section or "Notes",
                    "claim": claim.id,
                    "role": found.role,
                    "content": said if found.role else f"- {said}",
                }
            )
            for page, found in places.items()
        ]

    def _topic_offer(self, lines: Sequence[Candidate]) -> "TopicOffer":
        """The wiki's topics, and those that the titles of these lines suggest."""
        from copydesk.drafting.topic_offer import TopicOffer

        ledger, sources = self._job.ledger, [line.source for line in lines[:_SURVEYED]]
        drafts = {source.id: self._by_code(source.id, source.version) for source in sources}
        context = context_of(ledger, self._charter, sources, settled=())
        homes = choose_homes(drafts, self._catalogue(), context)
        offer = TopicOffer(self._catalogue(), self._nearest)
        offer.add(sorted({topic.title for found in homes.values() for topic in found}))
        return offer

    def _nearest(self, text: str, others: Sequence[str]) -> list[int]:
        try:
            vectors = self._job.embedder.embed([text, *others])
        except EmbeddingUnavailable as error:
            self._job.warn(f"{error}; the chat model is told only of topics that a document names")
            return []
        return [int(place) for place in (-(vectors[1:] @ vectors[0])).argsort(kind="stable")]

    def _chat_drafter(self, model: str, lines: Sequence[Candidate]) -> Drafter:
        from copydesk.drafting.chat_drafter import ChatDrafter
        from copydesk.pipeline.propose.meaning import estimate_checks

        conventions = split(self._job.wiki.folder.text("SCHEMA.md") or "")[1]
        if not conventions or short_id("schema", " ".join(conventions.split())) == _FIRST_SCHEMA:
            conventions = split(template("SCHEMA.md"))[1]
        drafter = ChatDrafter(
            self._chat, model, self._charter, conventions, self._topic_offer(lines)
        )
        documents = (self._job.ledger.sources.document(line.source.version) for line in lines)
        usage = drafter.estimate(documents)
        if usage.calls:
            usage += estimate_checks(self._chat, len(lines), usage.calls)
            price = "its price is unknown" if usage.usd is None else f"about ${usage.usd:.2f}"
            tokens = usage.input_tokens + usage.output_tokens
            self._job.monitor.note(
                f"Drafting {len(lines)} document(s) with {model} takes about"
                f" {usage.calls} call(s) and {tokens:,} tokens; {price}."
            )
        return drafter

    def _draft_batch(
        self, drafter: Drafter, batch: Sequence[Candidate], advance: Callable[[], None]
    ) -> None:
        documents = [
            (line.source.id, self._job.ledger.sources.document(line.source.version))
            for line in batch
        ]
        results = drafter.draft(documents, advance)
        for line, (_, document), result in zip(batch, documents, results, strict=True):
            if isinstance(result, Failure):
                line.fail(result)
                self._job.task_log.fail(line.source.id, result.kind)
            else:
                self._job.task_log.count("documents drafted")
                self._job.task_log.count("claims dropped", len(result.dropped))
                line.entry.title, line.entry.date = document.title, document.date
                line.rewritten = result.rewritten
                self._drafts[line.source.id] = (line, result)
