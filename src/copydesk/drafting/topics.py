"""Put the claims of a run on topic pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.drafter import Draft
from copydesk.drafting.names import Mention, acronyms, key_of
from copydesk.drafting.rubrics import DETAILS, OVERVIEW, fitting, section_for
from copydesk.drafting.wording import ends_phrase, stands_alone, subject_span, without_labels
from copydesk.prose.escaping import escape_markdown
from copydesk.records.edit import SECTION_ORDER, Claim, Edit, Topic

_PAGES_PER_CLAIM = 2
# How many claims one source may put on one page. Its own page has them all.
_MOST_CENTRAL, _MOST_IN_PASSING = 40, 3
# A name that most of a large run mentions is its background, such as the product's own name.
_LARGE_RUN, _BACKGROUND_SHARE = 30, 0.3


@dataclass(frozen=True)
class _Option:
    """A page that a claim could go on."""

    topic: Topic
    section: str
    is_central: bool  # the claim is about it, and does not only name it
    is_mentioned: bool  # else only its document or heading is about it
    is_titled: bool  # the document's title names it


@dataclass(frozen=True)
class _Placing:
    source: str
    claim: Claim
    options: list[_Option]  # best first


@dataclass
class _Support:
    """What a proposed page would hold."""

    texts: set[str] = field(default_factory=set)
    central: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    central_by_source: Counter[str] = field(default_factory=Counter)
    is_titled: bool = False
    is_defined: bool = False

    def is_enough(self, title: str) -> bool:
        central, sources = len(self.central), len(self.sources)
        is_plain_word = title.isalpha() and any(f" {title.lower()}" in text for text in self.texts)
        if is_plain_word and not (self.is_titled or self.is_defined):
            return max(self.central_by_source.values(), default=0) >= 3
        if sources > 1 and len(self.texts) >= 4:
            return central >= 2 or (sources >= 4 and " " in title)
        return central >= (2 if self.is_titled else 3)


def plan_edits(drafts: Mapping[str, Draft], topics: Sequence[Topic]) -> dict[str, list[Edit]]:
    """The edits for each source id. The order of the drafts and of the topics does not matter."""
    catalogue = Catalogue(topics)
    named = {name: catalogue.propose(name) for name in _subject_names(drafts)}
    placings = [
        placing
        for source in sorted(drafts)
        for placing in _placings(source, drafts[source], catalogue, named)
    ]
    placings = _without(placings, _stubs(placings, catalogue))
    # Dropping a page frees its claims for others, so choose again until no stub is left.
    while stubs := _stubs(chosen := _choose(placings, catalogue, len(drafts)), catalogue):
        placings = _without(placings, stubs)
    edits: dict[str, list[Edit]] = {source: [] for source in drafts}
    for placing in chosen:
        edits[placing.source] += [_edit(placing.claim, o, catalogue) for o in placing.options]
    return {source: sorted(found, key=_reading_order) for source, found in edits.items()}


def _subject_names(drafts: Mapping[str, Draft]) -> list[str]:
    """Those that define an acronym first, then the most used, whose spelling becomes the title."""
    uses = Counter(
        subject.name
        for draft in drafts.values()
        for subjects in draft.subjects.values()
        for subject in subjects
    )
    return sorted(uses, key=lambda name: (not name.endswith(")"), -uses[name], name))


def _placings(
    source: str, draft: Draft, catalogue: Catalogue, named: Mapping[str, Topic | None]
) -> Iterator[_Placing]:
    texts = [draft.title, draft.briefing, *(claim.text for claim in draft.claims)]
    texts += [subject.name for subjects in draft.subjects.values() for subject in subjects]
    defined = {key_of(short): key_of(long) for text in texts for short, long in acronyms(text)}
    titled = {topic.page for _, topic in catalogue.mentions(draft.title, defined, is_title=True)}
    for claim in draft.claims:
        if not stands_alone(claim.text):
            continue
        found = list(catalogue.mentions(without_labels(claim.text), defined))
        mentioned = {topic.page for _, topic in found}
        choices = [
            (topic, subject.section, subject.is_central)
            for subject in draft.subjects.get(claim.id, [])
            if (
                topic := catalogue.find(defined.get(key_of(subject.name), ""))
                or named[subject.name]
            )
        ]
        if found and claim.id not in draft.confined:
            section = section_for(claim.text, draft.title)
            spoken_of = _spoken_of(claim.text, found, catalogue, titled)
            choices += [(topic, section, is_central) for topic, is_central in spoken_of]
        options: dict[str, _Option] = {}
        for topic, section, is_central in choices:
            page = topic.page
            options.setdefault(
                page, _Option(topic, section, is_central, page in mentioned, page in titled)
            )
        ranked = sorted(options.values(), key=lambda o: (not o.is_central, not o.is_mentioned))
        yield _Placing(source, claim, ranked)


def _spoken_of(
    text: str, found: list[tuple[Mention, Topic]], catalogue: Catalogue, titled: set[str]
) -> Iterator[tuple[Topic, bool]]:
    """The mentions that are more than a common word in passing, and whether each is the subject."""
    start, end = subject_span(text)
    for mention, topic in found:
        # A longer name hides a shorter one, unless only the shorter is sure to have a page.
        if any(
            mention.is_within(other) and (catalogue.exists(longer) or not catalogue.exists(topic))
            for other, longer in found
        ):
            continue
        is_head = ends_phrase(text, mention.end)
        is_central = is_head and start <= mention.start < end
        is_plain_word = re.fullmatch("[a-z]+", text[mention.start : mention.end])
        if is_central or not is_plain_word or (is_head and topic.page in titled):
            yield topic, is_central


def _stubs(placings: list[_Placing], catalogue: Catalogue) -> set[str]:
    """The proposed pages that would have too little to say."""
    support: dict[Topic, _Support] = defaultdict(_Support)
    for placing in placings:
        for option in placing.options:
            if not catalogue.exists(option.topic):
                page = support[option.topic]
                page.texts.add(placing.claim.text)
                page.sources.add(placing.source)
                if option.is_central:
                    page.central.add(placing.claim.text)
                    page.central_by_source[placing.source] += 1
                    page.is_titled |= option.is_titled
                    page.is_defined |= option.section == OVERVIEW
    return {topic.page for topic, page in support.items() if not page.is_enough(topic.title)}


def _without(placings: list[_Placing], pages: set[str]) -> list[_Placing]:
    kept = (
        replace(placing, options=[o for o in placing.options if o.topic.page not in pages])
        for placing in placings
    )
    return [placing for placing in kept if placing.options]


def _choose(placings: list[_Placing], catalogue: Catalogue, run_size: int) -> list[_Placing]:
    """For each claim its best page, and a second where it would meet claims of other sources."""
    sources: dict[str, set[str]] = defaultdict(set)
    for placing in placings:
        for option in placing.options:
            sources[option.topic.page].add(placing.source)
    crowd = _BACKGROUND_SHARE * run_size if run_size >= _LARGE_RUN else run_size
    taken: Counter[tuple[str, str, bool]] = Counter()
    chosen = []
    for placing in placings:
        kept: list[_Option] = []
        for option in placing.options:
            topic, is_wanted = option.topic, option.is_central or option.is_titled
            is_shared = catalogue.exists(topic) or len(sources[topic.page]) > 1
            is_background = len(sources[topic.page]) > crowd and " " not in topic.title
            is_worth_a_second = option.is_mentioned and (is_shared or is_wanted)
            if (is_background and not option.is_central) or (kept and not is_worth_a_second):
                continue
            quota = placing.source, topic.page, is_wanted
            room = _MOST_CENTRAL if is_wanted else _MOST_IN_PASSING
            if len(kept) < _PAGES_PER_CLAIM and taken[quota] < room:
                taken[quota] += 1
                kept.append(option)
        chosen.append(replace(placing, options=kept))
    return chosen


def _edit(claim: Claim, option: _Option, catalogue: Catalogue) -> Edit:
    topic = option.topic
    section = " ".join(option.section.split()).strip("# ") or DETAILS
    return Edit(
        page=topic.page,
        title=None if catalogue.exists(topic) else topic.title,
        section=fitting(section, claim.text, topic.sections),
        claim=claim.id,
        content=f"- {escape_markdown(claim.text)}",
    )


def _reading_order(edit: Edit) -> tuple[str, int]:
    return edit.page, SECTION_ORDER.index(edit.section) if edit.section in SECTION_ORDER else len(
        SECTION_ORDER
    )
