"""Turn the drafts of a run into edits of topic pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from copydesk.drafting.budget import within_budget
from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.drafter import Draft, Part
from copydesk.drafting.homes import Context, choose_homes
from copydesk.drafting.leads import definitions
from copydesk.drafting.linking import Linker, Resolver
from copydesk.drafting.names import folded_words, key_of
from copydesk.drafting.rows import source_link
from copydesk.drafting.see_also import SEE_ALSO, Pointer, pointers, sections_left_out
from copydesk.drafting.templates import with_template_rows
from copydesk.drafting.title_names import spaced
from copydesk.drafting.vocabulary import GENRES
from copydesk.prose.tables import markdown_table
from copydesk.prose.words import STOP_WORDS, shorten
from copydesk.records.edit import Claim, Edit, Role, Topic

_MOST_GATHERED, _MOST_POINTERS = 5, 8  # by source and by page
_OVERVIEW, _MORE = "Overview", "More in the source"


@dataclass
class Plan:
    """What admitting one source would write."""

    claims: list[Claim]
    edits: list[Edit] = field(default_factory=list)
    new_topics: list[str] = field(default_factory=list)


def plan_edits(
    drafts: Mapping[str, Draft],
    catalogue: Catalogue,
    context: Context,
    resolve: Resolver,
    peers: Mapping[str, Draft] | None = None,
) -> dict[str, Plan]:
    """A plan for each source id, whatever their order.

    `peers` are sources that the wiki has already. They help to name topics, and get no plan.
    """
    everything = with_template_rows({**(peers or {}), **drafts})
    homes = choose_homes(everything, catalogue, context)
    ours = {source: everything[source] for source in sorted(drafts)}
    placing = _Placing(ours, homes, catalogue, resolve)
    words_of_peers = sum(peer.size for peer in (peers or {}).values())
    return placing.plans(within_budget(ours, placing.home_of, context.shown, words_of_peers))


class _Placing:
    def __init__(
        self,
        drafts: Mapping[str, Draft],
        homes: Mapping[str, list[Topic]],
        catalogue: Catalogue,
        resolve: Resolver,
    ) -> None:
        self._drafts, self._catalogue = drafts, catalogue
        self._homes = {source: homes[source] for source in drafts}
        self._gathered = {source: [*self._gather(source)] for source in drafts}
        used = {topic for found in self._homes.values() for topic in found}
        used |= {topic for found in self._gathered.values() for topic, _ in found}
        self._pages = used | set(catalogue.existing)
        self._linker = Linker(catalogue, self._pages, resolve)
        self._plans = {source: Plan(self._claims(source)) for source in drafts}

    def plans(self, shown: Mapping[str, set[Part]]) -> dict[str, Plan]:
        leads = self._leads()
        for source, draft in self._drafts.items():
            own_leads = {topic: part for topic, (owner, part) in leads.items() if owner == source}
            for topic, part in own_leads.items():
                self._add(source, topic, "lead", part.claim, part.block.markdown, _OVERVIEW)
            self._add_row(source, draft)
            at_home = [(self.home_of(source, p), p) for p in draft.parts if p in shown[source]]
            for page, part in dict.fromkeys([*at_home, *self._gathered[source]]):
                if page and own_leads.get(page) is not part:
                    headings = _headings(draft, page, part)
                    self._add(source, page, "passage", part.claim, part.block.markdown, *headings)
            self._add_rest(source, draft, {*shown[source], *own_leads.values()})
        self._add_pointers()
        return self._plans

    def home_of(self, source: str, part: Part) -> Topic | None:
        homes = self._homes[source]
        chosen = self._catalogue.find(key_of(part.topic or ""))
        return chosen if chosen in homes else next(iter(homes), None)

    def _claims(self, source: str) -> list[Claim]:
        draft = self._drafts[source]
        return [
            claim.model_copy(
                update={"markdown": self._linker.content(claim.markdown, source, None)}
            )
            if claim.markdown and claim.section is not None
            else claim
            for claim in draft.claims
        ]

    def _gather(self, source: str) -> Iterator[tuple[Topic, Part]]:
        """A topic that a person asked for also takes the blocks that only mention it."""
        draft, taken = self._drafts[source], Counter[Topic]()
        for part in draft.parts if self._catalogue.wanted else []:
            said = ". ".join([*part.block.headings[-1:], part.block.text])
            for topic in dict.fromkeys(topic for _, topic in self._catalogue.mentions(said)):
                is_elsewhere = topic not in self._homes[source]
                if (
                    self._catalogue.is_wanted(topic)
                    and is_elsewhere
                    and taken[topic] < _MOST_GATHERED
                ):
                    taken[topic] += 1
                    yield topic, part

    def _leads(self) -> dict[Topic, tuple[str, Part]]:
        """For each page, the best definition: a chat model's, or that of a document of its own."""
        offers = defaultdict(list)
        for source, draft in self._drafts.items():
            homes, strict = self._homes[source], {part for _, part in definitions(draft)}
            for part in draft.parts:
                if part.is_lead and homes:
                    offers[self.home_of(source, part)].append((0, source, part))
            for key, part in definitions(draft, loosely=True) if not draft.topics else []:
                topic = self._catalogue.find(key)
                if topic in homes:
                    offers[topic].append((1 if part in strict else 3, source, part))
                elif topic in self._pages and part in strict and not self._catalogue.exists(topic):
                    offers[topic].append((2, source, part))
        best = {topic: min(found, key=lambda offer: offer[:2]) for topic, found in offers.items()}
        return {topic: (source, part) for topic, (_, source, part) in best.items() if topic}

    def _add_row(self, source: str, draft: Draft) -> None:
        if draft.row and self._homes[source]:
            self._plans[source].claims.append(draft.row.claim)
            table = markdown_table([[*draft.row.cells], [*draft.row.cells.values()]])
            for topic in self._homes[source]:
                self._add(source, topic, "row", draft.row.claim, table, draft.row.section)

    def _add_rest(self, source: str, draft: Draft, shown: set[Part]) -> None:
        """One line that leads to the sections which the page leaves out."""
        if draft.row or not self._homes[source]:
            return
        topic = self._homes[source][0]
        left = sections_left_out(draft, shown)
        whole = source_link(draft.title, source)
        if not left:
            if draft.parts and not shown:
                self._add(source, topic, "link", draft.parts[0].claim, f"- {whole}", SEE_ALSO)
            return
        # A claim of its own, so that it is proposed again when the headings change.
        last = draft.parts[-1].claim
        said = f"The document also covers: {'; '.join(left).lower()}."
        claim = Claim.of(source, text=said, locator=last.locator, quote=last.quotes[-1])
        plan = self._plans[source]
        plan.claims.append(claim)
        links = "; ".join(source_link(name, source, locator) for name, locator in left.items())
        section = shorten(draft.title, 100)
        if any((edit.role, edit.section) == ("passage", section) for edit in plan.edits):
            self._add(source, topic, "link", claim, f"- {links}", section, _MORE)
        else:
            self._add(source, topic, "link", claim, f"- {whole} covers: {links}.", SEE_ALSO)

    def _add_pointers(self) -> None:
        by_page: dict[Topic, list[Pointer]] = defaultdict(list)
        for source, draft in self._drafts.items():
            written = {edit.page for edit in self._plans[source].edits}
            for pointer in pointers(source, draft, self._catalogue):
                if pointer.topic in self._pages and pointer.topic.page not in written:
                    by_page[pointer.topic].append(pointer)
        for topic, found in by_page.items():
            for pointer in sorted(found, key=lambda p: (-p.strength, p.source))[:_MOST_POINTERS]:
                self._add(pointer.source, topic, "link", pointer.claim, pointer.content, SEE_ALSO)

    def _coverage(self, source: str, topic: Topic) -> str | None:
        """What a page of rows covers. Its one heading would not say."""
        draft = self._drafts[source]
        if not draft.row or draft.genre == "decision":
            return None
        if draft.genre == "ticket":
            return f"Tickets about {topic.title}, each with its status."
        columns = " and ".join(header.lower() for header in [*draft.row.cells][1:3])
        return f"The documents about {topic.title} at a glance: {columns}."

    def _add(
        self,
        source: str,
        topic: Topic,
        role: Role,
        claim: Claim,
        markdown: str,
        section: str,
        subsection: str | None = None,
    ) -> None:
        plan, is_new = self._plans[source], not self._catalogue.exists(topic)
        edit = Edit(
            page=topic.page,
            title=topic.title,
            aliases=[*topic.aliases] if is_new else [],
            description=(topic.description or self._coverage(source, topic)) if is_new else None,
            section=section,
            subsection=subsection,
            role=role,
            claim=claim.id,
            content=self._linker.content(
                markdown, source, topic if role in ("lead", "passage") else None
            ),
        )
        plan.edits.append(edit)
        if is_new and topic.page not in plan.new_topics:
            plan.new_topics.append(topic.page)


def _headings(draft: Draft, topic: Topic, part: Part) -> tuple[str, str | None]:
    """The section and subsection for a passage.

    A document about the whole topic gives the page its headings. Any other stands under its title.
    """
    if part.heading:
        return part.heading, None
    path = part.block.headings
    rest = set(folded_words(spaced(draft.title))) - set(folded_words(topic.title))
    if not rest <= GENRES | STOP_WORDS:
        path = (draft.title, *path)
    section, *deeper = (shorten(heading, 100) for heading in path or [_OVERVIEW])
    repeats = len(deeper) > 1 and deeper[-2].lower() in deeper[-1].lower()
    return section, ": ".join(deeper[-1:] if repeats else deeper[-2:]) or None
