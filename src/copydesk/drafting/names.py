"""Names as topic pages know them: the same whatever their case, number or hyphens."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from copydesk.prose.words import STOP_WORDS, UNSPACED

_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
# One token keeps together what a digit or a dot ties: mw-2, 5-HT1A, v1.2, setup.py, C++.
TOKEN = re.compile(
    rf"[{UNSPACED}]|{_LETTER}+(?:(?:\.|-(?=\d)|(?<=\d)-){_LETTER}+)*(?:\+\+|(?<=\b[A-Z])#)?(?:['’]s\b)?"
)
_SHORT_FORM = re.compile(r"\(([A-Za-z][\w-]{1,9})\)")


@lru_cache(maxsize=100_000)
def fold(token: str) -> str:
    """A token in lower case and the singular. The result is for comparing, not for showing."""
    word = re.sub(r"['’]s$", "", unicodedata.normalize("NFKC", token))
    if re.fullmatch(r"[A-Z]{2,}s", word):
        return word[:-1].lower()
    is_acronym = word.isupper() and len(word) <= 5
    word = re.sub(r"(?<=\D)-(?=\d)", "", word.casefold())
    if is_acronym or len(word) < 4 or not word.isalpha() or word in ("news", "https"):
        return word
    word = re.sub(r"(?<![siu])s$", "", word)
    return re.sub(r"(?<=[sxzh])e$", "", re.sub(r"ie$", "y", word))


def folded_words(name: str) -> list[str]:
    return [fold(token) for token in TOKEN.findall(name)]


@lru_cache(maxsize=100_000)
def key_of(name: str) -> str:
    """The same for "load balancers", "the Load Balancer" and "LoadBalancer"."""
    tokens = TOKEN.findall(re.sub("^the ", "", name, flags=re.IGNORECASE))
    return "".join(map(_inner, tokens[:-1])) + fold(tokens[-1]) if tokens else ""


@lru_cache(maxsize=100_000)
def _inner(token: str) -> str:
    word = re.sub(r"(?<=\D)-(?=\d)", "", unicodedata.normalize("NFKC", token).casefold())
    return f"{word} " if word[-1].isdigit() else word.replace("’", "'")  # "bay 1 2" is not "bay 12"


def is_acronym(name: str) -> bool:
    return " " not in name and len(name) <= 7 and name.removesuffix("s").isupper()


def acronyms(text: str) -> Iterator[tuple[str, str]]:
    """The (short, long) forms that a text defines, as in "forced swim test (FST)"."""
    for match in _SHORT_FORM.finditer(text):
        short = match[1].removesuffix("s")
        if not (short.isalpha() and sum(map(str.isupper, short)) >= 2):
            continue
        before = re.split(r"[,;:.()\"“”]", text[max(0, match.start() - 120) : match.start()])[-1]
        preceding = before.split()
        sizes = range(1, min(len(short) + 2, len(preceding)) + 1)
        endings = [" ".join(preceding[-size:]).rstrip("'’") for size in sizes]
        fitting = [long for long in endings if _spells(short.lower(), long)]
        if fitting:
            yield short, min(fitting, key=lambda long: _initials(long) != short.lower())


def _initials(name: str) -> str:
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return "".join(part[0] for part in parts if part.lower() not in STOP_WORDS).lower()


def _spells(short: str, long: str) -> bool:
    """Whether the letters stand in order in the long form, the initial of each word among them."""
    letters, wanted = iter(long.lower()), iter(short)
    return (
        len(long) > len(short) + 2
        and long[0].lower() == short[0]
        and long.split()[0].lower() not in STOP_WORDS
        and all(letter in letters for letter in short)
        and all(initial in wanted for initial in _initials(long))
    )


@dataclass(frozen=True)
class Mention:
    key: str
    start: int
    end: int


class NameIndex:
    """Finds any of its names in a text, in a time that does not grow with their number."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._keys: set[str] = set()
        self._acronyms: set[str] = set()
        self._prefixes: set[str] = set()
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        key = key_of(name)
        if key not in self._keys and is_acronym(name):
            self._acronyms.add(key)
        self._keys.add(key)
        self._prefixes.update(key[:size] for size in range(1, len(key)))

    def mentions(self, text: str, *, is_title: bool = False) -> Iterator[Mention]:
        """Every mention but those inside a longer proper name: "Ramp" in "South Ramp".

        In a title, capitals do not show where a name ends.
        """
        tokens = list(TOKEN.finditer(text))
        for first, opening in enumerate(tokens):
            before = ""
            for last in range(first, len(tokens)):
                key = before + fold(tokens[last][0])
                if key in self._keys:
                    mention = Mention(key, opening.start(), tokens[last].end())
                    if self._is_meant(mention, text) and _is_whole(mention, text, is_title):
                        yield mention
                before += _inner(tokens[last][0])
                if before not in self._prefixes:
                    break

    def _is_meant(self, mention: Mention, text: str) -> bool:
        written = text[mention.start : mention.end]
        if mention.key in self._acronyms and written.isalpha():
            return is_acronym(written)  # "cam" is not "CAM"
        is_small = written.split()[0] in STOP_WORDS
        return not is_small and not re.search(r"[,;:()] ", written)


def _is_whole(mention: Mention, text: str, is_title: bool) -> bool:
    after = text[mention.end : mention.end + 30]
    if not text[mention.start].isupper():
        return True
    if re.match(r" (?:[A-HJ-Z]\b|\d\d?\b(?! ?(?:[%.,:]\d|%|[A-Z]|[a-z]+s\b)))", after):
        return False
    before = re.search(r"\S ([A-Z][a-z]+) $", text[max(0, mention.start - 30) : mention.start])
    is_preceded = before and before[1].lower() not in STOP_WORDS
    return is_title or not (is_preceded or re.match(" [A-Z][a-z]", after))
