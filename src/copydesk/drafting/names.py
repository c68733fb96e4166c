"""Names as topic pages know them: the same whatever their case, number or hyphens."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from copydesk.prose.words import STOP_WORDS, UNSPACED

Key = tuple[str, ...]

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


def key_of(name: str) -> Key:
    tokens = TOKEN.findall(name)
    return tuple(
        map(fold, tokens[1:] if len(tokens) > 1 and tokens[0].lower() == "the" else tokens)
    )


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
        for count in range(1, min(len(short) + 2, len(preceding)) + 1):
            long = " ".join(preceding[-count:])
            if preceding[-count].lower() not in STOP_WORDS and _spells(short.lower(), long):
                yield short, long
                break


def _spells(short: str, long: str) -> bool:
    """Whether the letters stand in order in the long form, the initial of each word among them."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", long)
    initials = "".join(part[0] for part in parts if part.lower() not in STOP_WORDS).lower()
    letters, wanted = iter(long.lower()), iter(short)
    return (
        len(long) > len(short) + 2
        and long[0].lower() == short[0]
        and all(letter in letters for letter in short)
        and all(initial in wanted for initial in initials)
    )


@dataclass(frozen=True)
class Mention:
    key: Key
    start: int
    end: int


class NameIndex:
    """Finds any of its names in a text, in a time that does not grow with their number."""

    def __init__(self) -> None:
        self._keys: set[Key] = set()
        self._prefixes: set[Key] = set()

    def add(self, key: Key) -> None:
        self._keys.add(key)
        self._prefixes.update(key[:size] for size in range(1, len(key) + 1))

    def mentions(self, text: str) -> Iterator[Mention]:
        """Every mention but those that are part of a longer proper name: "Ramp" in "South Ramp"."""
        tokens = list(TOKEN.finditer(text))
        keys = [fold(token[0]) for token in tokens]
        for first in range(len(tokens)):
            last = first
            while last < len(tokens) and (key := tuple(keys[first : last + 1])) in self._prefixes:
                start, end = tokens[first].start(), tokens[last].end()
                if key in self._keys and _is_whole(text, start, end):
                    yield Mention(key, start, end)
                last += 1


def _is_whole(text: str, start: int, end: int) -> bool:
    if re.search(r"[,;:()] ", text[start:end]):
        return False
    if not text[start].isupper():
        return True
    before = re.search(r"\S ([A-Z][a-z]+) $", text[max(0, start - 30) : start])
    after = re.match(r" (?:[A-Z][a-z]+|[A-Z]\b|\d+\b(?! ?(?:%|[a-z]+s\b)))", text[end : end + 30])
    return not (before and before[1].lower() not in STOP_WORDS) and not after
