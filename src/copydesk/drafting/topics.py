"""Put the claims of a run on topic pages."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.drafter import Draft, Subject
from copydesk.drafting.names import Key, acronyms, key_of
from copydesk.drafting.rubrics import DETAILS, ORDER, fitting, section_for
from copydesk.drafting.wording import VERB, stands_alone
from copydesk.prose.escaping import escape_markdown
from copydesk.records.edit import Claim, Edit, Topic

_PAGES_PER_CLAIM = 2
_ENOUGH = 3  # claims for a new page; one fewer where a document is titled after it
_MOST_FROM_A_SOURCE = 25  # claims on one page; the source's own page has them all
_MOST_IN_PASSING = 3  # of those, claims that only mention the topic


@dataclass(frozen=True)
class _Option:
    """A page that a claim could go on."""

    topic: Topic
    section: str
    is_subject: bool  # the drafter named it
    is_mentioned: bool
    is_titled: bool  # the document's title names it


@dataclass(frozen=True)
class _Placing:
    source: str
    claim: Claim
    options: list[_Option]  # best first


def plan_edits(drafts: Mapping[str, Draft], topics: Sequence[Topic]) -> dict[str, list[Edit]]:
    """The edits for each source id. The order of the drafts and of the topics does not matter."""
    catalogue = Catalogue(topics)
    named = {name: catalogue.propose(name) for name in _subject_names(drafts)}
    placings = [
        placing
        for source in sorted(drafts)
        for placing in _placings(source, drafts[source], catalogue, named)
    ]
    placings = _without(placings, _stubs(placings, catalogue.proposed))
    # Dropping a page frees its claims for others, so choose again until no stub is left.
    while stubs := _stubs(chosen := _choose(placings, catalogue.proposed), catalogue.proposed):
        placings = _without(placings, stubs)
    edits: dict[str, list[Edit]] = {source: [] for source in drafts}
    for placing in chosen:
        edits[placing.source] += [
            _edit(placing.claim, option, catalogue.proposed) for option in placing.options
        ]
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
    source: str, draft: Draft, catalogue: Catalogue, named: dict[str, Topic | None]
) -> list[_Placing]:
    texts = [draft.title, draft.briefing, *(claim.text for claim in draft.claims)]
    texts += [subject.name for subjects in draft.subjects.values() for subject in subjects]
    defined = {key_of(short): key_of(long) for text in texts for short, long in acronyms(text)}
    titled = {topic.page for _, topic in catalogue.mentions(draft.title.lower(), defined)}
    titled |= {topic.page for _, topic in catalogue.mentions(draft.title, defined)}
    placings = []
    for claim in draft.claims:
        if not stands_alone(claim.text):
            continue
        subjects = draft.subjects.get(claim.id, [])
        mentioned = _mentioned(claim.text, catalogue, defined)
        options: dict[str, _Option] = {}
        for subject in subjects:
            if topic := _resolve(subject, catalogue, named, defined):
                page = topic.page
                option = _Option(topic, subject.section, True, page in mentioned, page in titled)
                options.setdefault(page, option)
        for page, (topic, is_prominent) in mentioned.items():
            if page not in options and (is_prominent or page in titled):
                section = _usual_section(claim, draft, subjects)
                options[page] = _Option(topic, section, False, True, page in titled)
        if options:
            placings.append(_Placing(source, claim, list(options.values())))
    return placings


def _resolve(
    subject: Subject, catalogue: Catalogue, named: dict[str, Topic | None], defined: dict[Key, Key]
) -> Topic | None:
    long = defined.get(key_of(subject.name))
    return (catalogue.find(long) if long else None) or named[subject.name]


def _mentioned(
    text: str, catalogue: Catalogue, defined: dict[Key, Key]
) -> dict[str, tuple[Topic, bool]]:
    """The topics that a text names, and whether each is more than a common word used in passing."""
    found = list(catalogue.mentions(text, defined))
    verb = VERB.search(text)
    mentioned: dict[str, tuple[Topic, bool]] = {}
    for mention, topic in found:
        is_part = any(
            other != mention
            and other.start <= mention.start
            and mention.end <= other.end
            and catalogue.exists(larger)
            for other, larger in found
        )
        written = text[mention.start : mention.end]
        is_prominent = len(mention.key) > 1 or not (written.isalpha() and written.islower())
        is_prominent |= mention.end <= (verb.start() if verb else len(text) // 2)
        if not is_part and not mentioned.get(topic.page, (topic, False))[1]:
            mentioned[topic.page] = topic, is_prominent
    return mentioned


def _usual_section(claim: Claim, draft: Draft, subjects: list[Subject]) -> str:
    section = subjects[-1].section if subjects else ORDER[0]
    return section_for(claim.text, title=draft.title) if section == ORDER[0] else section


def _stubs(placings: list[_Placing], proposed: set[str]) -> set[str]:
    """The proposed pages that would have too little to say."""
    said: dict[str, set[str]] = defaultdict(set)
    titled, about = set(), Counter[str]()
    for placing in placings:
        for place, option in enumerate(placing.options):
            page = option.topic.page
            if page in proposed:
                said[page].add(placing.claim.text.casefold())
                about[page] += option.is_subject and (place == 0 or option.is_titled)
                if option.is_titled and option.is_subject:
                    titled.add(page)
    return {
        page
        for page, claims in said.items()
        if len(claims) < _ENOUGH - (page in titled) or about[page] < 2
    }


def _without(placings: list[_Placing], pages: set[str]) -> list[_Placing]:
    kept = (
        replace(placing, options=[o for o in placing.options if o.topic.page not in pages])
        for placing in placings
    )
    return [placing for placing in kept if placing.options]


def _choose(placings: list[_Placing], proposed: set[str]) -> list[_Placing]:
    """For each claim its best page, and a second where it would meet claims of other sources."""
    sources: dict[str, set[str]] = defaultdict(set)
    for placing in placings:
        for option in placing.options:
            sources[option.topic.page].add(placing.source)
    taken: Counter[tuple[str, str, bool]] = Counter()
    chosen = []
    for placing in placings:
        kept: list[_Option] = []
        for option in placing.options:
            page = option.topic.page
            is_shared = page not in proposed or len(sources[page]) > 1
            is_central = option.is_titled or (option.is_subject and not kept)
            if kept and not (option.is_titled or (is_shared and option.is_mentioned)):
                continue
            room = _MOST_FROM_A_SOURCE if is_central else _MOST_IN_PASSING
            if len(kept) < _PAGES_PER_CLAIM and taken[placing.source, page, is_central] < room:
                taken[placing.source, page, is_central] += 1
                kept.append(option)
        chosen.append(replace(placing, options=kept))
    return chosen


def _edit(claim: Claim, option: _Option, proposed: set[str]) -> Edit:
    topic = option.topic
    section = " ".join(option.section.split()).strip("# ") or DETAILS
    return Edit(
        page=topic.page,
        title=topic.title if topic.page in proposed else None,
        section=fitting(section, claim.text, topic.sections),
        claim=claim.id,
        content=f"- {escape_markdown(claim.text)}",
    )


def _reading_order(edit: Edit) -> tuple[str, int]:
    return edit.page, ORDER.index(edit.section) if edit.section in ORDER else len(ORDER)
