"""Count how the tickets of a run use each word and name, however they spell it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from copydesk.drafting.drafter import Draft
from copydesk.drafting.names import fold
from copydesk.drafting.ticket_titles import labels
from copydesk.drafting.title_names import spaced
from copydesk.drafting.vocabulary import IN_ANY_TICKET
from copydesk.prose.words import STOP_WORDS, count_words, stem

FOCUS = 0.4  # of the tickets that have a subject's name, the share that are about it

_DWELLS, _WORDS_PER_MENTION = 3, 70  # with which a ticket is about a name that its title lacks
_TYPICAL, _RARER = 0.4, 4  # a keyword is in such a share of a component, and so much rarer outside
# A file's name is one word, and a path is none.
_WORD = re.compile(r"(?<![\w'’/])[^\W\d_]{2,}(?:\.[a-z]{2,4}(?![\w(]|\.\w))?(?![\w'’/])")
_ADVERB = re.compile(r"[deglknrst]ly$")  # "completely" has the root of "completion"
_HUMPS = re.compile(r"[A-Z][a-z]+[A-Z][a-z]+")
_AFTER_ARTICLE = re.compile(r"(?i)\b(?:the|an?|my|y?our) (?=(\w+)\W?(\w*)\W?(\w*))")


class Usage:
    """Each table is by root, and then by source."""

    def __init__(self, tickets: Mapping[str, Draft]) -> None:
        self.titled: dict[str, dict[str, str]] = defaultdict(dict)  # as each title writes it
        self.in_title: dict[str, set[str]] = defaultdict(set)  # roots, by source
        self.labelled: dict[str, set[str]] = defaultdict(set)  # titles that open with it
        self._told: dict[str, Counter[str]] = defaultdict(Counter)  # in descriptions and comments
        self._tags = {root(label) for draft in tickets.values() for label in draft.labels}
        self._sizes = {source: count_words(draft.prose) for source, draft in tickets.items()}
        self._as_noun: dict[str, Counter[str]] = defaultdict(Counter)  # by root and folded word
        for source, draft in tickets.items():
            title = spaced(draft.title)
            for written in _phrases(title):
                self.titled[root(written)].setdefault(source, written)
                self.in_title[source].add(root(written))
            for label in labels(title):
                self.labelled[root(label)].add(source)
            for written in _phrases(draft.prose):
                self._told[root(written)][source] += 1
            for noun in _nouns(draft.prose):
                self._as_noun[root(noun)][fold(noun)] += 1
        self._naming = {
            key: {*self.titled.get(key, ()), *self._told.get(key, ())}
            for key in (*self.titled, *self._told)
        }

    def naming(self, key: str) -> set[str]:
        """The sources that have it anywhere."""
        return self._naming.get(key, set())

    def dwelling_on(self, key: str) -> set[str]:
        """Those that keep naming it, unless it is a word that most tickets use in passing."""
        told, titled = self._told.get(key, Counter()), self.titled.get(key, {})
        often = {source for source, count in told.items() if count >= _DWELLS}
        if len(often | titled.keys()) < FOCUS * len(self.naming(key)):
            return set()
        return {s for s in often if told[s] * _WORDS_PER_MENTION >= self._sizes[s]}

    def is_typical(self, key: str, own: set[str], near: set[str]) -> bool:
        """Whether many of the `own` tickets have it, and few others of those `near` them."""
        inside = len(self.naming(key) & own)
        if inside < max(2, _TYPICAL * len(own)):
            return False
        outside = (len(self.naming(key) & near) - inside + 1 / 2) / max(len(near) - len(own), 1)
        return inside / len(own) >= _RARER * outside

    def spelling(self, key: str) -> str:
        """A name as it is written, a noun in the plural if a title has that, or else ""."""
        written = sorted(self.titled[key].values())
        in_code = [word for word in written if is_in_code(word)]
        if in_code and 3 * len(in_code) >= len(written):
            return max(in_code, key=in_code.count)
        last_words = [phrase.split()[-1] for phrase in written]
        if not IN_ANY_TICKET.isdisjoint(map(fold, last_words)):
            return ""
        if all(fold(word).endswith("ing") for word in last_words):  # "Binding" takes no article
            return min(written, key=len).capitalize()
        uses = self._as_noun[root(last_words[0])]
        nouns = [phrase for phrase in written if uses[fold(phrase.split()[-1])]]
        is_noun = self.is_tag(key) or (nouns and uses.total() > 1)
        return max(nouns or written, key=len).capitalize() if is_noun else ""

    def is_tag(self, key: str) -> bool:
        """Whether tickets are labelled with it, and titles give it a capital."""
        return key in self._tags and all(map(str.istitle, self.titled[key].values()))


def root(name: str) -> str:
    """The same for "compiler" and "Compilation", and for "belt drives" and "BeltDrive"."""
    return stem(re.sub(r"[\W_]", "", name.lower()))


def is_in_code(name: str) -> bool:
    """Whether it is written as no plain word is: `BeltDrive`, `mill.ini`, `PLC`."""
    return " " not in name and ("." in name or name[1:] != name[1:].lower())


def _phrases(text: str) -> Iterator[str]:
    """Each word, and each two that stand together. `DoorLockError` counts as DoorLock."""
    found = [*_WORD.finditer(text)]
    for word, following in zip_longest(found, found[1:]):
        if word[0].lower() in STOP_WORDS or _ADVERB.search(word[0]):
            continue
        family = _HUMPS.match(word[0])
        if len(word[0]) > 2:
            yield family[0] if family else word[0]
        gap = text[word.end() : following.start()] if following else ""
        if gap == "-" or (gap == " " and following[0].lower() not in STOP_WORDS):
            yield f"{word[0]} {following[0]}"


def _nouns(text: str) -> Iterator[str]:
    """The words that end a short phrase after an article: "the compiler", "a native module"."""
    for first, second, third in _AFTER_ARTICLE.findall(text.lower()):
        if not second or second in STOP_WORDS:
            yield first
        elif not third or third in STOP_WORDS:
            yield second
