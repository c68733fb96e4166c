"""Choose the topics of a run, and the pages that each document belongs on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.drafter import Draft
from copydesk.drafting.leads import definitions
from copydesk.drafting.names import TOKEN, Mention, NameIndex, fold, key_of
from copydesk.drafting.ticket_subjects import Subjects
from copydesk.drafting.title_names import Name, names_in_titles, spaced
from copydesk.drafting.vocabulary import COMMON
from copydesk.prose.words import STOP_WORDS
from copydesk.records.edit import Topic

# The share of a new page that one source makes: by its genre where it gives only a row.
_PASSAGES, _ROW = 2 / 3, {"prose": 1 / 3, "decision": 1 / 3, "ticket": 1 / 3}
_CATEGORY = 1 / 2  # the share of a row whose frontmatter names the topic
_MOST_PAGES = 2  # that a record's title puts its row on
_STUB = 60  # words that a long document shows; fewer count as a row does
_SUBSTANTIAL, _MUCH_MENTIONED = 300, 3  # words; sources
_PARTS_READ, _WORDS_PER_MENTION = 40, 60
_OTHER_DECISIONS = "Architecture decisions"


class Reason(IntEnum):
    """Why a document may go on a page, from the best reason to the weakest."""

    CHOSEN = 0  # by a chat model, or as a ticket's component or subject
    SETTLED = 1  # an earlier version is there, and this one could be
    DEFINED = 2  # its title names what it defines
    NAMED = 3  # its title has the proper name
    SUBJECT = 4  # its title is about the thing
    FOLDER = 5
    FILED = 6  # under that category, by its frontmatter
    MODIFIER = 7  # its title only has the word: "environment variables"
    DISCUSSED = 8  # its text keeps naming the thing
    UNSAID = 9  # a ticket has the component, and never names it
    LEFT_OVER = 10


@dataclass(frozen=True)
class Context:
    """What is known beyond the run's drafts."""

    scope: str = ""  # the charter's words
    folders: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by source, nearest first
    settled: Mapping[str, str] = field(default_factory=dict)  # the page that a source is on
    shown: Mapping[str, set[str]] = field(default_factory=dict)  # its locators that pages show


@dataclass(frozen=True)
class _Option:
    topic: Topic
    reason: Reason
    place: tuple[int, int] = (0, 0)  # in the title: the earlier and longer name is better
    share: float | None = None  # of a new page, where it is not what its genre makes


def choose_homes(
    drafts: Mapping[str, Draft], catalogue: Catalogue, context: Context
) -> dict[str, list[Topic]]:
    """Each source's pages. A record may have several, and any other document at most one."""
    offers = _Offers(drafts, catalogue, context)
    options = {source: offers.options(source) for source in sorted(drafts)}
    reach = _weights(options, drafts, catalogue)
    dropped = {topic for topic, weight in reach.items() if weight < 1}
    # Dropping a page frees its documents for others, so choose again until no thin one is left.
    while True:
        chosen = {
            source: _best([o for o in found if o.topic not in dropped], drafts[source])
            for source, found in options.items()
        }
        weights = _weights(chosen, drafts, catalogue)
        thin = {topic: reach[topic] for topic, weight in weights.items() if weight < 1}
        if not thin:
            return {source: [o.topic for o in found] for source, found in chosen.items()}
        least = min(thin.values())
        dropped |= {topic for topic in thin if thin[topic] == least}


def is_left_over(topic: Topic) -> bool:
    """Whether it is a page for the records that have no topic."""
    return topic.title == _OTHER_DECISIONS


def _best(options: Sequence[_Option], draft: Draft) -> list[_Option]:
    kept = {option.topic: option for option in options if option.reason == Reason.CHOSEN}
    if draft.genre == "prose":
        return [*kept.values()] or [*options[:1]]
    end = 0
    for option in sorted(options, key=lambda option: option.place):
        in_title = Reason.DEFINED <= option.reason <= Reason.SUBJECT and option.place[0] >= end
        if in_title and len(kept) < _MOST_PAGES:
            kept.setdefault(option.topic, option)
            end = -option.place[1]
    return [*kept.values()] or [*options[:1]]


def _weights(
    options: Mapping[str, list[_Option]], drafts: Mapping[str, Draft], catalogue: Catalogue
) -> dict[Topic, float]:
    """How much each new page would have to say, where 1 is enough."""
    weights: dict[Topic, float] = defaultdict(float)
    for source, found in options.items():
        draft = drafts[source]
        shown = sum(part.block.size for excerpt in draft.excerpts for part in excerpt)
        is_stub = shown < min(_STUB, draft.size / 4) or not shown
        share = _ROW[draft.genre] if draft.row or is_stub else _PASSAGES
        shares: dict[Topic, float] = defaultdict(float)
        for option in found:
            is_aside = option.reason in (Reason.MODIFIER, Reason.DISCUSSED)
            given = share * (not is_aside) if option.share is None else option.share
            shares[option.topic] = max(shares[option.topic], given)
        for topic, weight in shares.items():
            if not catalogue.exists(topic) and not catalogue.is_wanted(topic):
                weights[topic] += weight
    return {topic: round(weight, 2) for topic, weight in weights.items()}


class _Offers:
    """Proposes the run's names as topics, and finds the pages that a document could go on."""

    def __init__(self, drafts: Mapping[str, Draft], catalogue: Catalogue, context: Context) -> None:
        self._drafts, self._catalogue, self._context = drafts, catalogue, context
        tickets = {source: draft for source, draft in drafts.items() if draft.genre == "ticket"}
        documents = {source: draft for source, draft in drafts.items() if source not in tickets}
        self._names = names_in_titles(documents, context.scope)
        subjects = Subjects(tickets, context.settled)
        self._ties, self._with_row = subjects.ties(), subjects.with_row
        self._defined = {source: dict(definitions(draft)) for source, draft in drafts.items()}
        folders = {_words(folder) for found in context.folders.values() for folder in found}
        in_scope = NameIndex(folders).mentions(context.scope, is_title=True)
        self._folders_in_scope = {mention.key for mention in in_scope}
        projects = {name for draft in tickets.values() for name in draft.categories}
        # A project's name, and how it begins, is what all of its tickets are about.
        self._products = {
            key_of(name[: word.end()]) for name in projects for word in TOKEN.finditer(name)
        }
        self._openers = Counter(spaced(draft.title).partition(" ")[0] for draft in drafts.values())
        for chosen in sorted(
            {name for d in drafts.values() for name in (*d.topics, *d.components)}
        ):
            catalogue.propose(chosen)
        # An acronym first, so that its long form finds its page.
        for key in sorted(self._names, key=lambda key: (not self._names[key].long_form, key)):
            if self._is_topic(key, self._names[key]):
                catalogue.propose(self._names[key].spelling, as_written=True)

    def options(self, source: str) -> list[_Option]:
        if self._drafts[source].genre == "ticket":
            return self._of_ticket(source)
        found = [*self._by_choice(source), *self._by_title(source), *self._by_filing(source)]
        found += self._by_text(source)
        settled = self._catalogue.at(self._context.settled.get(source, ""))
        found += [_Option(o.topic, Reason.SETTLED) for o in found if o.topic == settled][:1]
        return sorted(found, key=lambda option: (option.reason, option.place, option.topic.page))

    def _of_ticket(self, source: str) -> list[_Option]:
        """Its components and subjects, and the known topics that its title names."""
        draft, catalogue = self._drafts[source], self._catalogue
        settled = catalogue.at(self._context.settled.get(source, ""))
        found = [
            _Option(
                topic,
                Reason.CHOSEN if tie.is_sure or topic == settled else Reason.UNSAID,
                share=tie.share,
            )
            for name, tie in self._ties[source].items()
            if key_of(name) not in self._products and (topic := catalogue.propose(name))
        ]
        filed = filter(None, map(catalogue.propose, draft.components))
        found += [_Option(topic, Reason.CHOSEN) for topic in filed if catalogue.is_wanted(topic)]
        title = spaced(draft.title)
        for mention, topic in catalogue.mentions(title, is_title=True):
            is_singular_of = title[mention.end - 1] != "s" == topic.title[-1]  # Window, Windows
            is_known = catalogue.exists(topic) or catalogue.is_wanted(topic)
            if is_known and not is_singular_of and mention.key not in self._products:
                found.append(_Option(topic, Reason.NAMED, (mention.start, -mention.end)))
        if source not in self._with_row:
            return [option for option in found if catalogue.is_wanted(option.topic)]
        # A smaller run than the one that placed it may not see why it is there.
        said = catalogue.mentions(f"{title}. {draft.prose}", is_title=True) if settled else ()
        return found + [_Option(topic, Reason.SETTLED) for _, topic in said if topic == settled][:1]

    def _is_topic(self, key: str, name: Name) -> bool:
        if name.is_background and name.is_proper:
            return False
        if any(key in self._defined[source] for source in name.titled):
            return True
        if name.is_verb:
            return False
        if name.in_charter:
            return bool(name.mentioned)
        words = [self._names.get(key_of(word)) for word in min(name.in_titles).split()]
        is_compound = len(name.titled) > 3 and all(word and word.is_thing for word in words)
        return len(name.titled) > 1 and (name.is_thing or is_compound)

    def _by_choice(self, source: str) -> Iterator[_Option]:
        for rank, (chosen, suffices) in enumerate(self._drafts[source].topics.items()):
            if topic := self._catalogue.propose(chosen):
                yield _Option(topic, Reason.CHOSEN, (rank, 0), 1 if suffices else None)

    def _by_title(self, source: str) -> Iterator[_Option]:
        draft = self._drafts[source]
        title = spaced(draft.title)
        for mention, topic in self._catalogue.mentions(title, is_title=True):
            name = self._names.get(mention.key) or Name()
            is_whole, is_vouched = _is_all_of(title, mention), bool(name.in_charter)
            if mention.key in self._defined[source]:
                reason = Reason.DEFINED
            elif name.is_background and not is_whole:
                reason = Reason.MODIFIER
            elif name.is_proper or is_whole or self._catalogue.is_wanted(topic):
                reason = Reason.NAMED
            elif draft.genre == "prose" and draft.row:  # such titles put their subject first
                reason = Reason.NAMED if self._opens(title, mention) else Reason.MODIFIER
            elif _ends_phrase(title, mention):
                reason = Reason.SUBJECT
            else:
                reason = Reason.MODIFIER
            is_known = self._catalogue.exists(topic) or is_vouched or " " in topic.title
            if reason > Reason.NAMED and not is_known:
                continue
            is_main = is_whole and is_vouched and draft.size > _SUBSTANTIAL
            is_enough = reason == Reason.DEFINED or (
                is_main and len(name.mentioned) > _MUCH_MENTIONED
            )
            yield _Option(
                topic,
                reason,
                (mention.start, -mention.end),
                1 if is_enough and not draft.row else None,
            )

    def _by_filing(self, source: str) -> Iterator[_Option]:
        draft, propose = self._drafts[source], self._catalogue.propose
        for rank, folder in enumerate(map(_words, self._context.folders.get(source, []))):
            if topic := self._folders_topic(folder):
                yield _Option(topic, Reason.FOLDER, (rank, 0))
        for category in draft.categories:
            named = [topic for _, topic in self._catalogue.mentions(category, is_title=True)]
            own = None if fold(category) in COMMON else propose(category)
            for rank, topic in enumerate(filter(None, [*named[:1], own])):
                yield _Option(topic, Reason.FILED, (rank, 0), _CATEGORY if draft.row else None)
        if draft.genre == "decision" and (topic := propose(_OTHER_DECISIONS)):
            yield _Option(topic, Reason.LEFT_OVER)

    def _by_text(self, source: str) -> Iterator[_Option]:
        draft = self._drafts[source]
        text = "\n".join(part.block.text for part in draft.parts[:_PARTS_READ])
        named = Counter(
            topic
            for mention, topic in self._catalogue.mentions(text)
            if " " in topic.title or not text[mention.start : mention.end].islower()
        )
        for topic, count in named.items():
            if count > 1 and count * _WORDS_PER_MENTION >= draft.size:
                yield _Option(topic, Reason.DISCUSSED, (-count, 0))

    def _folders_topic(self, folder: str) -> Topic | None:
        """A folder's name counts where the wiki, the charter or several titles have it."""
        key = key_of(folder)
        known, name = self._catalogue.find(key), self._names.get(key)
        if known and self._catalogue.exists(known):
            return known
        is_named = key in self._folders_in_scope or (name and len(name.titled) > 2)
        if not is_named or fold(folder) in COMMON:
            return None
        return self._catalogue.propose(name.spelling if name else folder, as_written=bool(name))

    def _opens(self, title: str, mention: Mention) -> bool:
        """Whether nothing stands before it but a word that many titles begin with."""
        before = title[: mention.start].split()
        return not before or (len(before) == 1 and self._openers[before[0]] > 9)


def _words(folder: str) -> str:
    return re.sub("[-_]+", " ", folder).strip()


def _ends_phrase(title: str, mention: Mention) -> bool:
    if title.count("(", 0, mention.start) > title.count(")", 0, mention.start):
        return False
    following = TOKEN.search(title, mention.end)
    if not following or re.search("[(,:]", title[mention.end : following.start()]):
        return True
    return following[0].lower() in STOP_WORDS


def _is_all_of(title: str, mention: Mention) -> bool:
    """Whether the rest of the title only says what kind of document it is, or whose."""
    rest = TOKEN.findall(f"{title[: mention.start]} {title[mention.end :]}".partition("(")[0])
    return all(fold(word) in COMMON or word.lower() in STOP_WORDS or "." in word for word in rest)
