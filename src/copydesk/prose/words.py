"""Words and their stems, in any script."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer

from copydesk.prose.patterns import when_needed

# Scripts written without spaces (Thai, kana, Han), and Hangul, whose words carry particles.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Combining marks are no word characters to `re`, yet Indic and Arabic words are made of them.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_ASCII_WORD = re.compile("[a-z0-9]+")
_WORD = when_needed(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[{_MARKS}])+)")
_RAISED = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹⁺⁻])")
_CAMEL_CASE = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z0-9]*?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9]*"
)
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_UNSPACED_CHARACTER = when_needed(f"[{UNSPACED}]")
_COUNTED_WORD = when_needed(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")

_STOP_WORDS = """
a about above after again against all also am an and any are as at be because been before being
below between both but by can could did do does doing down during each either else few for from
further had has have having he her here hers him his how however i if in into is it its itself
just may me might more most must my no nor not of off on once only onto or other our ours out over
own per s same shall she should so some such t than that the their theirs them then there these
they this those through thus to too under until up upon us very via was we were what when where
whether which while who whom whose why will with within would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

ENGLISH = "en"
_OTHER_NAMES = {
    **dict.fromkeys(["", "english", "eng", "british", "american"], ENGLISH),
    **{"deutsch": "de", "français": "fr", "español": "es", "italiano": "it", "português": "pt"},
    **{"nederlands": "nl", "svenska": "sv", "русский": "ru"},
}
_stemmer_lock = threading.Lock()  # Snowball keeps state between calls


def normalised(text: str) -> str:
    """In Unicode's compatibility form, but "10⁶" as "10^6", which that form would make 106."""
    return text if text.isascii() else unicodedata.normalize("NFKC", _RAISED.sub("^", text))


def words(text: str) -> list[str]:
    """Lower-case words. Where a script has no spaces, overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for unspaced, word in _WORD().findall(normalised(text).casefold()):
        if word:
            found.append(word)
        else:
            found += [unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1))]
    return found


def language_code(name: str | None) -> str:
    """A charter's language as "de" or "german", whether it has "de-AT", "German" or "Deutsch"."""
    first = re.split(r"[-_ (]", (name or ENGLISH).strip().casefold())[0]
    return _OTHER_NAMES.get(first, first)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    """A language that Snowball lacks is stemmed as English, which suits its borrowed terms."""
    try:
        return Stemmer.Stemmer(language)
    except (KeyError, UnicodeError):
        return Stemmer.Stemmer(ENGLISH)


@lru_cache(maxsize=100_000)
def stem(word: str, language: str = ENGLISH) -> str:
    with _stemmer_lock:
        return str(_stemmer(language).stemWord(word))


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word, language) for word in words(text) if word not in STOP_WORDS]


def camel_parts(text: str) -> str:
    """The words inside names such as `parseHTTPHeader`, which `words` keeps whole."""
    return " ".join(_HUMP.findall(" ".join(_CAMEL_CASE.findall(text))))


def estimate_tokens(text: str) -> int:
    """About how many tokens a chat model would count, without loading a tokenizer."""
    dense = 0 if text.isascii() else len(_UNSPACED_CHARACTER().findall(text))
    return dense + (len(text) - dense + 3) // 4


def count_words(text: str) -> int:
    """Where a script has no spaces, two characters count as a word."""
    return len(text.split() if text.isascii() else _COUNTED_WORD().findall(text))


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where there are any."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    cut = line[: max(limit - 1, 0)]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut) + "…"


def slug(name: str, limit: int = 60) -> str:
    """A file name for a title: lower case, with hyphens, in the title's own script."""
    name = unicodedata.normalize("NFKC", name).casefold().replace("++", "pp")
    name = re.sub(r"(?<=\b[a-z])#", "-sharp", re.sub("['’]", "", name))
    joined = "-".join(filter(None, re.split(rf"(?:(?![{_MARKS}])[\W_])+", name)))
    if len(joined) > limit:
        joined = joined[: limit + 1].rpartition("-")[0] or joined[:limit]
    return joined
