"""Find what tickets are about beyond their components: the names that recur in their titles."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from copydesk.drafting.drafter import Draft
from copydesk.drafting.names import fold
from copydesk.drafting.ticket_titles import labels
from copydesk.drafting.title_names import spaced
from copydesk.drafting.vocabulary import IN_ANY_TICKET
from copydesk.prose.words import STOP_WORDS, stem, terms

_FEWEST_TICKETS, _FEWEST_OF_A_NAME = 3, 2
# Of the tickets that mention a subject, the share that are about it. A plain word needs more.
_FOCUS, _FOCUS_OF_WORD = 1 / 4, 1 / 2
_COVERED = 3 / 4  # of its tickets; with so many in one component, a word is its synonym
_MOST_SUBJECTS = 2  # of one ticket
# Not the ending of a file's name.
_WORD = re.compile(r"(?<![\w'’/-])(?!(?<=\.)[a-z]+\b)[^\W\d_]{3,}(?![\w'’/])")
_ADVERB = re.compile(r"[deglknrst]ly$")  # "completely" has the root of "completion"
_HUMPS = re.compile(r"[A-Z][a-z]+[A-Z][a-z]+")
_AFTER_ARTICLE = re.compile(r"(?i)\b(?:the|an?|my|y?our) (?=(\w+)\W?(\w*)\W?(\w*))")


def subjects_of(tickets: Mapping[str, Draft]) -> dict[str, list[str]]:
    """For each ticket the names of its subjects, the most particular first."""
    usage = _Usage(tickets)
    found: dict[str, list[str]] = {source: [] for source in tickets}
    for root in sorted(usage.in_titles, key=lambda root: (len(usage.in_titles[root]), root)):
        name, sources = usage.subject(root)
        for source in sources:
            found[source].append(name)
    return {source: names[:_MOST_SUBJECTS] for source, names in found.items()}


class _Usage:
    """How a run's tickets use each word, by its root."""

    def __init__(self, tickets: Mapping[str, Draft]) -> None:
        self._tickets = tickets
        self.in_titles: dict[str, dict[str, str]] = defaultdict(dict)  # as each source writes it
        self._labels: dict[str, set[str]] = defaultdict(set)  # the sources that open with it
        self._mentions = Counter[str]()
        self._as_noun: dict[str, Counter[str]] = defaultdict(Counter)
        self._components = {_root(name): name for d in tickets.values() for name in d.topics}
        self._tags = {_root(label) for draft in tickets.values() for label in draft.labels}
        projects = {name for draft in tickets.values() for name in draft.categories}
        self._products = {term for name in projects for term in terms(name)[:1]}
        for source, draft in tickets.items():
            self._count(source, draft)

    def subject(self, root: str) -> tuple[str, set[str]]:
        """The name and its tickets, which are none if the word names no subject."""
        written = self.in_titles[root]
        if root in self._products:
            return root, set()
        if component := self._components.get(root):
            return component, self._meaning(component, written)
        if named := {written[source] for source in self._labels[root]}:
            # A label is a name: "Windows: …" is not about the windows of other titles.
            written = {source: word for source, word in written.items() if word in named}
        is_in_code = any(map(_HUMPS.match, written.values()))
        is_thing = is_in_code or root in self._tags  # a word that the team labels tickets with
        is_name = is_in_code or (is_thing and all(word.istitle() for word in written.values()))
        fewest = (
            _FEWEST_OF_A_NAME if is_name else max(_FEWEST_TICKETS, _FOCUS * self._mentions[root])
        )
        stands_out = len(written) >= max(fewest, math.sqrt(len(self._tickets)) / 5)
        if not stands_out or not IN_ANY_TICKET.isdisjoint(map(fold, written.values())):
            return root, set()
        name = _spelling(sorted(written.values()), self._as_noun[root])
        if is_name and not name:
            name = max(sorted(written.values()), key=len).capitalize()
        filed = Counter(topic for source in written for topic in self._tickets[source].topics)
        is_covered = max(filed.values(), default=0) >= _COVERED * len(written)
        if self._labels[root]:
            return name, set(written) if _HUMPS.match(name) or (name and not is_covered) else set()
        is_passing = name.istitle() and len(written) < _FOCUS_OF_WORD * self._mentions[root]
        is_own = name and (is_thing or not (is_passing or is_covered))
        return name, set(written) if is_own else set()

    def _count(self, source: str, draft: Draft) -> None:
        titled = [*_words(spaced(draft.title))]
        for root, word in titled:
            self.in_titles[root].setdefault(source, word)
        for label in labels(spaced(draft.title)):
            if source in self.in_titles.get(_root(label), {}):
                self._labels[_root(label)].add(source)
        self._mentions.update({root for root, _ in [*titled, *_words(draft.description)]})
        for noun in _nouns(draft.description):
            self._as_noun[_root(noun)][fold(noun)] += 1

    def _meaning(self, component: str, written: Mapping[str, str]) -> set[str]:
        """Those that label themselves so, or are of its project and write it as its tickets do."""
        own = {source for source, draft in self._tickets.items() if component in draft.topics}
        forms = {component, *(word for source, word in written.items() if source in own)}
        projects = {project for source in own for project in self._tickets[source].categories}
        return {
            source
            for source, word in written.items()
            if {word, word.lower()} & forms
            and (
                source in self._labels[_root(component)]
                or projects.issuperset(self._tickets[source].categories)
            )
        }


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Each word with its root. `Mill.DoorLockError` has the words Mill and DoorLock."""
    for word in _WORD.findall(text):
        if word.lower() not in STOP_WORDS and not _ADVERB.search(word):
            family = _HUMPS.match(word)
            word = family[0] if family else word
            yield _root(word), word


def _root(word: str) -> str:
    """The same for "compiler", "compile" and "Compilation"."""
    return stem(word.lower())


def _nouns(text: str) -> Iterator[str]:
    """The words that end a short phrase after an article: "the compiler", "a native module"."""
    for first, second, third in _AFTER_ARTICLE.findall(text.lower()):
        if not second or second in STOP_WORDS:
            yield first
        elif not third or third in STOP_WORDS:
            yield second


def _spelling(in_titles: Sequence[str], as_noun: Counter[str]) -> str:
    """A name in code as it is written, a noun in the plural if a title has that, or else ""."""
    in_code = [word for word in in_titles if word[1:] != word[1:].lower()]
    if 2 * len(in_code) >= len(in_titles):
        return max(in_code, key=in_code.count)
    if all(fold(word).endswith("ing") for word in in_titles):  # "Binding" takes no article
        return min(in_titles, key=len).capitalize()
    nouns = [word.lower() for word in in_titles if as_noun[fold(word)]]
    return max(nouns, key=len).capitalize() if nouns and as_noun.total() > 1 else ""
